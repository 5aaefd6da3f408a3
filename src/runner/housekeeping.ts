// Ages out what no run will ever touch again: the leavings of removed jobs, moved configs and old edits.
import fs from "node:fs";
import path from "node:path";
import { DAY_MS } from "../base/duration.ts";
import { launchdLogFile, machinePath } from "../base/paths.ts";
import { type Config, OWN_NAME } from "../config/config.ts";
import { COMPILED_FOLDER } from "../config/import-script.ts";
import { REMEMBERED_FOLDER } from "../config/remembered.ts";
import { listFolder, modifiedMs, statIfPresent } from "../os/files.ts";
import { lockHolder } from "../os/lock.ts";
import { MAX_LOG_FILE_BYTES } from "../os/log.ts";
import { configPath } from "./runner.ts";

const KEEP_MS = 90 * DAY_MS;

/** `config` must be whole, since the state of any job that it lacks may go. */
export function tidyUp({ settings, jobs }: Config, nowMs: number): void {
  const names = [OWN_NAME, ...jobs.map(({ name }) => name)];
  const own = configPath(settings);
  const candidates = [
    ...entriesOf(own).filter((file) => file.endsWith(".tmp")),
    ...entriesOf(path.join(own, "jobs")).filter((folder) => !names.includes(path.basename(folder))),
    ...entriesOf(path.dirname(own)).filter((folder) => folder !== own),
    ...entriesOf(machinePath([COMPILED_FOLDER])),
    ...entriesOf(machinePath([REMEMBERED_FOLDER])),
    ...entriesOf(machinePath(["locks"])).filter((folder) => lockHolder(folder) === undefined),
  ];
  // Release 0.1.0 kept compiled code here.
  fs.rmSync(machinePath(["code-cache"]), { recursive: true, force: true });
  for (const entry of candidates) {
    if (nowMs - lastChangeMs(entry) > KEEP_MS) fs.rmSync(entry, { recursive: true, force: true });
  }
}

/** launchd only ever appends, and a broken config adds a few lines every minute. */
export function rotateLaunchdLog(home: string): void {
  const file = launchdLogFile(home);
  if ((statIfPresent(file)?.size ?? 0) > MAX_LOG_FILE_BYTES) fs.renameSync(file, `${file}.old`);
}

function entriesOf(folder: string): string[] {
  return listFolder(folder).map(({ name }) => path.join(folder, name));
}

function lastChangeMs(entry: string): number {
  return Math.max(modifiedMs(entry), ...entriesOf(entry).map(lastChangeMs));
}
