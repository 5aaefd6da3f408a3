// A loaded config: checked, with defaults filled in, and plain JSON.

import path from "node:path";
import { formatDuration } from "../base/duration.ts";
import { UsageError } from "../base/errors.ts";
import type { Settings } from "../context.ts";
import type { JobEvent, JobType } from "../job.ts";
import { statIfPresent } from "../os/files.ts";

export interface Config {
  settings: Settings;
  jobs: Job[];
}

export interface Job {
  name: string;
  /** A `JobType`'s name, or `CUSTOM_TYPE`. */
  type: string;
  schedule?: string;
  timezone?: string;
  on: JobEvent[];
  /** Names of other jobs. */
  after?: string[];
  timeoutMs: number;
  retries: number;
  retryDelayMs: number;
  catchUp: boolean;
  /** The type's own. */
  options: unknown;
}

/** What the executable hands down, since nothing in src may import it. */
export interface App {
  types: readonly JobType[];
  /** What a config gets from `import ... from "agentcron"`. */
  api: Record<string, unknown>;
  /** The script that Node runs. */
  executable: string;
}

/** The type of a job made with `defineJob`. */
export const CUSTOM_TYPE = "custom";
/** The name under which agentcron logs and notifies on its own behalf. No job may have it. */
export const OWN_NAME = "agentcron";

/** The executable's first argument when it is only to load a config for another process. */
export const LOADER_COMMAND = "load-config";
export const LOAD_LIMIT_MS = 30_000;
export const DEFAULT_SHUTDOWN_BUDGET_MS = 4000;

export const stillLoading = (limitMs: number) =>
  `It was still loading after ${formatDuration(limitMs)}. Move what it waits for into a job's run().`;

export function typeOf(job: Job, { types }: App): JobType | undefined {
  return types.find(({ type }) => type === job.type);
}

/** Where jobs and the user's commands run. Home, if there is no config or its folder has gone. */
export function configFolder({ configFile, home }: Settings): string {
  return [configFile && path.dirname(configFile), home].find((folder) => folder && statIfPresent(folder)) ?? "/";
}

const MAX_PROBLEMS = 10;

/** A config that cannot be used. Each problem names its cause and its fix. */
export class ConfigError extends UsageError {
  readonly file: string;

  constructor(file: string, ...problems: string[]) {
    const shown = problems.slice(0, MAX_PROBLEMS);
    if (problems.length > shown.length) shown.push(`and ${problems.length - shown.length} more`);
    super(shown.length === 1 ? `${file}: ${shown[0]}` : [`${file}:`, ...shown].join("\n  "));
    this.file = file;
  }
}
