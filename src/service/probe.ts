// A terminal's access proves nothing about a service's, above all on macOS. So a service tries, and leaves word.

import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { describeError, errorCode, fullDiskAccessAdvice, tolerate } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { ancestry, machinePath } from "../base/paths.ts";
import { type App, type Config, type Job, typeOf } from "../config/config.ts";
import type { Settings } from "../context.ts";
import { caution, fail, ok } from "../job.ts";
import { realPath, statIfPresent, writeAtomic } from "../os/files.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";
import { checkVault } from "../vault/vault.ts";
import type { Launch } from "./launch.ts";
import { type ServiceManager, waitFor } from "./manager.ts";

const text = z.string().optional();
const reportSchema = z.object({
  /** Absent if the config could not be loaded. */
  vault: text,
  /** Of the settings that say what is saved where. */
  scope: text,
  problem: text,
  code: text,
  /** What else the jobs need and cannot have. */
  jobProblems: text,
});
type ProbeReport = z.infer<typeof reportSchema>;

const PROBE_FORMAT: StateFormat<ProbeReport> = { check: (stored) => reportSchema.safeParse(stored).data };

const reportFile = (home: string) => machinePath(["vault-probe.json"], home);

const scopeOf = ({ vault, llmDir, exclude, redact }: Settings) =>
  shortHash(JSON.stringify([vault, llmDir, exclude, redact]));

/** The service's half. */
export async function probeVault(home: string, app: App, loadConfig: () => Promise<Config>): Promise<void> {
  const report: ProbeReport = {};
  try {
    const { settings, jobs } = await loadConfig();
    report.vault = settings.vault;
    report.scope = scopeOf(settings);
    checkVault(settings);
    tryWriting(settings.vault);
    const problems: string[] = [];
    const complain = (reason: string) => problems.push(`archive: ${reason}`);
    for (const dir of settings.archiveDirs ?? []) tolerate(() => tryWriting(dir), complain);
    const probe = (job: Job) =>
      typeOf(job, app)
        ?.probe?.(settings, job.options)
        .catch((error) => problems.push(`${job.name}: ${describeError(error)}`));
    await Promise.all(jobs.map(probe));
    report.jobProblems = problems.join("; ");
  } catch (error) {
    const place = report.vault === undefined ? error : Object.assign(error as Error, { path: report.vault });
    Object.assign(report, { problem: describeError(place), code: errorCode(error) });
  }
  writeState(reportFile(home), PROBE_FORMAT, report);
}

/** Leaves nothing behind. A vault that does not exist yet is tried where the first save would create it. */
function tryWriting(vault: string): void {
  const folder = ancestry(vault).find(statIfPresent) ?? vault;
  fs.readdirSync(folder);
  writeAtomic(path.join(folder, "probe"), "probe\n", { confirm: () => false });
}

/** The terminal's half. */
export async function checkVaultFromService(manager: ServiceManager, launch: Launch, settings: Settings) {
  const name = "service access";
  const file = reportFile(settings.home);
  fs.rmSync(file, { force: true });
  await manager.startProbe();
  const report = await waitFor(() => peekState(file, PROBE_FORMAT), manager.resultDelayMs.probe);
  fs.rmSync(file, { force: true });

  if (report?.scope && launch.configFile === settings.configFile && report.scope !== scopeOf(settings)) {
    const message = `A service gets another vault, llmDir, exclude or redact from the config than this shell does, and saves to ${report.vault}.`;
    const fix = "Write those values into the config: a service does not get your shell's variables.";
    return fail(name, message, fix);
  }
  if (report?.jobProblems) {
    const message = `A service can write to ${report.vault}, but some jobs may fail there. ${report.jobProblems}`;
    return caution(name, message, "Remove each cause, and run `agentcron doctor` again.");
  }
  if (report && !report.problem) return ok(name, `A service can write to ${report.vault}.`);
  const consent = `${fullDiskAccessAdvice(realPath(launch.node))}. Or move the vault out of those folders.`;
  const onMac = manager.platform === "launchd";
  if (!report) {
    const fix = `See \`${manager.inspectCommand("probe")}\`.${onMac ? ` It may be waiting for consent: ${consent}` : ""}`;
    return fail(name, "The service that tries the vault gave no answer.", fix);
  }
  const repair = report.vault
    ? "Make that folder writable, or set `vault` in the config to one that is."
    : "Make the config load without your shell's variables, which a service does not get.";
  const fix = onMac && report.code === "EPERM" ? consent : repair;
  return fail(name, `A service cannot write to the vault. ${report.problem}`, fix);
}
