// What `sessions`, `search` and `report` share: a session as a row of JSON or of a table.
import { EXIT } from "../../../src/base/errors.ts";
import { terminalWidth } from "../../../src/base/table.ts";
import { clip, oneLine } from "../../../src/base/text.ts";
import type { KnownSession, KnownSessions } from "../../../src/catalog/known.ts";
import { isResumable } from "../../../src/catalog/resumable.ts";
import type { WorkContext } from "../../../src/job.ts";
import type { LiveSessions } from "../../../src/live/sessions.ts";
import { type SessionStatus, statusOf, unwrittenStatus } from "../../../src/seq/status.ts";

/** Leaves the title its share of a narrow terminal. */
const PROJECT_SHARE = 1 / 5;

export function statusOfKnown({ id, transcript }: KnownSession, holders: LiveSessions): Omit<SessionStatus, "reason"> {
  if (transcript) return statusOf({ ref: transcript.ref, holders }, transcript.facts);
  const holder = holders.get(id);
  return holder ? unwrittenStatus(holder) : { state: "unknown" };
}

/** The keys are a contract, and each is always there. */
export function rowOf(session: KnownSession, { notes, catalog }: KnownSessions, holders: LiveSessions) {
  const { state, activity } = statusOfKnown(session, holders);
  const timeOf = (ms: number | undefined) => (ms === undefined ? null : new Date(ms).toISOString());
  return {
    session_id: session.id,
    agent: session.agent ?? null,
    title: session.title ?? null,
    project: session.project ?? null,
    cwd: session.cwd ?? null,
    started: timeOf(session.startedMs),
    updated: timeOf(session.updatedMs),
    state,
    activity: activity ?? null,
    pane: holders.get(session.id)?.pane?.id ?? null,
    note: notes.pathOf(session.id) ?? null,
    resumable: isResumable(catalog, session.transcript?.ref),
  };
}

/** The end of an id, because some begin with the time. */
export const shortId = ({ id }: KnownSession) => oneLine(id).slice(-8);

export function cellsOf(session: KnownSession): [agent: string, project: string, id: string, title: string] {
  const { agent = "", project = "", title = "(no prompt yet)" } = session;
  const room = Math.ceil(terminalWidth() * PROJECT_SHARE);
  return [agent, clip(project, room), shortId(session), title];
}

/** The sessions that somebody has spoken in. A worker belongs to the session that started it. */
export function readSessions(known: KnownSessions, ids: readonly string[], { progress }: WorkContext): KnownSession[] {
  return ids.flatMap((id, index) => {
    const session = known.get(id);
    progress("Reading sessions", index + 1, ids.length);
    const facts = session?.transcript?.facts;
    return session && (!facts || (facts.turns > 0 && !facts.worker)) ? session : [];
  });
}

/** An answer that may lack something says so, and fails. */
export function finish(known: KnownSessions, { log }: WorkContext, more: readonly string[] = []): void {
  known.catalog.save();
  for (const problem of new Set([...known.problems, ...more])) {
    log.error(problem);
    process.exitCode = EXIT.failed;
  }
}
