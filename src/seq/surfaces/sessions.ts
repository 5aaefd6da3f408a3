import { shortId } from "../../base/text.ts";
import { ago, isoTime, wasActive } from "../../base/time.ts";
import { describeTranscript, type KnownSession } from "../../catalog/known.ts";
import { rankRows, type SessionRow } from "../../catalog/rows.ts";
import type { LiveSessions } from "../../live/sessions.ts";
import { formatRows, type RowFormat } from "../format.ts";
import type { Query, Row } from "../query.ts";

/** More would scroll the live sessions out of sight. */
export const INACTIVE_ON_TERMINAL = 15;

function sessionRow({ session, status: { state, activity, reason }, holder }: SessionRow): Row {
  return {
    session_id: session.id,
    agent: session.agent,
    state,
    activity,
    status_reason: reason,
    pid: holder?.pid,
    pane: holder?.pane?.id,
    project: session.project,
    cwd: session.cwd,
    title: session.title,
    updated_at: isoTime(session.updatedMs),
    path: session.transcript?.ref.path,
  };
}

/** The rows of `agentcron sessions`, for the transcripts that the query selects. */
export function formatSessions(query: Query, holders: LiveSessions, format: RowFormat): string[] {
  const sessions: KnownSession[] = [];
  query.eachSession(({ ref }) => sessions.push(describeTranscript(ref, query.catalog, query.redact)));
  const rows = rankRows(sessions, holders, query.redact)
    .filter(({ session }) => !session.transcript?.facts.worker && wasActive(session.spans, query))
    .slice(0, query.limit)
    .map(sessionRow);
  if (format !== "table") return formatRows(rows, format, query.redact);
  if (!process.stdout.isTTY) return formatRows(rows.map(everydayColumns), format, query.redact);
  const running = rows.filter(({ state }) => state === "running");
  const shown = rows.slice(0, running.length + (query.limit ?? INACTIVE_ON_TERMINAL));
  const narrow = shown.map((row) => ({ ...everydayColumns(row), session_id: shortId(String(row.session_id)) }));
  const table = formatRows(narrow, format, query.redact);
  return rows.length > shown.length ? [...table, "Older sessions are left out. For more, add --limit N."] : table;
}

function everydayColumns({ state, activity, agent, pane, project, updated_at, session_id, title }: Row): Row {
  const updated = updated_at && ago(Date.parse(String(updated_at))).replace("on ", "");
  return { state, activity, agent, pane, project, updated, session_id, title };
}
