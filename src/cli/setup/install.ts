import os from "node:os";
import { AGENTS } from "../../agents/registry.ts";
import { introduceArchive } from "../../archive/location.ts";
import { Failure } from "../../base/errors.ts";
import { formatTable } from "../../base/table.ts";
import type { Config } from "../../config/config.ts";
import { configIn, userConfigFolder } from "../../config/locate.ts";
import { sendTestNotice } from "../../service/check-notify.ts";
import { type InstallPlan, install, installSkills, planInstall, uninstall } from "../../service/install.ts";
import { chooseManager } from "../../service/installation.ts";
import { namesVersion, planLaunch } from "../../service/launch.ts";
import type { Platform } from "../../service/manager.ts";
import { renderServiceFiles } from "../../service/package-files.ts";
import type { RunnerHost } from "../host.ts";
import { isInteractive, print } from "../terminal.ts";
import { exitCodeOf, printChecks } from "./doctor.ts";
import { offerBase, short } from "./init.ts";
import { askYesOrNo } from "./questions.ts";

interface InstallFlags {
  yes?: boolean;
  skills?: boolean;
  print?: boolean;
  platform?: Platform;
  dryRun?: boolean;
}

export async function installCommand(host: RunnerHost, flags: InstallFlags): Promise<void> {
  const config = await host.loadConfig({ dryRun: true });
  const { home, configFile } = config.settings;
  const manager = chooseManager(home, flags.platform);
  const launch = planLaunch(process, home, configFile);
  if (flags.print) {
    const files = renderServiceFiles(manager, launch).map(({ path, content }) => `==> ${path} <==\n${content}`);
    return print(files.join("\n").trimEnd());
  }

  const plan = await planInstall(manager, launch, { home, withSkills: flags.skills ?? false });
  if (plan.withoutTimer) {
    if (!flags.dryRun) installSkills(home, plan.skills);
    for (const skill of plan.skills) print(`${flags.dryRun ? "Would write" : "Wrote"} ${short(skill.path)}`);
    for (const note of skillCaveats(plan)) print(`Note: ${note}`);
    throw new Failure(plan.withoutTimer);
  }
  print([...describePlan(plan, config), ...caveats(plan, config, flags), ""].join("\n"));
  if (flags.dryRun) {
    const files = [...plan.serviceFiles, ...plan.skills];
    print(files.map((file) => `Would write ${short(file.path)}`).join("\n"));
    return offerBase(config.settings.vault, true);
  }
  if (!flags.yes && isInteractive() && !(await askYesOrNo("Install?", true))) {
    throw new Failure("Nothing was installed.");
  }
  offerBase(config.settings.vault);
  const checks = await install(plan, config.settings);
  const notice = await sendTestNotice(config.settings);
  // The jobs run all the same, as on a server with no desktop.
  checks.push(notice.status === "ok" ? notice : { ...notice, status: "warn" });
  process.exitCode = exitCodeOf(checks);
  const verdict = process.exitCode
    ? "Installed, but not all of it works yet. `agentcron doctor` checks again."
    : "Installed. `agentcron status` shows the jobs, and `agentcron run session-save` saves without waiting.";
  printChecks(checks);
  print(`\n${verdict}`);
}

function describePlan({ manager, launch, skills }: InstallPlan, { settings, jobs }: Config): string[] {
  const { configFile } = settings;
  const list = (items: string[]) => [...new Set(items)].join(", ");
  const skillFolders = skills.map((skill) => short(skill.path.replace(/(\/[^/]+){2}$/, "")));
  const rows = [
    ["Config", configFile ? short(configFile) : "none, so the defaults (`agentcron init` writes one)"],
    ["Sessions from", list(settings.sources.map(({ dir }) => short(dir))) || "nowhere"],
    ["Except those in", list(settings.exclude.map(short)) || "(nothing is excluded)"],
    ["Notes go to", short(settings.vault)],
    ["Snapshots and logs", short(settings.llmDir)],
    ["Jobs", list(jobs.map(({ name }) => name)) || "none"],
    [`${manager.platform} files`, short(manager.folder)],
    ["Node", short(launch.node)],
    ...(skills.length > 0 ? [["Skills", list(skillFolders)]] : []),
  ];
  return formatTable(rows, { wrap: true });
}

function caveats(plan: InstallPlan, { settings }: Config, flags: InstallFlags): string[] {
  const { launch } = plan;
  const userConfig = configIn(userConfigFolder(process.env, settings.home));
  const apiKeys = Object.keys(process.env).filter((name) =>
    Object.values(AGENTS).some(({ keyVariables }) => keyVariables?.test(name)),
  );
  const notes = [
    settings.archiveDir && introduceArchive(settings.archiveDir, settings.home),
    userConfig &&
      userConfig !== settings.configFile &&
      `${short(userConfig)} will not be used. Pass it as --config if it should be.`,
    namesVersion(launch.node) && "That Node path names a version. Install again before you remove that version.",
    !namesVersion(launch.node) &&
      namesVersion(launch.executable) &&
      `agentcron lies in one version's folder (${short(launch.executable)}). Install again before you remove that version.`,
    launch.executable.includes("/_npx/") && "npx may delete this copy of agentcron. Install it globally instead.",
    settings.model &&
      apiKeys.length > 0 &&
      `Services do not get ${apiKeys.join(" or ")}, so the model needs a stored login.`,
    ...(flags.skills ? skillCaveats(plan) : []),
  ];
  return notes.filter(Boolean).map((note) => `Note: ${note}`);
}

function skillCaveats({ skills, keptSkills }: InstallPlan): string[] {
  if (skills.length + keptSkills.length === 0) return ["No skills are installed: no agent's folder was found."];
  return keptSkills.map((file) => `${short(file)} holds your own text, and stays as it is.`);
}

export async function uninstallCommand({ dryRun = false }): Promise<void> {
  const { removed, kept, notStopped } = await uninstall(os.homedir(), { dryRun });
  for (const file of removed) print(`${dryRun ? "Would remove" : "Removed"} ${short(file)}`);
  for (const file of kept) print(`Kept ${short(file)}, which holds your own text.`);
  if (notStopped)
    throw new Failure(`The services may run until you log out: they could not be stopped (${notStopped}).`);
  print(removed.length > 0 ? "Your notes, config, snapshots and history stay." : "Nothing is installed.");
}
