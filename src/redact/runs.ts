// Finds long runs of the characters that keys are written in, for secrets that have no fixed clue.
import type { Span } from "./rule.ts";

const MIN_RUN_CHARS = 20;
const IN_RUN = Uint8Array.from({ length: 128 }, (_, code) => +/[\w+/-]/.test(String.fromCharCode(code)));

function isInRun(code: number): boolean {
  return code < 128 && IN_RUN[code] === 1;
}

/** Reads backwards from where a run would end, and so skips most characters of ordinary text. */
export function nextLongRun(text: string, from: number): Span | undefined {
  for (let start = from; start + MIN_RUN_CHARS <= text.length; ) {
    let end = start + MIN_RUN_CHARS;
    let last = end - 1;
    while (last >= start && isInRun(text.charCodeAt(last))) last--;
    if (last < start) {
      while (end < text.length && isInRun(text.charCodeAt(end))) end++;
      return [start, end];
    }
    start = last + 1;
  }
  return undefined;
}
