import type { AgentName } from "../../src/agents/registry.ts";
import type { CommonJobOptions, JobSpec } from "../../src/job-spec.ts";

export interface PromptOptions extends CommonJobOptions {
  /** The client to run, with your own login and settings. */
  agent: AgentName;
  /** The prompt. Give this or `file`. */
  text?: string;
  /** A file that holds the prompt. It is read at each run. */
  file?: string;
  /** Where the agent works. Default: the config's folder. */
  cwd?: string;
  /** With `read`, the default, it cannot write, whatever your settings permit. With `edit` it may change files in `cwd`. */
  allow?: "read" | "edit";
  /** More flags for the client, such as `["--model", "..."]`. With `read`, those that could let it write are refused. */
  args?: string[];
  /** Send the summary of each good run as a notice. Failures are always sent. */
  notify?: boolean;
}

/** A job that gives an agent one prompt, without a terminal, and saves the session as a note. */
export function prompt(options: PromptOptions): JobSpec<"prompt", PromptOptions> {
  return { ...options, type: "prompt" };
}
