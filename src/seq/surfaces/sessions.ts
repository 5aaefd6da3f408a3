import { ago, isoTime, wasActive } from "../../base/time.ts";
import type { LiveSession } from "../../live/sessions.ts";
import { type SessionStatus, statusOf, unwrittenStatus, urgencyOf } from "../../live/status.ts";
import { projectOf } from "../../sessions/project.ts";
import type { SessionFacts } from "../../sessions/session.ts";
import { formatRows, type RowFormat } from "../format.ts";
import type { Query, Row } from "../query.ts";

type Listed = Pick<SessionFacts, "cwd" | "title" | "updatedMs"> & { id: string; agent: string; path?: string };

/** More would scroll the live sessions out of sight. */
export const INACTIVE_ON_TERMINAL = 15;

/** Live sessions first, then the rest, newest first. `unwritten` are clients that have had no prompt yet. */
function listSessionStates(query: Query, unwritten: LiveSession[]): Row[] {
  const rows = unwritten.map((live) => sessionRow({ ...live, id: live.sessionId }, unwrittenStatus(live), live));
  query.eachSession(({ ref, holders }) => {
    const { facts, title } = query.catalog.describe(ref);
    if (facts.worker || !wasActive(facts.spans, query)) return;
    const session = { ...ref, cwd: facts.cwd, title, updatedMs: facts.updatedMs ?? facts.startedMs };
    rows.push(sessionRow(session, statusOf({ ref, holders }, facts), holders.get(ref.id)));
  });
  const updatedMs = (row: Row) => Date.parse(String(row.updated_at)) || 0;
  return rows
    .sort((a, b) => urgencyOf(a.activity) - urgencyOf(b.activity) || updatedMs(b) - updatedMs(a))
    .slice(0, query.limit);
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
    project: projectOf(session)?.name,
    cwd: session.cwd,
    title: session.title,
    updated_at: isoTime(session.updatedMs),
    path: session.path,
  };
}

export function formatSessions(query: Query, unwritten: LiveSession[], format: RowFormat): string[] {
  const rows = listSessionStates(query, unwritten);
  if (format !== "table") return formatRows(rows, format, query.redact);
  if (!process.stdout.isTTY) return formatRows(rows.map(everydayColumns), format, query.redact);
  const shown = rows.slice(
    0,
    rows.filter(({ state }) => state === "running").length + (query.limit ?? INACTIVE_ON_TERMINAL),
  );
  // The end of an id, because some begin with the time.
  const narrow = shown.map((row) => ({ ...everydayColumns(row), session_id: String(row.session_id).slice(-8) }));
  const table = formatRows(narrow, format, query.redact);
  return rows.length > shown.length ? [...table, "Older sessions are left out. For more, add --limit N."] : table;
}

function everydayColumns({ state, activity, agent, pane, project, updated_at, session_id, title }: Row): Row {
  const updated = updated_at && ago(Date.parse(String(updated_at))).replace("on ", "");
  return { state, activity, agent, pane, project, updated, session_id, title };
}
