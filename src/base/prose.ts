// Reads the prose out of Markdown, for titles and briefs.
import { clipAtWord, oneLine } from "./text.ts";

const FENCE_LINE = /^[ \t]*(?:```|~~~).*$/m;
const HAS_WORDS = /[\p{L}\p{N}]/u;
const TABLE_OR_QUOTE = /^\s*[|>]/;
const HEADING_MARKER = /^#{1,6} /;
const LIST_MARKER = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
/** A line that is all bold, and no sentence, serves as a heading. */
const BOLD_LABEL = /^\W{0,4}\*\*[^*]+(?<![.!?])\*\*:?\s*$/;
const HARD_BREAK = /\\\s*$/;
const LINK = /!?\[([^\][]{1,200})\]\([^()\s]{1,500}\)/g;
const DECORATION = /\p{Extended_Pictographic}(?:\ufe0f|\u200d|\p{Emoji_Modifier})*|[✓✗]|\*\*/gu;
/** Not after an abbreviation such as "e.g." or "z. B.". */
const SENTENCE_END = /(?<=[.?!])(?<!\b(?:e\.g|i\.e|etc|vs|cf|z|z\. ?B|Mrs?|Dr)\.) +(?=\S)|(?<=[。？！])/;
/** In scripts that put no spaces between words, five characters stand for one. */
const ONE_WORD = /^[¡¿]?(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{1,14}|\p{L}{1,5})[.!。！]*$/u;
const CLAUSE_START =
  /[,;:] | [-–—] | \(| (?:so that|so|because|since|rather than|instead of|which (?:\w+s|are|will|can)|while|but|as that|by \w+ing|and then) |[，；、]/g;
const DANGLING =
  /(?: (?:a|an|the|and|or|but|of|to|in|on|at|by|for|with|from|as|that|this|is|are|it|so|if|my|our|your))+…$/i;
const LOWER_CASE_WORD = /^(?!(?:npm|npx|pnpm|git|uv|gh|tmux)\b)\p{Ll}(?=[\p{Ll}']*(?:[ ,?!]|$))/u;

export interface ProseLine {
  kind: "text" | "item" | "heading";
  /** Without its marker, bold, emoji and link targets. */
  text: string;
}

/** The lines that hold words, outside code blocks, tables and quotations. */
export function proseLines(markdown: string): ProseLine[] {
  const outsideCode = markdown.split(FENCE_LINE).filter((_, index) => index % 2 === 0);
  return outsideCode
    .join("\n")
    .split("\n")
    .filter((line) => HAS_WORDS.test(line) && !TABLE_OR_QUOTE.test(line))
    .map((line) => ({ kind: kindOf(line), text: wordsOf(line) }));
}

function kindOf(line: string): ProseLine["kind"] {
  if (LIST_MARKER.test(line)) return "item";
  return HEADING_MARKER.test(line) || BOLD_LABEL.test(line) ? "heading" : "text";
}

function wordsOf(line: string): string {
  const bare = line.replace(HEADING_MARKER, "").replace(LIST_MARKER, "").replace(HARD_BREAK, "");
  return oneLine(bare.replace(LINK, "$1").replace(DECORATION, ""));
}

export function sentencesOf(line: string): string[] {
  return line.split(SENTENCE_END).filter((sentence) => HAS_WORDS.test(sentence));
}

export const isOneWord = (sentence: string) => ONE_WORD.test(sentence);

export const withoutStop = (text: string) => text.replace(/[.?!:。！\s]{1,20}$/, "");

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
