// Tells what stopped a turn from an error's code, status and words, which are much alike in every client.
import { DAY_MS, MINUTE_MS, parseDuration } from "../base/duration.ts";

export interface Stop {
  by: "limit" | "error";
  atMs?: number;
  /** When the limit ends, if the client says. */
  resetsMs?: number;
  /** Waiting is enough, until `resetsMs` if that is set. It is not for a login or billing error. */
  isPassing: boolean;
  /** The client has said that it will go on by itself after the reset, or the user has told it not to. */
  clientWait?: "set" | "cancelled";
}

/** What a client records beside an error's message. */
export interface ErrorDetails {
  /** Its own name for the error, and the HTTP status. */
  codes?: unknown[];
  /** When a limit ends, if this is one. */
  resetsMs?: number;
}

const NEEDS_USER =
  /authenticat|unauthorized|\blog ?in\b|api key|billing|credit balance|insufficient.quota|too long|context.window|\b40[0-4]\b/i;
const USAGE_LIMIT = /(?<!not your )usage.limit|hit your .{0,30}limit|(?<!context |rate )limit reached|quota|exhausted/i;
const RATE_LIMIT = /rate.?limit|too many requests|\b429\b/i;
const PASSING = /overload|server.?error|unavailable|high demand|timed? ?out|connect|network|socket|\b5\d\d\b/i;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
/** "resets Jul 23 at 6pm (Europe/Oslo)", or "try again at Jan 5th, 2027 7:23 AM". */
const CLOCK_TIME =
  /(?:resets?|try again)(?: at)? (?:([a-z]{3}) (\d\d?)\w{0,2},?(?: \d{4}| at)? )?(\d\d?)(?::(\d\d))?\s?([ap])m(?: \(([\w/+-]+)\))?/i;

export function readStop(message: string, atMs: number | undefined, { codes = [], resetsMs }: ErrorDetails): Stop {
  const words = `${JSON.stringify(codes)} ${message.slice(0, 1000)}`;
  const isUsageLimit = USAGE_LIMIT.test(words);
  const isLimit = isUsageLimit || RATE_LIMIT.test(words);
  const endMs = isLimit ? (resetsMs ?? resetIn(words, atMs)) : undefined;
  if (endMs === undefined && NEEDS_USER.test(words))
    return { by: isUsageLimit ? "limit" : "error", atMs, isPassing: false };
  if (!isLimit) return { by: "error", atMs, isPassing: PASSING.test(words) };
  return { by: "limit", atMs, resetsMs: endMs, isPassing: endMs !== undefined || !isUsageLimit };
}

function resetIn(words: string, atMs: number | undefined): number | undefined {
  const epoch = /limit reached\|(\d{10})\b/.exec(words)?.[1];
  if (epoch) return Number(epoch) * 1000;
  if (atMs === undefined) return undefined;
  const waitMs = parseDuration(/reset after (\w+)/.exec(words)?.[1] ?? "");
  if (waitMs !== undefined) return atMs + waitMs;
  const [, month, day, hour, minute = 0, half, zone] = CLOCK_TIME.exec(words) ?? [];
  if (!hour) return undefined;
  try {
    const offsetAt = (ms: number) =>
      Date.parse(`${new Date(ms).toLocaleString("sv", { timeZone: zone })}Z`) - Math.floor(ms / 1000) * 1000;
    // These dates hold the zone's wall clock in their UTC fields. The message drops the seconds.
    const from = new Date(atMs + offsetAt(atMs) - MINUTE_MS);
    const wall = new Date(from);
    wall.setUTCHours((Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0), Number(minute), 0, 0);
    if (month) wall.setUTCMonth(MONTHS.indexOf(month.toLowerCase()), Number(day));
    if (wall < from && month) wall.setUTCFullYear(wall.getUTCFullYear() + 1);
    const wallMs = wall.getTime() + (wall < from ? DAY_MS : 0);
    return wallMs - offsetAt(wallMs - offsetAt(atMs));
  } catch {
    // This Node does not know the zone.
    return undefined;
  }
}
