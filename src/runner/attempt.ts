// Runs a job once in a process group of its own, which makes the timeout a real bound, whatever the job does.
import { constants } from "node:os";
import { formatDuration } from "../base/duration.ts";
import { describeError } from "../base/errors.ts";
import { configFolder, type Job, typeOf } from "../config/config.ts";
import type { JobLog } from "../context.ts";
import type { JobResult, Trigger } from "../job.ts";
import { afterAwake } from "../os/awake-timer.ts";
import type { Lock } from "../os/lock.ts";
import { followLines, followRows } from "../os/output-lines.ts";
import { startGroup } from "../os/process-group.ts";
import { followersOf } from "./after.ts";
import type { JobState, RunStatus } from "./job-state.ts";
import { WORKER_COMMAND, type WorkerEnding, type WorkerMessage, type WorkOrder } from "./protocol.ts";
import { jobPath, OutOfTime, type Runner } from "./runner.ts";

export interface Outcome extends Pick<JobResult, "remark" | "state"> {
  status: RunStatus;
  /** Not yet redacted. */
  summary: string;
  /** See `PartialFailure`. */
  isPartial?: boolean;
}

export interface Run {
  runner: Runner;
  job: Job;
  trigger: Trigger;
  log: JobLog;
  /** Absent in a dry run. */
  lock?: Lock;
}

export async function attempt(run: Run, { previous }: JobState): Promise<Outcome> {
  const { runner, job, trigger, log, lock } = run;
  const { app, settings, dryRun, signal } = runner;
  const lockFolder = lock && jobPath(settings, job.name, "lock");
  const followers = followersOf(runner, job).map(({ name }) => name);
  const order: WorkOrder = { settings, job, trigger, dryRun, previous, followers, lockFolder };
  const argv = [process.execPath, app.executable, WORKER_COMMAND, job.name];
  const group = await startGroup(argv, { cwd: configFolder(settings), withChannel: true, isRoutine: true });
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
  // A shutdown has a budget of its own.
  const graceMs = trigger === "shutdown" ? undefined : typeOf(job, app)?.graceMs;
  const timedOut: Outcome = { status: "timeout", summary: `Timed out after ${formatDuration(job.timeoutMs)}` };
  const cancelTimer = afterAwake(job.timeoutMs, () => stop(timedOut, graceMs));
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
