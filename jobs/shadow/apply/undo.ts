// Edits are written to a journal before they are made, so that they can be undone even after a crash.

import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { Failure, tolerate } from "../../../src/base/errors.ts";
import { ancestry } from "../../../src/base/paths.ts";
import type { WorkContext } from "../../../src/context.ts";
import { makeFolder, readIfPresent, statIfPresent, writeAtomic, writePrivate } from "../../../src/os/files.ts";
import { readState, type StateFormat, writeState } from "../../../src/os/versioned.ts";
import { listWatchKeys, placesOf } from "../watch/places.ts";
import { withWatchLock } from "../watch/store.ts";
import { type Change, changeSchema } from "./edits.ts";

export type Proof = { passed: boolean; text: string };

const journalSchema = z.object({ changes: z.array(changeSchema) });
const FORMAT: StateFormat<{ changes: Change[] }> = { check: (stored) => journalSchema.safeParse(stored).data };

/** Makes the changes and keeps them only if `check` passes. Hold the watch's lock. */
export async function tryChanges(
  changes: Change[],
  { key, context }: { key: string; context: WorkContext },
  check: () => Promise<Proof>,
): Promise<Proof> {
  const { undo, kept } = placesOf(context.settings.llmDir, key);
  writeState(undo, FORMAT, { changes });
  const made: Change[] = [];
  const newFolders: string[] = [];
  let proof: Proof | undefined;
  try {
    for (const change of changes) {
      newFolders.push(...ancestry(path.dirname(change.file)).filter((dir) => !fs.existsSync(dir)));
      makeFolder(path.dirname(change.file));
      if (!replace(change.file, change.before, change.after))
        throw new Failure("a file changed while it was being edited");
      made.push(change);
    }
    proof = await check();
    return proof;
  } finally {
    for (const { file, before, after } of proof?.passed ? [] : made) {
      const current = readIfPresent(file);
      // The validator may have formatted the file, or the user typed in it.
      if (current !== after && current !== undefined) {
        context.log.warn(`${file} changed during validation. That version is kept as ${keep(file, current, kept)}.`);
      }
      replace(file, current, before);
    }
    // The system refuses to remove one that is not empty.
    for (const folder of newFolders.sort().reverse()) tolerate(() => fs.rmdirSync(folder));
    fs.rmSync(undo, { force: true });
  }
}

/** Undoes the edits of watches that died before their validation ended. Gives the number of files restored. */
export async function undoAbandonedEdits(context: WorkContext): Promise<number> {
  const { settings, log } = context;
  let restored = 0;
  for (const key of context.dryRun ? [] : listWatchKeys(settings.llmDir)) {
    const places = placesOf(settings.llmDir, key);
    if (!fs.existsSync(places.undo)) continue;
    await withWatchLock(context, key, () => {
      for (const { file, before, after } of readState(places.undo, FORMAT, { warn: log.warn })?.changes ?? []) {
        if (readIfPresent(file) === before) continue;
        if (readIfPresent(file) === after && replace(file, after, before)) {
          restored++;
          log.warn(`Undid an edit of ${file}: its watch died before the edit was validated.`);
        } else {
          const original = before === undefined ? "" : ` The original is kept as ${keep(file, before, places.kept)}.`;
          log.warn(`${file} got an edit that was never validated, but has changed since, so it stays.${original}`);
        }
      }
      fs.rmSync(places.undo, { force: true });
    });
  }
  return restored;
}

/** False if the file does not hold what was expected. Undefined stands for no file. */
function replace(file: string, expected: string | undefined, text: string | undefined): boolean {
  if (text === undefined) {
    fs.rmSync(file, { force: true });
    return true;
  }
  const mode = statIfPresent(file)?.mode;
  return writeAtomic(file, text, { mode: mode && mode & 0o777, confirm: () => readIfPresent(file) === expected });
}

function keep(file: string, text: string, folder: string): string {
  const copy = path.join(folder, `${Date.now()}-${path.basename(file)}`);
  writePrivate(copy, text);
  return copy;
}
