import { formatDuration, MINUTE_MS } from "../base/duration.ts";
import { EXIT } from "../base/errors.ts";
import { type Config, DEFAULT_SHUTDOWN_BUDGET_MS } from "../config/config.ts";
import type { JobEvent } from "../job.ts";
import { reportConfigHealth } from "../runner/alerts.ts";
import { hasLoginFired, markLoginFired } from "../runner/login.ts";
import { runJobs } from "../runner/run-job.ts";
import { OutOfTime, type Runner } from "../runner/runner.ts";
import type { RunnerHost } from "./host.ts";
import { interruptionSignal, STOP_SIGNALS } from "./interruption.ts";
import { createRunner, type RunFlags, reportRuns } from "./runs.ts";
import { warn } from "./terminal.ts";
import { loadUnattended, recall, type UnattendedConfig } from "./unattended-config.ts";

/** The end of the budget that is kept for stopping jobs and recording them. */
const WIND_UP_MS = 600;

export function hook(host: RunnerHost, event: JobEvent, flags: RunFlags): Promise<void> {
  return event === "login" ? hookLogin(host, flags) : hookShutdown(host, flags);
}

async function hookLogin(host: RunnerHost, flags: RunFlags): Promise<void> {
  const loaded = await loadUnattended(host, flags);
  const { settings } = loaded.config;
  const runner = createRunner(host.app, loaded.config, { ...flags, signal: interruptionSignal() });
  // A broken config does not use up the boot's login, so it can still fire after the repair.
  const isFirst = flags.dryRun || loaded.error ? !hasLoginFired(settings) : await markLoginFired(settings);
  if (!isFirst) warn("login has already fired since this boot. To run a job now, use `agentcron run`.");
  await fire("login", isFirst ? loaded : { ...loaded, config: { settings, jobs: [] } }, { runner, flags });
}

async function hookShutdown(host: RunnerHost, flags: RunFlags): Promise<void> {
  // Everything is being told to stop, and this process has its own deadline.
  for (const name of STOP_SIGNALS) if (name !== "SIGINT") process.on(name, () => {});
  const loaded = await loadForShutdown(host, flags);
  const { settings } = loaded.config;

  const budgetMs = settings.shutdownBudgetMs;
  const windUpMs = Math.min(WIND_UP_MS, budgetMs / 4);
  const before = (marginMs: number, act: () => void) =>
    setTimeout(act, Math.min(Math.max(0, signalTimeMs() + budgetMs - marginMs - Date.now()), 2 ** 31 - 1)).unref();
  const controller = new AbortController();
  const message = `Stopped at the end of the ${formatDuration(budgetMs)} shutdownBudget`;
  before(windUpMs, () => controller.abort(new OutOfTime(message)));
  // For what even SIGKILL does not end in time, such as a process stuck on a dead mount.
  before(windUpMs / 10, () => {
    warn(`agentcron: ${loaded.error?.message ?? message}`);
    process.exit(loaded.error?.exitCode ?? EXIT.failed);
  });

  const runner = createRunner(host.app, loaded.config, { ...flags, signal: controller.signal });
  await fire("shutdown", loaded, { runner: { ...runner, graceMs: windUpMs / 4 }, flags });
}

async function loadForShutdown(host: RunnerHost, flags: RunFlags): Promise<UnattendedConfig> {
  const { config, isCurrent } = recall(host) ?? {};
  if (config && isCurrent && waitingFor("shutdown", config).every(({ options }) => options !== undefined))
    return { config };
  // A config that waits, say for a network that is already down, must leave time for the snapshot.
  return loadUnattended(host, flags, (config?.settings.shutdownBudgetMs ?? DEFAULT_SHUTDOWN_BUDGET_MS) / 2);
}

async function fire(
  event: JobEvent,
  { config, error }: UnattendedConfig,
  { runner, flags }: { runner: Runner; flags: RunFlags },
) {
  const [records] = await Promise.all([
    runJobs(runner, waitingFor(event, config), event),
    error && reportConfigHealth(runner, error),
  ]);
  reportRuns(records, flags);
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
