import fs from "node:fs";
import type { WorkContext } from "../../../src/job.ts";
import { writePrivate } from "../../../src/os/files.ts";
import { placesOf } from "./places.ts";
import { saveWatch } from "./store.ts";
import type { Watch } from "./watch.ts";

/** Only the holder of a watch's lock may write it, so others leave a request. */
export function requestCancel({ settings }: WorkContext, { key }: Watch): void {
  writePrivate(placesOf(settings.llmDir, key).cancel, "");
}

export function dropCancelRequest({ settings, dryRun }: WorkContext, { key }: Watch): void {
  if (!dryRun) fs.rmSync(placesOf(settings.llmDir, key).cancel, { force: true });
}

export function isCancelRequested({ settings }: WorkContext, { key }: Watch): boolean {
  return fs.existsSync(placesOf(settings.llmDir, key).cancel);
}

/** Ends the watch if that has been asked for. Hold its lock. */
export function obeyCancel(context: WorkContext, watch: Watch): void {
  if (!isCancelRequested(context, watch)) return;
  watch.ending ??= { reason: "cancelled", atMs: Date.now() };
  saveWatch(context, watch);
  dropCancelRequest(context, watch);
}
