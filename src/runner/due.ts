import { describeError } from "../base/errors.ts";
import { type Job, typeOf } from "../config/config.ts";
import { isInDarkWake } from "../os/power.ts";
import { isLeftWaiting } from "./after.ts";
import { openJobLog } from "./job-log.ts";
import { type JobState, readJobState, updateJobState } from "./job-state.ts";
import { isPaused } from "./pause.ts";
import type { Runner } from "./runner.ts";
import { planSlot, type Timing } from "./slots.ts";

/** The jobs with a slot or an `after` to run. For the others it records what needs no run: a first sight or a dropped slot. */
export async function findDueJobs(runner: Runner, jobs: Job[]): Promise<Job[]> {
  const due: Job[] = [];
  for (const job of jobs) {
    try {
      if ((await needsRun(runner, job)) || isLeftWaiting(runner, job)) due.push(job);
    } catch (error) {
      runner.warn(`${job.name}: ${describeError(error)}`);
      // Its run will meet the same fault and report it, and the other jobs go ahead.
      if (job.schedule) due.push(job);
    }
  }
  return due;
}

/** Leaves out the jobs that have to wait until the machine is really awake. Their slots stay due. */
export async function keepRunnable({ app }: Runner, jobs: Job[]): Promise<Job[]> {
  const brief = jobs.filter((job) => !typeOf(job, app)?.needsFullWake);
  return brief.length < jobs.length && (await isInDarkWake()) ? brief : jobs;
}

async function needsRun(runner: Runner, job: Job): Promise<boolean> {
  const nowMs = Date.now();
  const damage: string[] = [];
  const state = readJobState(runner.settings, job.name, { warn: (why) => damage.push(why), readOnly: true });
  const timing = { ...job, isPaused: isPaused(runner, job) };
  const plan = planSlot(timing, state.slot, nowMs);
  if (plan.due) return true;
  if (runner.dryRun || !(plan.record || state.running || damage.length > 0)) return false;
  const passed = await passSlot(runner, timing, nowMs);
  if (passed && plan.dropped) {
    const log = openJobLog(runner.settings, job.name, { dryRun: false, echo: runner.warn });
    log.info("Dropped a slot that was over two minutes late, because catchUp is false");
    await log.flush();
  }
  return false;
}

/** Moves the job's slot on without a run. False if the job is busy. */
export function passSlot(runner: Runner, job: Job & Timing, nowMs: number): Promise<boolean> {
  const slotAfter = ({ slot }: JobState) => planSlot(job, slot, nowMs).record ?? slot;
  return updateJobState(runner, job.name, (state) => ({ ...state, slot: slotAfter(state) }));
}
