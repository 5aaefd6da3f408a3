// Quick looks at the files of a client that may be writing or deleting them just now.
import { ifReadable } from "../base/errors.ts";
import { type JsonObject, parseObject } from "../base/json.ts";
import { peekText, readInto, statIfPresent } from "../os/files.ts";
import { findInHead, readRows } from "../sessions/rows.ts";

export const TAIL_BYTES = 64 * 1024;
const START_BYTES = 1024;

/** The last rows of a transcript, at a cost that does not grow with it. None if it cannot be read. */
export function readTail(file: string): JsonObject[] {
  return ifReadable(() => [...readRows(file, Math.max(0, (statIfPresent(file)?.size ?? 0) - TAIL_BYTES))]) ?? [];
}

/** The first kilobyte of a file. Throws if it cannot be read. */
export function readStart(file: string): string {
  return readInto(file, Buffer.allocUnsafe(START_BYTES)).toString();
}

// Each of these finds nothing in what cannot be read.
export const peekObject = (file: string): JsonObject => parseObject(peekText(file)) ?? {};
export const peekRow = (file: string, isWanted: (row: JsonObject) => unknown) =>
  ifReadable(() => findInHead(file, (row) => (isWanted(row) ? row : undefined)));
