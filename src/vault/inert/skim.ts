// Reads a message, and leaves to the slower `BlockReader` only the stretches that hold a hazard. A stretch starts at an
// unindented line after a blank one, where every quote and list item has ended.
import { stripControls } from "../../base/text.ts";
import { BlockReader } from "./blocks.ts";
import { wouldRun } from "./code.ts";
import { HAZARD, HAZARD_IN_CODE, HAZARD_OR_HEADING } from "./hazard.ts";
import { readHeading } from "./headings.ts";
import type { Piece } from "./piece.ts";

const EACH_HAZARD = new RegExp(HAZARD, "g");
const EACH_HAZARD_OR_HEADING = new RegExp(HAZARD_OR_HEADING, "g");
const STRETCH_START = /\n\n[!-~\u00a1-\uffff]/g;
const PLAIN_HEADING = /(?<=^|\n)#{1,6}(?![^ \t\n])[^\n]*/y;
const PLAIN_OPENING = /(?<=^|\n)```(\w*)\n/y;
const PLAIN_CLOSING = /(?<=\n)```(?=\n|$)/y;

/** Gives nothing for a message that can stay as it is, as most can. */
export function skim(message: string, findsHeadings: boolean): Piece[] | undefined {
  const search = findsHeadings ? EACH_HAZARD_OR_HEADING : EACH_HAZARD;
  const pieces: Piece[] = [];
  for (let start = 0; start <= message.length; ) {
    const { end, hazard, headings } = findHarmless(message, start, search);
    if (start === 0 && hazard === undefined && headings.length === 0) return undefined;
    // Any bracket may use a link definition, even one that comes later.
    if (start === 0 && hazard !== undefined && message.includes("]:"))
      return new BlockReader(findsHeadings).read(stripControls(message)).finish();

    for (const { 0: line, index } of headings) {
      if (index >= end) break;
      if (index > start) pieces.push(message.slice(start, index - 1));
      pieces.push(readHeading("", line));
      start = index + line.length + 1;
    }
    if (end > start) pieces.push(message.slice(start, end - 1));
    if (hazard === undefined) break;

    const reader = new BlockReader(findsHeadings);
    start = end;
    do {
      const next = findNextStretch(message, Math.max(start, hazard));
      reader.read(stripControls(message.slice(start, next - 1)));
      start = next;
    } while (reader.isInOuterFence && start <= message.length);
    for (const piece of reader.finish()) pieces.push(piece);
  }
  return pieces;
}

/** Passes unindented headings and fences of harmless code. `end` starts the stretch that holds the next hazard. */
function findHarmless(message: string, start: number, search: RegExp) {
  const headings: RegExpExecArray[] = [];
  let lastFenceEnd = start;
  for (search.lastIndex = start; search.test(message); ) {
    const index = search.lastIndex - 1;
    const heading = matchAt(PLAIN_HEADING, message, index);
    const fenceEnd = findPlainFenceEnd(message, index);
    if (heading) headings.push(heading);
    else if (fenceEnd !== undefined) search.lastIndex = lastFenceEnd = fenceEnd;
    else {
      const gap = message.lastIndexOf("\n\n", index);
      const isStretch = gap >= lastFenceEnd && findNextStretch(message, gap) === gap + 2;
      return { end: isStretch ? gap + 2 : start, hazard: index, headings };
    }
  }
  return { end: message.length + 1, headings };
}

function findPlainFenceEnd(message: string, index: number): number | undefined {
  const language = matchAt(PLAIN_OPENING, message, index)?.[1];
  if (language === undefined) return undefined;
  const closing = message.indexOf("```", PLAIN_OPENING.lastIndex);
  if (closing < 0 || !matchAt(PLAIN_CLOSING, message, closing)) return undefined;
  const code = message.slice(PLAIN_OPENING.lastIndex, closing);
  return HAZARD_IN_CODE.test(code) || wouldRun(language, code) ? undefined : PLAIN_CLOSING.lastIndex;
}

/** Where none is left, it gives the place that a line after the last one would have. */
function findNextStretch(message: string, from: number): number {
  return (matchAt(STRETCH_START, message, from)?.index ?? message.length - 1) + 2;
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
