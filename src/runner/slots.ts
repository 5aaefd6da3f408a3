// Decides what is due. Pure: the clock and the record are passed in.
import { MINUTE_MS, SECOND_MS } from "../base/duration.ts";
import type { Job } from "../config/config.ts";
import { parseSchedule } from "../config/cron.ts";

export interface SlotRecord {
  /** The schedule and zone that it is about. */
  schedule: string;
  /** Every slot up to and including this instant has been run, or dropped. */
  doneUntilMs: number;
}

export interface SlotPlan {
  due: boolean;
  /** Slots were missed, and `catchUp: false` drops them. */
  dropped: boolean;
  /** What to store before running. Absent if the stored record stands. */
  record?: SlotRecord;
  /** When the job next runs. In the past, if it is due. */
  nextMs: number | undefined;
}

export type Timing = Pick<Job, "schedule" | "timezone" | "catchUp"> & {
  /** Its slots wait, neither due nor dropped. */
  isPaused?: boolean;
};

export const EVERY_MINUTE = "* * * * *";

const LATE_MS = 2 * MINUTE_MS;
const CLOCK_SET_BACK_MS = 5 * MINUTE_MS;

export function planSlot(job: Timing, stored: SlotRecord | undefined, nowMs: number): SlotPlan {
  if (!job.schedule) return { due: false, dropped: false, nextMs: undefined };
  const { nextAfter } = parseSchedule(job.schedule, job.timezone);
  const schedule = job.timezone ? `${job.schedule} ${job.timezone}` : job.schedule;
  const minuteMs = Math.floor(nowMs / MINUTE_MS) * MINUTE_MS;

  const believed = stored && stored.doneUntilMs <= nowMs + CLOCK_SET_BACK_MS ? stored : undefined;
  const standing = believed?.schedule === schedule ? believed : undefined;
  // A new or changed schedule starts with this minute, unless the job has already had it.
  const doneUntilMs = standing?.doneUntilMs ?? Math.max(minuteMs - SECOND_MS, believed?.doneUntilMs ?? 0);

  const firstMs = nextAfter(doneUntilMs);
  if (firstMs === undefined || firstMs > nowMs || job.isPaused) {
    return { due: false, dropped: false, nextMs: firstMs, record: standing ? undefined : { schedule, doneUntilMs } };
  }
  const nextMs = job.catchUp ? firstMs : nextAfter(Math.max(doneUntilMs, nowMs - LATE_MS - 1));
  const due = nextMs !== undefined && nextMs <= nowMs;
  return { due, dropped: !due, nextMs, record: { schedule, doneUntilMs: minuteMs } };
}
