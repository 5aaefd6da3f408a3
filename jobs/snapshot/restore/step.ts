import type { Source } from "../../../src/sessions/session.ts";
import type { Batch } from "../../../src/tmux/command.ts";
import { MARK_OPTION, type Pane } from "../../../src/tmux/panes.ts";
import { isSure, type Row } from "../document.ts";
import type { Command } from "./shell-line.ts";

/** One row on its way through restore: decided, placed, built, typed, then checked. */
export interface Step {
  row: Row;
  /** Names the row in the mark on its pane, by which a later run knows it. */
  key: string;
  socket: string;
  /** Absolute, with links resolved, as tmux reports a pane's. Absent if it does not exist. */
  directory?: string;
  /** For an agent's row: the folder that its command would use. */
  source?: Source;
  /** The row's session, or the one that it has since continued in. */
  sessionId?: string;
  /** What is typed: the row's command, for that session. */
  command: Command;
  /** Its client had deleted the session, and it is put back from the archive. */
  fromArchive?: boolean;
  /** A daemon or background process still holds its session, so its turn was not cut off. */
  outlivedPane?: boolean;
  /** With --continue, for an agent that was working: it is told to go on, or the user is told why not. */
  isTold?: boolean;
  whyNotTold?: string;
  action: "start" | "skip";
  reason: string;
  /** Its pane is wanted for the layout's sake, whether or not anything starts in it. */
  keepsPane: boolean;
  /** It was skipped or failed for a cause that the user can mend, so its snapshot stays pending. */
  unfinished?: boolean;
  /** The pane that was there for it. */
  pane?: Pane;
  /** That pane, or the one that was made for it. */
  paneId?: string;
  /** Where it was typed. */
  place?: string;
  /** What came of a start. `deferred`: it is typed into restore's own pane once restore has exited. */
  status?: "running" | "unconfirmed" | "dialog" | "finished" | "deferred" | "failed";
  /** Its session's, redacted. Set only for printing. */
  title?: string;
}

export function fail(step: Step, reason: string): void {
  Object.assign(step, { status: "failed", unfinished: true, reason });
}

export function isUnderWay(step: Step): boolean {
  return step.action === "start" && step.status === undefined;
}

/** A guessed session may not be the one that was doing that. */
export function wasCutOff({ action, row, outlivedPane }: Step, activity: Row["was"]): boolean {
  return action === "start" && row.was === activity && isSure(row) && !outlivedPane;
}

export const startedMark = (key: string) => `${key}-started`;

/** With this mark a pane still stands for its row after the user has changed directory in it. */
export function markAsUnstarted({ paneId = "", key }: Step): Batch {
  return [["set-option", "-p", "-t", paneId, MARK_OPTION, key]];
}
