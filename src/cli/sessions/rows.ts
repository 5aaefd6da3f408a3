// What `sessions`, `search`, `report` and the picker share.
import path from "node:path";
import { roughDuration } from "../../base/duration.ts";
import { EXIT } from "../../base/errors.ts";
import { terminalWidth } from "../../base/table.ts";
import { clip, listOf, shortId } from "../../base/text.ts";
import { ago } from "../../base/time.ts";
import type { KnownSession, KnownSessions } from "../../catalog/known.ts";
import { type SessionRow, sinceMsOf, waitingFor } from "../../catalog/rows.ts";
import type { Match } from "../../catalog/search.ts";
import { describeOutlook, goesOnAtMs } from "../../catalog/stopped.ts";
import type { WorkContext } from "../../context.ts";
import { labelOf, STOP_LABELS } from "../../live/status.ts";
import { realPath } from "../../os/files.ts";
import { pausedUntilMs } from "../../runner/pause.ts";
import { currentSocket } from "../../tmux/sockets.ts";
import { paint } from "../terminal.ts";

/** Leaves the title its share of a narrow terminal. */
const PROJECT_SHARE = 1 / 5;
const MIN_WIDTH = { agent: 50, project: 70 };
const COLOURS = {
  waiting: "yellow",
  limited: "yellow",
  failed: "red",
  "cut off": "yellow",
  working: "green",
  idle: "bold",
} as const;
export const NO_TITLE = "(no prompt yet)";

/** A narrow terminal loses the project and then the agent, so that the title stays. */
export function cellsOf(session: KnownSession): string[] {
  const { agent = "", project = "", title = NO_TITLE } = session;
  const width = terminalWidth();
  return [
    ...(width >= MIN_WIDTH.agent ? [agent] : []),
    ...(width >= MIN_WIDTH.project ? [clip(project, Math.ceil(width * PROJECT_SHARE))] : []),
    shortId(session.id),
    title,
  ];
}

export const isNoteOnly = ({ session, holder }: SessionRow) => !session.transcript && !holder;

/** Every tmux server has a `%0`. */
export function describePane({ status, holder }: SessionRow): string {
  const { id = "", socket } = (status.activity && holder?.pane) || {};
  return socket && realPath(socket) !== currentSocket() ? `${path.basename(socket)}/${id}` : id;
}

/** How long a live session has been as it is, or when another was last active. */
export function describeAge(row: SessionRow): string {
  const ms = row.status.activity ? sinceMsOf(row) : row.session.updatedMs;
  if (ms === undefined) return "";
  return row.status.activity ? roughDuration(Date.now() - ms) : ago(ms).replace("on ", "");
}

/** Colours the session's state, with which `line` begins. */
export function paintLabel(line: string, { status }: SessionRow): string {
  const label = labelOf(status);
  return label ? line.replace(label, paint(COLOURS[label], label)) : line;
}

export function highlight(text: string, match: Match | undefined): string {
  return (match?.rangesIn(text) ?? []).reduceRight(
    (marked, [start, end]) => marked.slice(0, start) + paint("yellow", marked.slice(start, end)) + marked.slice(end),
    text,
  );
}

export function describeNear({ lacks, resembles }: Match): string {
  const quoted = (words: string[]) => listOf(words.map((word) => `"${word}"`));
  const clauses = [
    lacks.length > 0 && `lacks ${quoted(lacks)}`,
    resembles.length > 0 && `has ${quoted(resembles)} in another spelling`,
  ];
  return `Near match: ${clauses.filter(Boolean).join("; ")}.`;
}

/** An answer that may lack something says so, and fails. */
export function finish(known: KnownSessions, { log }: WorkContext): void {
  known.catalog.save();
  for (const problem of new Set(known.problems)) {
    log.error(problem);
    process.exitCode = EXIT.failed;
  }
}

/** What a table adds after the title, such as `until 05:00, then goes on`. */
export function detailOf(row: SessionRow, { settings, redact, log }: WorkContext): string {
  const { session, status, holder: live } = row;
  const { activity, stop } = status;
  const facts = session.transcript?.facts;
  if (activity === "waiting") return waitingFor(row, redact) ?? "";
  if (!stop || !live || !facts) return !activity && facts?.stop ? STOP_LABELS[facts.stop.by] : "";
  const pauseEndMs = settings.keepGoing && pausedUntilMs({ settings, warn: log.warn }, settings.keepGoing);
  return describeOutlook(stop, goesOnAtMs({ live, facts, stop }, settings, pauseEndMs));
}
