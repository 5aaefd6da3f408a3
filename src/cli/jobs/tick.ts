import { describeOrRethrow, EXIT } from "../../base/errors.ts";
import { localDate } from "../../base/time.ts";
import type { App, Job } from "../../config/config.ts";
import { spawnDetached } from "../../os/exec.ts";
import { reportConfigHealth, reportStorageFault } from "../../runner/alerts.ts";
import { findDueJobs, keepRunnable } from "../../runner/due.ts";
import { readHeartbeat, writeHeartbeat } from "../../runner/heartbeat.ts";
import { rotateLaunchdLog, tidyUp } from "../../runner/housekeeping.ts";
import type { RunRecord } from "../../runner/job-state.ts";
import { SUPERVISOR_COMMAND } from "../../runner/protocol.ts";
import { runJobs } from "../../runner/run-job.ts";
import type { Runner } from "../../runner/runner.ts";
import { createHost, type RunnerHost } from "../host.ts";
import { print, warn } from "../terminal.ts";
import { createRunner, namesOf, type RunFlags, reportRuns } from "./runs.ts";
import { canRunFrom, loadUnattended, recall, type UnattendedConfig } from "./unattended-config.ts";

export interface TickFlags extends RunFlags {
  detach?: boolean;
  /** The jobs in which the tick that started this one has found work. */
  handedOver?: string[];
  /** The runs that are left going print their results where this tick does. */
  showRuns?: boolean;
}

export async function tick(host: RunnerHost, flags: TickFlags): Promise<void> {
  const detach = flags.detach && !flags.dryRun;
  const recalled = recall(host, flags);
  const current = recalled?.isCurrent ? recalled : undefined;
  const passed: RunRecord[] = [];
  const findWork = async (loaded: UnattendedConfig, withWork = flags.handedOver ?? []) => {
    const runner = createRunner(host.app, loaded.config, flags);
    const jobs = runner.jobs.filter(({ name }) => flags.handedOver?.includes(name) ?? true);
    const due = await findDueJobs(runner, jobs);
    const unseen = due.filter(({ name }) => !withWork.includes(name));
    // A tick that was handed its work has nothing to look at, so it does not load the code for that.
    if (unseen.length === 0) return { ...loaded, runner, due: await keepRunnable(runner, due) };
    const looks = await (await import("../../runner/look.ts")).passQuietJobs(runner, unseen);
    passed.push(...looks.passed);
    const rest = due.filter((job) => !unseen.includes(job) || looks.rest.includes(job));
    return { ...loaded, runner, due: await keepRunnable(runner, rest) };
  };
  // The remembered config is enough to see that there is no work, but not always to run it.
  let found = current && (await findWork(current));
  if (!found || (found.due.length > 0 && !detach && !canRunFrom(found.config))) {
    const loaded = await loadUnattended(host, flags, { isWatched: Boolean(flags.handedOver && current) });
    found = await findWork(loaded, found && namesOf(found.due));
  }
  const { runner, due, error } = found;

  const [records] = await Promise.all([
    detach ? handOver(runner, due, flags) : runJobs(runner, due, "schedule"),
    keepHouse(runner, found).catch(async (fault) => {
      warn(`agentcron: ${describeOrRethrow(fault)}`);
      process.exitCode = EXIT.failed;
      await reportStorageFault(runner, fault);
    }),
  ]);
  const place = (record: RunRecord) => runner.jobs.findIndex(({ name }) => name === record.job);
  reportRuns(detach ? [] : [...passed, ...records].sort((a, b) => place(a) - place(b)), flags);
  // cron mails whatever a tick prints, so an idle one speaks only to a person.
  if (due.length + passed.length === 0 && !flags.json && (flags.dryRun || process.stdout.isTTY))
    print("Nothing is due.");
  if (error) throw error;
}

/** Starts the same tick again, in a session of its own. That one takes the locks and the slots. */
async function handOver({ app, settings }: Runner, due: Job[], { json, showRuns }: TickFlags): Promise<RunRecord[]> {
  if (due.length === 0) return [];
  const argv = [process.execPath, app.executable, SUPERVISOR_COMMAND, settings.configFile ?? "", ...namesOf(due)];
  await spawnDetached(argv, { output: showRuns ? "inherit" : "ignore" });
  if (!json && process.stdout.isTTY) print(`Started ${namesOf(due).join(", ")}.`);
  return [];
}

/** The other end of `handOver`. It goes without the command line, whose commands take longer to load than it runs. */
export function takeOver(app: App): Promise<void> {
  const [config, ...handedOver] = process.argv.slice(3);
  return tick(createHost(app, { args: ["tick"], opts: () => ({ config: config || undefined }) }), { handedOver });
}

async function keepHouse(runner: Runner, { config, error }: UnattendedConfig): Promise<void> {
  if (runner.dryRun) return;
  const nowMs = Date.now();
  const { lastTickMs = nowMs } = readHeartbeat(runner.settings);
  writeHeartbeat(runner.settings, nowMs);
  await reportConfigHealth(runner, error);
  if (localDate(lastTickMs) === localDate(nowMs)) return;
  rotateLaunchdLog(config.settings.home);
  if (!error) tidyUp(config, nowMs);
}
