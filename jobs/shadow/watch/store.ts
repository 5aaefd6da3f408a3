import fs from "node:fs";
import path from "node:path";
import { DAY_MS } from "../../../src/base/duration.ts";
import type { WorkContext } from "../../../src/context.ts";
import { listPaths, modifiedMs, removeTree, writePrivate } from "../../../src/os/files.ts";
import { lockHolder, tryLock } from "../../../src/os/lock.ts";
import { peekState, readState, writeState } from "../../../src/os/versioned.ts";
import { listWatchKeys, placesOf } from "./places.ts";
import { WATCH_FORMAT, type Watch } from "./watch.ts";

const REPORT_HEADER = "<!-- agentcron shadow report, version 1 -->";
const MAX_REPORTS = 200;
const MAX_AGE_MS = 30 * DAY_MS;
const MAX_OLD_DECLARED = 200;

/** Gives undefined, without running `work`, if another process holds the watch. A dry run takes no lock. */
export async function withWatchLock<T>({ settings, dryRun }: WorkContext, key: string, work: () => T | Promise<T>) {
  const lock = dryRun ? undefined : await tryLock(placesOf(settings.llmDir, key).lock);
  try {
    return lock || dryRun ? await work() : undefined;
  } finally {
    lock?.release();
  }
}

export function readWatch({ settings, log, dryRun }: WorkContext, key: string): Watch | undefined {
  return readState(placesOf(settings.llmDir, key).watch, WATCH_FORMAT, { warn: log.warn, readOnly: dryRun });
}

export function writeWatch({ settings, dryRun }: WorkContext, watch: Watch): void {
  if (!dryRun) writeState(placesOf(settings.llmDir, watch.key).watch, WATCH_FORMAT, watch);
}

/** Newest first. Changes nothing. */
export function listWatches(llmDir: string, warn: (message: string) => void): Watch[] {
  const read = (key: string) => readState(placesOf(llmDir, key).watch, WATCH_FORMAT, { warn, readOnly: true }) ?? [];
  const watches = listWatchKeys(llmDir).flatMap(read);
  return watches.sort((a, b) => b.run.startedMs - a.run.startedMs);
}

export function isCancelRequested({ settings, dryRun }: WorkContext, { key }: Watch): boolean {
  return !dryRun && fs.existsSync(placesOf(settings.llmDir, key).cancel);
}

export function dropCancelRequest({ settings, dryRun }: WorkContext, { key }: Watch): void {
  if (!dryRun) fs.rmSync(placesOf(settings.llmDir, key).cancel, { force: true });
}

/** Stores the report of the watch's current cycle, and drops the oldest past the limit. */
export function saveReport({ settings, dryRun }: WorkContext, watch: Watch, report: string): void {
  if (dryRun) return;
  const { reports } = placesOf(settings.llmDir, watch.key);
  writePrivate(path.join(reports, `${String(watch.cycle).padStart(6, "0")}.md`), `${REPORT_HEADER}\n${report}\n`);
  for (const file of listPaths(reports).sort().slice(0, -MAX_REPORTS)) fs.rmSync(file, { force: true });
}

/** Forgets watches that have not been touched for 30 days. */
export function pruneWatches(llmDir: string): void {
  const lastWrite = (key: string) => {
    const { watch, folder } = placesOf(llmDir, key);
    return modifiedMs(watch) || modifiedMs(folder);
  };
  const old = listWatchKeys(llmDir).filter((key) => Date.now() - lastWrite(key) > MAX_AGE_MS);
  let declaredKept = 0;
  for (const key of old.sort((a, b) => lastWrite(b) - lastWrite(a))) {
    const places = placesOf(llmDir, key);
    if (lockHolder(places.lock) !== undefined || fs.existsSync(places.undo)) continue;
    const watch = peekState(places.watch, WATCH_FORMAT);
    if (watch?.driver === "detached" && !watch.ending) continue;
    // A declared watch would start again if its end were forgotten.
    const isKept = watch?.driver === "config" && declaredKept++ < MAX_OLD_DECLARED;
    removeTree(isKept ? places.reports : places.folder);
  }
}
