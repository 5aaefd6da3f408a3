import { isAscii } from "node:buffer";
import { type JsonObject, parseObject } from "../base/json.ts";
import { readLines } from "./lines.ts";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export const BLANK_ROW: JsonObject = Object.freeze({});

/** One line of JSONL, or undefined if it is damaged. A blank line reads as a row with nothing in it. */
export function parseRow(bytes: Buffer): JsonObject | undefined {
  const text = bytes.toString(isAscii(bytes) ? "latin1" : "utf8");
  const row = parseObject(text);
  if (row) return row;
  // trim() also takes a byte order mark; a crash can leave NULs before the next row.
  const trimmed = text.replace(/^\0+/, "").trim();
  return trimmed === "" ? BLANK_ROW : parseObject(trimmed);
}

/**
 * After a crash, a client appends its next row to the torn one. Gives the whole rows at the end of such a line, in
 * order, and where in the line each starts.
 */
export function rowsAfterTear(bytes: Buffer): { row: JsonObject; at: number }[] {
  const found = [];
  const text = bytes.toString("latin1");
  for (let before = text.trimEnd(); before.endsWith("}"); ) {
    const at = startOfLastObject(before);
    const row = at < 0 ? undefined : parseRow(bytes.subarray(at, before.length));
    before = text.slice(0, at).trimEnd();
    // The tear may have come just after an object inside the row. Unlike rows, those seldom have a time.
    if (!row || (/[:,[]/.test(before.slice(-1)) && !("timestamp" in row))) break;
    found.push({ row, at });
  }
  return found.reverse();
}

/** Matches the last brace, going backwards. Gives -1 if nothing opens it. */
function startOfLastObject(text: string): number {
  let isInString = false;
  for (let at = text.length - 1, depth = 0; at >= 0; at--) {
    // Going backwards, the quote that ends a string is its opening one, which no backslash precedes.
    if (text[at] === '"') isInString = !isInString || text[at - 1] === "\\";
    else if (!isInString && text[at] === "}") depth++;
    else if (!isInString && text[at] === "{" && --depth === 0) return at;
  }
  return -1;
}

/** The readable rows of a file, for quick looks that need no account of the damaged ones. */
export function* readRows(file: string, offset = 0): Generator<JsonObject, void> {
  for (const { bytes, finished } of readLines(file, offset)) {
    const row = bytes && parseRow(bytes);
    if (row && row !== BLANK_ROW) yield row;
    else if (!row && bytes && finished) yield* rowsAfterTear(bytes).map((whole) => whole.row);
  }
}

/** The first thing that `pick` finds in the opening rows of a file. */
export function findInHead<Found>(file: string, pick: (row: JsonObject) => Found | undefined): Found | undefined {
  let rowsLeft = 50;
  for (const row of readRows(file)) {
    const found = pick(row);
    if (found !== undefined || --rowsLeft === 0) return found;
  }
  return undefined;
}

/** Where the JSON string that `from` lies in has its closing quote, or -1. */
export function endOfString(bytes: Buffer, from: number): number {
  for (let quote = bytes.indexOf(QUOTE, from); quote >= 0; quote = bytes.indexOf(QUOTE, quote + 1)) {
    let backslashes = 0;
    while (bytes[quote - 1 - backslashes] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return -1;
}
