// The `queue` job: it runs what is due, and reports every prompt that leaves the queue.
import { HOUR_MS } from "../../../src/base/duration.ts";
import { describeError, Failure, PartialFailure } from "../../../src/base/errors.ts";
import { describeTime } from "../../../src/base/time.ts";
import type { JobResult, RunContext } from "../../../src/job.ts";
import { finishesWithin } from "../../../src/os/awake-timer.ts";
import { tryLock } from "../../../src/os/lock.ts";
import { isPaused } from "../../../src/runner/pause.ts";
import { jobPath } from "../../../src/runner/runner.ts";
import { recoverWorktrees } from "../git/workplace.ts";
import { runTimed } from "../run.ts";
import { findTarget } from "../target.ts";
import { type Entry, listQueue, markReported, markStarted, queueLock } from "./store.ts";

const MAX_LATE_MS = 12 * HOUR_MS;
const LOOK_EVERY_MS = 15_000;
const NOTHING_DUE = { unchanged: true, summary: "No prompt is due." };

export async function runQueue(context: RunContext): Promise<JobResult> {
  const { settings, log, signal, dryRun } = context;
  const reports: { text: string; isFailure: boolean }[] = [];
  const report = async (text: string, isFailure: boolean) => {
    reports.push({ text, isFailure });
    log.info(text);
    await context.notify(isFailure ? "failure" : "prompt", text);
  };
  const settle = async (entry: Entry, work: () => Promise<JobResult>) => {
    const result = await work().catch((error) => new Error(describeError(error)));
    // No notice goes out once the job is stopped, so the next run reports it.
    signal.throwIfAborted();
    const isFailure = result instanceof Error;
    if (isFailure && !entry.job && !entry.cutOff) log.info(`The text of ${entry.id}: ${entry.options.text}`);
    await report(`${entry.job ?? entry.id}: ${isFailure ? result.message : result.summary}`, isFailure);
    if (!dryRun) markReported(settings, entry.id);
  };
  const isHeld = (name?: string) =>
    name && context.trigger !== "manual" && isPaused({ settings, warn: log.warn }, { name, type: "queue" });
  const start = async (entry: Entry) => {
    if (signal.aborted || isHeld(context.name) || isHeld(entry.job)) return;
    // A run that goes on must not overlap its own job.
    const jobLock = entry.job && !dryRun ? await tryLock(jobPath(settings, entry.job, "lock")) : { release() {} };
    if (jobLock && (dryRun || markStarted(settings, entry.id))) await settle(entry, () => runIfInTime(context, entry));
    jobLock?.release();
  };
  const listDue = () => listQueue(settings).filter(({ atMs, isStarted }) => !isStarted && atMs <= Date.now());
  const isLive = async (entry: Entry) =>
    Boolean(entry.options.session && (await findTarget(context, entry).catch(() => {}))?.holder);

  const lock = dryRun ? { release() {} } : await tryLock(queueLock(settings));
  if (!lock) return NOTHING_DUE;
  try {
    const damaged: string[] = [];
    const cutOff = listQueue(settings, { warn: (why) => damaged.push(why), readOnly: dryRun }).filter(
      (one) => one.isStarted,
    );
    for (const why of damaged) await report(`A queued prompt cannot run. ${why.replace(/;.*/, ".")}`, true);
    const killed = new Failure("It was cut off after it had started, and will not run again.");
    for (const entry of dryRun ? [] : cutOff) await settle(entry, () => Promise.reject(killed));

    // Headless prompts run in turn, while those for live sessions go out as they come due.
    const inTurn = (async () => {
      for (const entry of listDue()) if (dryRun || !(await isLive(entry))) await start(entry);
    })();
    do for (const entry of dryRun ? [] : listDue()) if (await isLive(entry)) await start(entry);
    while (!(await finishesWithin(LOOK_EVERY_MS, inTurn)));
    if (!dryRun) await recoverWorktrees(context);
  } finally {
    lock.release();
  }
  const summary = reports.map(({ text }) => text).join(" | ");
  if (reports.some(({ isFailure }) => isFailure)) throw new PartialFailure(summary);
  return summary ? { summary } : NOTHING_DUE;
}

async function runIfInTime(context: RunContext, entry: Entry): Promise<JobResult> {
  const { atMs, nextSlotMs = Number.POSITIVE_INFINITY } = entry;
  const notRun = (why: string) => new Failure(`It was due at ${describeTime(atMs)} and was not run, because ${why}.`);
  if (Date.now() - atMs > MAX_LATE_MS) throw notRun("it is over 12 hours late");
  if (Date.now() >= nextSlotMs) throw notRun("the job's next run is due");
  return runTimed(context, entry);
}
