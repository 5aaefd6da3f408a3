import fs from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { agentDir } from "../agents/sources.ts";
import { shortHash } from "../base/hash.ts";
import { readDocument } from "../os/files.ts";
import { readPackageFolder, type TextFile } from "./package-files.ts";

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
