// Reads the prose out of Markdown, for titles and briefs.
import { clipAtWord, oneLine } from "./text.ts";

const MAX_ITEMS = 3;
const FENCE_LINE = /^[ \t]*(?:```|~~~)/;
const HAS_WORDS = /[\p{L}\p{N}]/u;
const TABLE_OR_QUOTE = /^\s*[|>]/;
const HEADING_MARKER = /^#{1,6} /;
const LIST_MARKER = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
/** A line that is all bold, and no sentence, serves as a heading. */
const BOLD_LABEL = /^\W{0,4}\*\*[^*]+(?<![.!?])\*\*:?\s*$/;
const HARD_BREAK = /\\\s*$/;
const LINK = /!?\[([^\][]{1,200})\]\([^()\s]{1,500}\)/g;
/** Code and patterns of paths, which are kept, or else emoji and the marks of bold. */
const DECORATION =
  /(`[^`]{1,200}`|\/\*\*|\*\*\/|\d ?\*\* ?\d)|\p{Extended_Pictographic}(?:\ufe0f|\u200d|\p{Emoji_Modifier})*|[✓✗]|\*\*/gu;
/** Not after an abbreviation such as "e.g." or "z. B.". */
const SENTENCE_END =
  /(?<=[.?!])(?<!\b(?:e\.g|i\.e|etc|vs|cf|z|z\. ?B|Mrs?|Dr)\.) +(?=\S)|(?<=[。？！])|(?<=[a-z]) ?\.\.+(?!and )(?=[a-z]+ )| (?=I\b)(?<=\/\d{1,9} )/;
/** In scripts that put no spaces between words, five characters stand for one. */
const ONE_WORD = /^[¡¿]?(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{1,14}|\p{L}{1,5})[.!。！]*$/u;
const CLAUSE_START =
  /[,;:] | [-–—] | \(| (?:so that|so|because|since|rather than|instead of|which (?:\w+s|are|will|can)|while|but|as that|by \w+ing|and then) |[，；、]/g;
const DANGLING =
  /(?: (?:a|an|the|and|or|but|of|to|in|on|at|by|for|with|from|as|that|this|is|are|it|so|if|my|our|your|would|will|should|because|now))+…$/i;
const LOWER_CASE_WORD = /^(?!(?:npm|npx|pnpm|git|uv|gh|tmux)\b)\p{Ll}(?=[\p{Ll}']*(?:[ ,?!]|$))/u;

export interface ProseLine {
  kind: "text" | "item" | "heading";
  /** Without its marker, bold, emoji and link targets. */
  text: string;
}

export interface Sentence extends ProseLine {
  /** The number of its line among those that hold words. */
  line: number;
}

/** The first lines that hold words, outside code blocks, tables and quotations. */
export function proseLines(markdown: string, limit = Infinity): ProseLine[] {
  const lines: ProseLine[] = [];
  let isCode = false;
  for (const line of markdown.split("\n")) {
    if (FENCE_LINE.test(line)) isCode = !isCode;
    else if (!isCode && HAS_WORDS.test(line) && !TABLE_OR_QUOTE.test(line))
      lines.push({ kind: kindOf(line), text: wordsOf(line) });
    if (lines.length === limit) break;
  }
  return lines;
}

function kindOf(line: string): ProseLine["kind"] {
  if (LIST_MARKER.test(line)) return "item";
  return HEADING_MARKER.test(line) || BOLD_LABEL.test(line) ? "heading" : "text";
}

function wordsOf(line: string): string {
  const bare = line.replace(HEADING_MARKER, "").replace(LIST_MARKER, "").replace(HARD_BREAK, "");
  return oneLine(bare.replace(LINK, "$1").replace(DECORATION, "$1"));
}

export function sentencesIn(markdown: string, maxLines?: number): Sentence[] {
  return proseLines(markdown, maxLines).flatMap(({ kind, text }, line) =>
    text
      .replace(LIST_MARKER, "")
      .split(SENTENCE_END)
      .filter((sentence) => HAS_WORDS.test(sentence))
      .map((sentence) => ({ kind, line, text: sentence })),
  );
}

/** A sentence and, if it `needsMore` and announces something, the first sentence of each of the first things announced. */
export function withItems(sentence: Sentence, all: Sentence[], needsMore: boolean): string[] {
  const { text } = sentence;
  const following = all.filter(({ line }, index) => line > sentence.line && line !== all[index - 1]?.line);
  const isList = following[0]?.kind === "item" && sentence.kind === "text";
  const announces = /[:：]$/.test(text) || (isList && !/[.?!。]$/.test(text));
  const items = following
    .slice(0, isList ? MAX_ITEMS : 1)
    .filter(({ kind, line }, index) => line === sentence.line + index + 1 && kind === following[0]?.kind);
  return announces && items.length > 0 && (needsMore || DANGLING.test(text.replace(/:?$/, "…")))
    ? [text, ...items.map((item) => item.text)]
    : [text.replace(/[:：]$/, "")];
}

export const isOneWord = (sentence: string) => ONE_WORD.test(sentence);

/** Cuts a sentence at the end of a clause where it can, and else between words, with an ellipsis. */
export function shorten(sentence: string, limit: number): string {
  if (sentence.length <= limit) return sentence;
  const isOutsideMarks = (start: string) =>
    start.split("`").length % 2 === 1 && start.split("(").length === start.split(")").length;
  const starts = [...sentence.slice(0, limit + 20).matchAll(CLAUSE_START)].map(({ index }) => sentence.slice(0, index));
  const clause = starts.findLast(
    (start) => start.length <= limit && start.length >= limit * 0.4 && isOutsideMarks(start),
  );
  return clause ?? clipAtWord(sentence, limit).replace(DANGLING, "…");
}

/** A name such as `npm` or `useState` keeps its case, as far as its look tells. */
export function capitalise(text: string): string {
  return text.replace(LOWER_CASE_WORD, (letter) => letter.toUpperCase());
}
