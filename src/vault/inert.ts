// Makes other people's text safe to put in a note: it renders as it did, but does nothing and reaches nothing outside itself.
import { oneLine, stripControls } from "../base/text.ts";
import { disarmBlocks } from "./inert/blocks.ts";
import { disarmQuery, disarmTemplates, longestRun } from "./inert/code.ts";
import { harmlessLength } from "./inert/hazard.ts";
import { escapeInline, escapeLiteral } from "./inert/inline.ts";
import { escapeBlockMarker, escapeLineStart } from "./inert/line-start.ts";

/** Anything that `literalText` might change. Most commands and paths have none of it. */
const NOT_PLAIN = /[^\w !"'()+,./:;>?@{|}-]|^[^A-Za-z/]|\b_|_\b|__| {2}| $/;

/** A whole message. Put a blank line before and after it; prefixing every line with `> ` is safe too. */
export function inertMarkdown(text: string, _options: { cwd?: string; headingsBelow?: number } = {}): string {
  const harmless = harmlessLength(text);
  if (harmless === text.length) return text;
  return text.slice(0, harmless) + disarmTemplates(disarmBlocks(stripControls(text.slice(harmless))));
}

/** One line of Markdown, such as a bullet's text: emphasis, code and links stay, and it starts no block. */
export function inertLine(text: string): string {
  const escaped = escapeInline(oneLine(text)).replace(/(?<!\\)(?:\\\\)*\\$/, "$&\\");
  return disarmTemplates(escapeBlockMarker(escapeLineStart(escaped)));
}

/** One line of plain text, such as a command or a title, shown as it was typed. */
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
