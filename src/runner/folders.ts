// Where the runner keeps things under llmDir.
import { statePath } from "../base/paths.ts";
import { configKey } from "../config/config.ts";
import type { Settings } from "../job.ts";

/** A path in the folder of one config file. */
export function configPath({ llmDir, configFile }: Settings, ...parts: string[]): string {
  return statePath(llmDir, "runner", configKey(configFile), ...parts);
}

export function jobPath(settings: Settings, job: string, part: "state.json" | "lock" | "logs"): string {
  return configPath(settings, "jobs", job, part);
}
