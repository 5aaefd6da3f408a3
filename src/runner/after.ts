// The `after` trigger. A job that ends `ok` leaves a signal for each follower, in the same write as its record. A follower
// notes the signals that a finished run has answered. So what is owed survives any kill, and the next tick finds it.
import { ifReadable } from "../base/errors.ts";
import type { Job } from "../config/config.ts";
import type { Trigger } from "../job.ts";
import { lockHolder } from "../os/lock.ts";
import { type JobState, type RunRecord, readJobState } from "./job-state.ts";
import { isPaused } from "./pause.ts";
import { jobPath, type Runner } from "./runner.ts";

/** Unanswered signals, by the job that left each. */
export type Signals = Record<string, string>;
type RunOne = (job: Job, trigger: Trigger) => Promise<RunRecord | undefined>;

/** Runs a job, then its followers, and the job again if it was signalled meanwhile. */
export async function runChain(runner: Runner, job: Job, trigger: Trigger, runOne: RunOne): Promise<RunRecord[]> {
  const answering = trigger === "after" ? owedTo(runner, job) : {};
  const record = await runOne(job, trigger);
  const records = record ? [record] : [];
  if (trigger === "shutdown" || runner.signal.aborted || record?.status === "busy") return records;

  const followers = record?.status === "ok" ? followersOf(runner, job).filter((next) => !isPaused(runner, next)) : [];
  // This look comes after the lock's release, so a signal from a runner that found the job busy is never missed.
  const isSignalled = Object.entries(owedTo(runner, job)).some(([leader, signal]) => answering[leader] !== signal);
  const next = isSignalled && !runner.dryRun ? [job, ...followers] : followers;
  return records.concat(...(await Promise.all(next.map((one) => runChain(runner, one, "after", runOne)))));
}

/** Whether a job has been signalled, and no runner is there to see to it. */
export function isLeftWaiting(runner: Runner, job: Job): boolean {
  return Object.keys(owedTo(runner, job)).length > 0 && !lockHolder(jobPath(runner.settings, job.name, "lock"));
}

/** The signals that the job should answer now. */
export function owedTo(runner: Runner, job: Job): Signals {
  if (!job.after?.length || isPaused(runner, job)) return {};
  // A job whose state cannot be read reports that when it runs.
  const stateOf = (name: string) =>
    ifReadable(() => readJobState(runner.settings, name, { warn() {}, readOnly: true }));
  const answered = stateOf(job.name)?.answered;
  return Object.fromEntries(
    job.after.flatMap((leader) => {
      const signal = stateOf(leader)?.signalled?.[job.name];
      return typeof signal === "string" && signal !== answered?.[leader] ? [[leader, signal]] : [];
    }),
  );
}

/** The state after a run that began with `owed`. It answers those whatever started it, unless it was cut short. */
export function withSignals(runner: Runner, state: JobState, run: { job: Job; record: RunRecord; owed: Signals }) {
  const { status, trigger, startedAt } = run.record;
  const followers = status === "ok" && trigger !== "shutdown" ? followersOf(runner, run.job) : [];
  const signals = followers.filter((job) => job.catchUp || !isPaused(runner, job)).map(({ name }) => [name, startedAt]);
  const hasAnswered = Object.keys(run.owed).length > 0 && status !== "interrupted" && trigger !== "shutdown";
  return {
    ...state,
    ...(signals.length > 0 && { signalled: { ...state.signalled, ...Object.fromEntries(signals) } }),
    ...(hasAnswered && { answered: { ...state.answered, ...run.owed } }),
  };
}

function followersOf({ jobs }: Runner, { name }: Job): Job[] {
  return jobs.filter(({ after }) => after?.includes(name));
}
