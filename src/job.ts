// The contract between the runner and a type of job. The runner knows jobs only through it.

import type { Command } from "commander";
import type * as z from "zod";
import type { Settings, WorkContext } from "./context.ts";
import type { Surveyor } from "./live/surveyor.ts";

export type JobEvent = "shutdown" | "login";
export type Trigger = "schedule" | "manual" | "after" | JobEvent;

export interface JobResult {
  summary?: string;
  /** Printed for whoever started the run, and kept in no history or log. */
  remark?: string;
  /** There was nothing to do. */
  unchanged?: boolean;
  /** JSON that the next run gets as `previous.state`. */
  state?: unknown;
}

export interface RunContext extends WorkContext {
  name: string;
  trigger: Trigger;
  previous?: { startedAt: string; state: unknown };
  /** Absent in a look. */
  timing?: { schedule?: string; timezone?: string; timeoutMs: number; followers: string[] };
}

export interface LookContext extends RunContext {
  /** Shared by the looks of one tick. */
  surveyor: Surveyor;
}

/** There is nothing to do. */
export interface Quiet {
  /** The slot is recorded as `unchanged` with this summary. Without one, it leaves no history. */
  summary?: string;
  /** With a summary: replaces `previous.state`. */
  state?: unknown;
}

/** Schemas for option values whose meaning depends on where the config lies. */
export interface OptionFields {
  /** `~` expanded, and resolved against the config's folder. */
  path: z.ZodType<string, string>;
  /** In milliseconds. */
  duration: z.ZodType<number, string>;
}

export interface Check {
  name: string;
  status: "ok" | "warn" | "fail";
  /** What was found; for a fault, its cause. */
  message: string;
  fix?: string;
}

export const ok = (name: string, message: string): Check => ({ name, status: "ok", message });
export const caution = (name: string, message: string, fix: string): Check => ({ name, status: "warn", message, fix });
export const fail = (name: string, message: string, fix: string): Check => ({ name, status: "fail", message, fix });

/** Keep the module that declares one light, since every tick loads it: import the machinery inside the methods. */
export interface JobType<Options = unknown> {
  type: string;
  /** Set if such a job runs, under the name `type`, without being configured. */
  byDefault?: boolean;
  triggers: { schedule?: string; on?: JobEvent[] };
  /** The default for `timeout`, in place of the usual one. */
  timeoutMs?: number;
  /** How long it gets after a timeout to put its work in order, in place of the usual two seconds. */
  graceMs?: number;
  /** Its slots stay due through a Mac's dark wakes, which are too short for it. */
  needsFullWake?: boolean;
  /** It sends its own notice of each `PartialFailure`, so the runner sends none. */
  tellsPartialFailures?: boolean;
  /** Runs on the last valid settings while the config is broken. */
  protective?: boolean;
  /** Most runs only look and find nothing, so the history keeps only the last of several `unchanged` or failed runs in a row. */
  polls?: boolean;
  /** The type's own options, beside those that every job takes. What it parses to must be plain JSON. */
  options(fields: OptionFields): Promise<z.ZodType<Options> & z.ZodObject>;
  /** For options that other jobs and commands go by: what they add to the settings. Throws a `Failure` to refuse them. */
  addSettings?(settings: Settings, options: Options, job: { name: string; schedule?: string }): Partial<Settings>;
  /**
   * A quick look before each scheduled run, in the tick's own process. If it gives a `Quiet`, no worker starts. If it
   * gives undefined, throws, warns or notifies, the job runs. It does none of the job's work, and must not block.
   * A type that has one gets its options from the remembered config, so they must hold no secret.
   */
  look?(context: LookContext, options: Options): Promise<Quiet | undefined>;
  /** Fails by throwing. Once stopped, it may throw the message of the signal's reason with more sentences after it. */
  run(context: RunContext, options: Options): Promise<JobResult>;
  addCommands?(program: Command, host: CommandHost): void | Promise<void>;
  doctor?(settings: Settings, options: Options): Promise<Check[]>;
  /** Runs inside a service, which may be refused what a terminal is allowed. Throws if the job could not work there. */
  probe?(settings: Settings, options: Options): Promise<void>;
  /** Takes the place of `doctor` when the config has no job of this type. */
  doctorIfOff?(settings: Settings): Promise<Check[]>;
  /** Lines for `status` about things that await the user. */
  notices?(settings: Settings, options: Options): Promise<string[]>;
}

/** What the command line gives a job type's own commands. They set `process.exitCode`, or throw a `Failure`. */
export interface CommandHost {
  /** Loads the config, skipping the working directory: agents call these commands inside any cloned repository. */
  open(flags?: { dryRun?: boolean }): Promise<CommandContext>;
  /** The same for a command that only reads, which may go by the settings that the runner has just checked. */
  openToRead(flags?: { dryRun?: boolean }): Promise<WorkContext>;
}

export interface CommandContext extends WorkContext {
  /** The options of the first configured job of this type, else the type's defaults. */
  optionsOf<Options>(type: JobType<Options>): Options;
  /** Whether a job of this type is scheduled and not paused, and a timer or daemon has ticked lately. */
  isScheduled(type: string): boolean;
}
