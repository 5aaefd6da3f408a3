// What the last run left out for want of room, for `status` and `doctor`. Losing it costs no copy.

import path from "node:path";
import { introduceArchive } from "../../src/archive/location.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { isObject } from "../../src/base/json.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import { localDate } from "../../src/base/time.ts";
import type { Settings } from "../../src/job.ts";
import { peekState, type StateFormat, writeState } from "../../src/os/versioned.ts";
import { chooseDir } from "./dir.ts";
import type { Options } from "./options.ts";

/** A first run by the timer has no reader, so `status` repeats what it said for this long. */
const INTRODUCE_FOR_MS = 7 * DAY_MS;

export interface ArchiveState {
  createdMs: number;
  /** The packed sizes of live sessions that did not fit, so that they are not packed again only to be removed. */
  unfitting: Record<string, number>;
  /** Set once `maxSize` has cost a copy, until the limit is changed. `untilMs` is the latest of those sessions' times. */
  full?: { maxSize: number; removed: number; untilMs: number };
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

export function describeState(settings: Settings, options: Options): string[] {
  const dir = chooseDir(settings, options);
  const state = readArchiveState(dir);
  const isNew = state && Date.now() - state.createdMs < INTRODUCE_FOR_MS;
  const fullness = describeFullness(state, options);
  return [...(isNew ? [introduceArchive(dir, settings.home)] : []), ...(fullness ? [fullness] : [])];
}

export function describeFullness(state: ArchiveState | undefined, { maxSize }: Options): string | undefined {
  if (state?.full?.maxSize !== maxSize) return undefined;
  const { removed, untilMs } = state.full;
  const cost = removed > 0 ? `${plural(removed, "copy was", "copies were")} removed, and sessions` : "Sessions";
  return `The archive has reached its maxSize of ${formatSize(maxSize)}. ${cost} up to ${localDate(untilMs)} may have no copy.`;
}
