// Makes other people's text safe to put in a note: it renders as it did, but does nothing and reaches nothing outside itself.
import { oneLine, stripControls } from "../base/text.ts";
import { BlockReader } from "./inert/blocks.ts";
import { disarmQuery, disarmTemplates, longestRun } from "./inert/code.ts";
import { HAZARD_OR_HEADING } from "./inert/hazard.ts";
import { lowerHeadings } from "./inert/headings.ts";
import { escapeInline, escapeLiteral } from "./inert/inline.ts";
import { escapeBlockMarker, escapeLineStart } from "./inert/line-start.ts";
import { Links } from "./inert/links.ts";
import { renderPiece, textOf } from "./inert/paragraph.ts";

/** Anything that `literalText` might change. Most commands and paths have none of it. */
const NOT_PLAIN = /[^\w !"'()+,./:;>?@{|}…-]|^[^A-Za-z/]|\b_|_\b|__| {2}| $/;

interface InertOptions {
  /** The directory that relative links start from. It is written into them, so redact it first. */
  cwd?: string;
  /** Ranks every heading below this level, which is at most 5. */
  headingsBelow?: number;
}

/** A whole message. Put a blank line before and after it; prefixing every line with `> ` is safe too. */
export function inertMarkdown(text: string, { cwd, headingsBelow = 0 }: InertOptions = {}): string {
  if (!HAZARD_OR_HEADING.test(text)) return text;
  const pieces = new BlockReader().read(stripControls(text));
  lowerHeadings(pieces, headingsBelow);
  const links = new Links(text.length, cwd);
  for (const piece of pieces) {
    if (typeof piece !== "string" && piece.kind === "paragraph" && piece.lines[0]?.text.startsWith("["))
      links.define(textOf(piece.lines));
  }
  return disarmTemplates(pieces.map((piece) => renderPiece(piece, links)).join("\n"));
}

/** One line of Markdown, such as a bullet's text: emphasis, code and links stay, and it starts no block. */
export function inertLine(text: string): string {
  const line = new Links(text.length).rewrite(oneLine(text));
  const escaped = escapeInline(line).replace(/(?<!\\)(?:\\\\)*\\$/, "$&\\");
  return disarmTemplates(escapeBlockMarker(escapeLineStart(escaped)));
}

/** One line of plain text, such as a command, a title or the end of a heading, shown as it was typed. */
export function literalText(text: string): string {
  return NOT_PLAIN.test(text) ? disarmTemplates(escapeBlockMarker(escapeLiteral(oneLine(text)))) : text;
}

/** One line of text as inline code. */
export function codeSpan(text: string): string {
  const code = stripControls(text)
    .replace(/[\n\u2028\u2029]/g, " ")
    .trim();
  if (code === "") return "";
  const ticks = "`".repeat(longestRun(code, /`+/g) + 1);
  const padding = code.startsWith("`") || code.endsWith("`") ? " " : "";
  return ticks + padding + disarmTemplates(disarmQuery(code)) + padding + ticks;
}
