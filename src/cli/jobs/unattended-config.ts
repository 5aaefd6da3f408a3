// How `tick` and `hook` get their config: nobody is there to fix a typo, so one must not stop the protection.
import { ifReadable } from "../../base/errors.ts";
import { type Config, ConfigError, LOAD_LIMIT_MS } from "../../config/config.ts";
import { loadConfig, loadFallback } from "../../config/load.ts";
import { endStuckLoad, loadApart, loadWatched } from "../../config/load-apart.ts";
import { markOutdated, type Remembered, recallConfig } from "../../config/remembered.ts";
import { peekText } from "../../os/files.ts";
import { redactorOf } from "../../redact/redactor.ts";
import type { RunnerHost } from "../host.ts";

export interface UnattendedConfig {
  config: Config;
  /** Set if `config` is only the fallback. The command throws it once the fallback's jobs have run. */
  error?: ConfigError;
}

interface Bounds {
  /** Default: 30s. */
  limitMs?: number;
  /** Leaves the limit to the next tick, which spares a process. */
  isWatched?: boolean;
}

export async function loadUnattended(
  host: RunnerHost,
  flags: { dryRun?: boolean },
  { limitMs = LOAD_LIMIT_MS, isWatched }: Bounds = {},
): Promise<UnattendedConfig> {
  const options = host.loadOptions(flags);
  try {
    const file = host.locateConfig();
    if (!file || !mayRunCode(file)) return { config: await loadConfig(file, options) };
    return { config: await (isWatched ? loadWatched(file, options) : loadApart(file, options, limitMs)) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const config = await loadFallback(error.file, options);
    // What an unattended command prints is kept, in the journal or in cron's mail.
    error.message = redactorOf(config.settings)(error.message);
    return { config, error };
  }
}

/** Whether a remembered config is as good as a fresh one. Loading a script may also set variables for its jobs. */
export function canRunFrom({ settings: { configFile }, jobs }: Config): boolean {
  return jobs.every(({ options }) => options !== undefined) && !(configFile && mayRunCode(configFile));
}

function mayRunCode(file: string): boolean {
  return /[jt]s$/i.test(file) || peekText(file).includes("$import");
}

/** The config as it was when last valid, however long ago. Some jobs lack their options. */
export function recall(host: RunnerHost, { dryRun }: { dryRun?: boolean }): Remembered | undefined {
  return ifReadable(() => {
    const file = host.locateConfig();
    if (file && !dryRun && endStuckLoad(file)) markOutdated(file);
    return recallConfig(file);
  });
}
