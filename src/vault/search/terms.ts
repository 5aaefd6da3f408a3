// Turns the words of a query into patterns over a note's bytes. Decoding every note would cost four times the search.
import { UsageError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";

const MAX_QUERY_CHARS = 500;
const PUNCTUATION = /[!-/:-@[-`{-~]/;
/** No-break, typographic and ideographic spaces. */
const WIDE_SPACE = "\\xc2\\xa0|\\xe2\\x80[\\x80-\\x8a\\xaf]|\\xe3\\x80\\x80";
/** A phrase goes on past emphasis, a highlight, the edge of a code span and a quoted line's marker. */
const SPACE = `[*_\`=~]{0,4}(?:[ \\t\\r\\n]|${WIDE_SPACE})(?:[ \\t\\r\\n>*_\`=~]|${WIDE_SPACE}){0,64}`;
/** These also begin and end where no space is: beside punctuation, and anywhere in Chinese. */
const STYLE = "(?:\\*\\*|==|~~|`){0,2}";
/** Keeps a template or a query in a note from running. */
const ZERO_WIDTH_SPACE = "(?:\\xe2\\x80\\x8b)?";
/** What else a character may stand as. YAML doubles an apostrophe. */
const ALIKE: Record<string, string[]> = { "'": ["''", "’"], "’": ["'"], '"': ["“", "”"], σ: ["ς"] };

/** UTF-8, with one character for each byte. */
export const toBytes = (text: string) => Buffer.from(text).toString("latin1");
export const fromBytes = (bytes: string) => Buffer.from(bytes, "latin1").toString();

/** One global pattern for each word or phrase. Nothing in a word has a special meaning. */
export function compileTerms(words: readonly string[]): RegExp[] {
  const terms = [...new Set(words.map((word) => oneLine(word).normalize("NFC")))].filter(Boolean);
  if (terms.length === 0) throw new UsageError("There is nothing to search for. Give a word or a phrase.");
  if (terms.join("").length > MAX_QUERY_CHARS)
    throw new UsageError(`The query is over the limit of ${MAX_QUERY_CHARS} characters.`);
  // The `i` flag would take the bytes of one character for those of another.
  return terms.map((term) => new RegExp(patternOfTerm(term), "g"));
}

function patternOfTerm(term: string): string {
  const characters = term.match(/\\+|'+|./gsu) ?? [];
  return characters.map((one, at) => gapBetween(characters[at - 1], one) + patternOf(one, at)).join("");
}

function gapBetween(before: string | undefined, after: string): string {
  // Beside one of the marks themselves, there would be exponentially many ways to match.
  return before === undefined || /[ *=~`]|^\w\w$/.test(before + after) ? "" : STYLE;
}

function patternOf(character: string, index: number): string {
  if (character === " ") return SPACE;
  // Each may be doubled in the note. As separate choices, a run of them would take exponential time to rule out.
  if (/^(?:\\|'')/.test(character)) return `\\${character[0]}{${character.length},${2 * character.length}}`;
  const [lower, upper] = [character.toLowerCase(), character.toUpperCase()];
  if (/[A-Za-z]/.test(character)) return `[${lower}${upper}]`;
  const cases = [character, lower, upper, ...(ALIKE[lower] ?? [])];
  const spellings = new Set(cases.flatMap((text) => [text, text.normalize("NFD")]));
  if (!PUNCTUATION.test(character)) return anyOf(spellings);
  spellings.add(`\\${character}`).add(`&#${character.charCodeAt(0)};`);
  return (index > 0 && "%=$".includes(character) ? ZERO_WIDTH_SPACE : "") + anyOf(spellings);
}

function anyOf(spellings: Set<string>): string {
  const escaped = [...spellings].map((text) => Buffer.from(text).toString("hex").replace(/../g, "\\x$&"));
  return `(?:${escaped.join("|")})`;
}
