import type { AgentName } from "../../src/agents/registry.ts";
import type { CommonJobOptions, JobSpec } from "../../src/job-spec.ts";

export interface PromptOptions extends CommonJobOptions {
  /** The client to run, with your own login and settings. It can be left out if `session` names a session. */
  agent?: AgentName;
  /** The prompt. Give this or `file`. */
  text?: string;
  /** A file that holds the prompt. It is read at each run. */
  file?: string;
  /** Where the agent works. Default: the session's folder, else the config's. */
  cwd?: string;
  /** With `read`, the default, it cannot write, whatever your settings permit. With `edit` it may change files in `cwd`. */
  allow?: "read" | "edit";
  /** A command that runs first, and whose output the agent gets as data. If it prints nothing, no model is called. */
  context?: string | string[];
  /** With `allow: "edit"`: work in a fresh git worktree, after running `setup` in it, and leave the changes on a new branch. */
  worktree?: boolean | { setup?: string | string[] };
  /** Continue this session, or with `"previous"` the job's own last one. */
  session?: string;
  /** More flags for the client, such as `["--model", "..."]`. With `read`, those that could let it write are refused. */
  args?: string[];
  /** Send the summary of each good run as a notice. Failures are always sent. */
  notify?: boolean;
}

/** A job that gives an agent one prompt, without a terminal, and saves the session as a note. */
export function prompt(options: PromptOptions): JobSpec<"prompt", PromptOptions> {
  return { ...options, type: "prompt" };
}

/** The default job that runs the prompts queued by `agentcron prompt --at`, and those that a usage limit cut off. */
export function queue(options: CommonJobOptions = {}): JobSpec<"queue", CommonJobOptions> {
  return { ...options, type: "queue" };
}
