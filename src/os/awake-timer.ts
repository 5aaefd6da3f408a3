import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE_MS } from "../base/duration.ts";

const NAP_MS = 20_000;
const STEP_MS = 1000;
/** A step that took longer than this was not slow: the machine slept, or the process was stopped. */
const LONGEST_STEP_MS = 3 * STEP_MS;

/** Like `setTimeout`, but time spent asleep does not count, and any length works. Returns a function that cancels it. */
export function afterAwake(delayMs: number, callback: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (remainingMs: number) => {
    const stepStart = performance.now();
    const finishStep = () => {
      const leftMs = remainingMs - Math.min(performance.now() - stepStart, LONGEST_STEP_MS);
      if (leftMs > 0) wait(leftMs);
      else callback();
    };
    timer = setTimeout(finishStep, Math.min(remainingMs, STEP_MS));
  };
  wait(delayMs);
  return () => clearTimeout(timer);
}

/** Waits for `work`, but no longer than `limitMs`. True if it finished. */
export function finishesWithin(limitMs: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const cancel = afterAwake(limitMs, () => resolve(false));
    work.then(() => resolve(true), reject).finally(cancel);
  });
}

/** Ends early, without throwing, when the signal aborts. */
export function sleepAwake(delayMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      cancel();
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = afterAwake(signal.aborted ? 0 : delayMs, wake);
    signal.addEventListener("abort", wake);
  });
}

export const minuteNow = () => Math.floor(Date.now() / MINUTE_MS);

/** Ends with the minute or the signal at the latest. It is short, so that a wake from sleep or a new clock is seen soon. */
export async function napWithinMinute(signal: AbortSignal): Promise<void> {
  await sleep(NAP_MS - (Date.now() % NAP_MS), undefined, { signal }).catch(() => {});
}
