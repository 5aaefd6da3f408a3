// Tells text that a machine drew at random from words and names that a person wrote.

/** For each letter, the letters that commonly follow it in English words and in names in code. */
// biome-ignore format: a compact table
const FOLLOWERS: Record<string, string> = {
  a: "abcdfgiklmnprstuvwxy", b: "aeijlorsuy", c: "acehiklorstuy", d: "abdeilorsuy", e: "abcdefgilmnopqrstvwxy",
  f: "aefilortuy", g: "aeghilnorsu", h: "aeiortuy", i: "abcdefglmnoprstvxz", j: "aeosu", k: "aeis", l: "adeilostuvy",
  m: "abeimopsu", n: "acdefgiklnopstuvy", o: "abcdfgiklmnoprstuvw", p: "aehiloprstuy", q: "lu",
  r: "acdefgiklmnoprstuvy", s: "acehiklmopqstuwy", t: "acehiloprstuy", u: "abcdefgilmnprst", v: "aeio", w: "aehinors",
  x: "ceipt", y: "imnpst", z: "aeio",
};

/** Random letters and digits score about 0.7, and names in code seldom reach 0.3. */
const RANDOM_SHARE = 0.33;
/** A short name reaches any share by chance, so this many odd pairs are free. */
const FREE_PAIRS = 1.75;

/** Whether many neighbouring characters are pairs that words do not have. Punctuation counts for nothing. */
export function isRandom(text: string): boolean {
  let pairs = 0;
  let oddPairs = 0;
  for (let index = 1; index < text.length; index++) {
    const first = text.charAt(index - 1);
    const second = text.charAt(index);
    const kinds = kindOf(first) + kindOf(second);
    if (kinds.length < 2 || kinds === "99") continue;
    pairs++;
    // An alphabet is not random.
    if (second.charCodeAt(0) === first.charCodeAt(0) + 1) continue;
    if (kinds.includes("9")) oddPairs++;
    // A capital that begins a syllable is how camelCase joins words.
    else if (kinds === "aA") oddPairs += follows(second, text.charAt(index + 1)) ? 0.5 : 1;
    else if (!follows(first, second.toLowerCase())) oddPairs++;
  }
  return oddPairs >= FREE_PAIRS + RANDOM_SHARE * pairs;
}

function kindOf(character: string): "a" | "A" | "9" | "" {
  if (character >= "a" && character <= "z") return "a";
  if (character >= "A" && character <= "Z") return "A";
  return character >= "0" && character <= "9" ? "9" : "";
}

function follows(letter: string, next: string): boolean {
  return FOLLOWERS[letter.toLowerCase()]?.includes(next) === true;
}
