import { EXIT } from "../../base/errors.ts";
import { runJobs } from "../../runner/run-job.ts";
import type { RunnerHost } from "../host.ts";
import { interruptionSignal } from "../interruption.ts";
import { createRunner, findJob, type RunFlags, reportRuns } from "./runs.ts";

export async function run(host: RunnerHost, names: string[], flags: RunFlags): Promise<void> {
  const { settings, jobs } = await host.loadConfig(flags);
  const chosen = [...new Set(names)].map((name) => findJob(jobs, name));
  const runner = createRunner(host.app, { settings, jobs }, { ...flags, signal: interruptionSignal() });
  const records = await runJobs(runner, chosen, "manual");
  reportRuns(records, flags);
  if (records.some(({ status, trigger }) => status === "busy" && trigger === "manual")) process.exitCode ??= EXIT.busy;
}
