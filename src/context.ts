// What any piece of work is given, whether a job or a command started it.

import type { Model } from "./model/ask.ts";
import type { LogLevel } from "./os/log.ts";
import type { Redact } from "./redact/redactor.ts";
import type { Source } from "./sessions/session.ts";

/** The config's top level: validated, with absolute paths, and plain JSON so that it can be stored. */
export interface Settings {
  /** Absent when agentcron runs on its defaults. */
  configFile?: string;
  home: string;
  vault: string;
  llmDir: string;
  /** Set while a job keeps the archive. */
  archiveDir?: string;
  /** That folder, and those of any further archive jobs. */
  archiveDirs?: string[];
  /** Set while a job saves notes. */
  notes?: NoteOptions;
  /** Set while a scheduled job runs the prompts that are queued for later. */
  hasQueue?: boolean;
  /** Set while a scheduled job tells stopped agents to go on. */
  keepGoing?: { name: string; type: string; maxTimes: number };
  sources: Source[];
  /** Absolute directories and globs. */
  exclude: string[];
  redact: { source: string; flags: string }[];
  model?: Model;
  /** By the model's name. */
  prices?: Record<string, Price>;
  notify: { desktop?: boolean; command?: string[] };
  shutdownBudgetMs: number;
}

/** Dollars a million tokens. Without its own price, the cache costs what input does. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** Which sessions get a note, and where. */
export interface NoteOptions {
  since?: { atMs: number } | { agoMs: number };
  headless: boolean;
  folder: string;
  fileName: string;
}

export type JobLog = Record<LogLevel, (message: string) => void>;

/** What built-in machinery needs, whether a run or a command started it. */
export interface WorkContext {
  settings: Settings;
  dryRun: boolean;
  signal: AbortSignal;
  /** Hides the built-in secrets and those that the config names. */
  redact: Redact;
  /** Redacted. In a command, warnings and errors also reach stderr. */
  log: JobLog;
  /** Shown on a terminal, and dropped elsewhere. Cheap enough to call for every item. */
  progress(label: string, done: number, total: number): void;
  /** Tells the user through the config's `notify`. False if no channel took it, as in a dry run. Never throws. */
  notify(event: string, message: string): Promise<boolean>;
}
