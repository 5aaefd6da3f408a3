import type { Command } from "commander";
import { UsageError } from "../../base/errors.ts";
import { parseTime } from "../../base/time.ts";

/** Both flags come out in milliseconds. */
export function addPeriodOptions(command: Command): Command {
  return command
    .option("--since <when>", "only from this day, time or duration ago", timeParser("--since", "start"))
    .option("--until <when>", "only up to this day, time or duration ago", timeParser("--until", "end"));
}

function timeParser(flag: string, edge: "start" | "end"): (text: string) => number {
  return (text) => {
    const timeMs = parseTime(text, edge);
    if (timeMs !== undefined) return timeMs;
    throw new UsageError(
      `${flag} is "${text}". Give a date (2026-03-01), today, yesterday, a time (2026-03-01T09:30) or a duration (90m, 2d or 1w).`,
    );
  };
}
