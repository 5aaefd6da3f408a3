// Code stays byte for byte, except what an Obsidian plugin would run.
import { anyOf } from "../../base/patterns.ts";

const ZERO_WIDTH_SPACE = "\u200b";

/** Languages whose blocks Obsidian or a well-known plugin runs, fetches for, or renders as Markdown or HTML. */
const RUN_LANGUAGES = [
  /dataview\w*|datacore\w*|query|base|tasks|todoist|tracker|expander|folder-overview|dbfolder/,
  /run-\S*|js-engine\S*|customjs|templater|jupyter|pyscript|react\S*|jsx:\S*|button|meta-bind\S*|quickadd/,
  /ad-\S*|col|col-md|columns|tabs|note-\S*|timeline\S*|chat|html-embed|custom-frames/,
  /embed\S*|cardlink|link-preview|leaflet|mapview|plantuml\S*|puml\S*|kroki\S*|chart\S*|excalidraw|tikz/,
];
/** An escape or entity could spell any of them, and a bar would let the opening line pass for a table's header. */
const RUN_INFO = new RegExp(`^[\\s{.]*${anyOf(...RUN_LANGUAGES)}(?![\\w-])|[\\\\&|]`, "i");
/** Obsidian draws diagrams itself, but their labels can hold HTML, images and links to notes. */
const ACTIVE_DIAGRAM = /<(?!br ?\/?>)[a-z]|\/\/|\\|img\W*:|internal-link|&#|#\d+;/i;

export interface CodeBlock {
  /** The run of backticks or tildes that opened it. */
  marker: string;
  info: string;
  /** What stands before the opening marker, and what must stand before a closing one. */
  openingPrefix: string;
  closingPrefix: string;
  lines: { prefix: string; text: string }[];
}

/** Always closed, by a marker that no parser could find sooner. */
export function renderCodeBlock({ marker, info, openingPrefix, closingPrefix, lines }: CodeBlock): string {
  let body = "";
  let fence = marker;
  let started = false;
  for (const { prefix, text } of lines) {
    // Dataview runs a block that starts like one of its inline scripts.
    body += `${prefix}${!started && text.includes("$=") ? disarmQuery(text) : text}\n`;
    started ||= text.trim() !== "";
    if (text.includes(fence) && /^[\s>]*(?:`+|~+)\s*$/.test(text))
      fence = marker.charAt(0).repeat(longestRun(text, /`+|~+/g) + 1);
  }
  return `${openingPrefix}${fence}${wouldRun(info, body) ? "text" : info}\n${body}${closingPrefix}${fence}`;
}

export function wouldRun(info: string, code: string): boolean {
  return RUN_INFO.test(info) || (/^\s*mermaid/i.test(info) && ACTIVE_DIAGRAM.test(code));
}

/** Dataview evaluates inline code that starts with `=` or `$=`. */
export function disarmQuery(code: string): string {
  return code.replace(/^\s*(?=\$?=)/, `$&${ZERO_WIDTH_SPACE}`);
}

/** Templater runs `<% … %>` wherever it stands, in code and behind a backslash too. */
export function disarmTemplates(text: string): string {
  return text.replaceAll("<%", `<${ZERO_WIDTH_SPACE}%`);
}

export function longestRun(text: string, runs: RegExp): number {
  let longest = 0;
  for (const [run] of text.matchAll(runs)) longest = Math.max(longest, run.length);
  return longest;
}
