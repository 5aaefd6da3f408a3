// The repository that a directory belongs to. If the directory has gone, its path has to tell.

import os from "node:os";
import path from "node:path";
import { ifReadable } from "../base/errors.ts";
import { getOrMake } from "../base/group.ts";
import { abbreviateHome, fromRoot, inOwnCheckout, isWithin } from "../base/paths.ts";
import { oneLine } from "../base/text.ts";
import { readDocument, statIfPresent } from "../os/files.ts";
import type { Redact } from "../redact/redactor.ts";

export interface Project {
  name: string;
  /** The top of the checkout, from which files are named. In a worktree, the worktree's. */
  root: string;
}

const HOME = /^(?:\/(?:home|Users)\/[^/]+|\/root)(?=\/|$)/;
/** Where tools keep worktrees. Each matches up to the worktree's top, and captures the repository's name. */
const WORKTREES = [
  /^~\/\.[^/]+\/worktrees\/[\da-f]{4,8}\/([^/]+)/,
  /^~\/(?:\.[^/]+\/worktrees|\.?(?:[\w-]+-)?worktrees|conductor\/workspaces)\/([^/]+)\/[^/]+/,
  /^.*\/([^/.~][^/]*)\/(?:\.[^/]+\/worktrees|\.?worktrees|\.trees|\.conductor)\/[^/]+/,
  /^.*\/([^/]+)[.-]worktrees\/[^/]+/,
];
/** Every one of those has this in it, and most paths do not. */
const WORKTREE_SIGN = /trees|conductor/;
/** Folders that no repository is named after. */
const SUBFOLDERS =
  /(?<!^~|^)(?:\/(?:(?:packages|crates)\/[^/]+|src|lib|tests?|__tests__|docs|scripts|components|utils|internal|pkg|cmd|frontend|backend))+$/;

const known = new Map<string, Project>();

/** `repository` is the name that the client recorded, if it did. */
export function projectOf({ cwd, repository }: { cwd?: string; repository?: string }): Project | undefined {
  if (cwd === undefined) return undefined;
  const own = inOwnCheckout(cwd);
  const origin = own === cwd ? undefined : projectOf({ cwd: own, repository });
  if (origin) return { name: origin.name, root: cwd.slice(0, -own.length) + origin.root };
  const find = () => ifReadable(() => findCheckout(cwd)) ?? guessFromPath(cwd, repository);
  return getOrMake(known, `${cwd}\0${repository}`, find);
}

function findCheckout(cwd: string): Project | undefined {
  if (!path.isAbsolute(cwd)) return undefined;
  // A home that is itself a repository, for its dotfiles, is not every folder's project.
  for (let root = cwd; root !== "/" && root !== os.homedir(); root = path.dirname(root)) {
    const git = statIfPresent(path.join(root, ".git"));
    if (!git) continue;
    // A worktree that has been removed leaves only the repository around it to be found.
    if ((inWorktree(cwd)?.root.length ?? 0) > root.length && !statIfPresent(cwd)) return undefined;
    const link = git.isFile() ? readDocument(path.join(root, ".git")) : undefined;
    const main = /^gitdir: (.+?)(?:\/\.git|\/\.bare|\.git)?\/worktrees\/[^/]+$/m.exec(link ?? "")?.[1];
    return { name: path.basename(path.resolve(root, main ?? "")), root };
  }
  return statIfPresent(cwd) ? (inWorktree(cwd) ?? { name: path.basename(cwd), root: cwd }) : undefined;
}

function guessFromPath(cwd: string, repository: string | undefined): Project {
  const [home, rest] = splitHome(cwd);
  const root = rest.replace(SUBFOLDERS, "").replace(/^~/, () => home);
  const worktree = inWorktree(cwd);
  // A worktree that is named after a branch with a slash lies deeper than its layout says.
  const top = worktree && !isWithin(worktree.root, root) ? worktree.root : root;
  return { name: repository ?? worktree?.name ?? path.basename(root), root: top };
}

function inWorktree(cwd: string): Project | undefined {
  if (!WORKTREE_SIGN.test(cwd)) return undefined;
  const [home, rest] = splitHome(cwd);
  const [top, name] = WORKTREES.map((layout) => layout.exec(rest)).find(Boolean) ?? [];
  return top && name ? { name, root: top.replace(/^~/, () => home) } : undefined;
}

/** The session may be from another machine, whose home is not this one's. */
function splitHome(cwd: string): [home: string, abbreviated: string] {
  const home = isWithin(os.homedir(), cwd) ? os.homedir() : HOME.exec(cwd)?.[0];
  return home ? [home, abbreviateHome(cwd, home)] : ["", cwd];
}

/** Redacted as part of its path, since a rule may need more of that than the name. */
export function projectName(place: { cwd?: string; repository?: string }, redact: Redact): string | undefined {
  const { name, root } = projectOf(place) ?? {};
  return name && root && oneLine(name === path.basename(root) ? path.basename(redact(root)) : redact(name));
}

/** Names redacted paths from the top of their checkout, which may be a worktree that the session moved to or reached into. */
export function fileNamer(facts: { cwd?: string; directories: string[] }, redact: Redact): (file: string) => string {
  const own = projectOf(facts);
  const others = facts.directories.flatMap((cwd) =>
    cwd !== facts.cwd && inWorktree(cwd) ? (projectOf({ cwd }) ?? []) : [],
  );
  const roots = [own ?? [], others].flat().map(({ root }) => redact(root));
  return (file) => {
    const worktree = inWorktree(file);
    const [root = "/"] = [...roots, ...(worktree && worktree.name === own?.name ? [worktree.root] : [])]
      .filter((top) => file.startsWith(`${top}/`))
      .sort((a, b) => b.length - a.length);
    return fromRoot(file, root);
  };
}

/** Many repositories have a branch of such a name, so it tells neither the repository nor the work. */
export function isTrunk(branch: string): boolean {
  return /^(?:main|master|trunk|dev|develop|HEAD)$/.test(branch);
}
