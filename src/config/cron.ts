import type { Cron } from "croner";
import { describeError } from "../base/errors.ts";
import { getOrMake } from "../base/group.ts";

const EXAMPLE =
  'Write five fields (minute hour day month weekday), such as "30 2 * * *", or a nickname such as "@daily".';

/** A staying tick asks about the same few several times a minute. */
const parsed = new Map<string, Cron>();

/** All that the rest of the app sees of a cron pattern. */
export function parseSchedule(pattern: string, timezone?: string) {
  // Loaded here, since a command whose config sets no schedule needs none.
  const croner: typeof import("croner") = require("croner");
  const key = `${pattern}\n${timezone}`;
  const cron = getOrMake(parsed, key, () => new croner.Cron(pattern, { mode: "5-part", timezone }));
  return {
    /** The first slot strictly after this instant. */
    nextAfter: (ms: number) => cron.nextRun(new Date(ms))?.getTime(),
    describe: () => shorten(cron.describe() ?? pattern),
  };
}

/** Why the pattern cannot be used, and the fix. */
export function scheduleProblem(pattern: string): string | undefined {
  if (pattern.toLowerCase() === "@reboot") return 'It is an event, not a time. Use on: ["login"].';
  // croner would take text with a colon for a single date.
  const hasShape = /^@[a-z]+$/i.test(pattern) || (pattern.split(/\s+/).length === 5 && !pattern.includes(":"));
  if (!hasShape) return EXAMPLE;
  try {
    const hasSlot = parseSchedule(pattern).nextAfter(Date.now()) !== undefined;
    return hasSlot ? undefined : "That date never comes. Choose a day that the month has, or L for its last.";
  } catch (error) {
    if (pattern.startsWith("@")) return "Use @hourly, @daily, @weekly, @monthly or @yearly.";
    const cause = describeError(error).replace(/^\w+: |\.$/g, "");
    return `${cause.charAt(0).toUpperCase()}${cause.slice(1)}. ${EXAMPLE}`;
  }
}

/** croner's sentence, made fit for a table. */
function shorten(sentence: string): string {
  return sentence
    .replace("At minute 0 past every hour", "Every hour")
    .replace(/^At every/, "Every")
    .replace(/^At (\d\d:\d\d)\.$/, "Daily at $1")
    .replace("Monday, Tuesday, Wednesday, Thursday, and Friday", "weekdays")
    .replace(", on ", " on ")
    .replace(/\.$/, "");
}
