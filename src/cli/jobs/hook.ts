// `hook login` and `hook shutdown`.
import { formatDuration, MINUTE_MS } from "../../base/duration.ts";
import { EXIT } from "../../base/errors.ts";
import { type Config, DEFAULT_SHUTDOWN_BUDGET_MS, type Job, typeOf } from "../../config/config.ts";
import type { Settings } from "../../context.ts";
import type { JobEvent } from "../../job.ts";
import { finishesWithin } from "../../os/awake-timer.ts";
import { reportConfigHealth } from "../../runner/alerts.ts";
import type { RunRecord } from "../../runner/job-state.ts";
import { hasLoginFired, markLoginFired } from "../../runner/login.ts";
import { runJobs } from "../../runner/run-job.ts";
import { OutOfTime, type Runner } from "../../runner/runner.ts";
import type { RunnerHost } from "../host.ts";
import { STOP_SIGNALS } from "../interruption.ts";
import { warn } from "../terminal.ts";
import { createRunner, type RunFlags, reportRuns } from "./runs.ts";
import { loadUnattended, recall, type UnattendedConfig } from "./unattended-config.ts";

export async function login(host: RunnerHost, flags: RunFlags): Promise<void> {
  const loaded = await loadUnattended(host, flags);
  const { settings } = loaded.config;
  const runner = createRunner(host.app, loaded.config, flags);
  // A broken config does not use up the boot's login, so it can still fire after the repair.
  const isFirst = flags.dryRun || loaded.error ? !hasLoginFired(settings) : await markLoginFired(settings);
  if (!isFirst) warn("login has already fired since this boot. To run a job now, use `agentcron run`.");
  await fire("login", isFirst ? loaded : { ...loaded, config: { settings, jobs: [] } }, { runner, flags });
}

export async function shutdown(host: RunnerHost, flags: RunFlags): Promise<void> {
  // Everything is being told to stop, and this process has its own deadline.
  for (const name of STOP_SIGNALS) if (name !== "SIGINT") process.on(name, () => {});
  const { config: last, isCurrent } = recall(host, flags) ?? {};
  const lastBudgetMs = last?.settings.shutdownBudgetMs ?? DEFAULT_SHUTDOWN_BUDGET_MS;
  const isEnough = last && isCurrent && waitingFor("shutdown", last).every(({ options }) => options !== undefined);
  const loading = isEnough
    ? Promise.resolve({ config: last })
    : loadUnattended(host, flags, { limitMs: lastBudgetMs / 2 });

  // A config may wait, say for a network that is already down. The snapshot then goes ahead on the last valid settings.
  const isSlow = last && !(await finishesWithin(lastBudgetMs / 8, loading));
  const early = isSlow ? waitingFor("shutdown", last).filter((job) => typeOf(job, host.app)?.protective) : [];
  const started = isSlow ? runJobs(runnerWithinBudget(host, last, flags), early, "shutdown") : undefined;

  const loaded: UnattendedConfig = await loading;
  const { settings, jobs } = loaded.config;
  // For what even SIGKILL does not end in time, such as a process stuck on a dead mount.
  beforeDeadline(settings, windUpMsOf(settings) / 10, () => {
    warn(`agentcron: ${loaded.error?.message ?? outOfTime(settings).message}`);
    process.exit(loaded.error?.exitCode ?? EXIT.failed);
  });
  const hasStarted = (job: Job) =>
    early.some((other) => JSON.stringify([job, settings]) === JSON.stringify([other, last?.settings]));
  const config = { settings, jobs: jobs.filter((job) => !hasStarted(job)) };
  await fire("shutdown", { ...loaded, config }, { runner: runnerWithinBudget(host, config, flags), flags, started });
}

function runnerWithinBudget(host: RunnerHost, config: Config, flags: RunFlags): Runner {
  const { settings } = config;
  const controller = new AbortController();
  beforeDeadline(settings, windUpMsOf(settings), () => controller.abort(outOfTime(settings)));
  return { ...createRunner(host.app, config, flags, controller.signal), graceMs: windUpMsOf(settings) / 4 };
}

function beforeDeadline({ shutdownBudgetMs }: Settings, marginMs: number, act: () => void): void {
  const leftMs = Math.max(0, signalTimeMs() + shutdownBudgetMs - marginMs - Date.now());
  setTimeout(act, Math.min(leftMs, 2 ** 31 - 1)).unref();
}

/** The end of the budget that is kept for stopping jobs and recording them. */
function windUpMsOf({ shutdownBudgetMs }: Settings): number {
  return Math.min(600, shutdownBudgetMs / 4);
}

function outOfTime({ shutdownBudgetMs }: Settings): OutOfTime {
  return new OutOfTime(`Stopped at the end of the ${formatDuration(shutdownBudgetMs)} shutdownBudget`);
}

async function fire(
  event: JobEvent,
  { config, error }: UnattendedConfig,
  { runner, flags, started }: { runner: Runner; flags: RunFlags; started?: Promise<RunRecord[]> },
) {
  const [earlier = [], records] = await Promise.all([
    started,
    runJobs(runner, waitingFor(event, config), event),
    error && reportConfigHealth(runner, error),
  ]);
  reportRuns([...earlier, ...records], flags);
  if (error) throw error;
}

function waitingFor(event: JobEvent, { jobs }: Config) {
  return jobs.filter(({ on }) => on.includes(event));
}

/** Whoever heard the shutdown signal says when, since starting this process took part of the budget. */
function signalTimeMs(): number {
  const startMs = Date.now() - process.uptime() * 1000;
  const signalMs = Number(process.env.AGENTCRON_SIGNAL_AT);
  return signalMs <= startMs && startMs - signalMs < MINUTE_MS ? signalMs : startMs;
}
