// The part of a note from which another client can go on: the brief, and as many of the latest turns as fit.
import { readDocument } from "../os/files.ts";
import { briefIn } from "./page/header.ts";
import { findTranscriptEnd, type Page, readPage } from "./page/page.ts";

const TRANSCRIPT_START = /^## Session Transcript[ \t]*\r?$/m;
/** A prompt's heading and its speaker. No message can hold the latter. */
const TURN_START = /(?=^### .*\n+\*\*User\*\*$)|(?<!^### .*\n+)(?=^\*\*User\*\*$)/m;
const LEFT_OUT = "\n\n[Some of the conversation is left out here.]\n\n";

export const readPageAt = (path: string) => readPage({ path, text: readDocument(path) ?? "" }, path);

/** `clean` sees each text whole, before any cut, and what it gives counts against `maxBytes`. */
export function excerptOf(main: Page, parts: Page[], clean: (text: string) => string, maxBytes: number): string {
  // The last part may have only just begun.
  const transcript = clean([main, ...parts].slice(-2).map(transcriptIn).join("\n"));
  const head = `## Brief\n\n${shorten(clean(briefIn(main.file.text)), maxBytes / 10)}\n\n## Latest turns`;
  const turns = transcript.trim().split(TURN_START);
  let room = maxBytes - Buffer.byteLength(head + LEFT_OUT);
  const last = shorten(turns.pop() ?? "", room);
  room -= Buffer.byteLength(last);
  const tooEarly = turns.findLastIndex((turn) => {
    room -= Buffer.byteLength(turn);
    return room < 0;
  });
  return [head, tooEarly < 0 ? "\n\n" : LEFT_OUT, ...turns.slice(tooEarly + 1), last].join("");
}

/** Without the sections that the user has put above or below it. */
function transcriptIn(page: Page): string {
  const text = page.file.text.slice(0, findTranscriptEnd(page).index);
  const start = TRANSCRIPT_START.exec(text);
  return text.slice(start ? start.index + start[0].length : text.indexOf("\n---", 1) + 4);
}

/** Keeps the start, which has the request, and the end, which has what came of it. */
function shorten(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= maxBytes) return text;
  const half = Math.floor((maxBytes - LEFT_OUT.length) / 2);
  const ends = [bytes.subarray(0, half), bytes.subarray(-half)];
  return ends.map((end) => end.toString().replace(/^\ufffd+|\ufffd$/g, "")).join(LEFT_OUT);
}
