// A run that a usage limit or a passing API error has stopped is queued to go on.
import { MINUTE_MS } from "../../../src/base/duration.ts";
import { ifReadable } from "../../../src/base/errors.ts";
import { describeTime } from "../../../src/base/time.ts";
import type { Settings } from "../../../src/context.ts";
import type { SessionRef } from "../../../src/sessions/session.ts";
import { readFacts } from "../../../src/sessions/store.ts";
import type { Workplace } from "../git/workplace.ts";
import type { Target } from "../target.ts";
import { enqueue, type Task } from "./store.ts";

export const GO_ON = "You were stopped by a usage limit or an API error. Go on from where you were.";
/** The server's clock may be behind ours. */
export const AFTER_RESET_MS = MINUTE_MS;
const MAX_TIMES = 3;
const FIRST_WAIT_MS = 5 * MINUTE_MS;

export const stopOf = (ref: SessionRef | undefined) => ref && ifReadable(() => readFacts(ref).stop);

/** Undefined if the run failed for a reason that will not pass. */
export function planGoingOn(
  settings: Settings,
  task: Task,
  run: { target: Target; ref?: SessionRef; place: Workplace },
) {
  const stop = stopOf(run.ref);
  if (!stop?.isPassing) return undefined;
  const times = task.cutOff?.times ?? 0;
  const resetMs = stop.resetsMs && Math.max(stop.resetsMs, Date.now()) + AFTER_RESET_MS;
  const atMs = resetMs || Date.now() + FIRST_WAIT_MS * 2 ** times;
  const obstacle =
    (times >= MAX_TIMES && `it has already gone on ${MAX_TIMES} times`) ||
    (atMs >= (task.nextSlotMs ?? Number.POSITIVE_INFINITY) && "the job's next run comes first") ||
    (!settings.hasQueue && "the queue job is off");
  if (obstacle) return { isQueued: false, said: `It will not go on, because ${obstacle}.` };
  const { job, timeoutMs, nextSlotMs } = task;
  const options = { ...task.options, agent: run.target.agent, cwd: run.target.cwd };
  const cutOff = { times: times + 1, worktreeId: run.place.worktreeId };
  const id = enqueue(settings, { job, options, timeoutMs, nextSlotMs, ownSession: run.ref?.id, cutOff }, atMs);
  return { isQueued: true, said: `It goes on at ${describeTime(atMs)}, queued as ${id}.` };
}
