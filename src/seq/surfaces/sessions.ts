import path from "node:path";
import { wasActive } from "../../base/time.ts";
import type { LiveSession } from "../../live/sessions.ts";
import { isoTime, type Query, type Row } from "../query.ts";
import { type SessionStatus, statusOf, unwrittenStatus } from "../status.ts";

interface Listed {
  id: string;
  agent: string;
  cwd?: string;
  title?: string;
  updatedMs?: number;
  path?: string;
}

/** Those that need the user come first. */
const URGENCY = ["waiting", "working", "idle"];

/** Live sessions first, then the rest, newest first. `unwritten` are clients that have had no prompt yet. */
export function listSessionStates(query: Query, unwritten: LiveSession[]): Row[] {
  const rows = unwritten.map((live) => sessionRow({ ...live, id: live.sessionId }, unwrittenStatus(live), live));
  query.eachSession(({ ref, holders }) => {
    const { facts, title } = query.catalog.describe(ref);
    if (facts.worker || !wasActive(facts.spans, query)) return;
    const session = { ...ref, cwd: facts.cwd, title, updatedMs: facts.updatedMs ?? facts.startedMs };
    rows.push(sessionRow(session, statusOf({ ref, holders }, facts), holders.get(ref.id)));
  });
  const urgency = ({ activity }: Row) => (activity ? URGENCY.indexOf(String(activity)) : URGENCY.length);
  const updatedMs = (row: Row) => Date.parse(String(row.updated_at)) || 0;
  return rows.sort((a, b) => urgency(a) - urgency(b) || updatedMs(b) - updatedMs(a)).slice(0, query.limit);
}

function sessionRow(session: Listed, { state, activity, reason }: SessionStatus, holder?: LiveSession): Row {
  return {
    session_id: session.id,
    agent: session.agent,
    state,
    activity,
    status_reason: reason,
    pid: holder?.pid,
    pane: holder?.pane?.id,
    project: session.cwd && path.basename(session.cwd),
    cwd: session.cwd,
    title: session.title,
    updated_at: isoTime(session.updatedMs),
    path: session.path,
  };
}
