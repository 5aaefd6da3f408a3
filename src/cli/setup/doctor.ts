import { EXIT } from "../../base/errors.ts";
import { abbreviateHome } from "../../base/paths.ts";
import { formatTable } from "../../base/table.ts";
import { oneLine, plural, stripControls } from "../../base/text.ts";
import { type Check, caution, fail, ok } from "../../job.ts";
import { redactorOf } from "../../redact/redactor.ts";
import { describePauses } from "../../runner/pause.ts";
import { checkJobs } from "../../service/check-jobs.ts";
import { sendTestNotice } from "../../service/check-notify.ts";
import { checkServices } from "../../service/check-services.ts";
import type { RunnerHost } from "../host.ts";
import { loadUnattended, type UnattendedConfig } from "../jobs/unattended-config.ts";
import { paint, printJson, printStyled, warn } from "../terminal.ts";

export async function doctor(host: RunnerHost, { json = false, notify = false }): Promise<void> {
  // A broken config is one more finding. The other checks use the settings that the timer falls back on.
  const { config, error } = await loadUnattended(host, { dryRun: true });
  const redact = redactorOf(config.settings);
  const checks = [
    checkConfig({ config, error }),
    ...(await checkServices(config.settings, { canProbe: !error })),
    ...describePauses({ app: host.app, settings: config.settings, warn }, config.jobs).map((message) =>
      caution("pause", message, "Run `agentcron unpause` when they should run again."),
    ),
    ...(await checkJobs(config, host.app)),
    ...(notify ? [await sendTestNotice(config.settings)] : []),
  ].map((found) => ({ ...found, message: redact(found.message) }));
  if (json) printJson(checks);
  else printChecks(checks);
  process.exitCode = exitCodeOf(checks);
}

function checkConfig({ config: { settings, jobs }, error }: UnattendedConfig): Check {
  const { configFile, home } = settings;
  const source = configFile ? `${abbreviateHome(configFile, home)} is valid` : "There is none, so the defaults apply";
  const fix = "Correct that file. Until then, only snapshots are taken, with the last valid settings.";
  return error ? fail("config", error.message, fix) : ok("config", `${source}: ${plural(jobs.length, "job")}.`);
}

const COLOURS = { ok: "green", warn: "yellow", fail: "red" } as const;

/** A line for each check, with its fix beneath. */
export function printChecks(checks: Check[]): void {
  const rows = checks.map(({ name, status, message, fix }) => [
    paint(COLOURS[status], status.padEnd(4)),
    oneLine(name),
    stripControls(fix && status !== "ok" ? `${message}\nFix: ${fix}` : message),
  ]);
  printStyled(formatTable(rows, { wrap: true }).join("\n"));
}

export function exitCodeOf(checks: Check[]): number {
  return checks.some(({ status }) => status === "fail") ? EXIT.failed : EXIT.ok;
}
