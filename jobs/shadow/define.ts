import type { AgentName } from "../../src/agents/registry.ts";
import type { CommonJobOptions, JobSpec } from "../../src/job-spec.ts";

/** Without `session`, the job only advances the watches that `agentcron shadow --detach` hands it. */
export interface ShadowOptions extends CommonJobOptions {
  /** The session to watch: a path, a unique part of an id, a unique title, or a tmux pane such as `%3`. */
  session?: string;
  /** The skill to see it through: a name, `$name`, a folder or a SKILL.md. Required with `session`. */
  skill?: string;
  /** Look for the skill here, instead of in the project's and the user's skill folders. */
  skillsRoot?: string;
  /** Whether to report only, also propose, or also edit the skill and run `action`. Default: `propose`. */
  mode?: "observe" | "propose" | "apply";
  /** The agent that judges the evidence. Default: the config's `model`, else rules only. */
  model?: AgentName;
  /** What you want to know. It goes to the model. */
  objective?: string;
  /** Also report on the session's own workers. */
  includeWorkers?: boolean;
  /** Let reports quote the transcript. Secrets are still redacted. */
  rawExcerpts?: boolean;
  /** End when the session has stopped (default), is idle, or has stopped together with its workers. */
  until?: "stopped" | "idle" | "workers";
  /** The least time between cycles. Default: a cycle each time the job runs. */
  interval?: string;
  /** Default: `4h`. */
  maxDuration?: string;
  /** Default: no limit. */
  maxCycles?: number;
  /** After this many calls the rules go on alone. Default: 20. */
  maxModelCalls?: number;
  /** Go on when the session's state is unknown twice in a row. */
  keepPolling?: boolean;
  /** For `apply`: a shell command that must succeed, or edits are undone and `action` does not run. */
  validate?: string;
  /** For `apply`: a shell command that runs at most once, on the finding `ready_for_target_action`. */
  action?: string;
}

/** Watches one session through one skill until it stops. Runs each minute unless told otherwise. */
export function shadow(options: ShadowOptions = {}): JobSpec<"shadow", ShadowOptions> {
  return { ...options, type: "shadow" };
}
