import { ifReadable } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { statIfPresent } from "../os/files.ts";
import { readRows } from "../sessions/rows.ts";

export const TAIL_BYTES = 64 * 1024;

/** The last rows of a transcript, at a cost that does not grow with it. None if it cannot be read. */
export function readTail(file: string): JsonObject[] {
  return ifReadable(() => [...readRows(file, Math.max(0, (statIfPresent(file)?.size ?? 0) - TAIL_BYTES))]) ?? [];
}
