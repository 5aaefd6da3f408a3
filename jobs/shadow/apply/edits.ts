// From a model's edits to what each file in the skill's folder would become.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { Failure } from "../../../src/base/errors.ts";
import { isWithin } from "../../../src/base/paths.ts";
import { ifPresent, MAX_DOCUMENT_BYTES, realPath } from "../../../src/os/files.ts";
import type { Terms } from "../watch/watch.ts";
import { refuseCommands } from "./edit-guard.ts";

/** `old` must occur exactly once, or be empty for a new file. */
export const editSchema = z.object({ path: z.string(), old: z.string(), new: z.string() });
/** `before` is absent for a new file. */
export const changeSchema = z.object({ file: z.string(), before: z.string().optional(), after: z.string() });

export type Edit = z.infer<typeof editSchema>;
export type Change = z.infer<typeof changeSchema>;

const MAX_EDITS = 10;
const MAX_EDIT_LENGTH = 20_000;

/** Writes nothing. If any edit is refused, a `Failure` says why and none is made. */
export function planChanges(skillDir: string, edits: Edit[], terms: Terms): Change[] {
  if (edits.length > MAX_EDITS || edits.some((edit) => edit.new.length > MAX_EDIT_LENGTH)) {
    throw new Failure("the edits are too large to make unreviewed");
  }
  const changes = new Map<string, Change>();
  for (const edit of edits) {
    const file = resolveInside(realPath(skillDir), edit.path);
    const earlier = changes.get(file);
    const before = earlier ? earlier.before : readText(file);
    changes.set(file, { file, before, after: replaceOnce(earlier?.after ?? before, edit) });
  }
  const real = [...changes.values()].filter(({ before, after }) => before !== after);
  for (const change of real) {
    if (change.after.trim() === "") throw new Failure("an edit leaves a file empty");
    refuseCommands(change, skillDir, terms);
  }
  return real;
}

function resolveInside(root: string, given: string): string {
  const climbs = given.includes("\0") || given.split(/[/\\]/).includes("..");
  const file = climbs ? undefined : realPath(path.resolve(root, given));
  if (!file || !isWithin(root, file)) throw new Failure("an edit lies outside the skill's folder");
  // Git, direnv and the clients take commands from hidden files.
  if (/(?:^|\/)\./.test(path.relative(root, file))) throw new Failure("an edit is to a hidden file");
  return file;
}

function readText(file: string): string | undefined {
  const stats = ifPresent(() => fs.lstatSync(file));
  if (!stats) return undefined;
  // After `realPath`, only a dangling link is still a link.
  if (!stats.isFile() || stats.size > MAX_DOCUMENT_BYTES) {
    throw new Failure("an edit is to a link, a folder or a file over 10 MB");
  }
  const bytes = fs.readFileSync(file);
  if (!isUtf8(bytes)) throw new Failure("an edit is to a file that is not UTF-8");
  return bytes.toString();
}

function replaceOnce(text: string | undefined, edit: Edit): string {
  if (text === undefined && edit.old === "") return edit.new;
  // The model saw the file with plain newlines.
  const asInFile = (part: string) => (text?.includes("\r\n") ? part.replace(/\r?\n/g, "\r\n") : part);
  const pieces = edit.old === "" ? [] : (text?.split(asInFile(edit.old)) ?? []);
  if (pieces.length !== 2) throw new Failure("the text that an edit replaces does not occur exactly once");
  return pieces.join(asInFile(edit.new));
}
