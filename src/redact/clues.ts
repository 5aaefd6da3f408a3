// Searches a text for many short words at once, in any case.
// A regular expression with as many alternatives is several times slower, and all saved text goes through here.

/** Three characters fit in one number, at six bits each. */
const KEY_COUNT = 1 << 18;

/** For each byte, six bits that are the same for a letter's two cases, and differ between a letter and a sign. */
const BITS = Uint8Array.from({ length: 256 }, (_, byte) => (byte < 64 ? byte & 31 : 32 | (byte & 31)));

/** Calls `visit` at each place where clues start, with their owners. It answers with the place to go on from. */
export type ClueSearch<Owner> = (text: string, visit: (start: number, owners: Owner[]) => number) => void;

/** Clues are lower-case and at least two characters long. */
export function createClueSearch<Owner extends { clues: readonly string[] }>(
  owners: readonly Owner[],
): ClueSearch<Owner> {
  // A bit for each key, which keeps the table in the processor's fastest cache.
  const startsClue = new Uint8Array(KEY_COUNT / 8);
  const cluesByKey = new Map<number, { clue: string; owner: Owner }[]>();
  for (const owner of owners) {
    for (const clue of owner.clues) {
      for (const key of keysOf(clue)) {
        startsClue[key >> 3] = (startsClue[key >> 3] as number) | (1 << (key & 7));
        cluesByKey.set(key, [...(cluesByKey.get(key) ?? []), { clue, owner }]);
      }
    }
  }
  const reused = Buffer.allocUnsafeSlow(2 ** 16);

  return (text, visit) => {
    // A loop over each character's low byte is far quicker than one over the string.
    const bytes = text.length <= reused.length ? reused : Buffer.allocUnsafeSlow(text.length);
    const length = bytes.write(text, 0, text.length, "latin1");
    for (let start = nextCandidate(bytes, 0, length, startsClue); start >= 0; ) {
      const found: Owner[] = [];
      for (const { clue, owner } of cluesByKey.get(keyAt(bytes, start)) ?? []) {
        if (standsAt(text, start, clue) && !found.includes(owner)) found.push(owner);
      }
      start = nextCandidate(bytes, found.length > 0 ? visit(start, found) : start + 1, length, startsClue);
    }
  };
}

/** Most candidates are ordinary words, which the clue's last letter rules out. */
function standsAt(text: string, start: number, clue: string): boolean {
  const last = text.charCodeAt(start + clue.length - 1);
  if (last < 128 && (last | 32) !== (clue.charCodeAt(clue.length - 1) | 32)) return false;
  return text.slice(start, start + clue.length).toLowerCase() === clue;
}

/** Where the next three characters stand that might begin a clue, or -1. */
function nextCandidate(bytes: Uint8Array, from: number, length: number, startsClue: Uint8Array): number {
  if (from + 2 >= length) return -1;
  // Locals and no calls, since this loop sees every character, and mostly before V8 has optimised it.
  const bits = BITS;
  const mask = KEY_COUNT - 1;
  let key = keyAt(bytes, from) >> 6;
  for (let last = from + 2; last < length; last++) {
    key = ((key << 6) | (bits[bytes[last] as number] as number)) & mask;
    if (((startsClue[key >> 3] as number) >> (key & 7)) & 1) return last - 2;
  }
  return -1;
}

function bitsAt(bytes: Uint8Array, index: number): number {
  return BITS[bytes[index] as number] as number;
}

function keyAt(bytes: Uint8Array, start: number): number {
  return (bitsAt(bytes, start) << 12) | (bitsAt(bytes, start + 1) << 6) | bitsAt(bytes, start + 2);
}

function keysOf(clue: string): Set<number> {
  // Outside ASCII, a letter's two cases can have different bits.
  const spellings = /[^ -~]/.test(clue)
    ? [clue, clue.toUpperCase(), clue.charAt(0).toUpperCase() + clue.slice(1)]
    : [clue];
  const keys = spellings.map((spelling) => keyAt(Buffer.from(`${spelling}\0`, "latin1"), 0));
  // A clue of two characters has a key for whatever may follow it.
  return new Set(clue.length > 2 ? keys : keys.flatMap((key) => Array.from({ length: 64 }, (_, bits) => key | bits)));
}
