// The rules that read the session's state: waiting, idle, stalled, stopped or unknown.
import { formatDuration, MINUTE_MS } from "../../../src/base/duration.ts";
import type { Poll } from "../../../src/seq/poll.ts";
import type { Memory, Watch } from "../watch/watch.ts";
import type { Finding } from "./finding.ts";
import { toolLabel } from "./news.ts";
import type { SessionChange } from "./observation.ts";

const STALL_MS = 10 * MINUTE_MS;
export const WAITS_FOR_APPROVAL = "The session waits for approval.";

/** Each state is reported when it begins, and not again while it lasts. Updates `memory`. */
export function judgeStatusChange(seen: SessionChange, memory: Memory): Finding[] {
  const { poll, news } = seen;
  const { state, activity, reason } = poll.status;
  const wasStalled = memory.stalled && news.isEmpty;
  // Time spent idle or waiting is no stall, though the transcript is as silent when the work has just begun.
  const silentWorkMs = Math.min(poll.quietMs, Date.now() - (memory.activityChangedMs ?? 0));
  memory.stalled = activity === "working" && silentWorkMs >= STALL_MS && poll.workersRunning === 0;

  if (state === "unknown") return [{ name: "state_unknown", explanation: `The state is unknown: ${reason}.` }];
  if (state === "stopped") {
    const explanation = `The session has stopped: ${reason}.`;
    return seen.stateChanged ? [{ name: "watched_session_stopped", explanation }] : [];
  }
  if (activity === "waiting" && (seen.activityChanged || wasAnsweredBetweenPolls(memory, seen.beganMs))) {
    memory.waitReportedMs = Date.now();
    const proposal = "Answer the agent's request in its own terminal. A watch cannot steer the session.";
    return [{ name: "needs_user_approval", explanation: WAITS_FOR_APPROVAL, proposal, alert: WAITS_FOR_APPROVAL }];
  }
  if (activity === "idle" && seen.activityChanged) {
    return [{ name: "not_judged", explanation: "The session is idle, and waits for a prompt." }];
  }
  return memory.stalled && !wasStalled ? [stall(poll)] : [];
}

/**
 * The user may answer one request and get the next between two polls. Go by the answer's own time: a row from
 * before the wait can be written late, and a row written during this poll is newer than the status that we read.
 */
function wasAnsweredBetweenPolls({ answeredMs = 0, waitReportedMs = 0 }: Memory, beganMs: number): boolean {
  return waitReportedMs < answeredMs && answeredMs <= beganMs;
}

function stall(poll: Poll): Finding {
  const doubt = poll.status.mayBeWaiting ? " It may be waiting for approval, of which its client gives no sign." : "";
  return {
    name: pendingTool(poll) ? "tooling_gap" : "workflow_gap",
    explanation: `The session has stalled: it still runs, but has written nothing for ${formatDuration(poll.quietMs)}.${doubt}`,
    proposal: "Look at the agent's terminal. A long command needs nothing; a hung one needs interrupting.",
    alert: "The session has stalled.",
  };
}

/** The latest call that has no result yet, such as "Bash, for 4m". */
export function pendingTool({ position, status }: Poll): string | undefined {
  const call = position?.trail?.openCalls.at(-1);
  if (!call || status.state === "stopped" || status.activity === "idle") return undefined;
  const age = call.startedMs === undefined ? "" : `, for ${formatDuration(Math.max(0, Date.now() - call.startedMs))}`;
  return `${toolLabel(call.name)}${age}`;
}

/** What the skill's contract implies, as far as rules can say. */
export function interpretByRules({ skill, memory, position }: Watch): string {
  if (!position) return `There is no evidence to hold against ${skill.name}.`;
  if (memory.seen === "activated") return `${skill.name} has been activated in this session, so its contract applies.`;
  if (memory.seen === "read")
    return `The agent has read the SKILL.md of ${skill.name}, but the client has not activated it.`;
  return `${skill.name} has not been activated in this session so far.`;
}
