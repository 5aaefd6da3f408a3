// Gathers what `status` shows, in the shape of its JSON. Changes nothing.

import { describeOrRethrow } from "../base/errors.ts";
import { listOf } from "../base/text.ts";
import { isoTime } from "../base/time.ts";
import { type App, type Config, type Job, typeOf } from "../config/config.ts";
import { parseSchedule } from "../config/cron.ts";
import { readHeartbeat } from "./heartbeat.ts";
import { type JobState, viewJobState } from "./job-state.ts";
import { describePauses, FOR_GOOD_MS, pausedUntilMs } from "./pause.ts";
import { EVERY_MINUTE, planSlot } from "./slots.ts";

export type Status = Awaited<ReturnType<typeof gatherStatus>>;
export type JobStatus = ReturnType<typeof statusOf>;

const RECENT_RUNS = 12;

export async function gatherStatus({ settings, jobs }: Config, app: App, warn: (message: string) => void) {
  const { state, lastTickMs } = readHeartbeat(settings);
  const noticesOf = async (job: Job) => (await typeOf(job, app)?.notices?.(settings, job.options)) ?? [];
  const noticesOrFault = (job: Job) => noticesOf(job).catch((error) => `${job.name}: ${describeOrRethrow(error)}`);
  const notices = await Promise.all(jobs.map(noticesOrFault));
  return {
    configFile: settings.configFile ?? null,
    vault: settings.vault,
    llmDir: settings.llmDir,
    timer: { state, lastTickAt: isoTime(lastTickMs) ?? null },
    jobs: jobs.map((job) => {
      const stored = viewJobState(settings, job.name, warn);
      // A tick does not record the minutes in which such a job has no work.
      const isPassedSilently = lastTickMs && job.schedule === EVERY_MINUTE && typeOf(job, app)?.look;
      const passed = isPassedSilently ? planSlot(job, stored.slot, lastTickMs).record : undefined;
      return statusOf(job, { ...stored, slot: passed ?? stored.slot }, pausedUntilMs({ app, settings, warn }, job));
    }),
    /** Things that await the user, such as a pending snapshot. */
    notices: [...describePauses({ app, settings, warn }, jobs), ...new Set(notices.flat())],
  };
}

function statusOf(job: Job, { slot, running, runs }: JobState, pauseEndMs?: number) {
  const endMs = pauseEndMs === FOR_GOOD_MS ? undefined : pauseEndMs;
  const nextMs = pauseEndMs === FOR_GOOD_MS ? undefined : planSlot(job, slot, endMs ?? Date.now()).nextMs;
  return {
    job: job.name,
    type: job.type,
    schedule: job.schedule ?? null,
    timezone: job.timezone ?? null,
    on: job.on,
    after: job.after ?? [],
    paused: pauseEndMs !== undefined,
    /** Null too for a pause with no end. */
    pausedUntil: isoTime(endMs) ?? null,
    description: describeTriggers(job),
    running: running ?? null,
    lastRun: runs.at(-1) ?? null,
    /** In the past, if the job is due. */
    nextRunAt: isoTime(nextMs && Math.max(nextMs, endMs ?? 0)) ?? null,
    recent: runs.slice(-RECENT_RUNS).map(({ status }) => status),
  };
}

function describeTriggers({ schedule, timezone, on, after = [] }: Job): string {
  const triggers = [
    schedule && `${parseSchedule(schedule).describe()}${timezone ? ` (${timezone})` : ""}`,
    on.length > 0 && `at ${on.join(" and ")}`,
    after.length > 0 && `after ${listOf(after, "or")}`,
  ];
  return triggers.filter(Boolean).join(", and ").replace(/^a/, "A") || "Manual";
}
