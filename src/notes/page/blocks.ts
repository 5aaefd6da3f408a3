// How entries read in a note.

import { proseLines } from "../../base/prose.ts";
import { clipAtWord, oneLine } from "../../base/text.ts";
import { describeTime, localDate, localTime } from "../../base/time.ts";
import type { TurnEnd } from "../../sessions/session.ts";
import { inertMarkdown, literalText } from "../../vault/inert.ts";
import type { Entry } from "../feed.ts";
import { splitLongText } from "./pieces.ts";
import type { Progress } from "./record.ts";
import { type RenderContext, renderToolLine } from "./tool-line.ts";

const MAX_HEADING_CHARS = 60;
const MAX_ERROR_CHARS = 200;
const HEADING_LEVEL = 3;
const SEPARATOR = "\n---\n\n";
export const REWOUND_CALLOUT = "> [!quote]- Rewound\n";
const REDO_NOTICE = "> [!quote] Restored\n> The session took back its last rewind, and goes on from the turns above.";

/** What was written last, which decides the separator before the next entry. */
export interface Layout extends Pick<Progress, "ending" | "blocks" | "day"> {
  /** Inside a callout of rewound turns. */
  folded: boolean;
  /** Nothing stands below the heading yet. */
  atTop: boolean;
}

/** An entry's own text, redacted and inert, in several pieces only if it is too long for a part. A prompt has a heading. */
export function renderEntry(entry: Entry, scene: RenderContext): { pieces: string[]; heading?: string } {
  if (entry.kind === "rewind" && entry.isRedo) return { pieces: [REDO_NOTICE] };
  if (entry.kind === "rewind") return { pieces: entry.needsNotice ? [renderRewindNotice(entry.prompts)] : [] };
  if (entry.kind === "turn-end") return { pieces: entry.folded ? [] : [renderStop(entry, scene)] };
  if (entry.kind === "tool-call" || entry.kind === "tool-result") {
    // A call that was left out for saying nothing gets its line now that it has gone wrong.
    const line =
      entry.kind === "tool-call" ? renderToolLine(entry, scene) : renderToolLine(entry.call, scene, entry.marks);
    return { pieces: line ? [line] : [] };
  }
  const text = scene.redact(entry.text);
  const isRecap = entry.kind === "reply" && entry.form === "recap";
  const label = isRecap ? "*Recap:* " : entry.kind === "prompt" && entry.isSent ? "*Sent by agentcron:*\n\n" : "";
  const options = { cwd: scene.cwd, headingsBelow: HEADING_LEVEL };
  const pieces = splitLongText(label + text, (piece) => inertMarkdown(withoutBlankEdges(piece), options));
  return { pieces, heading: entry.kind === "prompt" ? firstWords(text) : undefined };
}

function renderStop({ stop, message = "" }: TurnEnd, { redact }: RenderContext): string {
  const until = stop?.resetsMs ? ` until ${describeTime(stop.resetsMs)}` : "";
  const words = literalText(clipAtWord(oneLine(redact(message)), MAX_ERROR_CHARS));
  return `> [!warning] Stopped by ${stop?.by === "limit" ? `a usage limit${until}` : `an API error${words && `: ${words}`}`}`;
}

function renderRewindNotice(prompts: number): string {
  return `${REWOUND_CALLOUT}> The session went back here, abandoning the last ${prompts === 1 ? "turn" : `${prompts} turns`} above.`;
}

export function firstWords(text: string): string {
  const start = text.trimStart().slice(0, 8 * MAX_HEADING_CHARS);
  const lines = proseLines(start).map((line) => line.text);
  const words = lines.join(" ") || oneLine(start);
  return literalText(clipAtWord(words.replaceAll("`", ""), MAX_HEADING_CHARS));
}

function renderHeading(layout: Layout, timeMs: number | undefined, words: string): string {
  const day = timeMs === undefined ? layout.day : localDate(timeMs);
  const parts = [day !== layout.day && day, timeMs !== undefined && localTime(timeMs).slice(0, 5), words];
  layout.day = day;
  return `${"#".repeat(HEADING_LEVEL)} ${parts.filter(Boolean).join(" ")}\n\n`;
}

/** Gives the text that puts a piece of an entry after what `layout` describes, and advances `layout`. */
export function placePiece(
  layout: Layout,
  piece: string,
  { entry, agent, heading }: { entry: Entry; agent: string; heading?: string },
): string {
  const folded = entry.folded === true;
  const before = folded === layout.folded ? layout.ending : "none";
  const isCall = entry.kind === "tool-call" || entry.kind === "tool-result";
  // Tool lines join the agent's block, and its text joins a block that so far has only tool lines.
  const joins = isCall ? before !== "none" && before !== "prompt" : entry.kind === "reply" && before === "calls";
  const isNotice = entry.kind === "rewind" || entry.kind === "turn-end";
  const separator = layout.atTop ? "\n" : SEPARATOR;

  let text: string;
  if (isNotice) {
    text = `${separator}${piece}\n`;
  } else if (joins) {
    text = `${isCall && before !== "reply" ? "" : "\n"}${piece}\n`;
    if (folded) text = quote(text);
  } else {
    const block = `**${entry.kind === "prompt" ? "User" : agent}**\n\n${piece}\n`;
    if (!folded) layout.blocks++;
    if (!folded) text = separator + (heading === undefined ? "" : renderHeading(layout, entry.timeMs, heading)) + block;
    else text = layout.folded ? quote(`\n${block}`) : separator + REWOUND_CALLOUT + quote(block);
  }

  if (isCall) layout.ending = joins && before !== "calls" ? "reply+calls" : "calls";
  else layout.ending = isNotice ? "none" : entry.kind;
  layout.folded = folded;
  layout.atTop = false;
  return text;
}

export const renderContinuation = (link: string) => `${SEPARATOR}Continued in ${link}.\n`;

function quote(text: string): string {
  const lines = text.slice(0, -1).split("\n");
  return lines.map((line) => (line === "" ? ">\n" : `> ${line}\n`)).join("");
}

/** Keeps the first line's indent, which may make it code. */
function withoutBlankEdges(text: string): string {
  const indent = text.length - text.trimStart().length;
  return (indent === 0 ? text : text.slice(text.lastIndexOf("\n", indent) + 1)).trimEnd();
}
