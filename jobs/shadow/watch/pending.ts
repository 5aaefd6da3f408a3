// Asked at every tick, so it loads no schema and reads no session. With no watch it lists one missing folder.
import fs from "node:fs";
import { parseObject } from "../../../src/base/json.ts";
import type { Settings } from "../../../src/job.ts";
import { ifPresent } from "../../../src/os/files.ts";
import { declaresWatch, type WatchOptions } from "../request.ts";
import { declaredKey, listWatchKeys, placesOf } from "./places.ts";

export function hasPendingWork(settings: Settings, options: WatchOptions): boolean {
  const hasUndo = (key: string) => fs.existsSync(placesOf(settings.llmDir, key).undo);
  return pendingKeys(settings, options).length > 0 || listWatchKeys(settings.llmDir).some(hasUndo);
}

/** The watches of this job that have yet to start, to end, or to get their final note. */
export function pendingKeys(settings: Settings, options: WatchOptions): string[] {
  const declared = declaresWatch(options) ? [declaredKey(settings, options)] : [];
  return [...new Set([...declared, ...listWatchKeys(settings.llmDir)])].filter((key) => {
    const text = ifPresent(() => fs.readFileSync(placesOf(settings.llmDir, key).watch, "utf8"));
    if (text === undefined) return declared.includes(key);
    const watch = parseObject(text);
    // The run sets a damaged file aside, and says so.
    if (!watch) return true;
    if (watch.ending) return watch.noteDue === true && watch.driver !== "command";
    return watch.driver === "detached" || declared.includes(key);
  });
}
