// The `queue` job: it runs what is due, and reports every prompt that leaves the queue.
import { HOUR_MS } from "../../../src/base/duration.ts";
import { PartialFailure } from "../../../src/base/errors.ts";
import { describeTime } from "../../../src/base/time.ts";
import type { JobResult, RunContext } from "../../../src/job.ts";
import { finishesWithin } from "../../../src/os/awake-timer.ts";
import { tryLock } from "../../../src/os/lock.ts";
import { addRun } from "../../../src/runner/job-state.ts";
import { isPaused } from "../../../src/runner/pause.ts";
import { jobPath } from "../../../src/runner/runner.ts";
import { recoverWorktrees } from "../git/worktree.ts";
import { runTimed } from "../run.ts";
import { findTarget } from "../target.ts";
import { type Entry, listQueue, markReported, markStarted, queueLock } from "./store.ts";

const MAX_LATE_MS = 12 * HOUR_MS;
const LOOK_EVERY_MS = 15_000;

export async function runQueue(context: RunContext): Promise<JobResult> {
  const { settings, log, signal, dryRun } = context;
  const reports: string[] = [];
  let hasFailed = false;
  const report = async (text: string, isFailure: boolean) => {
    reports.push(text);
    hasFailed ||= isFailure;
    log.info(text);
    await context.notify(isFailure ? "failure" : "prompt", text);
  };
  const settle = async (entry: Entry, summary: string, isFailure = true) => {
    // No notice goes out once the job is stopped, so the next run reports it.
    signal.throwIfAborted();
    if (isFailure && !entry.job && !entry.cutOff) log.info(`The text of ${entry.id}: ${entry.options.text}`);
    await report(`${entry.job ?? entry.id}: ${summary}`, isFailure);
    if (!dryRun) markReported(settings, entry.id);
  };
  const run = async (entry: Entry) => {
    const late = whyTooLate(entry);
    if (late) return settle(entry, `It was due at ${describeTime(entry.atMs)} and was not run, because ${late}.`);
    const record = await runTimed(context, entry, context.trigger);
    if (entry.job && !dryRun) addRun(context, entry.job, record, entry.followers);
    await settle(entry, record.summary, record.status === "failed");
  };
  const isHeld = (name?: string) =>
    name && context.trigger !== "manual" && isPaused({ settings, warn: log.warn }, { name, type: "queue" });
  const start = async (entry: Entry) => {
    if (signal.aborted || isHeld(context.name) || isHeld(entry.job)) return;
    // A run that goes on must not overlap its own job.
    const jobLock = entry.job ? await tryLock(jobPath(settings, entry.job, "lock")) : { release() {} };
    if (jobLock && markStarted(settings, entry.id)) await run(entry);
    jobLock?.release();
  };
  const listDue = () => listQueue(settings).filter(({ atMs, isStarted }) => !isStarted && atMs <= Date.now());
  const isLive = async (entry: Entry) =>
    Boolean(entry.options.session && (await findTarget(context, entry).catch(() => {}))?.holder);

  const lock = !dryRun && (await tryLock(queueLock(settings)));
  if (lock) {
    const damaged: string[] = [];
    const started = listQueue(settings, { warn: (why) => damaged.push(why) }).filter((one) => one.isStarted);
    for (const why of damaged) await report(`A queued prompt cannot run. ${why.replace(/;.*/, ".")}`, true);
    for (const entry of started) await settle(entry, "It was cut off after it had started, and will not run again.");

    // Headless prompts run in turn, while those for live sessions go out as they come due.
    const inTurn = (async () => {
      for (const entry of listDue()) if (!(await isLive(entry))) await start(entry);
    })();
    do for (const entry of listDue()) if (await isLive(entry)) await start(entry);
    while (!(await finishesWithin(LOOK_EVERY_MS, inTurn)));
    await recoverWorktrees(context);
    lock.release();
  } else if (dryRun) {
    for (const entry of listDue()) await run(entry);
  }
  const summary = reports.join(" | ");
  if (hasFailed) throw new PartialFailure(summary);
  return summary ? { summary } : { unchanged: true, summary: "No prompt is due." };
}

function whyTooLate({ atMs, nextSlotMs = Number.POSITIVE_INFINITY }: Entry): string | undefined {
  if (Date.now() - atMs > MAX_LATE_MS) return "it is over 12 hours late";
  return Date.now() >= nextSlotMs ? "the job's next run is due" : undefined;
}
