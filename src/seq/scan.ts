// One streaming pass over a session, feeding whatever a question needs to keep.

import { type Subject, statusOf } from "../live/status.ts";
import type { SessionEvent, WorkerChange } from "../sessions/session.ts";
import { openSession } from "../sessions/store.ts";

/** What is known only at the end of a pass. */
export type Ending = ReturnType<typeof scan>;

export interface Tracker {
  add(event: SessionEvent): void;
  finish?(ending: Ending): void;
}

export function scan(subject: Subject, trackers: Tracker[]) {
  const reader = openSession(subject.ref);
  /** The first and last turn that each rewind abandoned. */
  const rewinds: [number, number][] = [];
  const workerChanges: (SessionEvent & WorkerChange)[] = [];
  let lastTurn = 0;
  for (const event of reader.events()) {
    if (event.kind === "prompt") lastTurn = event.turn;
    if (event.kind === "rewind") rewinds.push([event.fromTurn, lastTurn]);
    if (event.kind === "worker") workerChanges.push(event);
    for (const tracker of trackers) tracker.add(event);
  }
  const { facts } = reader;
  const ending = { facts, status: statusOf(subject, facts), rewinds, workerChanges };
  for (const tracker of trackers) tracker.finish?.(ending);
  return ending;
}

/**
 * For a pass that must know, as each turn goes by, whether the user later abandoned it. The rare session with a
 * rewind is read twice, which keeps memory bounded for all.
 */
export function knowingRewinds<Result extends { ending: Ending }>(
  pass: (isRewound: (turn: number) => boolean, isRepeat: boolean) => Result,
): Result {
  const first = pass(() => false, false);
  const isRewound = (turn: number) => first.ending.rewinds.some(([from, to]) => from <= turn && turn <= to);
  return first.ending.rewinds.length === 0 ? first : pass(isRewound, true);
}
