// Runs a job once in a process group of its own, which makes the timeout a real bound, whatever the job does.
import { constants } from "node:os";
import { formatDuration } from "../base/duration.ts";
import { describeError } from "../base/errors.ts";
import { configFolder, typeOf } from "../config/config.ts";
import type { JobLog } from "../context.ts";
import { afterAwake } from "../os/awake-timer.ts";
import type { Lock } from "../os/lock.ts";
import { followLines, followRows } from "../os/output-lines.ts";
import { startGroup } from "../os/process-group.ts";
import type { RunStatus } from "./job-state.ts";
import { WORKER_COMMAND, type WorkerEnding, type WorkerMessage, type WorkOrder } from "./protocol.ts";
import { OutOfTime, type Runner } from "./runner.ts";

export interface Outcome {
  status: RunStatus;
  /** Not yet redacted. */
  summary: string;
  remark?: string;
  state?: unknown;
  /** See `PartialFailure`. */
  isPartial?: boolean;
}

export interface Supervision {
  runner: Runner;
  log: JobLog;
  /** Absent in a dry run. */
  lock: Lock | undefined;
}

export async function attempt(order: WorkOrder, { runner, log, lock }: Supervision): Promise<Outcome> {
  const { signal } = runner;
  const argv = [process.execPath, runner.app.executable, WORKER_COMMAND, order.job.name];
  const group = await startGroup(argv, { cwd: configFolder(order.settings), withChannel: true, isRoutine: true });
  const flushLines = followLines(group, (line, stream) => log.info(stream === "stderr" ? `stderr: ${line}` : line));
  let ending: WorkerEnding | undefined;
  const hear = (message: WorkerMessage) => {
    if (message.kind === "log") log[message.level](message.message);
    else if (message.kind === "progress") runner.progress(message.label, message.done, message.total);
    else ending ??= message;
  };
  if (group.channel) followRows(group.channel, (row) => hear(row as WorkerMessage));

  let cutShort: Outcome | undefined;
  const stop = (outcome: Outcome, graceMs = runner.graceMs) => {
    if (!ending) cutShort ??= outcome;
    void group.end(graceMs);
  };
  const abort = () => stop(outcomeOfAbort(signal));
  const { timeoutMs } = order.job;
  // A shutdown has a budget of its own.
  const graceMs = order.trigger === "shutdown" ? undefined : typeOf(order.job, runner.app)?.graceMs;
  const cancelTimer = afterAwake(timeoutMs, () =>
    stop({ status: "timeout", summary: `Timed out after ${formatDuration(timeoutMs)}` }, graceMs),
  );
  signal.addEventListener("abort", abort);
  try {
    // The worker waits for its order, so it can never be at work without a claim of its own.
    lock?.shareWith(group.pid);
    if (signal.aborted) abort();
    else group.stdin.end(JSON.stringify(order));
  } catch (error) {
    stop({ status: "failed", summary: describeError(error) });
  }
  const exitCode = await group.finished;
  cancelTimer();
  signal.removeEventListener("abort", abort);
  flushLines();
  const lastWords = (ending?.kind === "interrupted" && ending.lastWords) || "";
  return cutShort ? { ...cutShort, summary: cutShort.summary + lastWords } : outcomeOf(ending, exitCode);
}

export function outcomeOfAbort({ reason }: AbortSignal): Outcome {
  return { status: reason instanceof OutOfTime ? "timeout" : "interrupted", summary: describeError(reason) };
}

function outcomeOf(ending: WorkerEnding | undefined, exitCode: number): Outcome {
  if (ending?.kind === "done") {
    const { summary = "", remark, unchanged, state } = ending.result;
    return { status: unchanged ? "unchanged" : "ok", summary, remark, state };
  }
  if (ending) return { status: ending.kind, summary: ending.message, isPartial: ending.isPartial, state: ending.state };
  const signal = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128)?.[0];
  if (signal === "SIGTERM") return { status: "interrupted", summary: "Stopped by SIGTERM" };
  // A failure, not an interruption, so that a job that always runs out of memory is heard of.
  const how = signal ? `was killed by ${signal}` : `exited with code ${exitCode}`;
  return { status: "failed", summary: `The job's process ${how} before the job had finished` };
}
