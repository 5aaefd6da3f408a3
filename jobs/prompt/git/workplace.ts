// Where a run works, and what is done there before and after it so that no work is lost, the user's or the agent's.

import path from "node:path";
import type { HeadlessRequest } from "../../../src/agents/agent.ts";
import { describeError, Failure } from "../../../src/base/errors.ts";
import { inOwnCheckout, isWithin } from "../../../src/base/paths.ts";
import type { Settings, WorkContext } from "../../../src/context.ts";
import { findHolders } from "../../../src/live/status.ts";
import { lockHolder, tryLock, waitForLock } from "../../../src/os/lock.ts";
import { readPrompt } from "../input.ts";
import { listQueue, newId, type Task } from "../queue/store.ts";
import type { Target } from "../target.ts";
import { firstLine } from "../wording.ts";
import { keepUncommitted } from "./kept-copy.ts";
import { git } from "./repository.ts";
import { closeWorktree, createWorktree, listWorktreeFolders, readWorktree, worktreeFolder } from "./worktree.ts";

export interface Workplace extends Pick<HeadlessRequest, "cwd" | "worktree"> {
  worktreeId?: string;
  /** Says what became of the files, if there is anything to say. A worktree `stays` for a run that will go on. */
  close(stays?: boolean): Promise<string | undefined>;
}

const lockOf = (folder: string) => path.join(folder, "lock");

export async function openWorkplace(context: WorkContext, task: Task, target: Target): Promise<Workplace> {
  const { job = "prompt", options, cutOff } = task;
  const { cwd, isExcluded } = target;
  await recoverWorktrees(context);
  if (!options.worktree) {
    const sayWhatWasLost = options.allow === "edit" ? await keepUncommitted(context, cwd, !isExcluded) : undefined;
    return { cwd, close: async () => sayWhatWasLost?.() };
  }
  const worktreeId = cutOff?.worktreeId ?? newId();
  const folder = worktreeFolder(context.settings.llmDir, worktreeId);
  const lock = await waitForLock(lockOf(folder), context);
  const close = (stays?: boolean) => closeOrExplain(folder, stays).finally(lock.release);
  try {
    const worktree = cutOff
      ? readWorktree(folder)
      : await createWorktree(context, folder, {
          ...options.worktree,
          cwd,
          name: job,
          message: firstLine(readPrompt(options), context.redact),
        });
    if (!worktree) throw new Failure("Its worktree has been removed, so it cannot go on.");
    const gitDir = await git(worktree.checkout, ["rev-parse", "--path-format=absolute", "--git-common-dir"]);
    const closeAndSay = async (stays?: boolean) => (await close(stays)) ?? "No file changed.";
    return {
      cwd: worktree.cwd,
      worktree: { origin: inOwnCheckout(worktree.cwd), gitDir },
      worktreeId,
      close: closeAndSay,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The worktrees that no run is using, or waits to go on in. */
export function listLeftOver(settings: Settings): string[] {
  const isAwaited = (folder: string) =>
    listQueue(settings).some(({ cutOff }) => cutOff?.worktreeId === path.basename(folder));
  return listWorktreeFolders(settings.llmDir).filter((folder) => !lockHolder(lockOf(folder)) && !isAwaited(folder));
}

/** Finishes for the runs that were killed, or will not go on after all. */
export async function recoverWorktrees({ settings, log, notify }: WorkContext): Promise<void> {
  for (const folder of listLeftOver(settings)) {
    // The user may have resumed its session by hand.
    const live = [...(await findHolders(settings.sources)).values()];
    const lock = !live.some(({ cwd }) => cwd && isWithin(folder, cwd)) && (await tryLock(lockOf(folder)));
    if (!lock) continue;
    const branch = await closeOrExplain(folder)
      .catch((error) => log.warn(error.message))
      .finally(lock.release);
    if (!branch) continue;
    const message = `The work of a prompt that did not finish is on ${branch}`;
    log.warn(message);
    await notify("prompt", message);
  }
}

function closeOrExplain(folder: string, stays?: boolean): Promise<string | undefined> {
  return closeWorktree(folder, stays).catch((error) => {
    throw new Failure(
      `A worktree is left in ${folder}, and may hold work that is on no branch. ${describeError(error)}`,
    );
  });
}
