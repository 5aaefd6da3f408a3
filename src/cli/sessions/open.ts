// The `open` command.
import fs from "node:fs";
import path from "node:path";
import { describeError, Failure, isExpected } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { KnownSessions } from "../../catalog/known.ts";
import type { Settings, WorkContext } from "../../context.ts";
import { saveNamed } from "../../notes/save-named.ts";
import { openUrl, runInTerminal } from "../../os/desktop.ts";
import { workingDirectory } from "../../os/files.ts";
import { findVaults } from "../../vault/vault.ts";
import { print } from "../terminal.ts";

export async function openNote(context: WorkContext, flags: { session: string; path?: boolean }) {
  const file = await bringUpToDate(context, flags.session);
  if (flags.path || context.dryRun) return print(file);
  const url = `obsidian://open?path=${encodeURIComponent(file)}`;
  if (isInObsidian(file, context.settings) && (await openUrl(url))) return;

  const editor = process.env.EDITOR || process.env.VISUAL;
  if (!editor) throw new Failure(`Obsidian cannot be opened here, and $EDITOR is not set. The note is ${file}`);
  // As for git, the variable is a shell command, such as `code --wait`.
  const exitCode = await runInTerminal(["/bin/sh", "-c", `${editor} "$1"`, "sh", file]);
  if (exitCode !== 0) throw new Failure(`The editor "${editor}" exited with ${exitCode}. The note is ${file}`);
}

/** Gives the note's path. A note that cannot be added to is still worth reading. */
async function bringUpToDate(context: WorkContext, query: string): Promise<string> {
  const known = new KnownSessions(context);
  const { id, transcript } = await known.find(query, workingDirectory());
  const saved = known.notes.pathOf(id);
  if (!transcript && saved) return saved;
  if (!transcript) throw new Failure(`Session ${id} has neither a transcript nor a note.`);
  try {
    return path.join(context.settings.vault, (await saveNamed(context, transcript.ref)).note.main.file.path);
  } catch (error) {
    if (!saved || !isExpected(error) || context.signal.aborted) throw error;
    context.log.warn(`The note may be out of date. ${describeError(error)}`);
    return saved;
  }
}

function isInObsidian(file: string, { vault, home }: Settings): boolean {
  return fs.existsSync(path.join(vault, ".obsidian")) || findVaults(home).some((known) => isWithin(known, file));
}
