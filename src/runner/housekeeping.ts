// Ages out what no run will ever touch again: the leavings of removed jobs, moved configs and old edits.
import fs from "node:fs";
import path from "node:path";
import { DAY_MS } from "../base/duration.ts";
import { launchdLogFile, machinePath } from "../base/paths.ts";
import { type Config, OWN_NAME } from "../config/config.ts";
import { COMPILED_FOLDER } from "../config/import-script.ts";
import { REMEMBERED_FOLDER } from "../config/remembered.ts";
import { listPaths, modifiedMs, removeTree, statIfPresent } from "../os/files.ts";
import { lockHolder } from "../os/lock.ts";
import { MAX_LOG_FILE_BYTES } from "../os/log.ts";
import { configPath } from "./runner.ts";

const KEEP_MS = 90 * DAY_MS;

/** `config` must be whole, since the state of any job that it lacks may go. */
export function tidyUp({ settings, jobs }: Config, nowMs: number): void {
  const names = [OWN_NAME, ...jobs.map(({ name }) => name)];
  const own = configPath(settings);
  const candidates = [
    ...listPaths(own, /\.tmp$/),
    ...listPaths(path.join(own, "jobs")).filter((folder) => !names.includes(path.basename(folder))),
    ...listPaths(path.dirname(own)).filter((folder) => folder !== own),
    ...listPaths(machinePath([COMPILED_FOLDER])),
    ...listPaths(machinePath([REMEMBERED_FOLDER])),
    ...listPaths(machinePath(["locks"])).filter((folder) => lockHolder(folder) === undefined),
  ];
  // Release 0.1.0 kept compiled code here.
  removeTree(machinePath(["code-cache"]));
  for (const entry of candidates) if (nowMs - lastChangeMs(entry) > KEEP_MS) removeTree(entry);
}

/** launchd only ever appends, and a broken config adds a few lines every minute. */
export function rotateLaunchdLog(home: string): void {
  const file = launchdLogFile(home);
  if ((statIfPresent(file)?.size ?? 0) > MAX_LOG_FILE_BYTES) fs.renameSync(file, `${file}.old`);
}

function lastChangeMs(entry: string): number {
  return Math.max(modifiedMs(entry), ...listPaths(entry).map(lastChangeMs));
}
