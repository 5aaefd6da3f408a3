// What a supervisor and the process of one attempt say to each other.
import type { Job } from "../config/config.ts";
import type { JobResult, RunContext } from "../job.ts";
import type { LogLevel } from "../os/log.ts";

/** The executable's first argument when it is to be that process. */
export const WORKER_COMMAND = "run-attempt";
/** The same for the supervisor of the jobs in which a tick has found work. The config file, or "", and their names follow. */
export const SUPERVISOR_COMMAND = "run-due";

/** Sent as JSON on the worker's stdin. */
export interface WorkOrder extends Pick<RunContext, "settings" | "trigger" | "dryRun" | "previous"> {
  job: Job;
  /** The jobs that run after it. */
  followers: string[];
  /** Absent in a dry run. */
  lockFolder?: string;
}

export type WorkerEnding =
  | { kind: "done"; result: JobResult }
  | { kind: "failed" | "interrupted"; message: string; isPartial?: boolean; state?: unknown; lastWords?: string };

/** Sent on the channel, one a line. */
export type WorkerMessage =
  | { kind: "log"; level: LogLevel; message: string }
  | { kind: "progress"; label: string; done: number; total: number }
  | WorkerEnding;
