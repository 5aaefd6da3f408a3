import type { CommonJobOptions, JobSpec } from "../../src/job-spec.ts";

export interface KeepGoingOptions extends CommonJobOptions {
  /** The prompt that it sends. Default: `"Go on."`. */
  text?: string;
  /** How often in a row it sends that to one session, without a prompt from you. Default: 3. */
  maxTimes?: number;
}

/** Tells a live agent to go on once its usage limit has reset, or an API error has passed. By default it looks every minute. */
export function keepGoing(options: KeepGoingOptions = {}): JobSpec<"keep-going", KeepGoingOptions> {
  return { ...options, type: "keep-going" };
}
