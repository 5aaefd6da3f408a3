// Before an agent edits the user's own checkout, the uncommitted work there is kept under a ref.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { DAY_MS } from "../../../src/base/duration.ts";
import { quoteCommand } from "../../../src/base/quote.ts";
import { plural } from "../../../src/base/text.ts";
import { localDate } from "../../../src/base/time.ts";
import type { WorkContext } from "../../../src/context.ts";
import { ifPresent, realPath } from "../../../src/os/files.ts";
import { type Checkout, commitTree, findCheckout, git, resolve, storeFiles } from "./repository.ts";

const REFS = "refs/agentcron/kept";
const KEEP_MS = 30 * DAY_MS;
const MAX_NAMED_FILES = 5;

/** Gives a function for after the run, which says how to get back what was overwritten, if anything was. */
export async function keepUncommitted({ settings, log, signal }: WorkContext, cwd: string, mayNameFiles: boolean) {
  const checkout = await findCheckout(cwd);
  if (!checkout) return undefined;
  // In a home that is a repository, for its dotfiles, everything that the user owns is untracked.
  if (checkout.top === realPath(settings.home)) checkout.part = realPath(cwd);
  await dropOldCopies(checkout);
  const head = await resolve(checkout, "HEAD");
  const tree = await storeCheckout(checkout, signal);
  const uncommitted = new Set(await listChanges(checkout, head ?? (await git(checkout, ["mktree"])), tree));
  if (uncommitted.size === 0) return undefined;
  const commit = await commitTree(checkout, tree, head, "Uncommitted work, kept by agentcron before an edit");
  const ref = `${REFS}/${localDate(Date.now())}-${commit.slice(0, 7)}`;
  await git(checkout, ["update-ref", ref, commit]);
  log.info(`Kept the uncommitted work in ${checkout.top} as ${ref}`);

  return async () => {
    const changed = await listChanges(checkout, tree, await storeCheckout(checkout), "--diff-filter=a");
    const lost = changed.filter((file) => uncommitted.has(file));
    if (lost.length === 0) return undefined;
    const files = mayNameFiles && lost.length <= MAX_NAMED_FILES ? lost : ["FILE"];
    const place = mayNameFiles ? ["-C", checkout.top] : [];
    const command = quoteCommand(["git", ...place, "restore", "--source", ref, "--", ...files]);
    return `It changed ${plural(lost.length, "file")} with uncommitted work, which \`${command}\` brings back.`;
  };
}

async function storeCheckout(checkout: Checkout, signal?: AbortSignal): Promise<string> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-index-"));
  const index = path.join(folder, "index");
  try {
    // With the user's index and its time, git reads only the files that have changed.
    ifPresent(() => fs.cpSync(path.join(checkout.gitDir, "index"), index, { preserveTimestamps: true }));
    return await storeFiles({ ...checkout, index }, signal);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function listChanges(checkout: Checkout, from: string, to: string, ...flags: string[]): Promise<string[]> {
  const listing = await git(checkout, ["diff-tree", "-r", "-z", "--name-only", ...flags, from, to]);
  return listing.split("\0").filter(Boolean);
}

async function dropOldCopies(checkout: Checkout): Promise<void> {
  const listing = await git(checkout, ["for-each-ref", "--format=%(committerdate:unix) %(refname)", REFS]);
  for (const [seconds, ref] of listing.split("\n").map((line) => line.split(" "))) {
    if (ref && Date.now() - Number(seconds) * 1000 > KEEP_MS) await git(checkout, ["update-ref", "-d", ref]);
  }
}
