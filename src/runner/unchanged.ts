// Settles a due slot without a worker when the job's type can see that nothing has changed. In doubt, the job runs.
import { DAY_MS, SECOND_MS } from "../base/duration.ts";
import { type Job, typeOf } from "../config/config.ts";
import type { WorkContext } from "../context.ts";
import { tryLock } from "../os/lock.ts";
import { redactorOf } from "../redact/redactor.ts";
import { isLeftWaiting } from "./after.ts";
import { addQuietRun, isGood, type JobState, type RunRecord, readJobState } from "./job-state.ts";
import { jobPath, type Runner } from "./runner.ts";
import { planSlot } from "./slots.ts";

/** A job really runs after so many quiet slots, or a day, for its housekeeping and whatever a look cannot see. */
const MAX_QUIET_SLOTS = 24;
/** The jobs that have work wait for the looks to end. */
const LOOK_LIMIT_MS = 2 * SECOND_MS;

/** Gives the records of the jobs that had nothing to do, and the jobs that have to run. */
export async function passUnchanged(runner: Runner, due: Job[]): Promise<{ passed: RunRecord[]; rest: Job[] }> {
  // Whatever goes wrong here, the run will meet it too, and report it.
  const records = await Promise.all(due.map((job) => passIfUnchanged(runner, job).catch(() => undefined)));
  return { passed: records.filter((record) => record !== undefined), rest: due.filter((_, index) => !records[index]) };
}

async function passIfUnchanged(runner: Runner, job: Job): Promise<RunRecord | undefined> {
  const { app, settings, dryRun } = runner;
  const type = typeOf(job, app);
  const readState = () => readJobState(settings, job.name, { warn: giveUp, readOnly: true });
  const startMs = Date.now();
  if (dryRun || !type?.whyUnchanged || !isSettled(readState(), startMs)) return undefined;
  if (isLeftWaiting(runner, job)) return undefined;
  const summary = await type.whyUnchanged(createContext(runner), job.options);
  if (summary === undefined) return undefined;

  const lock = await tryLock(jobPath(settings, job.name, "lock"));
  try {
    const state = readState();
    const { due, record: slot } = planSlot(job, state.slot, startMs);
    if (!lock || !due || !isSettled(state, startMs)) return undefined;
    const record: RunRecord = {
      job: job.name,
      trigger: "schedule",
      status: "unchanged",
      startedAt: new Date(startMs).toISOString(),
      durationMs: Math.max(0, Date.now() - startMs),
      // Preparing the rules costs more than some looks do.
      summary: summary === state.runs.at(-1)?.summary ? summary : redactorOf(settings)(summary),
    };
    addQuietRun(settings, record, slot);
    return record;
  } finally {
    lock?.release();
  }
}

/** After anything but a good run, only a real one can tell whether the job works again. */
function isSettled({ runs, running, told, previous }: JobState, nowMs: number): boolean {
  const last = runs.at(-1);
  if (!last || !isGood(last) || running || !previous || Object.keys(told).length > 0) return false;
  // A job that had work twice running most likely has more, and its look would be wasted.
  if (last.status === "ok" && runs.at(-2)?.status === "ok") return false;
  const ageMs = nowMs - Date.parse(previous.startedAt);
  const hasRunLately = runs.slice(-MAX_QUIET_SLOTS).some(({ startedAt }) => startedAt === previous.startedAt);
  return hasRunLately && ageMs >= 0 && ageMs < DAY_MS;
}

function createContext({ settings }: Runner): WorkContext {
  return {
    settings,
    dryRun: true,
    signal: AbortSignal.timeout(LOOK_LIMIT_MS),
    redact: (text) => redactorOf(settings)(text),
    log: { debug() {}, info() {}, warn: giveUp, error: giveUp },
    progress() {},
    notify: async (_event, message) => giveUp(message),
  };
}

function giveUp(reason: string): never {
  throw new Error(reason);
}
