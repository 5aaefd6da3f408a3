// What the commands that run jobs, or list runs, have in common.

import { formatDuration } from "../../base/duration.ts";
import { EXIT, tolerate, UsageError } from "../../base/errors.ts";
import { formatTable } from "../../base/table.ts";
import { oneLine } from "../../base/text.ts";
import type { App, Config, Job } from "../../config/config.ts";
import { suggest } from "../../config/suggest.ts";
import { prepareLlmDir } from "../../os/llm-dir.ts";
import { isGood, type RunRecord, type RunStatus } from "../../runner/job-state.ts";
import { GRACE_MS, type Runner } from "../../runner/runner.ts";
import { paint, printJson, printStyled, type Style, showProgress, warn } from "../terminal.ts";

export interface RunFlags {
  json?: boolean;
  dryRun?: boolean;
}

export const STATUS_STYLES: Record<RunStatus, Style> = {
  ok: "green",
  unchanged: "dim",
  failed: "red",
  timeout: "red",
  busy: "yellow",
  interrupted: "yellow",
};

export function createRunner(
  app: App,
  { settings, jobs }: Config,
  { dryRun = false, signal }: RunFlags & { signal: AbortSignal },
): Runner {
  if (!dryRun) prepareOrWarn(settings.llmDir);
  return { app, settings, jobs, dryRun, signal, graceMs: GRACE_MS, progress: showProgress, warn };
}

export function prepareOrWarn(llmDir: string): void {
  const complain = (reason: string) => warn(`Could not prepare llmDir. ${reason}.`);
  tolerate(() => prepareLlmDir(llmDir), complain);
}

export function findJob(jobs: Job[], name: string): Job {
  const job = jobs.find((candidate) => candidate.name === name);
  if (job) return job;
  const names = jobs.map((known) => known.name);
  throw new UsageError(
    `There is no job "${name}". ${names.length > 0 ? suggest(name, names) : "The config has none."}`,
  );
}

/** Prints the runs, and sets the exit code if one of them went wrong. */
export function reportRuns(records: RunRecord[], { json }: RunFlags): void {
  if (json) printJson(records);
  else for (const line of formatTable(records.map(runCells), { wrap: true })) printStyled(line);
  if (records.some((record) => !isGood(record) && record.status !== "busy")) process.exitCode = EXIT.failed;
}

export function runCells({ job, status, durationMs, summary }: RunRecord): string[] {
  return [oneLine(job), paint(STATUS_STYLES[status], status), formatDuration(durationMs), oneLine(summary)];
}
