// Finds out which session `resume` or `open` is for: the one that the words name, else the one that the user picks.
import { Failure, UsageError } from "../../base/errors.ts";
import { AmbiguousSession, listCandidates, UnknownSession } from "../../catalog/find.ts";
import { KnownSessions } from "../../catalog/known.ts";
import { listRows } from "../../catalog/rows.ts";
import type { WorkContext } from "../../context.ts";
import type { CommandHost } from "../../job.ts";
import { findHolders } from "../../live/status.ts";
import { interruptionSignal } from "../interruption.ts";
import type { Action } from "../picker/screen.ts";
import { isInteractive } from "../terminal.ts";
import type { OpenFlags } from "./open.ts";
import type { ResumeFlags } from "./resume.ts";

type Flags = OpenFlags & ResumeFlags;

const MAX_NEAR = 5;

export async function chooseAndAct(host: CommandHost, command: Action, words: string[], flags: Flags): Promise<void> {
  // Loading a script config would take longer than the picker's first frame.
  const context = flags.dryRun
    ? await host.open(flags)
    : { ...(await host.openToRead()), signal: interruptionSignal() };
  const act = async (action: Action, session: string) =>
    action === "open"
      ? (await import("./open.ts")).openNote(context, session, flags)
      : (await import("./resume.ts")).resume(context, session, flags);
  const hasTerminal = isInteractive() && process.env.TERM !== "dumb";
  const typed = words.join(" ");
  if (flags.waiting && words.length > 0) throw new UsageError("Give either a session or --waiting, not both.");
  if (flags.waiting || words.length > 0) {
    try {
      return await act(command, typed);
    } catch (error) {
      if (error instanceof UnknownSession && !hasTerminal) throw await withNearest(error, words, context);
      if (!(hasTerminal && (error instanceof UnknownSession || error instanceof AmbiguousSession))) throw error;
    }
  }
  if (!hasTerminal) throw await askForSession(context);

  const picked = await (await import("../picker/picker.ts")).pick(context, command, typed);
  if (!picked) return;
  const { action, row } = picked;
  // A client that has had no prompt has a pane, but no transcript to find it by.
  if (action === "resume" && flags.in === undefined && row.holder && !row.holder.isShared)
    return (await import("./go-to-pane.ts")).goToPane(row.holder, Boolean(flags.print || flags.dryRun));
  await act(action, row.session.id);
}

async function askForSession(context: WorkContext): Promise<UsageError> {
  const known = new KnownSessions(context);
  const sessions = listRows(known, await findHolders(context.settings.sources), context).map(({ session }) => session);
  known.catalog.save();
  const ending = sessions.length > 0 ? `:\n${listCandidates(sessions)}` : ". There is none yet.";
  return new UsageError(`There is no terminal for the picker, so name a session${ending}`);
}

async function withNearest(error: Failure, words: string[], context: WorkContext): Promise<Failure> {
  const { searchNotes } = await import("../../catalog/search.ts");
  const { best } = await searchNotes(new KnownSessions(context), { words, limit: MAX_NEAR, snippetChars: 1 });
  const nearest = listCandidates(best.map(({ session }) => session));
  return nearest ? new Failure(`${error.message}\nThe notes of these come nearest:\n${nearest}`) : error;
}
