// What every surface is given, and what it gives back.

import { type Period, wasActive } from "../base/time.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Subject } from "../live/status.ts";
import type { Redact } from "../redact/redactor.ts";

export type Cell = string | number | boolean | undefined;
export type Row = Record<string, Cell>;

export interface Query extends Period {
  catalog: Catalog;
  /**
   * Visits the selected sessions, newest first. One that cannot be read is reported, and the rest go on. It may pass
   * over one whose messages and calls all come before `fromMs`.
   */
  eachSession(visit: (subject: Subject) => void, fromMs?: () => number): void;
  /** The output is redacted later. Surfaces need this only where they cut or encode text first. */
  redact: Redact;
  limit?: number;
}

export interface TimedRow {
  timeMs: number | undefined;
  row: Row;
}

/** Keeps the `limit` items of highest rank, in memory proportional to the limit. Ties keep their order. */
export class Newest<Item> {
  readonly #limit: number;
  readonly #rank: (item: Item) => number;
  #items: Item[] = [];

  constructor(limit: number | undefined, rank: (item: Item) => number = () => 0) {
    this.#limit = limit ?? Number.POSITIVE_INFINITY;
    this.#rank = rank;
  }

  add(item: Item): void {
    if (this.#items.push(item) >= 2 * this.#limit) this.#items = this.oldestFirst();
  }

  /** An item of lower rank than this can no longer be kept. */
  get floor(): number {
    const [lowest] = this.#items.length >= this.#limit ? this.oldestFirst() : [];
    return lowest ? this.#rank(lowest) : 0;
  }

  oldestFirst(): Item[] {
    return this.#items.sort((a, b) => this.#rank(a) - this.#rank(b)).slice(-this.#limit);
  }
}

export function isInWindow(query: Query, timeMs: number | undefined): boolean {
  return wasActive(timeMs === undefined ? [] : [[timeMs, timeMs]], query);
}

/** The newest rows of all sessions, oldest first. A session's rows keep their order even if its clock went back. */
export function mergeSessions(query: Query, rowsOf: (subject: Subject) => TimedRow[]): Row[] {
  const newest = new Newest<{ rank: number; row: Row }>(query.limit, ({ rank }) => rank);
  const visit = (subject: Subject) => {
    let rank = 0;
    for (const { timeMs, row } of rowsOf(subject)) {
      rank = Math.max(rank, timeMs ?? 0);
      newest.add({ rank, row });
    }
  };
  query.eachSession(visit, () => Math.max(newest.floor, query.sinceMs ?? 0));
  return newest.oldestFirst().map(({ row }) => row);
}
