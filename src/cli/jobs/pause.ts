// `pause` and `unpause`.
import { DURATION_EXAMPLES, parseDuration } from "../../base/duration.ts";
import { UsageError } from "../../base/errors.ts";
import { quoteCommand } from "../../base/quote.ts";
import { listOf } from "../../base/text.ts";
import { describeTime } from "../../base/time.ts";
import type { Job } from "../../config/config.ts";
import { recallConfig } from "../../config/remembered.ts";
import {
  describePauses,
  FOR_GOOD_MS,
  isPaused,
  isPausedByNameAfter,
  isSpared,
  pauseAll,
  pauseJobs,
  unpauseAll,
} from "../../runner/pause.ts";
import type { RunnerHost } from "../host.ts";
import { print } from "../terminal.ts";
import { createRunner, findJob, namesOf, type RunFlags } from "./runs.ts";

const listJobs = (jobs: Job[]) => listOf(namesOf(jobs));

export async function pause(host: RunnerHost, names: string[], flags: RunFlags & { for?: string }): Promise<void> {
  const untilMs = flags.for === undefined ? FOR_GOOD_MS : endOf(flags.for);
  const { runner, named } = await open(host, names, flags);
  await (named ? pauseJobs(runner, named, untilMs) : pauseAll(runner, untilMs));
  // Only a config that is remembered keeps its pauses when its link changes.
  if (!recallConfig(runner.settings.configFile)) await host.loadConfig(flags);
  const longer = named ? [] : runner.jobs.filter((job) => isPausedByNameAfter(runner, job, untilMs));
  const paused = named ?? runner.jobs.filter((job) => !isSpared(runner, job) && !longer.includes(job));
  const end = untilMs < FOR_GOOD_MS ? describeTime(untilMs) : `\`${quoteCommand(["agentcron", "unpause", ...names])}\``;
  print(`${flags.dryRun ? "Would pause" : "Paused"} ${listJobs(paused) || "every job that you add"} until ${end}.`);
  for (const sentence of describePauses(runner, longer)) print(sentence);
  const running = named ? [] : runner.jobs.filter((job) => isSpared(runner, job) && !isPaused(runner, job));
  if (running.length > 0) print(`Still running: ${listJobs(running)}.`);
}

export async function unpause(host: RunnerHost, names: string[], flags: RunFlags): Promise<void> {
  const { runner, named } = await open(host, names, flags);
  const paused = (named ?? runner.jobs).filter((job) => isPaused(runner, job));
  await (named ? pauseJobs(runner, named, 0) : unpauseAll(runner));
  if (paused.length > 0) print(`${flags.dryRun ? "Would unpause" : "Unpaused"} ${listJobs(paused)}.`);
  else print(named ? `Not paused: ${listJobs(named)}.` : "No job is paused.");
}

async function open(host: RunnerHost, names: string[], flags: RunFlags) {
  const config = await host.loadConfig({ dryRun: true });
  const named = names.length > 0 ? [...new Set(names)].map((name) => findJob(config.jobs, name)) : undefined;
  return { runner: createRunner(host.app, config, flags), named };
}

function endOf(duration: string): number {
  const ms = parseDuration(duration);
  if (!ms) throw new UsageError(`--for "${duration}" is not a length of time. Write it like ${DURATION_EXAMPLES}.`);
  return Math.min(Date.now() + ms, FOR_GOOD_MS);
}
