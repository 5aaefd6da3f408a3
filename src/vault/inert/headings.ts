// Ranks a message's headings below those of the note.
import type { Heading, Piece, TextLine } from "./paragraph.ts";

const LOWEST_LEVEL = 6;

/** Reads a line that starts with a heading's hashes. */
export function readHeading(prefix: string, content: string): Heading {
  const text = content.replace(/^#+/, "");
  return { kind: "heading", prefix, level: content.length - text.length, text };
}

/** An underline knows only two levels, so its lines become one heading with hashes. */
export function joinUnderlined(lines: readonly TextLine[], underline: string): Heading {
  const words = lines.map(({ text }) => text.trim()).join(" ");
  const text = ` ${words}`.replace(/(?<=[ \t])#+$/, "\\$&");
  return { kind: "heading", prefix: lines[0]?.prefix ?? "", level: underline.startsWith("=") ? 1 : 2, text };
}

/** Lowers each level only as far as it must go, which keeps as many of them apart as possible. */
export function lowerHeadings(pieces: readonly Piece[], below: number): void {
  const headings = pieces.filter((piece) => typeof piece !== "string" && piece.kind === "heading");
  const used = new Set(headings.map(({ level }) => level));
  const lowered: number[] = [];
  for (let level = 1, last = below; level <= LOWEST_LEVEL; level++) {
    if (used.has(level)) last = Math.max(level, last + 1);
    lowered[level] = last;
  }
  for (const heading of headings) heading.level = Math.min(lowered[heading.level] ?? 0, LOWEST_LEVEL);
}
