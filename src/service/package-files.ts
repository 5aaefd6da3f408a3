import fs from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { agentDir } from "../agents/sources.ts";
import type { Launch } from "./launch.ts";
import type { ServiceManager } from "./manager.ts";

export interface TextFile {
  path: string;
  content: string;
}

/** Every file under one of the package's own folders, with the path that a copy in `destination` would have. */
export function readPackageFolder(name: "systemd" | "launchd" | "skills", destination = ""): TextFile[] {
  const folder = path.join(packageRoot(import.meta.dirname), name);
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => !path.basename(file).startsWith(".") && fs.statSync(path.join(folder, file)).isFile())
    .sort()
    .map((file) => ({ path: path.join(destination, file), content: fs.readFileSync(path.join(folder, file), "utf8") }));
}

/** Searched for, because the bundle and the source lie at different depths. */
function packageRoot(folder: string): string {
  const isRoot = folder === "/" || fs.existsSync(path.join(folder, "systemd", "agentcron-tick.timer"));
  return isRoot ? folder : packageRoot(path.dirname(folder));
}

export function renderServiceFiles(manager: ServiceManager, launch: Launch): TextFile[] {
  const templates = readPackageFolder(manager.platform, manager.folder);
  return templates.map((template) => ({ ...template, content: manager.render(template.content, launch) }));
}

/** The skills, placed for each agent that this user has. */
export function planSkills(home: string, env: NodeJS.ProcessEnv): TextFile[] {
  return Object.values(AGENTS)
    .map((agent) => agent.settingsDir?.(env, home) ?? agentDir(agent, env, home))
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => readPackageFolder("skills", path.join(folder, "skills")));
}
