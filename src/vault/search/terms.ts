// Turns the words of a query into patterns over a note's bytes. Decoding every note would cost four times the search.

const PUNCTUATION = /[!-/:-@[-`{-~]/;
/** No-break, typographic and ideographic spaces. */
const WIDE_SPACE = "\\xc2\\xa0|\\xe2\\x80[\\x80-\\x8a\\xaf]|\\xe3\\x80\\x80";
/** A phrase goes on past emphasis, a highlight, the edge of a code span and a quoted line's marker. */
const MARKS = "*_`=~";
/** These also begin and end where no space is: beside punctuation, and anywhere in Chinese. */
const STYLE = "(?:\\*\\*|==|~~|`){0,2}";
/** Keeps a template or a query in a note from running. */
const ZERO_WIDTH_SPACE = "(?:\\xe2\\x80\\x8b)?";
/** What else a character may stand as. */
const ALIKE: Record<string, string[]> = { '"': ["“", "”"], σ: ["ς"] };

/** UTF-8, with one character for each byte. */
export const toBytes = (text: string) => Buffer.from(text).toString("latin1");
export const fromBytes = (bytes: string) => Buffer.from(bytes, "latin1").toString();

export interface Matcher {
  /** Global. What a group captures lies just before the match, and is part of it. */
  pattern: RegExp;
  accepts?(found: string): boolean | undefined;
}

export interface Range {
  start: number;
  end: number;
}

export function nextMatch(bytes: string, { pattern, accepts }: Matcher, from = 0): Range | undefined {
  pattern.lastIndex = from;
  for (let match = pattern.exec(bytes); match; match = pattern.exec(bytes)) {
    const start = match.index - (match[1]?.length ?? 0);
    if (!accepts || accepts(bytes.slice(start, pattern.lastIndex))) return { start, end: pattern.lastIndex };
  }
  return undefined;
}

/** No two neighbouring pieces can match the same byte. If they could, a miss would take exponential time. */
export function patternOfText(text: string): string {
  const characters = text.match(/\\+|['’]+|./gsu) ?? [];
  const pieces = characters.map((one, at) => {
    const before = characters[at - 1];
    return one === " " ? spaceBefore(characters[at + 1] ?? "") : gapBetween(before, one) + patternOf(one, before);
  });
  return pieces.join("");
}

function spaceBefore(next: string): string {
  const skipped = `>${MARKS}`.replace(next, "");
  return `[${MARKS}]{0,4}(?:[ \\t\\r\\n]|${WIDE_SPACE})(?:[ \\t\\r\\n${skipped}]|${WIDE_SPACE}){0,64}`;
}

function gapBetween(before: string | undefined, after: string): string {
  return before === undefined || /[ *=~`]|^\w\w$/.test(before + after) ? "" : STYLE;
}

function patternOf(character: string, before: string | undefined): string {
  // Markdown doubles a backslash, and may add one for the next character. YAML doubles an apostrophe.
  const { length } = character;
  if (character.startsWith("\\")) return `\\\\{${length},${2 * length + 1}}`;
  if (/^['’]/.test(character)) return `${anyOf(new Set(["'", "’"]))}{${length},${2 * length}}`;
  const [lower, upper] = [character.toLowerCase(), character.toUpperCase()];
  if (/[A-Za-z]/.test(character)) return `[${lower}${upper}]`;
  const cases = [character, lower, upper, ...(ALIKE[lower] ?? [])];
  const spellings = new Set(cases.flatMap((text) => [text, text.normalize("NFD")]));
  if (!PUNCTUATION.test(character)) return anyOf(spellings);
  if (!before?.startsWith("\\")) spellings.add(`\\${character}`);
  spellings.add(`&#${character.charCodeAt(0)};`);
  return (before && "%=$".includes(character) ? ZERO_WIDTH_SPACE : "") + anyOf(spellings);
}

function anyOf(spellings: Set<string>): string {
  const escaped = [...spellings].map((text) => Buffer.from(text).toString("hex").replace(/../g, "\\x$&"));
  return `(?:${escaped.join("|")})`;
}
