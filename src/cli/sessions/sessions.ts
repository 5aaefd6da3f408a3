// The `sessions` command.
import path from "node:path";
import { describeSources } from "../../agents/sources.ts";
import { formatTable } from "../../base/table.ts";
import { plural } from "../../base/text.ts";
import { ago } from "../../base/time.ts";
import { type KnownSession, KnownSessions } from "../../catalog/known.ts";
import type { WorkContext } from "../../context.ts";
import type { LiveSession, LiveSessions } from "../../live/sessions.ts";
import { describeCount, findHolders, mayBeLive, urgencyOf } from "../../live/status.ts";
import { realPath } from "../../os/files.ts";
import { INACTIVE_ON_TERMINAL } from "../../seq/surfaces/sessions.ts";
import { projectName } from "../../sessions/project.ts";
import { currentSocket } from "../../tmux/sockets.ts";
import { paint, print, printJson, printStyled, warn } from "../terminal.ts";
import { createFilter, type FilterFlags, hasFilter } from "./filter.ts";
import { rowOf, statusOfKnown } from "./json-row.ts";
import { cellsOf, finish, readSessions } from "./rows.ts";

const COLOURS = { waiting: "yellow", working: "green", idle: "bold" } as const;

interface SessionsFlags extends FilterFlags {
  live?: boolean;
  count?: boolean;
  limit?: number;
}

interface Listed {
  session: KnownSession;
  activity?: keyof typeof COLOURS;
}

export async function showSessions(context: WorkContext, flags: SessionsFlags): Promise<void> {
  const matches = createFilter(flags);
  const onlyLive = flags.live || flags.count;
  const holders = await findHolders(context.settings.sources);
  const known = new KnownSessions(context);
  const spoken = readSessions(known, onlyLive ? idsOfLive(known, holders) : known.ids(), context);
  const unspoken = [...holders.values()].filter(
    ({ sessionId, background }) => !background && !spoken.some(({ id }) => id === sessionId),
  );
  const listed = [...spoken, ...unspoken.map((holder) => beforeFirstPrompt(holder, context))]
    .filter(matches)
    .map((session) => ({ session, activity: statusOfKnown(session, holders).activity }))
    .filter(({ activity }) => activity || !onlyLive)
    .sort((a, b) => urgencyOf(a.activity) - urgencyOf(b.activity) || updatedMs(b) - updatedMs(a));

  if (flags.count) printCount(listed);
  else if (flags.json) printJson(listed.slice(0, flags.limit).map(({ session }) => rowOf(session, known, holders)));
  else if (listed.length > 0) printTable(listed, holders, flags.limit);
  else if (hasFilter(flags)) warn("No session matches.");
  else
    warn(onlyLive ? "No session is running." : `No sessions in ${describeSources(context.settings)}, or in the vault.`);
  finish(known, context);
}

const updatedMs = ({ session }: Listed) => session.updatedMs ?? 0;

function idsOfLive({ catalog }: KnownSessions, holders: LiveSessions): string[] {
  return catalog.listing.sessions.filter((ref) => mayBeLive(ref, holders)).map(({ id }) => id);
}

function beforeFirstPrompt({ sessionId, agent, cwd }: LiveSession, { redact }: WorkContext): KnownSession {
  return { id: sessionId, agent, project: projectName({ cwd }, redact), cwd: cwd && redact(cwd), spans: [] };
}

function printCount(listed: Listed[]): void {
  const count = describeCount(listed);
  if (count) print(count);
}

/** Every tmux server has a `%0`. */
function describePane({ id = "", socket }: Partial<LiveSession["pane"]> = {}): string {
  return socket && realPath(socket) !== currentSocket() ? `${path.basename(socket)}/${id}` : id;
}

function printTable(listed: Listed[], holders: LiveSessions, limit: number | undefined): void {
  const { isTTY } = process.stdout;
  const live = listed.filter(({ activity }) => activity).length;
  const shown = listed.slice(0, limit ?? (isTTY ? live + INACTIVE_ON_TERMINAL : undefined));
  const isNoteOnly = ({ session, activity }: Listed) => !session.transcript && !activity;
  const rows = shown.map((one) => {
    const { session, activity } = one;
    const [first = "", ...rest] = cellsOf(session);
    const last = session.updatedMs === undefined ? "" : ago(session.updatedMs).replace("on ", "");
    const when = activity ? `${activity} ${describePane(holders.get(session.id)?.pane)}`.trim() : last;
    return [when, isNoteOnly(one) ? `${first}*` : first, ...rest];
  });
  for (const [index, line] of formatTable(rows).entries()) {
    const activity = shown[index]?.activity;
    printStyled(activity ? line.replace(activity, paint(COLOURS[activity], activity)) : line);
  }
  if (!isTTY) return;
  if (shown.some(isNoteOnly)) warn("* Only its note is on this machine, so it cannot be resumed here.");
  if (limit === undefined && listed.length > shown.length)
    warn(`${plural(listed.length - shown.length, "older session")} left out. For more, add --limit N.`);
}
