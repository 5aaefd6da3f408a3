// `history` and `logs`.
import { formatTable } from "../../base/table.ts";
import { oneLine, stripControls } from "../../base/text.ts";
import { describeSecond } from "../../base/time.ts";
import { type Job, OWN_NAME } from "../../config/config.ts";
import { type LogLevel, readLog } from "../../os/log.ts";
import { viewJobState } from "../../runner/job-state.ts";
import { jobPath } from "../../runner/runner.ts";
import type { RunnerHost } from "../host.ts";
import { paint, printJson, printStyled, type Style, warn } from "../terminal.ts";
import { findJob, namesOf, runCells } from "./runs.ts";

interface ListFlags {
  json?: boolean;
  limit: number;
}

const LEVEL_STYLES: Record<LogLevel, Style> = { debug: "dim", info: "dim", warn: "yellow", error: "red" };

export async function history(host: RunnerHost, name: string | undefined, flags: ListFlags): Promise<void> {
  const { settings, jobs } = await host.loadConfig({ dryRun: true });
  const runs = namesAsked(jobs, name).flatMap((job) => viewJobState(settings, job, warn).runs);
  const rows = runs.map((run) => ({ item: run, time: run.startedAt, cells: [oneLine(run.trigger), ...runCells(run)] }));
  printNewest(rows, flags, "No runs yet.");
}

export async function logs(host: RunnerHost, name: string | undefined, flags: ListFlags): Promise<void> {
  const { settings, jobs } = await host.loadConfig({ dryRun: true });
  const rows = namesAsked(jobs, name).flatMap((job) =>
    readLog(jobPath(settings, job, "logs"), flags.limit).map((entry) => {
      const cells = [job, paint(LEVEL_STYLES[entry.level], entry.level), stripControls(entry.message)];
      return { item: { job, ...entry }, time: entry.time, cells };
    }),
  );
  printNewest(rows, flags, "Nothing has been logged.");
}

function namesAsked(jobs: Job[], name: string | undefined): string[] {
  if (name === undefined) return [...namesOf(jobs), OWN_NAME];
  return [name === OWN_NAME ? name : findJob(jobs, name).name];
}

function printNewest(rows: { item: object; time: string; cells: string[] }[], flags: ListFlags, ifNone: string): void {
  const newest = rows.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)).slice(-flags.limit);
  const table = newest.map(({ time, cells }) => [describeSecond(Date.parse(time)), ...cells]);
  if (flags.json) printJson(newest.map(({ item }) => item));
  else if (table.length === 0) warn(ifNone);
  else printStyled(formatTable(table, { wrap: true }).join("\n"));
}
