// A session with its live state. Apart from the table, because `search` prints that without looking at any process.
import type { KnownSession, KnownSessions } from "../../catalog/known.ts";
import { isResumable } from "../../catalog/resumable.ts";
import type { Settings } from "../../context.ts";
import type { LiveSessions } from "../../live/sessions.ts";
import { findHolders, type SessionStatus, statusOf, unwrittenStatus } from "../../live/status.ts";

export function statusOfKnown({ id, transcript }: KnownSession, holders: LiveSessions): Omit<SessionStatus, "reason"> {
  if (transcript) return statusOf({ ref: transcript.ref, holders }, transcript.facts);
  const holder = holders.get(id);
  return holder ? unwrittenStatus(holder) : { state: "unknown" };
}

/** Looks at the running processes once, for all the rows. */
export async function createRowMaker(known: KnownSessions, { sources }: Settings) {
  const holders = await findHolders(sources);
  return (session: KnownSession) => rowOf(session, known, holders);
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
