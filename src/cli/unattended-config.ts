// How `tick` and `hook` get their config: nobody is there to fix a typo, so one must not stop the protection.
import { ifReadable } from "../base/errors.ts";
import { type Config, ConfigError } from "../config/config.ts";
import { loadConfig, loadFallback } from "../config/load.ts";
import { type Remembered, recallConfig } from "../config/remembered.ts";
import type { RunnerHost } from "./host.ts";

export interface UnattendedConfig {
  config: Config;
  /** Set if `config` is only the fallback. The command throws it once the fallback's jobs have run. */
  error?: ConfigError;
}

export async function loadUnattended(
  host: RunnerHost,
  flags: { dryRun?: boolean },
  limitMs?: number,
): Promise<UnattendedConfig> {
  try {
    return { config: await loadConfig(host.locateConfig(), { ...host.loadOptions(flags), limitMs }) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const config = await loadFallback(error.file, host.loadOptions(flags));
    // What an unattended command prints is kept, in the journal or in cron's mail.
    error.message = (await import("../redact/redactor.ts")).redactorOf(config.settings)(error.message);
    return { config, error };
  }
}

/** The config as it was when last valid, however long ago. Some jobs lack their options. */
export function recall(host: RunnerHost): Remembered | undefined {
  return ifReadable(() => recallConfig(host.locateConfig()));
}
