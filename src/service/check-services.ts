import fs from "node:fs";
import { quoteCommand } from "../base/quote.ts";
import { ago } from "../base/time.ts";
import type { Settings } from "../context.ts";
import { type Check, caution, fail, ok } from "../job.ts";
import { findProgram } from "../os/exec.ts";
import { readDocument } from "../os/files.ts";
import { readHeartbeat } from "../runner/heartbeat.ts";
import { chooseManager, findServiceFiles, readInstallation } from "./installation.ts";
import type { Launch } from "./launch.ts";
import type { ServiceManager } from "./manager.ts";
import { checkVaultFromService } from "./probe.ts";

const REINSTALL = "Run `agentcron install` again.";

/** Whether anything runs the jobs. */
export async function checkServices(settings: Settings, { canProbe }: { canProbe: boolean }): Promise<Check[]> {
  const { home } = settings;
  const manager = chooseManager(home);
  const installed = readInstallation(home);
  if (!installed) return [await checkWithoutInstallation(manager, settings)];

  const programs = checkPrograms(installed);
  const unavailable = await manager.whyUnavailable();
  if (unavailable) {
    const message = `Cannot reach ${manager.platform}: ${unavailable}.`;
    return [programs, fail("timer", message, "Run this from a login of your own, not under su or sudo.")];
  }
  const isLoaded = await manager.isTimerLoaded();
  const timer = isLoaded
    ? checkTicks(manager, installed, settings)
    : fail("timer", `The timer is installed, but stopped or disabled in ${manager.platform}.`, REINSTALL);
  const canStart = programs.status === "ok" && isLoaded;
  const access = canProbe && canStart ? [await checkVaultFromService(manager, installed, settings)] : [];
  return [programs, timer, ...checkFiles(manager), ...access, ...(await manager.check())];
}

async function checkWithoutInstallation(manager: ServiceManager, settings: Settings): Promise<Check> {
  const { state, lastTickMs } = readHeartbeat(settings);
  if (state === "ticking") return ok("timer", `None is installed, but something else ticked ${ago(lastTickMs)}.`);
  const since = state === "quiet" ? `, and the last tick was ${ago(lastTickMs)}` : "";
  return fail("timer", `No timer is installed${since}, so nothing runs by itself.`, await howToStartTicks(manager));
}

export async function howToStartTicks(manager: ServiceManager): Promise<string> {
  return (await manager.whyUnavailable())
    ? "There is no service manager here: keep `agentcron daemon` running, or have cron run `agentcron tick --detach` every minute."
    : "Run `agentcron install`.";
}

function checkPrograms({ node, executable }: Launch): Check {
  if (!findProgram(node)) return fail("node", `The services start Node from ${node}, which has gone.`, REINSTALL);
  if (!fs.existsSync(executable)) return fail("node", `The services run ${executable}, which has gone.`, REINSTALL);
  return ok("node", `The services run ${quoteCommand([node, executable])}.`);
}

/** They still work, so this is only a warning. */
function checkFiles(manager: ServiceManager): Check[] {
  const isOld = findServiceFiles(manager).rendered.some((file) => readDocument(file)?.includes("--detach"));
  const message = "An earlier agentcron wrote the timer's files. They start Node every minute, which costs more CPU.";
  return isOld ? [caution("service files", message, REINSTALL)] : [];
}

function checkTicks(manager: ServiceManager, launch: Launch, settings: Settings): Check {
  const { state, lastTickMs } = readHeartbeat(settings);
  if (state === "ticking") return ok("timer", `The last tick was ${ago(lastTickMs)}.`);
  if (launch.configFile && launch.configFile !== settings.configFile) {
    const message = `The timer runs ${launch.configFile}, not this config.`;
    return caution("timer", message, "Run `agentcron install` here if it should run this one instead.");
  }
  const message = `The timer has gone quiet: ${lastTickMs ? `its last tick was ${ago(lastTickMs)}` : "it has never ticked"}.`;
  return fail("timer", message, `See \`${manager.inspectCommand("tick")}\` for why. ${REINSTALL}`);
}
