// Settles a due slot without a worker when the job's `look` finds nothing to do. In doubt, the job runs.
import { DAY_MS, SECOND_MS } from "../base/duration.ts";
import { type Job, typeOf } from "../config/config.ts";
import type { LookContext } from "../job.ts";
import { Surveyor } from "../live/surveyor.ts";
import { redactorOf } from "../redact/redactor.ts";
import { isLeftWaiting } from "./after.ts";
import { passSlot } from "./due.ts";
import { isGood, type JobState, type RunRecord, readJobState, updateJobState, withRun } from "./job-state.ts";
import { type Runner, timesSince } from "./runner.ts";
import { EVERY_MINUTE, planSlot } from "./slots.ts";
import { wasStuckLately } from "./watchdog.ts";

/** A job really runs after so many quiet slots, or a day, for its housekeeping and whatever a look cannot see. */
const MAX_QUIET_SLOTS = 24;
/** The jobs that have work wait for the looks to end. */
const LOOK_LIMIT_MS = 2 * SECOND_MS;

/** Gives what was recorded for the jobs that had nothing to do, and the jobs that have to run. */
export async function passQuietJobs(runner: Runner, due: Job[]): Promise<{ passed: RunRecord[]; rest: Job[] }> {
  if (wasStuckLately()) return { passed: [], rest: due };
  const { settings, dryRun } = runner;
  // Unlike `AbortSignal.timeout`, this does not wake a staying tick once the looks are over.
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), LOOK_LIMIT_MS);
  const shared: Omit<LookContext, "name"> = {
    trigger: "schedule",
    settings,
    dryRun,
    signal: limit.signal,
    surveyor: new Surveyor(settings.sources),
    redact: redactorOf(settings),
    log: { debug() {}, info() {}, warn: giveUp, error: giveUp },
    progress() {},
    notify: async (_event, message) => giveUp(message),
  };
  // Whatever goes wrong here, the run will meet it too, and report it.
  const passes = await Promise.all(due.map((job) => pass(runner, job, shared).catch(() => undefined)));
  clearTimeout(timer);
  return { passed: passes.flatMap((records) => records ?? []), rest: due.filter((_, index) => !passes[index]) };
}

/** Undefined if the job has to run. */
async function pass(runner: Runner, job: Job, shared: Omit<LookContext, "name">): Promise<RunRecord[] | undefined> {
  const { app, settings, dryRun } = runner;
  const type = typeOf(job, app);
  if (!type?.look || isLeftWaiting(runner, job)) return undefined;
  const before = readJobState(settings, job.name, { warn: giveUp, readOnly: true });
  // Only a run can show that a failure is over.
  if (!before.runs.slice(-1).every(isGood)) return undefined;
  // A job that had work twice running most likely has more, and only looks that are made for every minute are cheap.
  const isBusy = before.runs.slice(-2).filter(({ status }) => status === "ok").length === 2;
  if (isBusy && type.triggers.schedule !== EVERY_MINUTE) return undefined;
  const startMs = Date.now();
  const quiet = await type.look({ ...shared, name: job.name, previous: before.previous }, job.options);
  if (!quiet) return undefined;

  if (quiet.summary === undefined) {
    // The next tick would be due anyway, so there is no need to write down that this one had no work.
    if (dryRun || (job.schedule === EVERY_MINUTE && !before.running)) return [];
    await passSlot(runner, job, startMs);
    return [];
  }
  if (dryRun || !hasRunLately(before, type.polls)) return undefined;

  const last = before.runs.at(-1);
  // Preparing the rules costs more than some looks do.
  const summary = quiet.summary === last?.summary ? quiet.summary : redactorOf(settings)(quiet.summary);
  const record = { job: job.name, trigger: "schedule", status: "unchanged", ...timesSince(startMs), summary } as const;
  // Writing it would only move the time of the last line.
  const isSame = JSON.stringify([summary, quiet.state]) === JSON.stringify([last?.summary, before.previous?.state]);
  if (isSame && job.schedule === EVERY_MINUTE && type.polls) return [record];
  const isRecorded = await updateJobState(runner, job.name, (state) => {
    const { due, record: slot } = planSlot(job, state.slot, startMs);
    if (!due || state.runs.at(-1)?.startedAt !== last?.startedAt) giveUp("The job has run since the look began");
    const previous = state.previous && { ...state.previous, state: quiet.state ?? state.previous.state };
    return { ...withRun(state, record, type), slot, previous };
  });
  return isRecorded ? [record] : undefined;
}

function hasRunLately({ runs, running, told, previous }: JobState, polls = false): boolean {
  if (running || !previous || Object.keys(told).length > 0) return false;
  const ageMs = Date.now() - Date.parse(previous.startedAt);
  const isRecent = polls || runs.slice(-MAX_QUIET_SLOTS).some(({ startedAt }) => startedAt === previous.startedAt);
  return isRecent && ageMs >= 0 && ageMs < DAY_MS;
}

function giveUp(reason: string): never {
  throw new Error(reason);
}
