// A query as it was typed, and the looser ways in which a note may hold each of its words.
import { stemmer } from "stemmer";
import { UsageError } from "../../base/errors.ts";
import { editDistance, oneLine } from "../../base/text.ts";
import { type Matcher, patternOfText } from "./terms.ts";

const MAX_QUERY_CHARS = 500;
const MIN_SENTENCE_WORDS = 4;
const MIN_ROOT_CHARS = 3;
/** A shorter word is one letter away from too many others. */
const MIN_TYPO_CHARS = 4;
/** So much of a word picks out the candidates for a typo, which are then compared whole. */
const TYPO_OPENING_CHARS = 8;
/** Stops where the next part of an identifier begins. */
const REST_OF_WORD = "(?:[a-z]+|[A-Z]+(?![a-z]))?";
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
/** These make a sentence of a query, and say nothing of its subject. */
const FILLER = new Set(
  `a about after again all an and any are as at be because been before but by can could did didn't do does doesn't don't
  for from get got had has have how i if in into is isn't it its just me my not of on one or our out remember session
  should so some something than that the their them then there these they thing this those to up us was wasn't we were
  what when where whether which while who why will with would you your`.split(/\s+/),
);

export interface Word {
  text: string;
  exact: Matcher;
  /** Finds it as typed, and in its other forms. */
  forms: Matcher;
  /** Its pattern matches wherever that of `forms` does, so one scan can rule out both. */
  typos?: Matcher;
}

/** One argument of the query. */
export interface Term {
  text: string;
  exact: Matcher;
  /** Those that say something. None if the term is only filler. */
  words: Word[];
  isPhrase: boolean;
}

export const isSentence = (terms: readonly Term[]) =>
  terms.length >= MIN_SENTENCE_WORDS && terms.some(({ words }) => words.length === 0);

export const isHash = (text: string) => /^[\da-f]{7,40}$/i.test(text);

/** Nothing in an argument has a special meaning. With `exact`, each is one word that has no other form. */
export function parseQuery(args: readonly string[], { exact = false } = {}): Term[] {
  const texts = [...new Set(args.map((text) => oneLine(text).normalize("NFC")))].filter(Boolean);
  if (texts.length === 0) throw new UsageError("There is nothing to search for. Give a word or a phrase.");
  if (texts.join("").length > MAX_QUERY_CHARS)
    throw new UsageError(`The query is over the limit of ${MAX_QUERY_CHARS} characters.`);
  const isTelling = (word: string) => !FILLER.has(word.toLowerCase());
  const hasSubject = texts.flatMap(wordsIn).some(isTelling);
  return texts.map((text) => {
    const all = wordsIn(text);
    const telling = hasSubject ? all.filter(isTelling) : all;
    const matcher = exactMatcher(text);
    const isWhole = all.length === 0 || (exact && telling.length > 0);
    const words = isWhole ? [{ text, exact: matcher, forms: matcher }] : telling.map(toWord);
    return { text, exact: matcher, words, isPhrase: all.length > 1 };
  });
}

/** Without the punctuation of the sentence around them. */
function wordsIn(text: string): string[] {
  const parts = UNSPACED_SCRIPT.test(text)
    ? [...new Intl.Segmenter("und", { granularity: "word" }).segment(text)].map(({ segment }) => segment)
    : text.split(" ");
  const words = parts.map((part) => part.replace(/^["'“‘(]+|(?:['’]s)?["'”’),.:;?!]*$/g, ""));
  return [...new Set(words)].filter((word) => /[\p{L}\p{N}]/u.test(word));
}

function exactMatcher(text: string): Matcher {
  if (!isHash(text) || !/[a-f]/i.test(text)) return matcherOf(patternOfText(text));
  // Git prints a hash shorter than people may paste it.
  const hash = text.toLowerCase();
  const accepts = (found: string) => found.startsWith(hash) || hash.startsWith(found);
  return matcherOf(`${patternOfText(hash.slice(0, 7))}[\\da-fA-F]{0,33}`, accepts);
}

function toWord(text: string): Word {
  const word = text.toLowerCase();
  const exact = exactMatcher(text);
  if (/^[a-z\d]+(?:[-_][a-z\d]+)+$/.test(word)) {
    const anyJoints = word.split(/[-_]/).map(patternOfText).join("(?:\\\\?[-_]| )?");
    return { text, exact, forms: matcherOf(`${exact.pattern.source}|${anyJoints}`) };
  }
  if (!/^[a-z]+$/.test(word) || isHash(word)) return { text, exact, forms: exact };
  const stem = stemmer(word);
  // The last letter of a stem may not be in every form: `retri` is that of `retry` too.
  const root = stem.replace(/[eiy]$/, "");
  const isForm = (found: string) => found.includes(word) || stemmer(found) === stem;
  const hasForms = root.length >= MIN_ROOT_CHARS && word.startsWith(root);
  const ending = `(?:${patternOfText(word.slice(root.length))})?${REST_OF_WORD}`;
  const forms = hasForms ? matcherOf(patternOfText(root) + ending, isForm) : exact;
  if (word.length < MIN_TYPO_CHARS) return { text, exact, forms };
  const isLong = root.length > MIN_TYPO_CHARS;
  const isTypo = (found: string) => isOneEditApart(word, found) || (isLong && isOneEditApart(stem, stemmer(found)));
  const opening = word.slice(0, Math.min(TYPO_OPENING_CHARS, isLong ? root.length : word.length));
  const typos = matcherOf(`${forms.pattern.source}|${patternOfTypos(opening)}${REST_OF_WORD}`, isTypo);
  return { text, exact, forms, typos };
}

/** Both choices begin with known letters, which keeps the scan fast. An edit in the first two is found by looking back. */
function patternOfTypos(word: string): string {
  const [first, second, ...rest] = [...word].map(patternOfText);
  const edits = rest.flatMap((letter, at) => [
    rest.toSpliced(at, 1, "[A-Za-z]?"),
    rest.toSpliced(at, 0, "[A-Za-z]"),
    rest.toSpliced(at, 2, rest[at + 1] ?? "", letter),
  ]);
  const swapped = [rest[0], second, ...rest.slice(1)];
  const later = `${second}(?:${edits.map((letters) => letters.join("")).join("|")})|${swapped.join("")}`;
  return `(?:${first}(?<![A-Za-z][a-z])(?:${later})|${rest.join("")}(?<=\\b([A-Za-z]{0,3})${rest.join("")}))`;
}

const isOneEditApart = (a: string, b: string) => Math.abs(a.length - b.length) <= 1 && editDistance(a, b) <= 1;

/** The same few words come again and again, so each is judged once. */
function matcherOf(source: string, judge?: (found: string) => boolean): Matcher {
  // The `i` flag would take the bytes of one character for those of another.
  const pattern = new RegExp(source, "g");
  if (!judge) return { pattern };
  const judged = new Map<string, boolean>();
  const accepts = (found: string) => judged.get(found) ?? judged.set(found, judge(found.toLowerCase())).get(found);
  return { pattern, accepts };
}
