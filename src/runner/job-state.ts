// All that is remembered of one job, in one file, so that a slot, a run and its record change together or not at all.
// Only the holder of the job's lock writes it.
import { asObject, isObject, type JsonObject } from "../base/json.ts";
import type { Settings, WorkContext } from "../context.ts";
import type { JobType, RunContext, Trigger } from "../job.ts";
import { lockHolder, tryLock } from "../os/lock.ts";
import { peekState, type ReadStateOptions, readState, type StateFormat, writeState } from "../os/versioned.ts";
import { jobPath, type Runner } from "./runner.ts";
import type { SlotRecord } from "./slots.ts";

const STATUSES = ["ok", "unchanged", "failed", "timeout", "busy", "interrupted"] as const;
export type RunStatus = (typeof STATUSES)[number];

export interface RunRecord {
  job: string;
  trigger: Trigger;
  status: RunStatus;
  startedAt: string;
  durationMs: number;
  summary: string;
}

export interface JobState {
  slot?: SlotRecord;
  /** Set from just before a run until its record is written. */
  running?: Pick<RunRecord, "trigger" | "startedAt">;
  previous?: RunContext["previous"];
  /** When the user was told of each failure since the last recovery, by its fingerprint. */
  told: Record<string, number>;
  /** By follower: the start of the last run that it should follow. */
  signalled?: Record<string, string>;
  /** By leader: the last of its signals that this job has run for. */
  answered?: Record<string, string>;
  /** Oldest first. */
  runs: RunRecord[];
}

const KEEP_RUNS = 100;

const FORMAT: StateFormat<JobState> = {
  isPolled: true,
  check({ slot, running, previous, told, signalled, answered, runs }) {
    const isValid =
      (slot === undefined || (isObject(slot) && typeof slot.doneUntilMs === "number")) &&
      [running, previous].every((run) => run === undefined || hasStart(run)) &&
      [told, signalled ?? {}, answered ?? {}].every(isObject) &&
      Array.isArray(runs) &&
      runs.every(isRunRecord);
    return isValid ? ({ slot, running, previous, told, signalled, answered, runs } as JobState) : undefined;
  },
};

/** Release 0.1.0 kept the runs since the one that began at `after` beside the state. Once that moves on, they are void. */
const quietRunsAfter = ({ startedAt }: RunRecord): StateFormat<JobState> => ({
  check: (stored) => (stored.after === startedAt ? FORMAT.check({ ...stored, told: {} }) : undefined),
});

/** Without `readOnly` it is for the holder of the job's lock, who knows that a run still marked as running is dead. */
export function readJobState(settings: Settings, job: string, options: ReadStateOptions): JobState {
  const state = readState(jobPath(settings, job, "state.json"), FORMAT, options) ?? { told: {}, runs: [] };
  if (state.running) return options.readOnly ? state : settleInterrupted(state, job);
  const last = state.runs.at(-1);
  const quiet = last && peekState(jobPath(settings, job, "quiet.json"), quietRunsAfter(last));
  if (!quiet) return state;
  return { ...quiet.runs.reduce((all, run) => withRun(all, run), state), slot: quiet.slot };
}

export function writeJobState(settings: Settings, job: string, state: JobState): void {
  writeState(jobPath(settings, job, "state.json"), FORMAT, state);
}

/** Changes the state under the job's lock. False if the job is busy. */
export async function updateJobState(
  { settings, warn }: Runner,
  job: string,
  update: (state: JobState) => JobState | Promise<JobState>,
): Promise<boolean> {
  const lock = await tryLock(jobPath(settings, job, "lock"));
  try {
    if (lock) writeJobState(settings, job, await update(readJobState(settings, job, { warn })));
    return lock !== undefined;
  } finally {
    lock?.release();
  }
}

/** For the holder of the job's lock: adds a run that the runner did not start, and signals its `followers`. */
export function addRun({ settings, log }: WorkContext, job: string, run: RunRecord, followers: string[] = []): void {
  const state = readJobState(settings, job, { warn: log.warn });
  for (const name of run.status === "ok" ? followers : [])
    state.signalled = { ...state.signalled, [name]: run.startedAt };
  writeJobState(settings, job, withRun(state, run));
}

/** The state as of now, for those who do not hold the lock: a run whose runner has died shows as interrupted. */
export function viewJobState(settings: Settings, job: string, warn: (message: string) => void): JobState {
  const state = readJobState(settings, job, { warn, readOnly: true });
  if (!state.running || lockHolder(jobPath(settings, job, "lock")) !== undefined) return state;
  // The run may have ended well between the two looks.
  const again = readJobState(settings, job, { warn, readOnly: true });
  return again.running?.startedAt === state.running.startedAt ? settleInterrupted(again, job) : again;
}

/** For a state whose `running` is known to be dead. */
function settleInterrupted(state: JobState, job: string): JobState {
  if (!state.running) return state;
  const { trigger, startedAt } = state.running;
  const summary = "Cut off: its runner was killed, or the machine went down";
  return withRun(state, { job, trigger, status: "interrupted", startedAt, durationMs: 0, summary });
}

/** Keeps the newest runs, and as many older ones that were not `unchanged`, so that idle runs bury nothing. */
export function withRun(state: JobState, run: RunRecord, type?: Pick<JobType, "polls">): JobState {
  const isRepeat = type?.polls && run.status !== "ok" && run.status === state.runs.at(-1)?.status;
  const runs = [...(isRepeat ? state.runs.slice(0, -1) : state.runs), run];
  const older = runs.slice(0, -KEEP_RUNS).filter(({ status }) => status !== "unchanged");
  return { ...state, running: undefined, runs: [...older.slice(-KEEP_RUNS), ...runs.slice(-KEEP_RUNS)] };
}

export function isGood({ status }: Pick<RunRecord, "status">): boolean {
  return status === "ok" || status === "unchanged";
}

export function isFailure({ status }: Pick<RunRecord, "status">): boolean {
  return status === "failed" || status === "timeout";
}

function hasStart(run: unknown): run is JsonObject {
  const { startedAt } = asObject(run);
  return typeof startedAt === "string" && !Number.isNaN(Date.parse(startedAt));
}

function isRunRecord(run: unknown): boolean {
  if (!hasStart(run) || typeof run.durationMs !== "number") return false;
  const hasTexts = [run.job, run.trigger, run.summary].every((field) => typeof field === "string");
  return hasTexts && STATUSES.includes(run.status as RunStatus);
}
