// Reads the values that several commands' flags take.
import type { Command } from "commander";
import { DURATION_EXAMPLES, parseDuration } from "../base/duration.ts";
import { UsageError } from "../base/errors.ts";
import { parseTime } from "../base/time.ts";

function refuse(flag: string, text: string, wanted: string): never {
  throw new UsageError(`${flag} is "${text}". Give ${wanted}.`);
}

export function countParser(flag: string, least = 1) {
  const isCount = (text: string) => /^\d+$/.test(text.trim()) && Number(text) >= least;
  return (text: string) => (isCount(text) ? Number(text) : refuse(flag, text, `a whole number from ${least} up`));
}

export const durationParser = (flag: string) => (text: string) =>
  parseDuration(text) || refuse(flag, text, `a duration above zero, such as ${DURATION_EXAMPLES}`);

/** Both flags come out in milliseconds. */
export function addPeriodOptions(command: Command): Command {
  const wanted = "a date (2026-03-01), today, yesterday, a time (2026-03-01T09:30) or a duration (90m, 2d or 1w)";
  const timeParser = (flag: string, edge: "start" | "end") => (text: string) =>
    parseTime(text, edge) ?? refuse(flag, text, wanted);
  return command
    .option("--since <when>", "only from this day, time or duration ago", timeParser("--since", "start"))
    .option("--until <when>", "only up to this day, time or duration ago", timeParser("--until", "end"));
}
