import { tolerate } from "../base/errors.ts";
import { statIfPresent } from "../os/files.ts";
import { extendLock, lockHolder, resourceLockFolder } from "../os/lock.ts";
import { type Config, LOAD_LIMIT_MS } from "./config.ts";
import { type LoadOptions, loadConfig } from "./load.ts";

const claimsOf = (file: string) => resourceLockFolder(`${file}.loading`);

/** Only for a process that leads its own group, and has taken no slot yet. */
export async function loadWatched(file: string, options: LoadOptions): Promise<Config> {
  const claim = tolerate(() => extendLock(claimsOf(file), process.pid));
  return loadConfig(file, options).finally(claim?.release);
}

/** True if there was such a load. */
export function endStuckLoad(file: string): boolean {
  const folder = claimsOf(file);
  const pid = lockHolder(folder);
  if (!pid || Date.now() - (statIfPresent(folder)?.mtimeMs ?? Date.now()) < LOAD_LIMIT_MS) return false;
  process.kill(-pid, "SIGKILL");
  return true;
}
