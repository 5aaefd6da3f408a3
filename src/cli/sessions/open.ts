// The `open` command.
import fs from "node:fs";
import path from "node:path";
import { describeError, Failure, isExpected } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { stripControls } from "../../base/text.ts";
import { type KnownSession, KnownSessions } from "../../catalog/known.ts";
import { Notes } from "../../catalog/notes.ts";
import type { Settings, WorkContext } from "../../context.ts";
import { saveNamed } from "../../notes/save-named.ts";
import { openUrl, runInTerminal } from "../../os/desktop.ts";
import { workingDirectory } from "../../os/files.ts";
import { findProgram } from "../../os/find-program.ts";
import { forSession } from "../../redact/redactor.ts";
import { readText } from "../../vault/search/hits.ts";
import { fromBytes } from "../../vault/search/terms.ts";
import { findVaults } from "../../vault/vault.ts";
import { print } from "../terminal.ts";

export interface OpenFlags {
  path?: boolean;
  print?: boolean;
}

/** The note's record of itself looks like a secret, and is none. */
const RECORD_LINE = /^(agentcron: v\d+;[\w;.-]*)$/m;

export async function openNote(context: WorkContext, query: string, flags: OpenFlags): Promise<void> {
  const known = new KnownSessions(context);
  const session = await known.find(query, workingDirectory());
  const file = await bringUpToDate(session, known.notes.pathOf(session.id), context);
  if (flags.path || context.dryRun) return print(file);
  // The save may have begun another part.
  if (flags.print) return printNote([file, ...new Notes(context.settings, true).partsOf(session.id)], context);
  const url = `obsidian://open?path=${encodeURIComponent(file)}`;
  if (isInObsidian(file, context.settings) && (await openUrl(url))) return;

  const editor = process.env.EDITOR || process.env.VISUAL;
  if (!editor) throw new Failure(`Obsidian cannot be opened here, and $EDITOR is not set. The note is ${file}`);
  // As for git, the variable is a shell command, such as `code --wait`.
  const exitCode = await runInTerminal(["/bin/sh", "-c", `${editor} "$1"`, "sh", file]);
  if (exitCode !== 0) throw new Failure(`The editor "${editor}" exited with ${exitCode}. The note is ${file}`);
}

async function printNote(files: string[], context: WorkContext): Promise<void> {
  const redact = forSession(context.redact);
  const fail = (problem: string) => {
    throw new Failure(problem);
  };
  const pieces = files
    .map((file) => fromBytes(readText(file, fail)?.bytes ?? ""))
    .join("\n")
    .split(RECORD_LINE);
  const text = stripControls(pieces.map((piece, at) => (at % 2 === 0 ? redact(piece) : piece)).join(""));
  const pager = process.stdout.isTTY && (process.env.PAGER ?? (findProgram("less", process.env.PATH) && "less -FX"));
  if (!pager) return print(text.trimEnd());
  const exitCode = await runInTerminal(["/bin/sh", "-c", pager], { input: text });
  if (exitCode !== 0) throw new Failure(`The pager "${pager}" exited with ${exitCode}. The note is ${files[0]}`);
}

/** Gives the note's path. A note that cannot be added to is still worth reading. */
async function bringUpToDate({ id, transcript }: KnownSession, saved: string | undefined, context: WorkContext) {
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
