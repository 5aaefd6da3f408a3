// `seq sessions`, whose table is the everyday view of what the agents are doing.
import { ago } from "../base/time.ts";
import type { LiveSession } from "../live/sessions.ts";
import { formatRows, type RowFormat } from "../seq/format.ts";
import type { Query, Row } from "../seq/query.ts";
import { listSessionStates } from "../seq/surfaces/sessions.ts";

/** More would scroll the live sessions out of sight. */
const INACTIVE_ON_TERMINAL = 15;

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
