import fs from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { agentDir } from "../agents/sources.ts";
import { shortHash } from "../base/hash.ts";
import { readDocument } from "../os/files.ts";

export interface TextFile {
  path: string;
  content: string;
}

/** Every file under one of the package's own folders, with its path inside that folder. */
export function readPackageFolder(name: "systemd" | "launchd" | "skills"): TextFile[] {
  const folder = path.join(packageRoot(import.meta.dirname), name);
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => !path.basename(file).startsWith(".") && fs.statSync(path.join(folder, file)).isFile())
    .sort()
    .map((file) => ({ path: file, content: fs.readFileSync(path.join(folder, file), "utf8") }));
}

/** Searched for, because the bundle and the source lie at different depths. */
function packageRoot(folder: string): string {
  return folder === "/" || fs.existsSync(path.join(folder, "systemd", "agentcron-tick.timer"))
    ? folder
    : packageRoot(path.dirname(folder));
}

/** The skills, placed for each agent that this user has. */
export function planSkills(home: string, env: NodeJS.ProcessEnv): TextFile[] {
  const skills = readPackageFolder("skills");
  return Object.values(AGENTS)
    .map((agent) => agent.settingsDir?.(env, home) ?? agentDir(agent, env, home))
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => skills.map((skill) => ({ ...skill, path: path.join(folder, "skills", skill.path) })));
}

/** Whether the file holds text that we did not write: anything but these hashes. */
export function isUsersOwn(file: string, ...ourHashes: (string | undefined)[]): boolean {
  const content = readDocument(file);
  return content !== undefined && !ourHashes.includes(shortHash(content));
}
