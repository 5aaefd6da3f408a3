// The public API for writing a config. It names no dependency's types.
import type { AgentName } from "../agents/registry.ts";
import type { CommonJobOptions } from "../job-spec.ts";

export interface UserConfig {
  /** Other configs to merge in first. Lists are joined, and this file wins elsewhere. */
  $import?: string | string[];
  /** The Obsidian vault, or any folder for notes. Default: `~/2ndBrain`. */
  vault?: string;
  /** Where state, history, logs and snapshots go. Private to this machine. Default: `~/.llm`. */
  llmDir?: string;
  /** The folders to read sessions from, in place of the agents' usual ones. */
  sources?: { agent: AgentName; dir: string }[];
  /** Directories or globs. A session that ever worked in or under one reaches no vault, model or notification. */
  exclude?: string[];
  /** More text to replace with `[redacted]`. A string matches both as typed and as a regular expression. */
  redact?: (string | RegExp)[];
  /** Off by default. `via` uses your own CLI and login; `command` gets the prompt on stdin and prints JSON. */
  model?: { via: AgentName; name?: string } | { command: string[] };
  /** Adds or replaces a model's price, in dollars a million tokens. The cache's prices default to that of input. */
  prices?: Record<string, { input: number; output: number; cacheRead?: number; cacheWrite?: number }>;
  /** Who hears of failures and recoveries. The command gets `{ job, event, message }` on stdin. */
  notify?: { desktop?: boolean; command?: string[] };
  /** How long `hook shutdown` may take, counted from the signal. Default: `4s`. */
  shutdownBudget?: string;
  /** Jobs by name. `false` turns a default job off. */
  jobs?: Record<
    string,
    CustomJob | (CommonJobOptions & { type: string; [option: string]: unknown }) | Declared | false
  >;
}

/** What `command`, `sessionSave` and the other job functions give. */
type Declared = CommonJobOptions & { type: string };

export interface ExecOptions {
  /** Default: the config's folder. */
  cwd?: string;
  /** Added to the job's environment. */
  env?: Record<string, string | undefined>;
  /** Sent to the program's stdin, which is otherwise empty. */
  input?: string;
  /** Ends the program and throws, sooner than the job's own timeout would. Such as `30s`. */
  timeout?: string;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  /** Death by a signal is 128 + its number, as in a shell. */
  exitCode: number;
}

export interface JobContext<State = unknown> {
  name: string;
  trigger: "schedule" | "manual" | "shutdown" | "login" | "after";
  /** The last good run, if there was one. */
  previous?: { startedAt: string; state: State | undefined };
  /** Set by `--dry-run`. The job should then change nothing; `exec` still runs what it is given. */
  dryRun: boolean;
  /** Aborts at the timeout, two seconds before the job's process is killed. */
  signal: AbortSignal;
  /** Redacted, and shown by `agentcron logs`. */
  log: Record<"debug" | "info" | "warn" | "error", (message: string) => void>;
  /** Runs a program without a shell. A non-zero exit does not throw. The program never outlives the job. */
  exec(argv: string[], options?: ExecOptions): Promise<ExecResult>;
  /** Tells you through the config's `notify`, with the event `message`. Redacted, and not sent in a dry run. */
  notify(message: string): Promise<void>;
  vault: string;
  llmDir: string;
}

export interface JobOutcome<State = unknown> {
  /** One line for `status` and `history`. */
  summary?: string;
  /** There was nothing to do. */
  unchanged?: boolean;
  /** JSON of up to 1 MB, which the next run gets as `previous.state`. */
  state?: State;
}

export interface CustomJob<State = unknown> extends CommonJobOptions {
  /** Runs in a process of its own, and fails by throwing. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a job need not return anything
  run(context: JobContext<State>): JobOutcome<State> | void | Promise<JobOutcome<State> | void>;
}

/** Gives an editor the config's types. The checking happens when agentcron loads it. */
export function defineConfig(config: UserConfig): UserConfig {
  return config;
}

/** A job written as a function. */
export function defineJob<State = unknown>(job: CustomJob<State>): CustomJob<State> {
  return job;
}
