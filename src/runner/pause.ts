// Which jobs are paused, and until when. A pause is a stored time, so it outlasts a reboot and needs nobody to end it.
import { groupBy } from "../base/group.ts";
import { isObject } from "../base/json.ts";
import { listOf } from "../base/text.ts";
import { describeTime } from "../base/time.ts";
import type { Job } from "../config/config.ts";
import { withLock } from "../os/lock.ts";
import { formatWhere, readState, writeState } from "../os/versioned.ts";
import { configPath, type Runner } from "./runner.ts";

/** Without `app`, no job counts as protective. */
type Reader = Pick<Runner, "settings" | "warn"> & Partial<Pick<Runner, "app">>;

/** The end of a pause that has none. It is the last time that a Date can hold. */
export const FOR_GOOD_MS = 8.64e15;

interface Pauses {
  /** When each job's pause ends. */
  jobs: Record<string, number>;
  /** The same for every other job that is not protective, even one that the config gains later. */
  othersMs: number;
}

const NONE: Pauses = { jobs: {}, othersMs: 0 };
const isTime = (ms: unknown) => typeof ms === "number" && ms >= 0 && ms <= FOR_GOOD_MS;
const FORMAT = formatWhere<Pauses>(
  ({ jobs, othersMs }) => isObject(jobs) && [othersMs, ...Object.values(jobs)].every(isTime),
);

/** Undefined if the job is not paused. */
export function pausedUntilMs(reader: Reader, job: Pick<Job, "name" | "type">): number | undefined {
  const { jobs, othersMs } = readPauses(reader);
  const untilMs = Object.hasOwn(jobs, job.name) ? jobs[job.name] : isSpared(reader, job) ? 0 : othersMs;
  return untilMs && untilMs > Date.now() ? untilMs : undefined;
}

export function isPaused(reader: Reader, job: Pick<Job, "name" | "type">): boolean {
  return pausedUntilMs(reader, job) !== undefined;
}

/** Whether a pause that names the job goes on after this time. */
export function isPausedByNameAfter(reader: Reader, job: Job, timeMs: number): boolean {
  return Object.entries(readPauses(reader).jobs).some(([name, endMs]) => name === job.name && endMs > timeMs);
}

/** A sentence for each time at which pauses end. */
export function describePauses(reader: Reader, jobs: Job[]): string[] {
  return [...groupBy(jobs, (job) => pausedUntilMs(reader, job))].flatMap(([untilMs, group]) => {
    if (untilMs === undefined) return [];
    const end = untilMs < FOR_GOOD_MS ? describeTime(untilMs) : "`agentcron unpause`";
    return `Paused until ${end}: ${listOf(group.map(({ name }) => name))}.`;
  });
}

/** Only a pause that names it stops such a job. */
export function isSpared({ app }: Reader, job: Pick<Job, "type">): boolean {
  return Boolean(app?.types.some(({ type, protective }) => protective && type === job.type));
}

/** Sets when the pause of these jobs ends. A time of 0 ends it now. */
export function pauseJobs(runner: Runner, jobs: Job[], untilMs: number): Promise<void> {
  const named = Object.fromEntries(jobs.map(({ name }) => [name, untilMs]));
  return update(runner, (pauses) => ({ ...pauses, jobs: { ...pauses.jobs, ...named } }));
}

/** A job that was paused by name for longer stays so. */
export function pauseAll(runner: Runner, untilMs: number): Promise<void> {
  const spared = runner.jobs.filter((job) => isSpared(runner, job)).map(({ name }) => name);
  return update(runner, ({ jobs }) => ({
    jobs: Object.fromEntries(Object.entries(jobs).filter(([name, endMs]) => spared.includes(name) || endMs > untilMs)),
    othersMs: untilMs,
  }));
}

export function unpauseAll(runner: Runner): Promise<void> {
  return update(runner, () => NONE);
}

async function update(runner: Runner, change: (pauses: Pauses) => Pauses): Promise<void> {
  if (runner.dryRun) return;
  await withLock(configPath(runner.settings, "pause-lock"), runner, () =>
    writeState(configPath(runner.settings, "pause.json"), FORMAT, change(readPauses(runner))),
  );
}

function readPauses({ settings, warn }: Reader): Pauses {
  const file = configPath(settings, "pause.json");
  const complain = () => warn(`${file} is damaged, so no job is paused. Run \`agentcron pause\` or \`unpause\` again.`);
  return readState(file, FORMAT, { warn: complain, readOnly: true }) ?? NONE;
}
