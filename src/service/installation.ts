// What is installed on this machine: the record of it, its manager, and its files.
import fs from "node:fs";
import path from "node:path";
import { shortHash } from "../base/hash.ts";
import { asObject, asString } from "../base/json.ts";
import { readInstallRecord, writeInstallRecord } from "../config/install-record.ts";
import { userConfigFolder } from "../config/locate.ts";
import { makeFolder, readDocument, writeAtomic } from "../os/files.ts";
import type { Launch } from "./launch.ts";
import { launchdManager } from "./launchd.ts";
import { PLATFORMS, type Platform, type ServiceManager } from "./manager.ts";
import { readPackageFolder, type TextFile } from "./package-files.ts";
import { RENDERED_MARK } from "./render.ts";
import { systemdManager } from "./systemd.ts";

export interface Installation {
  platform: Platform;
  /** Of the service files. */
  folder: string;
  launch: Launch;
}

export function readInstallation(home: string): Installation | undefined {
  const record = readInstallRecord(home);
  if (!record) return undefined;
  const { service, configFile } = record;
  const platform = PLATFORMS.find((known) => known === service.platform);
  const [folder, node, executable] = [service.folder, service.node, service.executable].map(asString);
  if (!platform || !folder || !node || !executable) return undefined;
  const launch = { node, executable, configFile, env: stringsOf(service.env) };
  return { platform, folder, launch };
}

/** The hash of each installed skill, by path. One that no longer matches is the user's. */
export function readSkillHashes(home: string): Record<string, string> {
  return stringsOf(readInstallRecord(home)?.service.skills);
}

/** Their hashes are also recorded where there is no service manager, and so no installation. */
export function installSkills(home: string, files: TextFile[]): void {
  const record = readInstallRecord(home);
  const skills = readSkillHashes(home);
  for (const file of files) skills[file.path] = shortHash(file.content);
  writeInstallRecord(home, { ...record, service: { ...record?.service, skills } });
  writeFiles(files);
}

function stringsOf(stored: unknown): Record<string, string> {
  return Object.fromEntries(Object.entries(asObject(stored)).map(([key, value]) => [key, asString(value) ?? ""]));
}

export function recordInstallation(home: string, { launch, ...rest }: Installation): void {
  const { configFile, ...how } = launch;
  writeInstallRecord(home, { configFile, service: { ...rest, ...how, skills: readSkillHashes(home) } });
}

/** The manager that was asked for, else the one installed into, else this system's. */
export function chooseManager(home: string, wanted?: Platform): ServiceManager {
  const installed = readInstallation(home);
  const platform = wanted ?? installed?.platform ?? (process.platform === "darwin" ? "launchd" : "systemd");
  const unitFolder = path.join(userConfigFolder(process.env, home), "../systemd/user");
  const folder = installed?.platform === platform ? installed.folder : unitFolder;
  return platform === "launchd" ? launchdManager(home) : systemdManager(folder);
}

export function renderServiceFiles(manager: ServiceManager, launch: Launch): TextFile[] {
  return readPackageFolder(manager.platform).map((template) => ({
    path: path.join(manager.folder, template.path),
    content: manager.render(template.content, launch),
  }));
}

/** The service files that exist, by who wrote them. */
export function findServiceFiles(manager: ServiceManager): { rendered: string[]; handMade: string[] } {
  const present = readPackageFolder(manager.platform)
    .map((template) => path.join(manager.folder, template.path))
    .filter((file) => fs.existsSync(file));
  const rendered = present.filter((file) => readDocument(file)?.includes(RENDERED_MARK));
  return { rendered, handMade: present.filter((file) => !rendered.includes(file)) };
}

export function writeFiles(files: TextFile[]): void {
  for (const file of files) {
    makeFolder(path.dirname(file.path));
    // Whatever the umask: launchd refuses a file that others can write.
    writeAtomic(file.path, file.content, { mode: 0o644 });
  }
}
