// A run's own worktree. Its record and index lie beside it, out of the agent's reach, so any later run can finish for it.

import fs from "node:fs";
import path from "node:path";
import { describeError, Failure } from "../../../src/base/errors.ts";
import { inOwnCheckout, isWithin, statePath } from "../../../src/base/paths.ts";
import { localDate } from "../../../src/base/time.ts";
import type { Settings, WorkContext } from "../../../src/context.ts";
import { findHolders } from "../../../src/live/status.ts";
import { listFolder, listPaths, makePrivateFolder, realPath, removeTree } from "../../../src/os/files.ts";
import { lockHolder, tryLock, waitForLock } from "../../../src/os/lock.ts";
import { formatWhere, peekState, writeState } from "../../../src/os/versioned.ts";
import { readPrompt, runCommand } from "../input.ts";
import { listQueue, newId, type Task } from "../queue/store.ts";
import { firstLine } from "../wording.ts";
import { type Start, saveChanges, storeStart } from "./branch.ts";
import { type Checkout, findCheckout, git, resolve } from "./repository.ts";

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
  /** As it was after `setup`. Absent while it holds no work: before then, and during removal. */
  start?: Start;
  saved?: { branch: string; commit: string };
}

const FORMAT = formatWhere<Worktree>(({ top, base }) => typeof top === "string" && typeof base === "string");

const folderOf = ({ llmDir }: Settings, id = "") => statePath(realPath(llmDir), "worktrees", id);
const read = (folder: string) => peekState(`${folder}/worktree.json`, FORMAT);
const record = (folder: string, worktree: Worktree) => writeState(`${folder}/worktree.json`, FORMAT, worktree);
/** The agent can rewrite the worktree's own link to git, so that is never followed. */
const filesOf = (folder: string, { checkout, top }: Worktree) => ({ ...checkout, top, index: `${folder}/index` });

/** `close` says what became of the files. The worktree `stays` for a run that will go on. */
export async function openWorktree(context: WorkContext, task: Task, origin: string) {
  const worktreeId = task.cutOff?.worktreeId ?? newId();
  const folder = folderOf(context.settings, worktreeId);
  const lock = await waitForLock(`${folder}/lock`, context);
  const close = async (stays?: boolean) => (await finish(folder, stays).finally(lock.release)) || "No file changed.";
  try {
    const { checkout, cwd } = (task.cutOff ? read(folder) : await create(context, task, folder, origin)) ?? {};
    if (!checkout || !cwd) throw new Failure("Its worktree has been removed, so it cannot go on.");
    const gitDir = await git(checkout, ["rev-parse", "--path-format=absolute", "--git-common-dir"]);
    return { cwd, worktree: { origin: inOwnCheckout(cwd), gitDir }, worktreeId, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function create(context: WorkContext, { job = "prompt", options }: Task, folder: string, origin: string) {
  const { signal, redact } = context;
  const checkout = await findCheckout(origin);
  const base = checkout && (await resolve(checkout, "HEAD"));
  if (!base) throw new Failure(`A worktree needs a git repository with a commit, and ${origin} is in none.`);
  // The path repeats the checkout's, which tells a session's project, and whether it is excluded, for good.
  const top = path.join(folder, checkout.top);
  const cwd = path.join(top, path.relative(checkout.top, realPath(origin)));
  const name = `agentcron/${job.replace(/[.:]+/g, "-")}-${localDate(Date.now())}`;
  const worktree = { checkout, top, cwd, base, name, message: firstLine(readPrompt(options), redact) };
  record(folder, worktree);
  await git({ ...checkout, signal }, ["worktree", "add", "--detach", top, base]);
  const files = filesOf(folder, worktree);
  fs.cpSync(`${(await findCheckout(top))?.gitDir}/index`, files.index, { preserveTimestamps: true });
  makePrivateFolder(cwd);
  if (options.worktree?.setup) await runCommand(context, "setup", options.worktree.setup, cwd);
  record(folder, { ...worktree, start: await storeStart({ ...files, signal }) });
  return worktree;
}

/** Saves what the agent changed and says where, and unless the worktree `stays`, removes it. */
async function finish(folder: string, stays = false): Promise<string | undefined> {
  try {
    const worktree = read(folder);
    if (!worktree && fs.existsSync(`${folder}/index`)) throw new Failure("Its record is damaged.");
    // A git that was killed leaves its lock behind.
    for (const lock of listPaths(folder, /\.lock$/)) fs.rmSync(lock);
    const start = worktree && fs.existsSync(worktree.top) ? worktree.start : undefined;
    const changes = worktree && start && (await saveChanges(filesOf(folder, worktree), worktree, start));
    if (worktree) record(folder, { ...worktree, saved: changes?.saved, start: stays ? start : undefined });
    if (stays) return changes?.said;
    if (worktree) {
      fs.rmSync(worktree.top, { recursive: true, force: true, maxRetries: 3 });
      // Git may never have heard of it, or the repository may have gone.
      await git(worktree.checkout, ["worktree", "remove", "--force", "--force", worktree.top]).catch(() => {});
    }
    removeTree(folder);
    return changes?.said;
  } catch (error) {
    const cause = describeError(error);
    throw new Failure(`A worktree is left in ${folder}, and may hold work that is on no branch. ${cause}`);
  }
}

/** The worktrees that no run is using, or waits to go on in. */
export function listLeftOver(settings: Settings): string[] {
  const isAwaited = (id: string) => listQueue(settings).some(({ cutOff }) => cutOff?.worktreeId === id);
  return listFolder(folderOf(settings))
    .filter((one) => one.isDirectory() && !lockHolder(`${folderOf(settings, one.name)}/lock`) && !isAwaited(one.name))
    .map(({ name }) => folderOf(settings, name));
}

/** Finishes for the runs that were killed, or will not go on after all. */
export async function recoverWorktrees({ settings, log, notify }: WorkContext): Promise<void> {
  for (const folder of listLeftOver(settings)) {
    // The user may have resumed its session by hand.
    const live = [...(await findHolders(settings.sources)).values()];
    const lock = !live.some(({ cwd }) => cwd && isWithin(folder, cwd)) && (await tryLock(`${folder}/lock`));
    if (!lock) continue;
    const said = await finish(folder)
      .catch((error) => log.warn(error.message))
      .finally(lock.release);
    if (!said) continue;
    const message = `The work of a prompt that did not finish was kept. ${said}`;
    log.warn(message);
    await notify("prompt", message);
  }
}
