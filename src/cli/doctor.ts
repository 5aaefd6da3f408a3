import { abbreviateHome } from "../base/paths.ts";
import { plural } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import { ConfigError } from "../config/error.ts";
import { loadFallback } from "../config/load.ts";
import type { Check, JobType } from "../job.ts";
import { redactorOf } from "../redact/redactor.ts";
import { checkJobs } from "../service/check-jobs.ts";
import { checkServices } from "../service/check-services.ts";
import { exitCodeOf, printChecks } from "./doctor-report.ts";
import type { RunnerHost } from "./host.ts";
import { printJson } from "./terminal.ts";

export async function doctor(host: RunnerHost, types: readonly JobType[], { json = false }): Promise<void> {
  const { config, check } = await checkConfig(host);
  const redact = redactorOf(config.settings);
  const checks = [
    check,
    ...(await checkServices(config.settings, { canProbe: check.status === "ok" })),
    ...(await checkJobs(config, types)),
  ].map((found) => ({ ...found, message: redact(found.message) }));
  if (json) printJson(checks);
  else printChecks(checks);
  process.exitCode = exitCodeOf(checks);
}

/** A broken config is one more finding. The other checks go on with what the timer goes on with. */
async function checkConfig(host: RunnerHost): Promise<{ config: Config; check: Check }> {
  const name = "config";
  try {
    const config = await host.loadConfig({ dryRun: true });
    const { configFile, home } = config.settings;
    const source = configFile ? `${abbreviateHome(configFile, home)} is valid` : "There is none, so the defaults apply";
    return { config, check: { name, status: "ok", message: `${source}: ${plural(config.jobs.length, "job")}.` } };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const config = await loadFallback(error.file, host.loadOptions({ dryRun: true }));
    const fix = "Correct that file. Until then, only snapshots are taken, with the last valid settings.";
    return { config, check: { name, status: "fail", message: error.message, fix } };
  }
}
