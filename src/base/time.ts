import { DAY_MS, MINUTE_MS, parseDuration, roughDuration } from "./duration.ts";
import { singleSpaced } from "./text.ts";

const pad = (value: number, width = 2) => String(value).padStart(width, "0");

/** A clock that is never set. The first use of `performance.now` would load a dozen of Node's modules. */
export const uptimeMs = () => process.uptime() * 1000;

/** `2026-12-25`, in this machine's zone. */
export function localDate(ms: number): string {
  const date = new Date(ms);
  return `${pad(date.getFullYear(), 4)}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
}

/** `09:05:00`, in this machine's zone. */
export function localTime(ms: number): string {
  const date = new Date(ms);
  return `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}`;
}

/** `2026-12-25 09:05:00`, for logs. */
export const describeSecond = (ms: number) => `${localDate(ms)} ${localTime(ms)}`;

/** `2026-12-25 09:05`, for messages. */
export const describeTime = (ms: number) => describeSecond(ms).slice(0, -3);

/** `2026-12-25T09:05:00-05:00`. */
export function localTimestamp(ms: number): string {
  const east = -new Date(ms).getTimezoneOffset();
  const offset = `${east < 0 ? "-" : "+"}${pad(Math.trunc(Math.abs(east) / 60))}:${pad(Math.abs(east) % 60)}`;
  return `${localDate(ms)}T${localTime(ms)}${offset}`;
}

/** `2026-12-25T14:05:00.000Z`. */
export function isoTime(timeMs: number | undefined): string | undefined {
  return timeMs === undefined ? undefined : (new Date(timeMs).toJSON() ?? undefined);
}

/** `5m ago`, in the largest unit alone. After a week, the date. */
export function ago(ms: number): string {
  const ageMs = Date.now() - ms;
  return ageMs < MINUTE_MS ? "just now" : ageMs < 7 * DAY_MS ? `${roughDuration(ageMs)} ago` : `on ${localDate(ms)}`;
}

export interface Period {
  sinceMs?: number;
  untilMs?: number;
}

/** Whether one of the spans touches the period. With no limits, that is always so. */
export function wasActive(spans: readonly (readonly [number, number])[], { sinceMs, untilMs }: Period): boolean {
  if (sinceMs === undefined && untilMs === undefined) return true;
  return spans.some((span) => span[1] >= (sinceMs ?? span[1]) && span[0] <= (untilMs ?? span[0]));
}

const DAYS_AGO = ["today", "yesterday"];

/** Reads a duration ago, a time, or a day (a local date, `today` or `yesterday`), which stands for that `edge` of it. */
export function parseTime(text: string, edge: "start" | "end"): number | undefined {
  const agoMs = parseDuration(text);
  if (agoMs !== undefined) return Date.now() - agoMs;
  const daysAgo = DAYS_AGO.indexOf(text.trim().toLowerCase());
  // By the calendar, since a day on which the clocks change is not 24 hours long.
  if (daysAgo >= 0) return parseTime(localDate(new Date().setDate(new Date().getDate() - daysAgo)), edge);
  const [, date, time = edge === "start" ? "00:00:00" : "23:59:59.999"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text.trim()) ?? [];
  // Date.parse would read February 30 as a day in March.
  return new Date(`${date}Z`).toJSON()?.startsWith(String(date))
    ? Date.parse(`${date}T${time}`) || undefined
    : undefined;
}

const CLOCK_TIME =
  /^(?:(today|tomorrow|\d{4}-\d\d-\d\d)(?:t| (?:at )?))?(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)? ?([ap]m)?$/;

/** Reads a duration from now, or a time of day with or without its day. Undefined if it is unclear, or no such time exists. */
export function parseLaterTime(text: string, nowMs = Date.now()): number | undefined {
  const typed = singleSpaced(text.trim().toLowerCase());
  const afterMs = parseDuration(typed.replace(/^(?:in |\+)/, ""));
  if (afterMs !== undefined) return new Date(nowMs + afterMs).getTime() || undefined;
  if (/^\d{4}-.*:.*(?:z|[+-]\d\d:?\d\d)$/.test(typed)) return parseTime(typed.toUpperCase(), "start");
  const [, day, hours, minutes, seconds = "00", half] = CLOCK_TIME.exec(typed) ?? [];
  if (half ? Number(hours) < 1 || Number(hours) > 12 : !minutes) return undefined;
  const hour = half ? (Number(hours) % 12) + (half === "pm" ? 12 : 0) : Number(hours);
  const time = `${pad(hour)}:${minutes ?? "00"}:${seconds}`;
  const today = localDate(nowMs);
  const tomorrow = localDate(new Date(nowMs).setDate(new Date(nowMs).getDate() + 1));
  const date = { today, tomorrow }[day ?? (time > localTime(nowMs) ? "today" : "tomorrow")] ?? day;
  const atMs = parseTime(`${date} ${time}`, "start");
  // The hour that daylight saving skips would read as the next one.
  return atMs !== undefined && localTime(atMs) === time ? atMs : undefined;
}

export function activeMinutes(spans: readonly (readonly [number, number])[]): number {
  return Math.round(spans.reduce((sum, [fromMs, toMs]) => sum + toMs - fromMs, 0) / MINUTE_MS);
}
