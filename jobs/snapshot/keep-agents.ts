import { isAgentRow, isSure, type Row } from "./document.ts";

/**
 * One server's rows, with the agents that it has lost since `before`: at shutdown they die before their panes do.
 * Outside a shutdown the user ended them, so a restore must not tell them to go on.
 */
export function keepAgents(
  before: readonly Row[],
  now: readonly Row[],
  { isShutdown }: { isShutdown: boolean },
): Row[] {
  // A client whose background process or daemon died first no longer says what it was doing.
  const lastActivity = ({ session_id: id }: Row) => before.find((old) => id !== null && old.session_id === id)?.was;
  const rows = now.map((row): Row => ({ ...row, was: row.was ?? lastActivity(row) }));
  const hasSession = (list: readonly Row[], { session_id: id }: Row) =>
    id !== null && list.some((row) => row.session_id === id);
  const inPane = ({ tmux }: Row) => rows.filter((row) => row.tmux?.pane_id === tmux?.pane_id);
  // Claude Code removes its pid file a moment before it exits, and a guess must not displace what was known.
  const known = before.filter((old) => isSure(old) && old.session_id);
  const isOverruled = (row: Row) =>
    !isSure(row) && known.some((old) => old.tmux?.pane_id === row.tmux?.pane_id && old.tool === row.tool);
  const accountedFor = new Set(rows.filter((row) => isSure(row) && hasSession(before, row)));
  const brokenWindows = new Set<string | undefined>();

  for (const old of before.filter(isAgentRow)) {
    const others = inPane(old).filter((row) => !accountedFor.has(row));
    const successor = others.find(({ tool }) => tool === old.tool);
    const elsewhere = rows.filter((row) => row !== successor && !isOverruled(row));
    if (hasSession(elsewhere, old)) continue;
    if (successor && !isOverruled(successor)) {
      accountedFor.add(successor);
      continue;
    }
    const displaced = successor ?? others.find(({ tool }) => tool === "shell");
    const kept = { ...old, tmux: displaced?.tmux ?? old.tmux, was: isShutdown || successor ? old.was : undefined };
    accountedFor.add(kept);
    if (inPane(old).length === 0) brokenWindows.add(old.tmux?.window_id);
    rows.splice(displaced ? rows.indexOf(displaced) : positionFor(kept, rows), displaced ? 1 : 0, kept);
  }
  // The old layout of a window fits only if its other lost panes return too.
  for (const old of before.filter((row) => !isAgentRow(row) && brokenWindows.has(row.tmux?.window_id))) {
    if (inPane(old).length === 0) rows.splice(positionFor(old, rows), 0, old);
  }
  return rows;
}

/** Before the first later row of its session, else at the end. */
function positionFor({ tmux: place }: Row, rows: readonly Row[]): number {
  const isLater = ({ tmux: other }: Row) =>
    place && other?.session === place.session && (other.window - place.window || other.pane - place.pane) > 0;
  const position = rows.findIndex(isLater);
  return position < 0 ? rows.length : position;
}
