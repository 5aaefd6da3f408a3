// What is installed on this machine: the record of it, its manager, and its files.
import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { readInstallRecord } from "../config/install-record.ts";
import { userConfigFolder } from "../config/locate.ts";
import { readDocument } from "../os/files.ts";
import { launchdManager } from "./launchd.ts";
import { PLATFORMS, type Platform, type ServiceManager } from "./manager.ts";
import { readPackageFolder } from "./package-files.ts";
import { RENDERED_MARK } from "./render.ts";
import { systemdManager } from "./systemd.ts";

const text = z.string().min(1);
const strings = z.record(z.string(), z.string().catch("")).catch(() => ({}));
const schema = z.object({ platform: z.enum(PLATFORMS), folder: text, node: text, executable: text, env: strings });

/** The services' `Launch`, with their manager's platform and the folder of their files. */
export function readInstallation(home: string) {
  const record = readInstallRecord(home);
  const service = schema.safeParse(record?.service).data;
  return service && { ...service, configFile: record?.configFile };
}

/** The hash of each installed skill, by path. One that no longer matches is the user's. */
export function readSkillHashes(home: string): Record<string, string> {
  return strings.parse(readInstallRecord(home)?.service.skills);
}

/** The manager that was asked for, else the one installed into, else this system's. */
export function chooseManager(home: string, wanted?: Platform): ServiceManager {
  const installed = readInstallation(home);
  const platform = wanted ?? installed?.platform ?? (process.platform === "darwin" ? "launchd" : "systemd");
  const unitFolder = path.join(userConfigFolder(process.env, home), "../systemd/user");
  const folder = installed?.platform === platform ? installed.folder : unitFolder;
  return platform === "launchd" ? launchdManager(home) : systemdManager(folder);
}

/** The service files that exist, by who wrote them. */
export function findServiceFiles(manager: ServiceManager): { rendered: string[]; handMade: string[] } {
  const templates = readPackageFolder(manager.platform, manager.folder);
  const present = templates.map((template) => template.path).filter((file) => fs.existsSync(file));
  const rendered = present.filter((file) => readDocument(file)?.includes(RENDERED_MARK));
  return { rendered, handMade: present.filter((file) => !rendered.includes(file)) };
}
