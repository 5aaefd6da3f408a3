// When a watch ends, and what each ending means.
import { MINUTE_MS } from "../../../src/base/duration.ts";
import { EXIT } from "../../../src/base/errors.ts";
import { bootId, bootTimeMs } from "../../../src/os/process-identity.ts";
import type { Poll } from "../../../src/seq/poll.ts";
import type { EndReason, Watch } from "./watch.ts";

const RESTORE_GRACE_MS = 15 * MINUTE_MS;

export const ENDINGS: Record<EndReason, { because: string; exitCode: number }> = {
  stopped: { because: "watched session stopped", exitCode: EXIT.ok },
  idle: { because: "watched session is idle", exitCode: EXIT.ok },
  cancelled: { because: "the watch was cancelled", exitCode: EXIT.ok },
  "max-duration": { because: "--max-duration was reached", exitCode: EXIT.boundReached },
  "max-cycles": { because: "--max-cycles was reached", exitCode: EXIT.boundReached },
  unknown: { because: "the state was unknown twice in a row", exitCode: EXIT.stateUnknown },
};

/** Call it once the watch has counted this poll. With `once`, the bounds on time and cycles do not apply. */
export function endReason(watch: Watch, poll: Poll, { once }: { once?: boolean }): EndReason | undefined {
  const { terms, run } = watch;
  const { state, activity } = poll.status;
  if (state === "stopped" && (terms.until !== "workers" || poll.workersRunning === 0)) return "stopped";
  if (activity === "idle" && terms.until === "idle") return "idle";
  if (watch.unknownStreak >= 2 && !terms.keepPolling) return "unknown";
  if (once) return undefined;
  if (remainingMs(watch) <= 0) return "max-duration";
  return run.cycles >= (terms.maxCycles ?? Number.POSITIVE_INFINITY) ? "max-cycles" : undefined;
}

export function remainingMs({ run, terms }: Watch): number {
  return run.startedMs + terms.maxDurationMs - Date.now();
}

/** A reboot stops every session. One that has not run since is given time to be restored. */
export function awaitsRestore(watch: Watch, poll: Poll): boolean {
  const isSoonAfterReboot = watch.run.bootId !== bootId() && Date.now() - bootTimeMs() < RESTORE_GRACE_MS;
  return isSoonAfterReboot && poll.status.state !== "running" && remainingMs(watch) > 0;
}
