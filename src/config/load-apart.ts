// Loads a script config in a process that can be killed. Nothing less can end one that spins, or that blocks in a call
// such as `execSync` of a locked password manager.
import fs from "node:fs";
import os from "node:os";
import { text } from "node:stream/consumers";
import { describeError, tolerate } from "../base/errors.ts";
import { parseObject } from "../base/json.ts";
import { finishesWithin } from "../os/awake-timer.ts";
import { replaceEnvironment } from "../os/exec.ts";
import { statIfPresent } from "../os/files.ts";
import { extendLock, lockHolder, resourceLockFolder } from "../os/lock.ts";
import { followLines } from "../os/output-lines.ts";
import { CHANNEL_DESCRIPTOR, startGroup } from "../os/process-group.ts";
import { type App, type Config, ConfigError, LOAD_LIMIT_MS, LOADER_COMMAND, stillLoading } from "./config.ts";
import { type LoadOptions, loadConfig } from "./load.ts";

interface Reply {
  config?: Config;
  /** A config may set variables for its jobs, as with dotenv. */
  env?: NodeJS.ProcessEnv;
  problem?: string;
}

/** `loadConfig`, with a hard limit on the time. */
export async function loadApart(file: string, options: LoadOptions, limitMs: number): Promise<Config> {
  const argv = [process.execPath, options.app.executable, LOADER_COMMAND, file, options.readOnly ? "read" : "write"];
  const loader = await startGroup(argv, { withChannel: true });
  loader.stdin.end();
  const flushLines = followLines(loader, (line) => options.warn(line));
  const reply = loader.channel ? text(loader.channel).catch(() => "") : "";
  const isInTime = await finishesWithin(limitMs, loader.finished);
  if (!isInTime) await loader.end(0);
  flushLines();
  if (!isInTime) throw new ConfigError(file, stillLoading(limitMs));

  const { config, env, problem }: Reply = parseObject(await reply) ?? {};
  if (config && env) {
    replaceEnvironment(env);
    return config;
  }
  const error = new ConfigError(file, `The process that loaded it ended with code ${await loader.finished}.`);
  throw Object.assign(error, problem && { message: problem });
}

/** The other process's half. */
export async function serveLoad(app: App): Promise<void> {
  const [file, mode] = process.argv.slice(3);
  const { env } = process;
  const options = { app, home: os.homedir(), env, readOnly: mode === "read", warn: console.error };
  const reply: Reply = await loadConfig(file, options).then(
    (config) => ({ config, env }),
    (error) => ({ problem: describeError(error) }),
  );
  fs.writeFileSync(CHANNEL_DESCRIPTOR, JSON.stringify(reply));
  process.stdout.write("", () => process.stderr.write("", () => process.exit(0)));
}

const claimsOf = (file: string) => resourceLockFolder(`${file}.loading`);

/** `loadConfig` in this process, for the next tick to end. It must lead its own group, and have taken no slot yet. */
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
