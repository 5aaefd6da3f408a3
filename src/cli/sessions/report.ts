// The `report` command.
import { groupBy } from "../../base/group.ts";
import { listOf, plural } from "../../base/text.ts";
import { describeTime, localDate, localTime, type Period, parseTime, wasActive } from "../../base/time.ts";
import { createExcluder } from "../../catalog/exclude.ts";
import { createFilter, type FilterFlags } from "../../catalog/filter.ts";
import { type KnownSession, KnownSessions } from "../../catalog/known.ts";
import { readSessions, rowOf, toJson } from "../../catalog/rows.ts";
import type { WorkContext } from "../../context.ts";
import { findHolders } from "../../live/status.ts";
import { inertLine, literalText } from "../../vault/inert.ts";
import { NOTE_NUMBERS } from "../../vault/note-facts.ts";
import { print, printJson } from "../terminal.ts";
import { finish, shortId } from "./rows.ts";
import { readWorkDone, type WorkDone } from "./work-done.ts";

type Entry = WorkDone & { session: KnownSession; fromMs: number; toMs: number };

export async function report(context: WorkContext, flags: FilterFlags): Promise<void> {
  const { settings } = context;
  const isToday = flags.since === undefined && flags.until === undefined;
  const [since, until] = isToday
    ? [parseTime("today", "start"), parseTime("today", "end")]
    : [flags.since, flags.until];
  const period = { sinceMs: since, untilMs: until };
  const known = new KnownSessions(context);
  const matches = createFilter({ ...flags, since, until }, known);
  const holders = flags.json && (await findHolders(settings.sources));
  // A report is made to be put in a note or passed on.
  const isExcluded = createExcluder(settings.exclude);
  const sessions = readSessions(known, known.ids(), context)
    .filter(matches)
    .filter((session) => settings.exclude.length === 0 || !isExcluded(known.directoriesOf(session)));
  const entries = sessions
    .map((session, index) => {
      context.progress("Summing up sessions", index, sessions.length);
      return { session, ...activeWithin(session, period), ...readWorkDone(session, known.notes, context) };
    })
    .sort((a, b) => a.fromMs - b.fromMs);

  const numbersOf = ({ numbers }: Entry) => Object.fromEntries(NOTE_NUMBERS.map((key) => [key, numbers[key] ?? null]));
  if (holders)
    printJson(entries.map((entry) => ({ ...toJson(rowOf(entry.session, holders), known), ...numbersOf(entry) })));
  else print(renderReport(entries, period));
  finish(known, context);
}

function activeWithin({ spans }: KnownSession, period: Period) {
  const times = spans.filter((span) => wasActive([span], period)).flat();
  const { sinceMs = Number.NEGATIVE_INFINITY, untilMs = Number.POSITIVE_INFINITY } = period;
  return { fromMs: Math.max(Math.min(...times), sinceMs), toMs: Math.min(Math.max(...times), untilMs) };
}

function renderReport(entries: Entry[], period: Period): string {
  const { sinceMs, untilMs = Date.now() } = period;
  const day = sinceMs !== undefined && localDate(sinceMs) === localDate(untilMs) ? localDate(sinceMs) : undefined;
  const blocks = [`# Sessions ${describePeriod(period, day)}`, entries.length > 0 ? describeTotals(entries) : "None."];
  const projects = [...groupBy(entries, ({ session }) => session.project ?? "No project")];
  for (const [project, own] of projects.sort(([, a], [, b]) => sum(b, "minutes") - sum(a, "minutes"))) {
    blocks.push(`## ${literalText(project)}`);
    if (projects.length > 1) blocks.push(describeTotals(own));
    blocks.push(own.flatMap((entry) => renderEntry(entry, day)).join("\n"));
  }
  if (entries.some(reachesOutside))
    blocks.push("† Also active outside this period. Its outcome and numbers are for the whole session.");
  const uncounted = entries.filter(({ numbers }) => numbers.minutes === undefined).length;
  if (uncounted > 0)
    blocks.push(
      `The totals lack the minutes, commits and input of ${plural(uncounted, "older note")} with no transcript.`,
    );
  return blocks.join("\n\n");
}

function describePeriod({ sinceMs, untilMs }: Period, day: string | undefined): string {
  const [from, to] = [sinceMs, untilMs].map((ms) =>
    ms === undefined ? "" : describeTime(ms).replace(/ (?:00:00|23:59)$/, ""),
  );
  if (from === day && (to === day || !to)) return `on ${day}`;
  return from && to ? `from ${from} to ${to}` : from ? `since ${from}` : `up to ${to}`;
}

function describeTotals(entries: Entry[]): string {
  const tokens = (key: (typeof NOTE_NUMBERS)[number]) => COMPACT.format(sum(entries, key));
  const counts = [
    plural(entries.length, "session"),
    plural(sum(entries, "minutes"), "minute"),
    plural(sum(entries, "commits"), "commit"),
  ];
  return `${counts.join(", ")}. Tokens: ${tokens("input_tokens")} in (${tokens("cached_tokens")} cached), ${tokens("output_tokens")} out.`;
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function sum(entries: Entry[], key: (typeof NOTE_NUMBERS)[number]): number {
  return entries.reduce((total, { numbers }) => total + (numbers[key] ?? 0), 0);
}

function reachesOutside({ session, fromMs, toMs }: Entry): boolean {
  return session.spans.flat().some((ms) => ms < fromMs || ms > toMs);
}

/** `day` is the date that goes without saying. */
function renderEntry(entry: Entry, day: string | undefined): string[] {
  const { session, fromMs, toMs, outcome, numbers, commitSubjects } = entry;
  const timeOf = (ms: number, date?: string) => (localDate(ms) === date ? localTime(ms).slice(0, 5) : describeTime(ms));
  const when = `${timeOf(fromMs, day)}–${timeOf(toMs, localDate(fromMs))}${reachesOutside(entry) ? "†" : ""}`;
  const minutes = numbers.minutes === undefined ? [] : [`${numbers.minutes} min`];
  const details = [`${session.agent ?? ""} ${literalText(shortId(session))}`.trim(), ...minutes].join(", ");
  const lines = [`- ${when} **${literalText(session.title ?? "")}** (${details})`];
  if (outcome) lines.push(`  - ${inertLine(outcome.replace(/(?<![.?!…。？！]”?)$/, "."))}`);
  if (numbers.commits) {
    const subjects = listOf(commitSubjects.map((subject) => `“${literalText(subject)}”`));
    const joint = commitSubjects.length === numbers.commits ? ": " : ", among them ";
    lines.push(`  - ${plural(numbers.commits, "commit")}${subjects && joint + subjects}.`);
  }
  return lines;
}
