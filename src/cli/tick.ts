import { describeError, EXIT, isExpected } from "../base/errors.ts";
import { localDate } from "../base/time.ts";
import type { Job } from "../config/config.ts";
import { reportConfigHealth, reportStorageFault } from "../runner/alerts.ts";
import { findDueJobs } from "../runner/due.ts";
import { readHeartbeat, writeHeartbeat } from "../runner/heartbeat.ts";
import type { RunRecord } from "../runner/job-state.ts";
import type { Runner } from "../runner/runner.ts";
import type { RunnerHost } from "./host.ts";
import { interruptionSignal } from "./interruption.ts";
import { createRunner, type RunFlags, reportRuns } from "./runs.ts";
import { print, warn } from "./terminal.ts";
import { loadUnattended, recall, type UnattendedConfig } from "./unattended-config.ts";

export interface TickFlags extends RunFlags {
  detach?: boolean;
  /** The tick that started this one has already seen that the due jobs have work. */
  handedOver?: boolean;
}

export async function tick(host: RunnerHost, flags: TickFlags): Promise<void> {
  const detach = flags.detach && !flags.dryRun;
  const survey = async (loaded: UnattendedConfig) => {
    const runner = createRunner(host.app, loaded.config, { ...flags, signal: interruptionSignal() });
    return { ...loaded, runner, due: await findDueJobs(runner, loaded.config.jobs) };
  };
  // The remembered config is enough to see that nothing is due. Jobs only ever run from a fresh one.
  const recalled = recall(host, flags);
  let found = recalled?.isCurrent ? await survey(recalled) : undefined;
  const isWatched = flags.handedOver && recalled?.isCurrent;
  if (!found || (found.due.length > 0 && !detach))
    found = await survey(await loadUnattended(host, flags, { isWatched }));
  const { runner, due, error } = found;
  const { passed, rest } =
    due.length === 0 || flags.handedOver
      ? { passed: [], rest: due }
      : await (await import("../runner/unchanged.ts")).passUnchanged(runner, due);

  const [records] = await Promise.all([
    detach ? handOver(runner, rest, flags) : runDue(runner, rest),
    keepHouse(runner, found).catch(async (fault) => {
      if (!isExpected(fault)) throw fault;
      warn(`agentcron: ${describeError(fault)}`);
      process.exitCode = EXIT.failed;
      await reportStorageFault(runner, fault);
    }),
  ]);
  const place = (record: RunRecord) => found.config.jobs.findIndex(({ name }) => name === record.job);
  reportRuns(detach ? [] : [...passed, ...records].sort((a, b) => place(a) - place(b)), flags);
  // cron mails whatever a tick prints, so an idle one speaks only to a person.
  if (due.length === 0 && !flags.json && (flags.dryRun || process.stdout.isTTY)) print("Nothing is due.");
  if (error) throw error;
}

async function runDue(runner: Runner, due: Job[]): Promise<RunRecord[]> {
  return due.length === 0 ? [] : (await import("../runner/run-job.ts")).runJobs(runner, due, "schedule");
}

/** Starts the same tick again, in a session of its own. That one takes the locks and the slots. */
async function handOver({ app, settings }: Runner, due: Job[], { json }: RunFlags): Promise<RunRecord[]> {
  if (due.length === 0) return [];
  const { spawnDetached } = await import("../os/exec.ts");
  const configFlag = settings.configFile ? ["--config", settings.configFile] : [];
  await spawnDetached([process.execPath, app.executable, "tick", "--handed-over", ...configFlag]);
  if (!json && process.stdout.isTTY) print(`Started ${due.map(({ name }) => name).join(", ")}.`);
  return [];
}

async function keepHouse(runner: Runner, { config, error }: UnattendedConfig): Promise<void> {
  if (runner.dryRun) return;
  const nowMs = Date.now();
  const { lastTickMs = nowMs } = readHeartbeat(runner.settings);
  writeHeartbeat(runner.settings, nowMs);
  await reportConfigHealth(runner, error);
  if (localDate(lastTickMs) === localDate(nowMs)) return;
  const { rotateLaunchdLog, tidyUp } = await import("../runner/housekeeping.ts");
  rotateLaunchdLog(config.settings.home);
  if (!error) tidyUp(config, nowMs);
}
