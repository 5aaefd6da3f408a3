import { statePath } from "../base/paths.ts";
import type { App, Config } from "../config/config.ts";
import { configKey } from "../config/remembered.ts";
import type { Settings, WorkContext } from "../context.ts";

/** What every part of the runner is handed. */
export interface Runner extends Config {
  app: App;
  /** Jobs run with `dryRun` set, and the runner takes no lock and records nothing. */
  dryRun: boolean;
  /** Cuts runs short. If its reason is an `OutOfTime` they count as timed out, else as interrupted. */
  signal: AbortSignal;
  /** How long a run has between SIGTERM and SIGKILL. */
  graceMs: number;
  progress: WorkContext["progress"];
  /** Shows a diagnostic to whoever started the command. */
  warn(message: string): void;
}

export class OutOfTime extends Error {}

/** Longer than the second that a job's own `exec` gives its programs. */
export const GRACE_MS = 2000;

/** For the record of a run that ends now. */
export function timesSince(startMs: number) {
  return { startedAt: new Date(startMs).toISOString(), durationMs: Math.max(0, Date.now() - startMs) };
}

/** A path in the folder under llmDir that belongs to one config file. */
export function configPath({ llmDir, configFile }: Settings, ...parts: string[]): string {
  return statePath(llmDir, "runner", configKey(configFile), ...parts);
}

export function jobPath(settings: Settings, job: string, part: "state.json" | "quiet.json" | "lock" | "logs"): string {
  return configPath(settings, "jobs", job, part);
}
