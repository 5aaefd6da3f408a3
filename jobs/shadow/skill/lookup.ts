// From what the user typed to a skill's folder. There is no default and no near match.

import fs from "node:fs";
import path from "node:path";
import { AGENTS, agentOf } from "../../../src/agents/registry.ts";
import { UsageError } from "../../../src/base/errors.ts";
import { abbreviateHome, ancestry, expandHome } from "../../../src/base/paths.ts";
import type { Settings } from "../../../src/context.ts";
import { listPaths, realPath } from "../../../src/os/files.ts";

export interface SkillSearch {
  settings: Pick<Settings, "home" | "sources">;
  cwd: string;
  skillsRoot?: string;
  /** The watched session. Its project and its agent's folders are searched first. */
  session?: { agent: string; cwd?: string };
}

const SKILL_FILE = "SKILL.md";
const SYSTEM_FOLDER = ".system";
const AGENT_FOLDERS = [...Object.values(AGENTS).flatMap(({ skillFolders = [] }) => skillFolders), ".agents"];
const PROTECTED = new Set(["seq", "shadow", "tune", "refine", "cron", "auto", "ship", "land"]);
const MAX_CANDIDATES = 40;

export function findSkillFolder(given: string, search: SkillSearch): string {
  const { home } = search.settings;
  const name = given.trim().replace(/^\$/, "");
  const asPath = path.resolve(search.cwd, expandHome(name, home));
  const folder = path.basename(asPath).toLowerCase() === SKILL_FILE.toLowerCase() ? path.dirname(asPath) : asPath;
  const roots = skillRoots(search);
  const skills = roots.flatMap(listSkills);
  const byName = skills.find(({ names }) => names.some((known) => known.toLowerCase() === name.toLowerCase()));
  if (byName) return byName.folder;
  if (name !== "" && skillFileIn(folder)) return folder;

  const names = [...new Set(skills.map((skill) => path.basename(skill.folder)))].sort();
  const shown = names.slice(0, MAX_CANDIDATES).join(", ") + (names.length > MAX_CANDIDATES ? ", …" : "");
  const places = roots.map((root) => abbreviateHome(root, home)).join(", ");
  // An unquoted $name reaches us as whatever the shell made of it.
  const problem = name === "" ? "--skill is empty (quote '$name' in a shell)." : `There is no skill "${name}".`;
  const help = names.length > 0 ? `Known skills: ${shown}` : `No skills were found in ${places}.`;
  throw new UsageError(`${problem} Give a skill's name, its folder or its ${SKILL_FILE}.\n${help}`);
}

/** The file is often saved as skill.md on systems that ignore case. */
export function skillFileIn(folder: string): string | undefined {
  const files = [SKILL_FILE, "skill.md", "Skill.md", "SKILL.MD"].map((name) => path.join(folder, name));
  return files.find((file) => fs.existsSync(file));
}

/** A link under another name is as protected as the folder that it leads to. */
export function isProtected(folder: string, alias: string | undefined): boolean {
  const spellings = [folder, realPath(folder)];
  const names = [...spellings.map((dir) => path.basename(dir)), alias ?? ""];
  const isSystem = spellings.some((dir) => dir.split(path.sep).includes(SYSTEM_FOLDER));
  return isSystem || names.some((name) => PROTECTED.has(name.toLowerCase()));
}

function skillRoots({ settings, cwd, skillsRoot, session }: SkillSearch): string[] {
  if (skillsRoot !== undefined) return [path.resolve(cwd, expandHome(skillsRoot, settings.home))];
  const own = session ? [`.${session.agent}`] : [];
  const projects = [session?.cwd ?? cwd, cwd].flatMap(upToRepositoryRoot).filter((dir) => dir !== settings.home);
  const inProjects = projects.flatMap((dir) => [...own, ...AGENT_FOLDERS].map((name) => path.join(dir, name)));
  const inHome = (names: string[]) => names.map((name) => path.join(settings.home, name));
  const settingsDirOf = (source: { agent: string; dir: string }) =>
    agentOf(source).settingsDir?.(process.env, settings.home) ?? source.dir;
  const ofUser = [
    ...settings.sources.filter(({ agent }) => agent === session?.agent).map(settingsDirOf),
    ...inHome(own),
    ...settings.sources.map(settingsDirOf),
    ...inHome(AGENT_FOLDERS.filter((name) => name.startsWith("."))),
  ];
  return [...new Set([...inProjects, ...ofUser].map((dir) => path.join(dir, "skills")))];
}

/** Outside a repository, only the directory itself. */
function upToRepositoryRoot(start: string): string[] {
  const dirs = ancestry(start).slice(0, -1);
  const root = dirs.findIndex((dir) => fs.existsSync(path.join(dir, ".git")));
  return root < 0 ? [start] : dirs.slice(0, root + 1);
}

function listSkills(root: string): { folder: string; names: string[] }[] {
  // The session's project may belong to another user, and a folder that we may not enter reads as missing.
  const parents = [root, path.join(root, SYSTEM_FOLDER)].filter((dir) => fs.existsSync(dir));
  const folders = parents.flatMap((dir) => listPaths(dir)).filter(skillFileIn);
  return folders.map((folder) => ({ folder, names: [path.basename(folder), path.relative(root, folder)] }));
}
