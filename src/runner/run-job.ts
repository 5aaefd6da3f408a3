// One run of one job: its lock, its slot, its attempts, its record and who is told.

import path from "node:path";
import { formatDuration } from "../base/duration.ts";
import { describeOrRethrow } from "../base/errors.ts";
import { clip, oneLine, stripControls } from "../base/text.ts";
import { type Job, typeOf } from "../config/config.ts";
import type { Trigger } from "../job.ts";
import { sleepAwake } from "../os/awake-timer.ts";
import { removeAbandonedWrites } from "../os/files.ts";
import { lockHolder, tryLock, waitForLock } from "../os/lock.ts";
import { redactorOf } from "../redact/redactor.ts";
import { followersOf, owedTo, withSignals } from "./after.ts";
import { outdate, reportStorageFault, tellFailure, tellRecovery } from "./alerts.ts";
import { attempt, type Outcome, outcomeOfAbort, type Run } from "./attempt.ts";
import { openJobLog } from "./job-log.ts";
import { isFailure, isGood, type JobState, type RunRecord, readJobState, withRun, writeJobState } from "./job-state.ts";
import { isPaused } from "./pause.ts";
import { jobPath, type Runner, timesSince } from "./runner.ts";
import { planSlot } from "./slots.ts";

const MAX_SUMMARY_LENGTH = 1000;

/** Starts the jobs together, so that none delays another. A slot that another tick has taken gives no record. */
export async function runJobs(runner: Runner, jobs: Job[], trigger: Trigger): Promise<RunRecord[]> {
  return (await Promise.all(jobs.map((job) => runChain(runner, job, trigger)))).flat();
}

/** Runs a job, then its followers, and the job again if it was signalled meanwhile. */
async function runChain(runner: Runner, job: Job, trigger: Trigger): Promise<RunRecord[]> {
  const answering = trigger === "after" ? owedTo(runner, job) : {};
  const record = await runJob(runner, job, trigger);
  const records = record ? [record] : [];
  if (trigger === "shutdown" || runner.signal.aborted || record?.status === "busy") return records;

  const followers = record?.status === "ok" ? followersOf(runner, job).filter((next) => !isPaused(runner, next)) : [];
  // This look comes after the lock's release, so a signal from a runner that found the job busy is never missed.
  const isSignalled = Object.entries(owedTo(runner, job)).some(([leader, signal]) => answering[leader] !== signal);
  const next = isSignalled && !runner.dryRun ? [job, ...followers] : followers;
  return records.concat(...(await Promise.all(next.map((one) => runChain(runner, one, "after")))));
}

async function runJob(runner: Runner, job: Job, trigger: Trigger): Promise<RunRecord | undefined> {
  const { settings, dryRun, signal } = runner;
  const log = openJobLog(settings, job.name, { dryRun, echo: (message) => runner.warn(`${job.name}: ${message}`) });
  const run: Run = { runner, job, trigger, log };
  const startMs = Date.now();
  try {
    if (dryRun) return recordOf(run, startMs, await attempt(run, peekState(run)));
    const folder = jobPath(settings, job.name, "lock");
    // An event comes only once, so it waits its turn.
    const isEvent = trigger === "shutdown" || trigger === "login";
    run.lock = await (isEvent ? waitForLock(folder, { signal }) : tryLock(folder));
    return run.lock ? await runLocked(run) : reportBusy(run, startMs);
  } catch (error) {
    if (error === signal.reason) return reportBusy(run, startMs);
    const summary = describeOrRethrow(error);
    // The history is out of reach, and nobody sees what a detached run prints.
    log.info(`Run failed (${trigger}): ${summary}`);
    if (trigger !== "manual" && !dryRun) await reportStorageFault(runner, error);
    return recordOf(run, startMs, { status: "failed", summary });
  } finally {
    run.lock?.release();
    await log.flush();
  }
}

async function runLocked(run: Run): Promise<RunRecord | undefined> {
  const { runner, job, trigger, log } = run;
  const { settings, signal } = runner;
  removeAbandonedWrites(path.dirname(jobPath(settings, job.name, "state.json")));
  let state = readJobState(settings, job.name, { warn: log.warn });
  const startMs = Date.now();
  if (trigger === "schedule") {
    const plan = planSlot(job, state.slot, startMs);
    if (!plan.due) return undefined;
    state = { ...state, slot: plan.record };
  }
  const owed = owedTo(runner, job);
  // Another runner may have answered while this one was starting.
  if (trigger === "after" && Object.keys(owed).length === 0) return undefined;
  writeJobState(settings, job.name, { ...state, running: { trigger, startedAt: new Date(startMs).toISOString() } });

  const outcome = await attemptWithRetries(run, state);
  if (outcome.remark) runner.warn(outcome.remark);
  const record = recordOf(run, startMs, outcome);
  state = withSignals(runner, withRun(state, record, typeOf(job, runner.app)), { job, record, owed });
  if (isGood(record) || outcome.isPartial) state.previous = { startedAt: record.startedAt, state: outcome.state };
  if (isGood(record) && trigger === "manual") state.told = outdate(state.told);
  writeJobState(settings, job.name, state);
  if (record.status !== "unchanged")
    log.info(
      `Run ${record.status} (${trigger}, ${formatDuration(record.durationMs)})${record.summary && `: ${record.summary}`}`,
    );

  if (trigger === "manual" || record.status === "interrupted") return record;
  if (outcome.isPartial && typeOf(job, runner.app)?.tellsPartialFailures) return record;
  const messenger = { settings, log, signal };
  const told = isFailure(record)
    ? await tellFailure(state.told, { job: job.name, message: record.summary }, messenger)
    : await tellRecovery(state.told, { job: job.name, message: `Working again. ${record.summary}` }, messenger);
  if (told !== state.told) writeJobState(settings, job.name, { ...state, told });
  return record;
}

async function attemptWithRetries(run: Run, state: JobState): Promise<Outcome> {
  const { retries, retryDelayMs } = run.job;
  const { signal } = run.runner;
  const asFailure = (error: unknown): Outcome => ({ status: "failed", summary: describeOrRethrow(error) });
  for (let count = 1; ; count++) {
    const outcome = await attempt(run, state).catch(asFailure);
    if (!isFailure(outcome) || outcome.isPartial || count > retries || signal.aborted) return outcome;
    run.log.warn(
      `Attempt ${count} of ${retries + 1} failed; the next is in ${formatDuration(retryDelayMs)}. ${outcome.summary}`,
    );
    await sleepAwake(retryDelayMs, signal);
    if (signal.aborted) return outcomeOfAbort(signal);
  }
}

/** It is no run, so it goes to the log and not the history. */
function reportBusy(run: Run, startMs: number): RunRecord | undefined {
  const { runner, job, trigger, log } = run;
  const { slot, running } = peekState(run);
  if (trigger === "schedule" && !planSlot(job, slot, Date.now()).due) return undefined;
  const holder = lockHolder(jobPath(runner.settings, job.name, "lock"));
  const age = running ? ` for ${formatDuration(Math.max(0, Date.now() - Date.parse(running.startedAt)))}` : "";
  const later = trigger === "after" ? ", and will follow once it is free" : "";
  const summary = `Already running${age}${holder ? ` (pid ${holder})` : ""}${later}`;
  log.info(`Not started (${trigger}): ${summary}`);
  return recordOf(run, startMs, { status: "busy", summary });
}

function peekState({ runner, job, log }: Run): JobState {
  return readJobState(runner.settings, job.name, { warn: log.warn, readOnly: true });
}

function recordOf({ runner, job, trigger }: Run, startMs: number, { status, summary }: Outcome): RunRecord {
  const redacted = oneLine(redactorOf(runner.settings)(stripControls(summary)));
  return { job: job.name, trigger, status, ...timesSince(startMs), summary: clip(redacted, MAX_SUMMARY_LENGTH) };
}
