// What the last run found, for `status`, `doctor` and listings. Losing it costs no copy.

import fs from "node:fs";
import path from "node:path";
import { Failure } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { isObject } from "../base/json.ts";
import { abbreviateHome, isWithin, statePath } from "../base/paths.ts";
import { formatSize } from "../base/size.ts";
import { plural } from "../base/text.ts";
import { localDate } from "../base/time.ts";
import type { Settings } from "../context.ts";
import { realPath, writePrivate } from "../os/files.ts";
import { formatWhere, peekState, writeState } from "../os/versioned.ts";
import { chooseDir } from "./location.ts";
import { listEntries } from "./record.ts";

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

/** The share of `maxSize` from which `status` warns. */
const NEARLY_FULL = 0.8;

const FORMAT = formatWhere<ArchiveState>(
  (stored) => typeof stored.createdMs === "number" && isObject(stored.unfitting),
);

const fileIn = (dir: string) => path.join(dir, "agentcron-archive.json");

export const readArchiveState = (dir: string) => peekState(fileIn(dir), FORMAT);
export const writeArchiveState = (dir: string, state: ArchiveState) => writeState(fileIn(dir), FORMAT, state);

/** A line for `status` and `doctor`, if the archive is full or nearly so. */
export function describeState(settings: Settings, options: { dir?: string; maxSize: number }): string[] {
  const { maxSize } = options;
  const { bytes = 0, full } = readArchiveState(chooseDir(settings, options)) ?? {};
  const outlook = "Sessions that their clients have deleted may soon lose their only copy.";
  if (full?.maxSize !== maxSize) {
    const room = `${formatSize(bytes)} of its maxSize of ${formatSize(maxSize)}`;
    return bytes >= maxSize * NEARLY_FULL ? [`The archive holds ${room}. ${outlook}`] : [];
  }
  const { removed, lost = 0, untilMs } = full;
  const loss = lost > 0 ? ` (${plural(lost, "only copy", "only copies")})` : "";
  const cost = removed > 0 ? `${plural(removed, "copy was", "copies were")} removed${loss}, and sessions` : "Sessions";
  const gap = `${cost} up to ${localDate(untilMs)} may have no copy.`;
  return [`The archive has reached its maxSize of ${formatSize(maxSize)}. ${gap} ${outlook}`];
}

const markerOf = (dir: string, { llmDir }: Settings) => statePath(llmDir, "archives", shortHash(dir));

/** A folder inside llmDir cannot be unmounted by itself, so if that has gone, the user has deleted it. */
export function noteInUse(dir: string, settings: Settings): void {
  const marker = markerOf(dir, settings);
  if (!isWithin(realPath(settings.llmDir), realPath(dir)) && !fs.existsSync(marker)) writePrivate(marker, `${dir}\n`);
}

/** An archive that has gone is most likely on an unmounted disk. A new one in its place would be hidden once that is back. */
export function checkMounted(dir: string, settings: Settings): void {
  const marker = markerOf(dir, settings);
  if (!fs.existsSync(marker) || readArchiveState(dir) || listEntries(dir).length > 0) return;
  throw new Failure(
    `The archive ${abbreviateHome(dir, settings.home)} is missing or empty, though it was in use. ` +
      `Mount it, or set its "dir" to its new place. To start it afresh, delete ${marker}.`,
  );
}
