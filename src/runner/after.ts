// The `after` trigger. A job that ends `ok` leaves a signal for each follower, in the same write as its record. A follower
// notes the signals that a finished run has answered. So what is owed survives any kill, and the next tick finds it.
import { ifReadable } from "../base/errors.ts";
import type { Job } from "../config/config.ts";
import { lockHolder } from "../os/lock.ts";
import { type JobState, type RunRecord, readJobState } from "./job-state.ts";
import { isPaused } from "./pause.ts";
import { jobPath, type Runner } from "./runner.ts";

/** Unanswered signals, by the job that left each. */
export type Signals = Record<string, string>;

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

export function followersOf({ jobs }: Runner, { name }: Job): Job[] {
  return jobs.filter(({ after }) => after?.includes(name));
}
