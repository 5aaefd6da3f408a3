// What every surface is given, and what it gives back.

import { clip, oneLine } from "../base/text.ts";
import type { Period } from "../base/time.ts";
import { wasActive } from "../base/time.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Redact } from "../redact/redactor.ts";
import type { Subject } from "./holders.ts";
import { Newest } from "./newest.ts";

export type Cell = string | number | boolean | undefined;
export type Row = Record<string, Cell>;

export interface Query extends Period {
  catalog: Catalog;
  /** Visits the selected sessions, newest first. One that cannot be read is reported, and the rest go on. */
  eachSession(visit: (subject: Subject) => void): void;
  /** The output is redacted later. Surfaces need this only where they cut or encode text first. */
  redact: Redact;
  limit?: number;
}

export interface TimedRow {
  timeMs: number | undefined;
  row: Row;
}

const PREVIEW_LENGTH = 120;

export function isInWindow(query: Query, timeMs: number | undefined): boolean {
  return wasActive(timeMs === undefined ? [] : [[timeMs, timeMs]], query);
}

/** The newest rows of all sessions, oldest first. A session's rows keep their order even if its clock went back. */
export function mergeSessions(query: Query, rowsOf: (subject: Subject) => TimedRow[]): Row[] {
  const newest = new Newest<{ rank: number; row: Row }>(query.limit, ({ rank }) => rank);
  query.eachSession((subject) => {
    let rank = 0;
    for (const { timeMs, row } of rowsOf(subject)) {
      rank = Math.max(rank, timeMs ?? 0);
      newest.add({ rank, row });
    }
  });
  return newest.oldestFirst().map(({ row }) => row);
}

export function preview(text: string | undefined, redact: Redact): string | undefined {
  return text === undefined ? undefined : clip(oneLine(redact(text)), PREVIEW_LENGTH);
}

export function isoTime(timeMs: number | undefined): string | undefined {
  return timeMs === undefined ? undefined : (new Date(timeMs).toJSON() ?? undefined);
}

export function includesIgnoringCase(text: string | undefined, part: string): boolean {
  return text?.toLowerCase().includes(part.toLowerCase()) ?? false;
}
