// The `sessions` command.
import path from "node:path";
import { describeSources } from "../../agents/sources.ts";
import { formatTable } from "../../base/table.ts";
import { plural } from "../../base/text.ts";
import { ago } from "../../base/time.ts";
import { createFilter, type FilterFlags, hasFilter } from "../../catalog/filter.ts";
import { KnownSessions } from "../../catalog/known.ts";
import { detailOf, listRows, type SessionRow, toJson } from "../../catalog/rows.ts";
import type { Settings, WorkContext } from "../../context.ts";
import type { LiveSession } from "../../live/sessions.ts";
import { describeCount, findHolders, labelOf } from "../../live/status.ts";
import { realPath } from "../../os/files.ts";
import { INACTIVE_ON_TERMINAL } from "../../seq/surfaces/sessions.ts";
import { currentSocket } from "../../tmux/sockets.ts";
import { paint, print, printJson, printStyled, warn } from "../terminal.ts";
import { cellsOf, finish } from "./rows.ts";

const COLOURS = { waiting: "yellow", limited: "yellow", failed: "red", working: "green", idle: "bold" } as const;

interface SessionsFlags extends FilterFlags {
  live?: boolean;
  count?: boolean;
  limit?: number;
}

export async function showSessions(context: WorkContext, flags: SessionsFlags): Promise<void> {
  const known = new KnownSessions(context);
  const matches = createFilter(flags, known);
  const onlyLive = flags.live || flags.count;
  const holders = await findHolders(context.settings.sources);
  const listed = listRows(known, holders, context, { onlyLive }).filter(({ session }) => matches(session));

  if (flags.count) printCount(listed);
  else if (flags.json) printJson(listed.slice(0, flags.limit).map((row) => toJson(row, known)));
  else if (listed.length > 0) printTable(listed, flags.limit, context.settings);
  else if (hasFilter(flags)) warn("No session matches.");
  else
    warn(onlyLive ? "No session is running." : `No sessions in ${describeSources(context.settings)}, or in the vault.`);
  finish(known, context);
}

function printCount(listed: SessionRow[]): void {
  const count = describeCount(listed.map(({ status }) => status));
  if (count) print(count);
}

/** Every tmux server has a `%0`. */
function describePane({ id = "", socket }: Partial<LiveSession["pane"]> = {}): string {
  return socket && realPath(socket) !== currentSocket() ? `${path.basename(socket)}/${id}` : id;
}

function printTable(listed: SessionRow[], limit: number | undefined, settings: Settings): void {
  const { isTTY } = process.stdout;
  const live = listed.filter(({ status }) => status.activity).length;
  const shown = listed.slice(0, limit ?? (isTTY ? live + INACTIVE_ON_TERMINAL : undefined));
  const isNoteOnly = ({ session, holder }: SessionRow) => !session.transcript && !holder;
  const rows = shown.map((one) => {
    const { session, status, holder } = one;
    const [first = "", ...rest] = cellsOf(session);
    const last = session.updatedMs === undefined ? "" : ago(session.updatedMs).replace("on ", "");
    const when = status.activity ? `${labelOf(status)} ${describePane(holder?.pane)}`.trim() : last;
    const detail = detailOf(one, settings);
    return [when, isNoteOnly(one) ? `${first}*` : first, ...rest, ...(detail ? [detail] : [])];
  });
  for (const [index, line] of formatTable(rows).entries()) {
    const label = shown[index] && labelOf(shown[index].status);
    printStyled(label ? line.replace(label, paint(COLOURS[label], label)) : line);
  }
  if (!isTTY) return;
  if (shown.some(isNoteOnly)) warn("* Only its note is on this machine, so it cannot be resumed here.");
  if (limit === undefined && listed.length > shown.length)
    warn(`${plural(listed.length - shown.length, "older session")} left out. For more, add --limit N.`);
}
