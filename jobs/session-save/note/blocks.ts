// How entries read in a note.

import { clip, oneLine } from "../../../src/base/text.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import { inertMarkdown, literalText } from "../../../src/vault/inert.ts";
import type { Entry } from "../feed.ts";
import { splitLongText } from "./pieces.ts";
import type { Ending } from "./record.ts";

const MAX_DETAIL_CHARS = 120;
const SEPARATOR = "\n---\n\n";
const REWOUND_CALLOUT = "> [!quote]- Rewound\n";

/** What was written last, which decides the separator before the next entry. */
export interface Layout {
  ending: Ending;
  /** Inside a callout of rewound turns. */
  folded: boolean;
  /** Nothing stands below the heading yet. */
  atTop: boolean;
  blocks: number;
}

/** An entry's own text, redacted and inert. More than one piece only if it is too long for a part. */
export function renderEntry(entry: Entry, redact: Redact): string[] {
  if (entry.kind === "tool-call") {
    const show = (text: string) => literalText(clip(oneLine(redact(text)), MAX_DETAIL_CHARS));
    const detail = show(entry.detail);
    return [`[→ ${show(entry.name)}${detail && `: ${detail}`}]`];
  }
  if (entry.kind === "rewind") {
    if (!entry.needsNotice) return [];
    return [
      `${REWOUND_CALLOUT}> The session went back here, abandoning the last ${entry.prompts === 1 ? "turn" : `${entry.prompts} turns`} above.`,
    ];
  }
  return splitLongText(redact(entry.text), (text) => inertMarkdown(withoutBlankEdges(text)));
}

/** Gives the text that puts a piece of an entry after what `layout` describes, and advances `layout`. */
export function placePiece(layout: Layout, piece: string, { entry, agent }: { entry: Entry; agent: string }): string {
  const folded = entry.folded === true;
  const before = folded === layout.folded ? layout.ending : "none";
  const isCall = entry.kind === "tool-call";
  // Tool lines join the agent's block, and its text joins a block that so far has only tool lines.
  const joins = isCall ? before !== "none" && before !== "prompt" : entry.kind === "reply" && before === "calls";
  const separator = layout.atTop ? "\n" : SEPARATOR;

  let text: string;
  if (entry.kind === "rewind") {
    text = `${separator}${piece}\n`;
  } else if (joins) {
    text = `${isCall && before !== "reply" ? "" : "\n"}${piece}\n`;
    if (folded) text = quote(text);
  } else {
    const block = `**${entry.kind === "prompt" ? "User" : agent}**\n\n${piece}\n`;
    if (!folded) layout.blocks++;
    if (!folded) text = separator + block;
    else text = layout.folded ? quote(`\n${block}`) : separator + REWOUND_CALLOUT + quote(block);
  }

  if (entry.kind === "tool-call") layout.ending = joins && before !== "calls" ? "reply+calls" : "calls";
  else layout.ending = entry.kind === "rewind" ? "none" : entry.kind;
  layout.folded = folded;
  layout.atTop = false;
  return text;
}

export function renderContinuation(link: string): string {
  return `${SEPARATOR}Continued in ${link}.\n`;
}

function quote(text: string): string {
  const lines = text.slice(0, -1).split("\n");
  return lines.map((line) => (line === "" ? ">\n" : `> ${line}\n`)).join("");
}

/** Keeps the first line's indent, which may make it code. */
function withoutBlankEdges(text: string): string {
  const indent = text.length - text.trimStart().length;
  return (indent === 0 ? text : text.slice(text.lastIndexOf("\n", indent) + 1)).trimEnd();
}
