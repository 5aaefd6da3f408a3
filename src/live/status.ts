// Whether a session runs. A transcript alone cannot say: after a kill it looks just as it does in a long command.
import { MINUTE_MS } from "../base/duration.ts";
import type { SessionFacts, SessionRef, Source } from "../sessions/session.ts";
import type { Stop } from "../sessions/stop.ts";
import { findLiveSessions, type LiveSession, type LiveSessions } from "./sessions.ts";

export const STATES = ["running", "stopped", "unknown"] as const;
export const ACTIVITIES = ["working", "waiting", "idle"] as const;

export interface SessionStatus {
  state: (typeof STATES)[number];
  /** Only while running. */
  activity?: (typeof ACTIVITIES)[number];
  /** The evidence for the state. It never quotes the transcript. */
  reason: string;
  /** A turn is open, and the client gives no sign that would tell work from a wait for approval. */
  mayBeWaiting?: boolean;
  /** Only while idle: what stopped its last turn. */
  stop?: Stop;
  /** A reboot ended its agent outside tmux, and it has not been resumed. */
  isCutOff?: boolean;
}

export const STOP_LABELS = { limit: "limited", error: "failed" } as const;
/** What a session can be called in a table, the most urgent first. */
export const LABELS = ["waiting", "limited", "failed", "cut off", "working", "idle"] as const;

export function labelOf({ activity, stop, isCutOff }: SessionStatus): (typeof LABELS)[number] | undefined {
  return isCutOff ? "cut off" : stop ? STOP_LABELS[stop.by] : activity;
}

/** A session, and the live processes that may hold it. */
export interface Subject {
  ref: SessionRef;
  holders: LiveSessions;
}

/** For this long after a write, an open turn may be running with no process to show for it. */
export const FRESH_MS = 2 * MINUTE_MS;
/** A client may say `idle` before it has written the turn's last rows: by 0.1 s, or more on a busy machine. */
const TRANSCRIPT_LAG_MS = 5000;
const NO_APPROVAL_SIGN = "the client gives no sign of whether it waits for approval";

/** `refs` add their own folders, which need not be among the sources. */
export function findHolders(sources: readonly Source[], refs: SessionRef[] = []): Promise<LiveSessions> {
  const folders = new Map([...refs, ...sources].map(({ agent, dir }) => [`${agent} ${dir}`, { agent, dir }]));
  return findLiveSessions([...folders.values()]);
}

/** Spares reading a transcript that is at rest. */
export function mayBeLive({ id, modifiedMs }: SessionRef, holders: LiveSessions): boolean {
  return holders.has(id) || Date.now() - modifiedMs <= FRESH_MS;
}

/** Such as `1 waiting, 1 limited, 2 working`, or nothing. */
export function describeCount(statuses: SessionStatus[]): string {
  const counts = LABELS.filter((label) => label !== "idle").flatMap((wanted) => {
    const count = statuses.filter((status) => labelOf(status) === wanted).length;
    return count > 0 ? `${count} ${wanted}` : [];
  });
  return counts.join(", ");
}

/** A client writes no transcript until its first prompt. */
export function unwrittenStatus({ activity = "idle" }: LiveSession): SessionStatus {
  return { state: "running", activity, reason: "a live process holds it, and it has no transcript yet" };
}

/** `wasHeld`: an earlier look found a process holding the session. */
export function statusOf({ ref, holders }: Subject, facts: SessionFacts, wasHeld?: boolean): SessionStatus {
  const holder = holders.get(ref.id);
  const parentIsHeld = holders.has(facts.worker?.parentId ?? "");
  // A daemon finishes the turn of a client that has left, and then keeps the session loaded for a while.
  if (holder?.abandoned && !facts.turnOpen)
    return { state: "stopped", reason: "its client has gone, and its last turn ended" };
  if (holder) {
    const status = judgeHeld(holder, facts.turnOpen);
    return status.activity === "idle" && facts.stop ? { ...status, stop: stopUnder(holder, facts.stop) } : status;
  }
  if (!parentIsHeld && [ref.id, facts.worker?.parentId].some((id) => id && holders.mayBeHidden?.(id)))
    return { state: "unknown", reason: "a sandbox hides the process that may hold it" };
  if (!facts.turnOpen) return { state: "stopped", reason: "no process holds it, and its last turn ended" };
  if (parentIsHeld) return { state: "running", activity: "working", reason: "it works inside its parent's process" };
  if (wasHeld || (facts.leavesTrace && !facts.headless))
    return { state: "stopped", reason: "its client has gone, leaving a turn open" };
  // A file that was just copied or synced is new, though its rows are not.
  if (Date.now() - Math.min(ref.modifiedMs, facts.lastRowMs ?? facts.updatedMs ?? ref.modifiedMs) > FRESH_MS) {
    return { state: "unknown", reason: "a turn is open but silent, and its client leaves no trace of a process" };
  }
  const reason = `a turn is open and was written to in the last two minutes; ${NO_APPROVAL_SIGN}`;
  return { state: "running", activity: "working", reason, mayBeWaiting: true };
}

/** False if the process was only guessed to be this session's. */
export function isSurelyHeld({ match, background }: LiveSession): boolean {
  return match !== "guess" || background;
}

/** A client's wait ends with its process, though the transcript and a resumed client still speak of it. */
function stopUnder({ startMs }: LiveSession, stop: Stop): Stop {
  return stop.clientWait === "set" && startMs > (stop.atMs ?? startMs) ? { ...stop, clientWait: undefined } : stop;
}

function judgeHeld(holder: LiveSession, turnOpen: boolean): SessionStatus {
  const { activity, activitySinceMs = 0 } = holder;
  const held = isSurelyHeld(holder) ? "a live process holds it" : "a live process seems to hold it (a guess)";
  if (activity === "idle" && turnOpen && Math.abs(Date.now() - activitySinceMs) < TRANSCRIPT_LAG_MS) {
    return { state: "running", activity: "working", reason: `${held}, and has yet to write the end of its turn` };
  }
  if (activity) return { state: "running", activity, reason: held };
  if (!turnOpen) return { state: "running", activity: "idle", reason: `${held}, and its last turn ended` };
  const reason = `${held} and a turn is open; ${NO_APPROVAL_SIGN}`;
  return { state: "running", activity: "working", reason, mayBeWaiting: true };
}
