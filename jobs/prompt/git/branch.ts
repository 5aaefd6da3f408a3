// Turns what an agent changed in its worktree into a branch, and keeps what no branch can hold.

import fs from "node:fs";
import path from "node:path";
import { sumOf } from "../../../src/base/group.ts";
import { plural } from "../../../src/base/text.ts";
import { sentences } from "../wording.ts";
import { commitTree, git, gitBytes, list, listInner, resolve, storeFiles, UNTRACKED } from "./repository.ts";
import type { Worktree } from "./worktree.ts";

type Files = Parameters<typeof storeFiles>[0];
export type Start = Awaited<ReturnType<typeof storeStart>>;

/** What the agent is given, against which its changes are told. */
export async function storeStart(files: Files) {
  return { tree: await storeFiles(files), nested: await listNested(files), inner: await storeInner(files) };
}

/** Says where the changes are, if there are any. `saved` is the branch. */
export async function saveChanges(files: Files, worktree: Worktree, start: Start) {
  // Git would leave out the files of a repository that the agent has made.
  const findMade = async () => (await listNested(files)).find((nested) => !start.nested.includes(nested));
  for (let made = await findMade(); made; made = await findMade()) {
    fs.rmSync(path.join(files.top, made, ".git"), { recursive: true });
  }
  // A sandbox that was killed leaves its mount points behind, as empty files that nobody may write.
  for (const file of (await list(files, UNTRACKED)).map((name) => path.join(files.top, name))) {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0) fs.rmSync(file);
  }
  const changes = await gitBytes(files, ["diff-tree", "-r", "-z", start.tree, await storeFiles(files)]);
  const aside = await keepInnerChanges(files, start);
  if (changes.length === 0 && !worktree.saved) return { said: aside };

  // Only those changes are laid over the base, so that nothing of `setup` is committed.
  const { base, message } = worktree;
  const branchFiles = { ...files, index: `${files.index}-branch` };
  const entries = changes.toString("latin1").replace(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+\0)/g, "$1 $2\t$3");
  await git(branchFiles, ["read-tree", base]);
  await git(branchFiles, ["update-index", "-z", "--index-info"], Buffer.from(entries, "latin1"));
  const commit = await commitTree(files, await git(branchFiles, ["write-tree"]), base, message);
  const branch = await pointBranch(worktree, commit);
  const counts = (await git(files, ["diff-tree", "-r", "--numstat", base, commit])).split("\n");
  const sum = (column: number) => sumOf(counts, (line) => Number(line.split("\t")[column]) || 0);
  const unfiltered = await warnOfFilters(files, base, commit);
  return { saved: { branch, commit }, said: sentences(`${branch} +${sum(0)} −${sum(1)}.`, unfiltered, aside) };
}

/** The branch of a run that goes on is moved, unless the user has changed it or checked it out. */
async function pointBranch({ checkout, name, saved }: Worktree, commit: string): Promise<string> {
  const tipOf = (branch: string) => resolve(checkout, `refs/heads/${branch}`);
  if (saved && (await tipOf(saved.branch)) === saved.commit) {
    await git(checkout, ["branch", "--force", saved.branch, commit]).catch(() => {});
    if ((await tipOf(saved.branch)) === commit) return saved.branch;
  }
  let branch = name;
  for (let count = 2; await tipOf(branch); count++) branch = `${name}-${count}`;
  await git(checkout, ["branch", branch, commit]);
  return branch;
}

/** No filter is run, so a file that git-crypt or LFS would take lies in the commit as it is. */
async function warnOfFilters(files: Files, base: string, commit: string) {
  const names = await gitBytes(files, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", base, commit]);
  const rows = await list(files, ["check-attr", "-z", "--stdin", "filter"], names);
  const count = rows.filter((value, at) => at % 3 === 2 && !["unspecified", "unset"].includes(value)).length;
  const fix = "Before you push it, run `git add --renormalize .` there and amend.";
  return count > 0 && `It holds ${plural(count, "file")} as plain content, not through git-crypt or LFS. ${fix}`;
}

/** A branch holds only a submodule's commit, so the changes to its files get a commit and a ref of their own. */
async function keepInnerChanges(files: Files, start: Start): Promise<string> {
  const said: string[] = [];
  for (const [folder, tree] of Object.entries(await storeInner(files))) {
    const before = start.inner?.[folder] ?? (await git(files, ["mktree"]));
    if (tree === before) continue;
    const name = path.relative(files.top, folder);
    const commit = await commitTree(files, tree, await commitTree(files, before, undefined, name), `Change ${name}`);
    const ref = `agentcron/submodules/${commit.slice(0, 7)}`;
    await git(files, ["update-ref", `refs/${ref}`, commit]);
    said.push(`Its changes in a submodule are on no branch: \`git show --binary ${ref}\` prints their patch.`);
  }
  return said.join(" ");
}

/** The tree of each submodule and nested repository, by its folder. Their own git is never run. */
async function storeInner(files: Files): Promise<Record<string, string>> {
  const trees: Record<string, string> = {};
  for (const top of await listInner(files)) {
    const inner = { ...files, top, index: `${files.index}-inner` };
    fs.rmSync(inner.index, { force: true });
    Object.assign(trees, { [top]: await storeFiles(inner) }, await storeInner(inner));
  }
  return trees;
}

const listNested = async (files: Files) => (await list(files, UNTRACKED)).filter((entry) => entry.endsWith("/"));
