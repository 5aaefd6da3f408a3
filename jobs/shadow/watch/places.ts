// What shadow keeps under <llmDir>/agentcron/shadow.
import path from "node:path";
import { shortHash } from "../../../src/base/hash.ts";
import { statePath } from "../../../src/base/paths.ts";
import type { Settings } from "../../../src/job.ts";
import { listFolder } from "../../../src/os/files.ts";
import type { WatchRequest } from "../request.ts";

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
