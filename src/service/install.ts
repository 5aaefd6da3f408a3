import fs from "node:fs";
import path from "node:path";
import { Failure } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { quoteCommand, quoteWord } from "../base/quote.ts";
import { readInstallRecord, removeInstallRecord, writeInstallRecord } from "../config/install-record.ts";
import type { Settings } from "../context.ts";
import { type Check, fail, ok } from "../job.ts";
import { ifPresent, listFolder, makeFolder, readDocument, writeAtomic } from "../os/files.ts";
import { readHeartbeat } from "../runner/heartbeat.ts";
import { chooseManager, findServiceFiles, readInstallation, readSkillHashes } from "./installation.ts";
import type { Launch } from "./launch.ts";
import { type ServiceManager, waitFor } from "./manager.ts";
import { planSkills, renderServiceFiles, type TextFile } from "./package-files.ts";
import { checkVaultFromService } from "./probe.ts";

/** Vixie cron takes 1,000, which WSL's PATH alone can exceed. */
const MAX_CRON_CHARS = 980;
const TOO_LONG_FOR_CRON = "That is too long for cron, so first drop from its PATH what your jobs do not need.";

export type InstallPlan = Awaited<ReturnType<typeof planInstall>>;

/** Changes nothing. Throws if the installation could not go ahead. */
export async function planInstall(
  manager: ServiceManager,
  launch: Launch,
  { home, withSkills }: { home: string; withSkills: boolean },
) {
  const reason = await manager.whyUnavailable();
  const withoutTimer = reason && withoutManager(manager, launch, reason);
  if (withoutTimer && !withSkills) throw new Failure(withoutTimer);
  const { handMade } = findServiceFiles(manager);
  if (handMade.length > 0 && !withoutTimer) {
    throw new Failure(
      `\`install\` did not write these, so it will not replace them. Move them away first:\n  ${handMade.join("\n  ")}`,
    );
  }
  const hashes = readSkillHashes(home);
  const skills = withSkills ? planSkills(home, process.env) : [];
  const kept = skills.filter(({ path, content }) => isUsersOwn(path, hashes[path], shortHash(content)));
  return {
    manager,
    launch,
    serviceFiles: renderServiceFiles(manager, launch),
    skills: skills.filter((skill) => !kept.includes(skill)),
    /** Skills that the user has changed or written, which stay as they are. */
    keptSkills: kept.map((skill) => skill.path),
    /** Set if there is no service manager, so that only the skills can be installed: what to do instead. */
    withoutTimer,
  };
}

/** Whether the file holds text that we did not write: anything but these hashes. */
function isUsersOwn(file: string, ...ourHashes: (string | undefined)[]): boolean {
  const content = readDocument(file);
  return content !== undefined && !ourHashes.includes(shortHash(content));
}

function withoutManager({ platform }: ServiceManager, { node, executable, configFile, env }: Launch, reason: string) {
  const config = configFile ? ["--config", configFile] : [];
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quoteWord(value)}`);
  const tick = `cd / && ${variables.join(" ")} ${quoteCommand([node, executable, "tick", "--detach", ...config])}`;
  return [
    `This user has no ${platform} service manager (${reason}), so no timer was installed.`,
    `Keep \`${quoteCommand(["agentcron", "daemon", ...config])}\` running instead, or add this line with \`crontab -e\`:`,
    // To cron, a bare % is a line break.
    `  * * * * * ${tick.replaceAll("%", "\\%")} >/dev/null`,
    ...(tick.length > MAX_CRON_CHARS ? [TOO_LONG_FOR_CRON] : []),
  ].join("\n");
}

/** Installs, then tries what was installed. A failed check leaves it in place: the jobs that can work still protect. */
export async function install(plan: InstallPlan, settings: Settings): Promise<Check[]> {
  const { manager, launch } = plan;
  const { home } = settings;
  const { configFile, ...how } = launch;
  const service = { platform: manager.platform, folder: manager.folder, ...how, skills: readSkillHashes(home) };
  // Recorded first, so that `uninstall` can clear up after an installation that was cut off.
  writeInstallRecord(home, { configFile, service });
  writeFiles(plan.serviceFiles);
  installSkills(home, plan.skills);
  await manager.register();
  const access = await checkVaultFromService(manager, launch, settings);
  return [await startAndAwaitTick(manager, settings), access, ...(await manager.check())];
}

/** Their hashes are also recorded where there is no service manager, and so no installation. */
export function installSkills(home: string, files: TextFile[]): void {
  const record = readInstallRecord(home);
  const skills = readSkillHashes(home);
  for (const file of files) skills[file.path] = shortHash(file.content);
  writeInstallRecord(home, { ...record, service: { ...record?.service, skills } });
  writeFiles(files);
}

function writeFiles(files: TextFile[]): void {
  for (const file of files) {
    makeFolder(path.dirname(file.path));
    // Whatever the umask: launchd refuses a file that others can write.
    writeAtomic(file.path, file.content, { mode: 0o644 });
  }
}

async function startAndAwaitTick(manager: ServiceManager, settings: Settings): Promise<Check> {
  const startedMs = Date.now();
  await manager.start();
  const hasTicked = () => (readHeartbeat(settings).lastTickMs ?? 0) >= startedMs;
  const ticked = await waitFor(hasTicked, manager.resultDelayMs.tick);
  if (ticked) return ok("timer", `${manager.platform} ran a tick, and will every minute.`);
  const fix = `See \`${manager.inspectCommand("tick")}\`, then run \`agentcron install\` again.`;
  return fail("timer", `${manager.platform} was asked for a tick, but none ran.`, fix);
}

/** Removes what `install` made, but for the files that are `kept` because they hold the user's own text. */
export async function uninstall(home: string, { dryRun }: { dryRun: boolean }) {
  const manager = chooseManager(home);
  const { rendered, handMade } = findServiceFiles(manager);
  const hashes = readSkillHashes(home);
  const skills = Object.keys(hashes).filter((file) => fs.existsSync(file));
  const edited = skills.filter((file) => isUsersOwn(file, hashes[file]));
  const removed = [...rendered, ...skills.filter((file) => !edited.includes(file))];
  const kept = [...handMade, ...edited];
  if (dryRun) return { removed, kept };

  const removeFiles = () => {
    for (const file of removed) {
      fs.rmSync(file, { force: true });
      const folder = path.dirname(file);
      // Agents often share a skills folder through a link, so it may be gone already, or be that link.
      if (folder !== manager.folder && listFolder(folder).length === 0) ifPresent(() => fs.rmdirSync(folder));
    }
  };
  // With no record and no file of ours, any loaded service under our names is the user's own.
  const hasServices = readInstallation(home) !== undefined || rendered.length > 0;
  const notStopped = hasServices ? await manager.whyUnavailable() : undefined;
  if (hasServices && !notStopped) await manager.remove(removeFiles);
  else removeFiles();
  removeInstallRecord(home);
  return { removed, kept, notStopped };
}
