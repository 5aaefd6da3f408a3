// A run's own worktree. Its record and index lie beside it, out of the agent's reach, so any later run can finish for it.
import fs from "node:fs";
import path from "node:path";
import { Failure } from "../../../src/base/errors.ts";
import { statePath } from "../../../src/base/paths.ts";
import { localDate } from "../../../src/base/time.ts";
import type { WorkContext } from "../../../src/context.ts";
import { listFolder, makePrivateFolder, realPath } from "../../../src/os/files.ts";
import { peekState, type StateFormat, writeState } from "../../../src/os/versioned.ts";
import { runCommand } from "../input.ts";
import type { PromptSettings } from "../options.ts";
import {
  type Checkout,
  commitTree,
  filtersOff,
  findCheckout,
  git,
  gitBytes,
  resolve,
  storeFiles,
} from "./repository.ts";

export interface Worktree {
  /** The user's own. */
  checkout: Checkout;
  top: string;
  /** Where the agent works. */
  cwd: string;
  /** The commit that it began at. */
  base: string;
  /** For the branch, and the commit. */
  name: string;
  message: string;
  /** The tree and the nested repositories after `setup`. Absent while it holds no work: before then, and during removal. */
  start?: { tree: string; nested: string[] };
  saved?: { branch: string; commit: string };
}

const FORMAT: StateFormat<Worktree> = {
  check: ({ version: _, ...stored }) =>
    [stored.top, stored.base].every((field) => typeof field === "string") ? (stored as unknown as Worktree) : undefined,
};

export const worktreeFolder = (llmDir: string, id = "") => statePath(realPath(llmDir), "worktrees", id);
export const readWorktree = (folder: string) => peekState(path.join(folder, "worktree.json"), FORMAT);
const record = (folder: string, worktree: Worktree) => writeState(path.join(folder, "worktree.json"), FORMAT, worktree);

/** The agent can rewrite the worktree's own link to git, so that is never followed. */
const filesOf = (folder: string, { checkout, top }: Worktree) => ({ ...checkout, top, index: `${folder}/index` });

export function listWorktreeFolders(llmDir: string): string[] {
  return listFolder(worktreeFolder(llmDir)).flatMap((one) =>
    one.isDirectory() ? worktreeFolder(llmDir, one.name) : [],
  );
}

type Plan = Pick<Worktree, "cwd" | "name" | "message"> & NonNullable<PromptSettings["worktree"]>;

export async function createWorktree(context: WorkContext, folder: string, plan: Plan): Promise<Worktree> {
  const { signal } = context;
  const checkout = await findCheckout(plan.cwd);
  const base = checkout && (await resolve(checkout, "HEAD"));
  if (!checkout || !base)
    throw new Failure(`A worktree needs a git repository with a commit, and ${plan.cwd} is in none.`);
  // The path repeats the checkout's, which tells a session's project, and whether it is excluded, for good.
  const top = path.join(folder, checkout.top);
  const cwd = path.join(top, path.relative(checkout.top, realPath(plan.cwd)));
  const name = `agentcron/${plan.name.replace(/[.:]+/g, "-")}-${localDate(Date.now())}`;
  const worktree: Worktree = { checkout, top, cwd, base, name, message: plan.message };
  record(folder, worktree);
  await git(checkout, ["worktree", "add", "--detach", top, base], { signal });
  const files = filesOf(folder, worktree);
  fs.cpSync(`${(await findCheckout(top))?.gitDir}/index`, files.index, { preserveTimestamps: true });
  makePrivateFolder(cwd);
  if (plan.setup) await runCommand(context, "setup", plan.setup, cwd);
  worktree.start = { tree: await storeFiles(files, signal), nested: await listNested(files) };
  record(folder, worktree);
  return worktree;
}

/** Commits what the agent changed, and unless the worktree `stays`, removes it. Gives the branch and the lines changed. */
export async function closeWorktree(folder: string, stays = false): Promise<string | undefined> {
  const worktree = readWorktree(folder);
  if (!worktree && fs.existsSync(`${folder}/index`)) throw new Failure("Its record is damaged.");
  const result = worktree && fs.existsSync(worktree.top) ? await commitChanges(folder, worktree) : undefined;
  if (stays) return result;
  if (worktree) {
    record(folder, { ...worktree, start: undefined });
    fs.rmSync(worktree.top, { recursive: true, force: true, maxRetries: 3 });
    // Git may never have heard of it, or the repository may have gone.
    await git(worktree.checkout, ["worktree", "remove", "--force", "--force", worktree.top]).catch(() => {});
  }
  fs.rmSync(folder, { recursive: true, force: true });
  return result;
}

async function commitChanges(folder: string, worktree: Worktree): Promise<string | undefined> {
  const { checkout, start, base, saved, message } = worktree;
  if (!start) return undefined;
  const files = filesOf(folder, worktree);
  // A git that was killed leaves its lock behind.
  for (const stale of ["index.lock", "branch-index.lock"]) fs.rmSync(path.join(folder, stale), { force: true });
  // Git would leave out the files of a repository that the agent has made.
  const findMade = async () => (await listNested(files)).find((nested) => !start.nested.includes(nested));
  for (let made = await findMade(); made; made = await findMade()) {
    fs.rmSync(path.join(files.top, made, ".git"), { recursive: true });
  }
  // A sandbox that was killed leaves its mount points behind, as empty files that nobody may write.
  for (const file of (await listUntracked(files)).map((name) => path.join(files.top, name))) {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0) fs.rmSync(file);
  }
  const changes = await gitBytes(files, ["diff-tree", "-r", "-z", start.tree, await storeFiles(files)]);
  if (changes.length === 0 && !saved) return undefined;

  // Only those changes are laid over the base, so that nothing of `setup` is committed.
  const branchFiles = { ...files, index: `${folder}/branch-index` };
  const entries = changes.toString("latin1").replace(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+\0)/g, "$1 $2\t$3");
  const settings = await filtersOff(checkout);
  await git(branchFiles, ["read-tree", base], { settings });
  await git(branchFiles, ["update-index", "-z", "--index-info"], { settings, input: Buffer.from(entries, "latin1") });
  const commit = await commitTree(checkout, await git(branchFiles, ["write-tree"], { settings }), base, message);
  const branch = await pointBranch(worktree, commit);
  record(folder, { ...worktree, saved: { branch, commit } });
  const counts = await git(checkout, ["diff-tree", "-r", "--numstat", base, commit]);
  const sum = (column: number) =>
    counts.split("\n").reduce((all, line) => all + (Number(line.split("\t")[column]) || 0), 0);
  return `${branch} +${sum(0)} −${sum(1)}.`;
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

const listUntracked = async (files: Checkout) =>
  (await git(files, ["ls-files", "-z", "--others", "--exclude-standard"])).split("\0");
const listNested = async (files: Checkout) => (await listUntracked(files)).filter((entry) => entry.endsWith("/"));
