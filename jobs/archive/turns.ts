// One writer at a time. A lock only holds among the processes of one machine, so machines that share an archive, as on
// a NAS, also take turns through a file each in the archive's folder.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE_MS } from "../../src/base/duration.ts";
import { Failure } from "../../src/base/errors.ts";
import { shortHash } from "../../src/base/hash.ts";
import type { WorkContext } from "../../src/context.ts";
import { listPaths, makePrivateFolder, removeTree, statIfPresent } from "../../src/os/files.ts";
import { resourceLockFolder, withLock } from "../../src/os/lock.ts";
import { prepareArchive } from "./folders.ts";

const PREFIX = ".agentcron-writer-";
/** A writer that has shown no sign of life for this long was killed, or is asleep. */
const STALE_MS = 5 * MINUTE_MS;
const SIGN_OF_LIFE_MS = 10_000;

/** `work` calls `keepTurn` between its steps, which throws if another machine has taken over. */
export function withArchive<T>(dir: string, context: WorkContext, work: (keepTurn: () => void) => T | Promise<T>) {
  const lock = resourceLockFolder(dir);
  const own = path.join(dir, PREFIX + shortHash(`${os.hostname()} ${lock}`));
  let keptMs = Date.now();
  const keepTurn = () => {
    if (Math.abs(Date.now() - keptMs) < SIGN_OF_LIFE_MS) return;
    keptMs = Date.now();
    if (!fs.existsSync(own)) throw new Failure(`Another machine took over ${dir}. The next run goes on from here.`);
    fs.utimesSync(own, new Date(), new Date());
  };
  return withLock(lock, context, async () => {
    if (fs.lstatSync(dir, { throwIfNoEntry: false }) && !statIfPresent(dir)?.isDirectory())
      throw new Failure(`${dir} is neither a folder nor a link to one. Mount its disk, or set the archive's "dir".`);
    makePrivateFolder(dir);
    try {
      for (let tries = 0; !takeTurn(own); tries++) {
        if (tries === 0) context.log.info(`Waiting for another machine that is writing to ${dir}.`);
        await sleep(100 + Math.random() * 400);
        context.signal.throwIfAborted();
      }
      prepareArchive(dir);
      return await work(keepTurn);
    } finally {
      removeTree(own);
    }
  });
}

/** Each machine announces itself before it looks, so two can never both see nobody. */
function takeTurn(own: string): boolean {
  fs.writeFileSync(own, "", { mode: 0o600 });
  const others = listPaths(path.dirname(own)).filter((file) => file !== own && path.basename(file).startsWith(PREFIX));
  const stale = others.filter((file) => Math.abs(Date.now() - (statIfPresent(file)?.mtimeMs ?? Date.now())) > STALE_MS);
  for (const file of others.length > 0 ? [own, ...stale] : []) removeTree(file);
  return others.length === 0;
}
