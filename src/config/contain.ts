// A script config runs inside the runner, which has to outlive its mistakes to take the snapshot and report them.
import { setImmediate as nextTurn } from "node:timers/promises";
import { formatDuration } from "../base/duration.ts";
import { Failure } from "../base/errors.ts";
import { afterAwake } from "../os/awake-timer.ts";

export function stillLoading(limitMs: number): string {
  return `It was still loading after ${formatDuration(limitMs)}. Move what it waits for into a job's run().`;
}

/** Turns a wait without end, `process.exit` and an error that nothing catches into a rejection. */
export async function contain<T>(load: () => Promise<T>, limitMs: number): Promise<T> {
  let fail: (error: unknown) => void = () => {};
  const failed = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const cancelTimer = afterAwake(limitMs, () => fail(new Failure(stillLoading(limitMs))));
  const { exit } = process;
  process.exit = () => {
    throw new Error("it called process.exit()");
  };
  process.on("uncaughtException", fail);
  try {
    // Node reports a promise that was rejected and not awaited only in the next turn.
    return await Promise.race([load().finally(() => nextTurn()), failed]);
  } finally {
    process.off("uncaughtException", fail);
    process.exit = exit;
    cancelTimer();
  }
}
