// An archive that has gone is most likely on an unmounted disk. A new one in its place would be hidden once that is back.
import fs from "node:fs";
import { Failure } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { abbreviateHome, isWithin, statePath } from "../base/paths.ts";
import type { Settings } from "../context.ts";
import { realPath, writePrivate } from "../os/files.ts";
import { listEntries } from "./record.ts";
import { readArchiveState } from "./state.ts";

const markerOf = (dir: string, { llmDir }: Settings) => statePath(llmDir, "archives", shortHash(dir));

/** A folder inside llmDir cannot be unmounted by itself, so if that has gone, the user has deleted it. */
export function noteInUse(dir: string, settings: Settings): void {
  const marker = markerOf(dir, settings);
  if (!isWithin(realPath(settings.llmDir), realPath(dir)) && !fs.existsSync(marker)) writePrivate(marker, `${dir}\n`);
}

export function checkMounted(dir: string, settings: Settings): void {
  const marker = markerOf(dir, settings);
  if (!fs.existsSync(marker) || readArchiveState(dir) || listEntries(dir).length > 0) return;
  throw new Failure(
    `The archive ${abbreviateHome(dir, settings.home)} is missing or empty, though it was in use. ` +
      `Mount it, or set its "dir" to its new place. To start it afresh, delete ${marker}.`,
  );
}
