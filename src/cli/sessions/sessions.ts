// The `sessions` command.
import { describeSources } from "../../agents/sources.ts";
import { formatTable } from "../../base/table.ts";
import { plural } from "../../base/text.ts";
import { createFilter, type FilterFlags, hasFilter } from "../../catalog/filter.ts";
import { KnownSessions } from "../../catalog/known.ts";
import { listRows, type SessionRow, toJson } from "../../catalog/rows.ts";
import type { WorkContext } from "../../context.ts";
import { describeCount, findHolders, labelOf } from "../../live/status.ts";
import { INACTIVE_ON_TERMINAL } from "../../seq/surfaces/sessions.ts";
import { paint, print, printJson, printStyled, warn } from "../terminal.ts";
import { cellsOf, finish } from "./rows.ts";
import { describeAge, describePane, detailOf, isNoteOnly, paintLabel } from "./states.ts";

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

  if (flags.count) {
    const count = describeCount(listed.map(({ status }) => status));
    if (count) print(count);
  } else if (flags.json) printJson(listed.slice(0, flags.limit).map((row) => toJson(row, known)));
  else if (listed.length > 0) printTable(listed, flags.limit, context);
  else if (hasFilter(flags)) warn("No session matches.");
  else
    warn(onlyLive ? "No session is running." : `No sessions in ${describeSources(context.settings)}, or in the vault.`);
  finish(known, context);
}

function printTable(listed: SessionRow[], limit: number | undefined, context: WorkContext): void {
  const { isTTY } = process.stdout;
  const live = listed.filter(({ status }) => labelOf(status)).length;
  const shown = listed.slice(0, limit ?? (isTTY ? live + INACTIVE_ON_TERMINAL : undefined));
  const details = shown.map((one) => detailOf(one, context));
  // On a terminal a question gets a line of its own, where it takes no room from the titles.
  const isBelow = ({ status }: SessionRow) => isTTY && status.activity;
  const rows = shown.map((one, index) => {
    const [first = "", ...rest] = cellsOf(one.session);
    const state = [labelOf(one.status), describePane(one), describeAge(one)].filter(Boolean).join(" ");
    const beside = details[index] && !isBelow(one) ? [details[index]] : [];
    return [state, isNoteOnly(one) ? `${first}*` : first, ...rest, ...beside];
  });
  const lines = formatTable(rows);
  const below = (detail: string) => `\n${paint("dim", formatTable([[`  └ ${detail}`]]).join(""))}`;
  const painted = shown.map(
    (one, at) => paintLabel(lines[at] ?? "", one) + (isBelow(one) && details[at] ? below(details[at]) : ""),
  );
  printStyled(painted.join("\n"));
  if (!isTTY) return;
  if (shown.some(isNoteOnly)) warn("* Only its note is on this machine. Go on from it with `resume --in AGENT`.");
  if (limit === undefined && listed.length > shown.length)
    warn(`${plural(listed.length - shown.length, "older session")} left out. For more, add --limit N.`);
}
