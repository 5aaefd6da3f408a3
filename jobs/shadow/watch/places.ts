// Where watches are kept, and which have work to do. Every tick asks, so this loads no schema and reads no session.
import fs from "node:fs";
import path from "node:path";
import { shortHash } from "../../../src/base/hash.ts";
import { parseObject } from "../../../src/base/json.ts";
import { statePath } from "../../../src/base/paths.ts";
import type { Settings } from "../../../src/context.ts";
import { listFolder, readIfPresent } from "../../../src/os/files.ts";
import { declaresWatch, type WatchOptions, type WatchRequest } from "../request.ts";

export function placesOf(llmDir: string, key: string) {
  const folder = statePath(llmDir, "shadow", "watches", key);
  return {
    folder,
    watch: path.join(folder, "watch.json"),
    reports: path.join(folder, "reports"),
    lock: path.join(folder, "lock"),
    /** Exists while edits await their validation. */
    undo: path.join(folder, "undo.json"),
    /** Versions of a skill's files that an undo would otherwise have lost. */
    kept: path.join(folder, "kept"),
    /** Asks the process that holds the lock to end the watch. */
    cancel: path.join(folder, "cancel"),
  };
}

export function listWatchKeys(llmDir: string): string[] {
  return listFolder(statePath(llmDir, "shadow", "watches")).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
}

/** Made from the config's own words, so that a tick can find the watch without looking anything up. */
export function declaredKey({ configFile }: Settings, { session, skill, mode = "propose" }: WatchRequest): string {
  return shortHash(JSON.stringify(["config", configFile, session, skill, mode]));
}

export function hasPendingWork(settings: Settings, options: WatchOptions): boolean {
  const hasUndo = (key: string) => fs.existsSync(placesOf(settings.llmDir, key).undo);
  return pendingKeys(settings, options).length > 0 || listWatchKeys(settings.llmDir).some(hasUndo);
}

/** The watches of this job that have yet to start, to end, or to get their final note. */
export function pendingKeys(settings: Settings, options: WatchOptions): string[] {
  const declared = declaresWatch(options) ? [declaredKey(settings, options)] : [];
  return [...new Set([...declared, ...listWatchKeys(settings.llmDir)])].filter((key) => {
    const text = readIfPresent(placesOf(settings.llmDir, key).watch);
    if (text === undefined) return declared.includes(key);
    const watch = parseObject(text);
    // The run sets a damaged file aside, and says so.
    if (!watch) return true;
    if (watch.ending) return watch.noteDue === true && watch.driver !== "command";
    return watch.driver === "detached" || declared.includes(key);
  });
}
