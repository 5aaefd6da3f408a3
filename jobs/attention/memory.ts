// What one run hands to the next, so that each wait and each turn gives one notice. It holds only ids, times and sockets.
import { DAY_MS } from "../../src/base/duration.ts";
import { asObject, isObject } from "../../src/base/json.ts";
import { migrate, versionOf } from "../../src/os/versioned.ts";

export interface Memory {
  /** When the session was last seen live. */
  seenMs: number;
  /** Set while it waits. */
  waitingSinceMs?: number;
  /** When it was last seen waiting. */
  waitedUntilMs?: number;
  /** The start of the last wait that the user was told of. */
  toldWaitMs?: number;
  /** The time of the last thing said, when it was last seen idle. */
  idleAtMs?: number;
  /** The last long turn that is dealt with, by the time of its prompt. */
  toldTurnMs?: number;
  /** Set if it was last seen idle with a command in the background. */
  hadBackgroundWork?: boolean;
  /** The last end that the user was told of while such a command still ran. */
  toldEarlyMs?: number;
  /** The last usage limit or API error that is dealt with. */
  toldStopMs?: number;
}

const FORMAT = {};
/** A session that is missed for a while, as when its tmux server hangs, must not be announced again. */
const KEEP_MS = DAY_MS;

/** By session id. */
export function recall(state: unknown, nowMs: number): Map<string, Memory> {
  const stored = asObject(state);
  const current = migrate(stored, FORMAT, { version: stored.version, owner: "The attention job's state" });
  const isFresh = (entry: [string, unknown]): entry is [string, Memory] =>
    isObject(entry[1]) && nowMs - Number(entry[1].seenMs) < KEEP_MS;
  return new Map(Object.entries(asObject(current?.sessions)).filter(isFresh));
}

/** The tmux servers whose status bars show a count. */
export function recallShownOn(state: unknown): string[] {
  return [asObject(state).shownOn].flat().filter((socket) => typeof socket === "string");
}

export function toState(memories: Map<string, Memory>, shownOn: string[]): unknown {
  return { version: versionOf(FORMAT), sessions: Object.fromEntries(memories), shownOn };
}
