// How a session's live state is shown.
import path from "node:path";
import { roughDuration } from "../../base/duration.ts";
import { ago } from "../../base/time.ts";
import { type SessionRow, sinceMsOf, waitingFor } from "../../catalog/rows.ts";
import { describeOutlook, goesOnAtMs } from "../../catalog/stopped.ts";
import type { WorkContext } from "../../context.ts";
import { labelOf, STOP_LABELS } from "../../live/status.ts";
import { realPath } from "../../os/files.ts";
import { pausedUntilMs } from "../../runner/pause.ts";
import { currentSocket } from "../../tmux/sockets.ts";
import { paint } from "../terminal.ts";

const COLOURS = {
  waiting: "yellow",
  limited: "yellow",
  failed: "red",
  "cut off": "yellow",
  working: "green",
  idle: "bold",
} as const;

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
