// `history` and `logs`.
import { formatTable } from "../../base/table.ts";
import { oneLine, stripControls } from "../../base/text.ts";
import { localDate, localTime } from "../../base/time.ts";
import { type Job, OWN_NAME } from "../../config/config.ts";
import { type LogLevel, readLog } from "../../os/log.ts";
import { viewJobState } from "../../runner/job-state.ts";
import { jobPath } from "../../runner/runner.ts";
import type { RunnerHost } from "../host.ts";
import { paint, printJson, printStyled, type Style, warn } from "../terminal.ts";
import { findJob, runCells } from "./runs.ts";

interface ListFlags {
  json?: boolean;
  limit: number;
}

const LEVEL_STYLES: Record<LogLevel, Style> = { debug: "dim", info: "dim", warn: "yellow", error: "red" };

export async function history(host: RunnerHost, name: string | undefined, flags: ListFlags): Promise<void> {
  const { settings, jobs } = await host.loadConfig({ dryRun: true });
  const runs = namesOf(jobs, name).flatMap((job) => viewJobState(settings, job, warn).runs);
  list(runs, flags, {
    timeOf: (run) => run.startedAt,
    cellsOf: (run) => [oneLine(run.trigger), ...runCells(run)],
    none: "No runs yet.",
  });
}

export async function logs(host: RunnerHost, name: string | undefined, flags: ListFlags): Promise<void> {
  const { settings, jobs } = await host.loadConfig({ dryRun: true });
  const entries = namesOf(jobs, name).flatMap((job) =>
    readLog(jobPath(settings, job, "logs"), flags.limit).map((entry) => ({ job, ...entry })),
  );
  list(entries, flags, {
    timeOf: (entry) => entry.time,
    cellsOf: ({ job, level, message }) => [job, paint(LEVEL_STYLES[level], level), stripControls(message)],
    none: "Nothing has been logged.",
  });
}

function namesOf(jobs: Job[], name: string | undefined): string[] {
  if (name === undefined) return [...jobs.map((job) => job.name), OWN_NAME];
  return [name === OWN_NAME ? name : findJob(jobs, name).name];
}

function list<Item>(
  items: Item[],
  { json, limit }: ListFlags,
  { timeOf, cellsOf, none }: { timeOf(item: Item): string; cellsOf(item: Item): string[]; none: string },
): void {
  const msOf = (item: Item) => Date.parse(timeOf(item));
  const newest = items.sort((a, b) => msOf(a) - msOf(b)).slice(-limit);
  const rows = newest.map((item) => [`${localDate(msOf(item))} ${localTime(msOf(item))}`, ...cellsOf(item)]);
  if (json) printJson(newest);
  else if (rows.length === 0) warn(none);
  else printStyled(formatTable(rows, { wrap: true }).join("\n"));
}
