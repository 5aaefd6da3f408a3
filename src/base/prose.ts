// Reads the prose out of Markdown, for titles and briefs.
import { clipAtWord, oneLine } from "./text.ts";

const FENCE_LINE = /^[ \t]*(?:```|~~~).*$/m;
const LIST_MARKER = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
/** Not after an abbreviation such as "e.g.". */
const SENTENCE_END = /(?<=[.?!])(?<!\b(?:e\.g|i\.e|etc|vs|cf)\.) +(?=\S)|(?<=[。？！])/;
const DECORATION = /\p{Extended_Pictographic}(?:\ufe0f|\u200d|\p{Emoji_Modifier})*|[✓✗]|\*\*/gu;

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
    .flatMap((line): ProseLine[] => {
      if (!/[\p{L}\p{N}]/u.test(line) || /^\s*[|>]/.test(line)) return [];
      const kind =
        /^#{1,6} /.test(line) ||
        (/^\W{0,4}\*\*[^*]+\*\*:?\s*$/.test(line) && !LIST_MARKER.test(line) && !/[.!?]\*\*/.test(line))
          ? "heading"
          : LIST_MARKER.test(line)
            ? "item"
            : "text";
      const bare = line
        .replace(/^#{1,6} /, "")
        .replace(LIST_MARKER, "")
        .replace(/\\\s*$/, "");
      return [
        { kind, text: oneLine(bare.replace(/!?\[([^\][]{1,200})\]\([^()\s]{1,500}\)/g, "$1").replace(DECORATION, "")) },
      ];
    });
}

export function sentencesOf(line: string): string[] {
  return line.split(SENTENCE_END).filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}

const CLAUSE_START =
  /[,;:] | [-–—] | \(| (?:so that|so|because|since|rather than|instead of|which|while|but|as that|by \w+ing|and then) |[，；、]/g;
const DANGLING =
  /(?: (?:a|an|the|and|or|but|of|to|in|on|at|by|for|with|from|as|that|this|is|are|it|so|if|my|our|your))+…$/i;

/** Cuts a sentence at the end of a clause where it can, and else between words, with an ellipsis. */
export function shorten(sentence: string, limit: number): string {
  if (sentence.length <= limit) return sentence;
  const isOutsideMarks = (start: string) =>
    start.split("`").length % 2 === 1 && start.split("(").length === start.split(")").length;
  const starts = [...sentence.slice(0, limit + 12).matchAll(CLAUSE_START)].map(({ index }) => sentence.slice(0, index));
  const clause = starts.findLast(
    (start) => start.length <= limit && start.length >= limit * 0.4 && isOutsideMarks(start),
  );
  return clause ?? clipAtWord(sentence, limit).replace(DANGLING, "…");
}

/** A name such as `npm` or `useState` keeps its case, as far as its look tells. */
export function capitalise(text: string): string {
  return text.replace(/^(?!(?:npm|npx|pnpm|git|uv|gh|tmux)\b)\p{Ll}(?=[\p{Ll}']*(?:[ ,?!]|$))/u, (letter) =>
    letter.toUpperCase(),
  );
}
