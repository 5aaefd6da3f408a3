// The `resume` command. Its commands come only from a transcript or the archive: anyone may have edited a note.

import { agentOf, finalSessionId } from "../../agents/registry.ts";
import { archiveDirOf } from "../../archive/location.ts";
import { bringBack, putBack } from "../../archive/put-back.ts";
import { findArchived, listEntries, readRecord } from "../../archive/record.ts";
import { checkMounted } from "../../archive/state.ts";
import { Failure, UsageError } from "../../base/errors.ts";
import { abbreviateHome } from "../../base/paths.ts";
import { type KnownSession, KnownSessions } from "../../catalog/known.ts";
import { findObstacle } from "../../catalog/resumable.ts";
import { listRows } from "../../catalog/rows.ts";
import type { WorkContext } from "../../context.ts";
import type { LiveSession } from "../../live/sessions.ts";
import { findHolders } from "../../live/status.ts";
import { realPath, workingDirectory } from "../../os/files.ts";
import { runTmux } from "../../tmux/command.ts";
import { currentSocket } from "../../tmux/sockets.ts";
import { warn } from "../terminal.ts";
import { goToPane } from "./go-to-pane.ts";
import { chooseFolder, startClient } from "./start-client.ts";

export interface ResumeFlags {
  waiting?: boolean;
  cwd?: string;
  in?: string;
  print?: boolean;
  dryRun?: boolean;
}

export async function resume(context: WorkContext, query: string, flags: ResumeFlags): Promise<void> {
  const onlyPrint = Boolean(flags.print || flags.dryRun);
  const known = new KnownSessions(context);
  const waiting = flags.waiting ? await nextWaiting(known, context) : undefined;
  if (waiting && !waiting.isShared && flags.in === undefined) return goToPane(waiting, onlyPrint);

  const session = await findNamed(known, waiting?.sessionId ?? query, context);
  const options = { ...context, known, onlyPrint, cwd: flags.cwd };
  if (flags.in !== undefined) return (await import("./hand-over.ts")).handOver(session, flags.in, options);

  const { id, transcript, isBehindNote } = session;
  const holders = await findHolders(context.settings.sources, transcript ? [transcript.ref] : []);
  const clientOf = (sessionId: string) => [holders.get(sessionId)].find((holder) => holder && !holder.isShared);
  const running = clientOf(transcript ? finalSessionId(transcript.ref, id) : id) ?? clientOf(id);
  if (running && flags.cwd !== undefined) throw new Failure("That session is running. Leave it before you move it.");
  if (running) return goToPane(running, onlyPrint);
  if (!transcript) throw explainNoTranscript(known, id, context);

  const { ref, facts } = transcript;
  const { parentId = "the session that started it" } = facts.worker ?? {};
  const obstacle = facts.worker ? `It is a worker; resume ${parentId}.` : findObstacle(known.catalog, ref);
  if (obstacle) throw new Failure(`Session ${id} cannot be resumed. ${obstacle}`);
  const dir = chooseFolder(ref, context.settings);
  if (bringBack(context, ref, dir)) {
    const what = ref.archivedIn ? "this session" : "a file that this session needs";
    warn(
      `${agentOf(ref).label} had deleted ${what}; it ${context.dryRun ? "would come" : "is"} back from the archive.`,
    );
  }
  if (isBehindNote) {
    const note = abbreviateHome(known.notes.pathOf(id) ?? "", context.settings.home);
    warn(`The session resumes without its latest turns. Only its note has them: ${note}`);
  }

  // Only now that its transcript is back can a session that moved to a new id be followed.
  const finalId = finalSessionId({ agent: ref.agent, dir }, id);
  if (finalId !== id) warn(`This conversation went on as ${finalId}.`);
  const successor = clientOf(finalId);
  if (successor) return goToPane(successor, onlyPrint);
  await startClient(session, { agent: ref.agent, id: finalId, dir }, options);
}

async function findNamed(known: KnownSessions, query: string, context: WorkContext): Promise<KnownSession> {
  try {
    return await known.find(query, workingDirectory());
  } catch (error) {
    if (!(error instanceof UsageError)) throwIfDamaged(query, context);
    throw error;
  }
}

/** A copy whose record is damaged is in no listing. */
function throwIfDamaged(partOfId: string, { settings }: WorkContext): void {
  for (const { id, folder } of listEntries(archiveDirOf(settings))) if (id.includes(partOfId)) readRecord(folder);
}

function explainNoTranscript(known: KnownSessions, id: string, context: WorkContext): Failure {
  throwIfDamaged(id, context);
  checkMounted(archiveDirOf(context.settings), context.settings);
  const note = abbreviateHome(known.notes.pathOf(id) ?? "", context.settings.home);
  const ref = known.catalog.byId(id);
  const cause = !ref
    ? "This machine has no transcript or archived copy of it."
    : `Its ${ref.archivedIn ? "archived copy" : "transcript"} holds nothing readable.`;
  const archived = ref && !ref.archivedIn && findArchived(archiveDirOf(context.settings), ref);
  const ways = archived ? putBack(archived, ref.dir, { dryRun: true }).warnings : [];
  const headline = `Session ${id} cannot be resumed. ${cause} Its note is ${note}`;
  return new Failure([headline, ...ways, "To go on from that note, add --in AGENT.", ...known.problems].join("\n"));
}

/** The agent that has waited longest, or from the pane of one that waits, the next. */
async function nextWaiting(known: KnownSessions, context: WorkContext): Promise<LiveSession> {
  const rows = listRows(known, await findHolders(context.settings.sources), context, { onlyLive: true });
  const waiting = rows.flatMap(({ status, holder }) =>
    status.activity === "waiting" && holder && !holder.headless ? holder : [],
  );
  const inPanes = waiting.filter(({ pane }) => pane);
  const socket = currentSocket();
  // A key binding gets no TMUX_PANE, but tmux knows the pane that it was pressed in.
  const ask = () => runTmux({ socket }, [["display-message", "-p", "#{pane_id}"]]).catch(() => "");
  const here = process.env.TMUX_PANE ?? (process.env.TMUX && (await ask()).trim());
  const at = inPanes.findIndex(({ pane }) => pane?.socket && pane.id === here && realPath(pane.socket) === socket);
  const next = inPanes[(at + 1) % inPanes.length] ?? waiting[0];
  if (!next) throw new Failure("No agent is waiting for you.");
  return next;
}
