// What a line of text could be taken for because of how it starts.
import { AGENT_LABELS } from "../../agents/registry.ts";

export const SPEAKERS = ["User", ...AGENT_LABELS];
const SPEAKER = new RegExp(`^\\s*[*_]{2,3}(?:${SPEAKERS.join("|")}):?[*_]{2,3}`);
const WORD = /[\p{L}\p{N}]/u;
/** A link definition's label may run on to the next line. */
const DEFINITION = /^\[(?:[^\\\]]|\\.){0,1000}(?:\]:|\\?$)|^\[(?:[^\\\]]|\\.){1000}/s;
const BLOCK_MARKER =
  /^(?:\d{1,9}(?=[.)](?:[ \t]|$))|(?=[-+*](?:[ \t]|$)|#{1,6}(?:[ \t]|$)|>|~~~|([-*_=])(?:\1|[ \t]){0,200}$))/;

/** The headings that give a note its structure. */
export const NOTE_HEADING = /^[\s#*_]*(?:Session\s+Transcript|Executive\s+Brief)[\s#*_]*$/;

/** Keeps a line whose inline syntax is escaped from being a speaker's name, a link definition or a fence. */
export function escapeLineStart(line: string, { inListItem = false } = {}): string {
  if (!inListItem && SPEAKER.test(line) && !WORD.test(line.replace(SPEAKER, "")))
    return line.replace(/(?<!\\)[*_]/g, "\\$&");
  return DEFINITION.test(line) || line.startsWith("~~~") ? `\\${line}` : line;
}

/** Keeps a line from starting a list, quote, heading or rule. */
export function escapeBlockMarker(line: string): string {
  return line.replace(BLOCK_MARKER, "$&\\");
}

export function startsLikeBlock(line: string): boolean {
  return BLOCK_MARKER.test(line);
}
