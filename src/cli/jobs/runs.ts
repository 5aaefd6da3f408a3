// The `run` command, and what it shares with the others that run jobs or list runs.

import { formatDuration } from "../../base/duration.ts";
import { EXIT, UsageError } from "../../base/errors.ts";
import { formatTable } from "../../base/table.ts";
import { oneLine } from "../../base/text.ts";
import type { App, Config, Job } from "../../config/config.ts";
import { suggest } from "../../config/suggest.ts";
import { isGood, type RunRecord, type RunStatus } from "../../runner/job-state.ts";
import { runJobs } from "../../runner/run-job.ts";
import { GRACE_MS, type Runner } from "../../runner/runner.ts";
import { prepareOrWarn, type RunnerHost } from "../host.ts";
import { interruptionSignal } from "../interruption.ts";
import { paint, printJson, printStyled, type Style, showProgress, warn } from "../terminal.ts";

export interface RunFlags {
  json?: boolean;
  dryRun?: boolean;
}

export const STATUS_LOOKS: Record<RunStatus, { style: Style; mark: string }> = {
  ok: { style: "green", mark: "✓" },
  unchanged: { style: "dim", mark: "·" },
  failed: { style: "red", mark: "✗" },
  timeout: { style: "red", mark: "T" },
  busy: { style: "yellow", mark: "b" },
  interrupted: { style: "yellow", mark: "!" },
};

export const paintStatus = (status: RunStatus, text: string = status) => paint(STATUS_LOOKS[status].style, text);

export async function run(host: RunnerHost, names: string[], flags: RunFlags): Promise<void> {
  const config = await host.loadConfig(flags);
  const chosen = [...new Set(names)].map((name) => findJob(config.jobs, name));
  const records = await runJobs(createRunner(host.app, config, flags), chosen, "manual");
  reportRuns(records, flags);
  if (records.some(({ status, trigger }) => status === "busy" && trigger === "manual")) process.exitCode ??= EXIT.busy;
}

export function createRunner(app: App, config: Config, flags: RunFlags, signal = interruptionSignal()): Runner {
  const { dryRun = false } = flags;
  if (!dryRun) prepareOrWarn(config.settings.llmDir);
  return { ...config, app, dryRun, signal, graceMs: GRACE_MS, progress: showProgress, warn };
}

export const namesOf = (jobs: Job[]) => jobs.map(({ name }) => name);

export function findJob(jobs: Job[], name: string): Job {
  const job = jobs.find((candidate) => candidate.name === name);
  if (job) return job;
  const fix = jobs.length > 0 ? suggest(name, namesOf(jobs)) : "The config has none.";
  throw new UsageError(`There is no job "${name}". ${fix}`);
}

/** Prints the runs, and sets the exit code if one of them went wrong. */
export function reportRuns(records: RunRecord[], { json }: RunFlags): void {
  if (json) printJson(records);
  else for (const line of formatTable(records.map(runCells), { wrap: true })) printStyled(line);
  if (records.some((record) => !isGood(record) && record.status !== "busy")) process.exitCode = EXIT.failed;
}

export function runCells({ job, status, durationMs, summary }: RunRecord): string[] {
  return [oneLine(job), paintStatus(status), formatDuration(durationMs), oneLine(summary)];
}
