import fs from "node:fs";
import { type App, type Config, OWN_NAME } from "../config/config.ts";
import type { Settings, WorkContext } from "../context.ts";
import type { CommandContext, JobType } from "../job.ts";
import { redactorOf } from "../redact/redactor.ts";
import { readHeartbeat } from "../runner/heartbeat.ts";
import { openJobLog } from "../runner/job-log.ts";
import { notify } from "../runner/notify.ts";
import { isPaused } from "../runner/pause.ts";
import { interruptionSignal } from "./interruption.ts";
import { prepareOrWarn } from "./jobs/runs.ts";
import { showProgress, warn } from "./terminal.ts";

export async function openCommandContext(
  { settings, jobs }: Config,
  { app, name, dryRun }: { app: App; name: string; dryRun: boolean },
): Promise<CommandContext> {
  const defaults = await (await import("../config/parse.ts")).defaultOptions(settings, app.types);
  return {
    ...openWorkContext(settings, { name, dryRun, signal: interruptionSignal() }),
    optionsOf: <Options>({ type }: JobType<Options>) =>
      (jobs.find((job) => job.type === type)?.options ?? defaults.get(type)) as Options,
    isScheduled: (type) =>
      jobs.some((job) => job.type === type && job.schedule && !isPaused({ app, settings, warn }, job)) &&
      readHeartbeat(settings).state === "ticking",
  };
}

export function openWorkContext(
  settings: Settings,
  { name, dryRun, signal }: { name: string; dryRun: boolean; signal: AbortSignal },
): WorkContext {
  const log = openJobLog(settings, OWN_NAME, { dryRun, echo: warn });
  process.once("beforeExit", () => void log.flush());
  // At the end, because a command that turns out to write nothing must not create llmDir either.
  if (!dryRun) process.once("exit", () => fs.existsSync(settings.llmDir) && prepareOrWarn(settings.llmDir));
  return {
    settings,
    dryRun,
    signal,
    redact: redactorOf(settings),
    log,
    progress: showProgress,
    notify: async (event, message) => !dryRun && notify({ job: name, event, message }, { settings, log }),
  };
}
