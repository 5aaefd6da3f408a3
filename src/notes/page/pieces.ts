const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)/;

export interface Fence {
  marks: string;
  /** What follows the marks, such as a language. */
  info: string;
}

/** Obsidian slows down badly on notes of many megabytes. */
export const MAX_PART_BYTES = 2_000_000;
const MAX_PIECE_BYTES = 1_900_000;

/** Renders a message as pieces that each fit in a part. Nearly always that is one piece. */
export function splitLongText(text: string, render: (text: string) => string): string[] {
  const pieces: string[] = [];
  let rest = text;
  let fence = "";
  for (let chars = MAX_PIECE_BYTES; ; ) {
    const cut = findCut(rest, chars);
    const source = fence + rest.slice(0, cut);
    const piece = render(source);
    if (piece.length > MAX_PIECE_BYTES / 3 && Buffer.byteLength(piece) > MAX_PIECE_BYTES) {
      chars = Math.floor(Math.min(chars, cut) * 0.95 * (MAX_PIECE_BYTES / Buffer.byteLength(piece)));
      continue;
    }
    pieces.push(piece);
    if (cut === rest.length) return pieces;
    rest = rest.slice(cut);
    // Code that spans the cut must still be code in the next part.
    const open = source.split(/\r\n?|\n/).reduce(fenceAfter, undefined);
    fence = open ? `${(open.marks + open.info).slice(0, 200)}\n` : "";
  }
}

/** After a line if one ends near the limit, else after a word, and never inside a character. */
function findCut(text: string, limit: number): number {
  if (text.length <= limit) return text.length;
  for (const boundary of ["\n", " "]) {
    const index = text.lastIndexOf(boundary, limit - 1);
    if (index > limit / 2) return index + 1;
  }
  return (text.codePointAt(limit - 1) ?? 0) > 0xffff ? limit - 1 : limit;
}

/** The fence that is open after this line, given the one that was open before it. */
export function fenceAfter(open: Fence | undefined, line: string): Fence | undefined {
  const [, marks, info = ""] = FENCE.exec(line) ?? [];
  if (!marks) return open;
  if (!open) return { marks, info };
  return marks.startsWith(open.marks) && info.trim() === "" ? undefined : open;
}
