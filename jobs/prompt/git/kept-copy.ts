// Before an agent edits the user's own checkout, the uncommitted work there is kept under a ref.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { DAY_MS } from "../../../src/base/duration.ts";
import { quoteCommand } from "../../../src/base/quote.ts";
import { plural } from "../../../src/base/text.ts";
import { localDate } from "../../../src/base/time.ts";
import type { WorkContext } from "../../../src/context.ts";
import { ifPresent, realPath, removeTree } from "../../../src/os/files.ts";
import { sentences } from "../wording.ts";
import { type Checkout, commitTree, findCheckout, git, list, listInner, resolve, storeFiles } from "./repository.ts";

const REFS = "refs/agentcron/kept";
const KEEP_MS = 30 * DAY_MS;
const MAX_NAMED_FILES = 5;
const CHANGED = ["diff-tree", "-r", "-z", "--name-only"];

/** Gives a function for after the run, which says how to get back what was overwritten, if anything was. */
export async function keepUncommitted(context: WorkContext, cwd: string, mayNameFiles: boolean) {
  const outer = await findCheckout(cwd);
  // In a home that is a repository, for its dotfiles, everything that the user owns is untracked.
  if (outer?.top === realPath(context.settings.home)) outer.part = realPath(cwd);
  const checkouts = outer ? [outer] : [];
  const tellers: (() => Promise<string | undefined>)[] = [];
  for (const checkout of checkouts) {
    const tell = await keepCheckout(context, checkout, mayNameFiles);
    if (tell) tellers.push(tell);
    for (const folder of await listInner(checkout)) {
      const inner = await findCheckout(folder);
      if (inner?.top === folder) checkouts.push(inner);
    }
  }
  return async () => sentences(...(await Promise.all(tellers.map((tell) => tell()))));
}

async function keepCheckout({ log, signal }: WorkContext, checkout: Checkout, mayNameFiles: boolean) {
  await dropOldCopies(checkout);
  const head = await resolve(checkout, "HEAD");
  const tree = await storeCheckout({ ...checkout, signal });
  const uncommitted = new Set(await list(checkout, [...CHANGED, head ?? (await git(checkout, ["mktree"])), tree]));
  if (uncommitted.size === 0) return undefined;
  const commit = await commitTree(checkout, tree, head, "Uncommitted work, kept by agentcron before an edit");
  const ref = `${REFS}/${localDate(Date.now())}-${commit.slice(0, 7)}`;
  await git(checkout, ["update-ref", ref, commit]);
  log.info(`Kept the uncommitted work in ${checkout.top} as ${ref}`);

  return async () => {
    const changed = await list(checkout, [...CHANGED, "--diff-filter=a", tree, await storeCheckout(checkout)]);
    const lost = changed.filter((file) => uncommitted.has(file));
    if (lost.length === 0) return undefined;
    const files = mayNameFiles && lost.length <= MAX_NAMED_FILES ? lost : ["FILE"];
    const place = mayNameFiles ? ["-C", checkout.top] : [];
    const command = quoteCommand(["git", ...place, "restore", "--source", ref, "--", ...files]);
    return `It changed ${plural(lost.length, "file")} with uncommitted work, which \`${command}\` brings back.`;
  };
}

function storeCheckout(checkout: Checkout): Promise<string> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-index-"));
  const index = path.join(folder, "index");
  // With the user's index and its time, git reads only the files that have changed.
  ifPresent(() => fs.cpSync(path.join(checkout.gitDir, "index"), index, { preserveTimestamps: true }));
  return storeFiles({ ...checkout, index }).finally(() => removeTree(folder));
}

async function dropOldCopies(checkout: Checkout): Promise<void> {
  const listing = await git(checkout, ["for-each-ref", "--format=%(committerdate:unix) %(refname)", REFS]);
  for (const [seconds, ref] of listing.split("\n").map((line) => line.split(" "))) {
    if (ref && Date.now() - Number(seconds) * 1000 > KEEP_MS) await git(checkout, ["update-ref", "-d", ref]);
  }
}
