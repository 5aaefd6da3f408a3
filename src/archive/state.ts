// What the last run found, for `status`, `doctor` and listings. Losing it costs no copy.

import path from "node:path";
import { isObject } from "../base/json.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";

export interface ArchiveState {
  createdMs: number;
  /** The packed sizes of live sessions that did not fit, so that they are not packed again only to be removed. */
  unfitting: Record<string, number>;
  /** Set once `maxSize` has cost a copy, until the limit is changed. `untilMs` is the latest of those sessions' times. */
  full?: { maxSize: number; removed: number; lost?: number; untilMs: number };
  /** What the archive holds. */
  bytes?: number;
  /** A transcript that has not changed since this time holds all that its copy does, unless it is in `differing`. */
  sweptMs?: number;
  differing?: string[];
}

const FORMAT: StateFormat<ArchiveState> = {
  check: ({ version: _version, ...stored }) =>
    typeof stored.createdMs === "number" && isObject(stored.unfitting)
      ? (stored as unknown as ArchiveState)
      : undefined,
};

const fileIn = (dir: string) => path.join(dir, "agentcron-archive.json");

export const readArchiveState = (dir: string) => peekState(fileIn(dir), FORMAT);
export const writeArchiveState = (dir: string, state: ArchiveState) => writeState(fileIn(dir), FORMAT, state);
