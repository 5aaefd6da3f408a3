import type { CommonJobOptions, JobSpec } from "../../src/job-spec.ts";

export interface AttentionOptions extends CommonJobOptions {
  /** How long an agent waits for approval or an answer before you hear of it. Default: `"1m"`. */
  waitingFor?: string;
  /** You hear when a turn longer than this has ended; `false` for never. Default: `"5m"`. */
  finishedAfter?: string | false;
}

/** Notifies you when an agent waits for you, or has finished a long turn. By default it looks every minute. */
export function attention(options: AttentionOptions = {}): JobSpec<"attention", AttentionOptions> {
  return { ...options, type: "attention" };
}
