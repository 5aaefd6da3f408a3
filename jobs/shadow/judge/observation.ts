// One look at the watched session: the poll, what it brought, and how that moves the cursor.
import type { Settings } from "../../../src/job.ts";
import { type Poll, pollSession } from "../../../src/seq/poll.ts";
import { isoTime } from "../../../src/seq/query.ts";
import type { Cursor, Memory, Watch } from "../watch/watch.ts";
import { EventRules } from "./event-rules.ts";
import type { Finding } from "./finding.ts";
import { News } from "./news.ts";

export type Delta =
  | "none"
  | "turn_added"
  | "assistant_message_added"
  | "tool_started"
  | "tool_completed"
  | "tool_failed"
  | "session_state_changed"
  | "worker_added"
  | "unknown";

export interface Observation {
  /** The time just before the poll. */
  beganMs: number;
  poll: Poll;
  news: News;
  /** By worker id. */
  workerNews: Map<string, News>;
  /** What the rules made of the events. */
  findings: Finding[];
  memory: Memory;
  stateChanged: boolean;
  activityChanged: boolean;
  delta: Delta;
}

/** Leaves the watch as it is. */
export async function observe(watch: Watch, { sources }: Settings): Promise<Observation> {
  const beganMs = Date.now();
  let news = new News();
  const workerNews = new Map<string, News>();
  let rules = new EventRules(watch.skill, watch.memory);
  const poll = await pollSession(watch.target, watch.position, {
    sources,
    includeWorkers: watch.terms.includeWorkers,
    onEvidence(evidence, workerId) {
      if (workerId !== undefined && !workerNews.has(workerId)) workerNews.set(workerId, new News());
      (workerId === undefined ? news : workerNews.get(workerId))?.add(evidence);
      rules.add(evidence, workerId);
    },
  });
  if (!poll.found) {
    // A read that failed half way has not moved the cursor, so what it gave will come again.
    [news, rules] = [new News(), new EventRules(watch.skill, watch.memory)];
    workerNews.clear();
  }
  const stateChanged = poll.status.state !== watch.cursor?.last_seen_session_state;
  const activityChanged = poll.status.activity !== watch.activity;
  if (activityChanged && watch.cursor) rules.memory.activityChangedMs = beganMs;
  const seen = {
    beganMs,
    poll,
    news,
    workerNews,
    findings: rules.findings(),
    memory: rules.memory,
    stateChanged,
    activityChanged,
  };
  return { ...seen, delta: classifyDelta(seen, watch.cursor === undefined) };
}

/** A cycle has one delta: the change that matters most. Its report lists them all. */
function classifyDelta(seen: Omit<Observation, "delta">, isFirst: boolean): Delta {
  const { poll, news, stateChanged, activityChanged } = seen;
  const anywhere = (has: (news: News) => boolean) => [news, ...seen.workerNews.values()].some(has);
  const changes: [Delta, boolean][] = [
    ["unknown", poll.shrank || (!poll.found && poll.status.state === "unknown")],
    ["tool_failed", anywhere((some) => some.countTools("failed") > 0)],
    ["session_state_changed", stateChanged && !isFirst],
    ["worker_added", news.count("worker-started") > 0],
    ["turn_added", news.count("prompt") > 0],
    ["session_state_changed", activityChanged],
    ["tool_completed", anywhere((some) => some.count("tool-result") > 0)],
    ["tool_started", anywhere((some) => some.count("tool-call") > 0)],
    ["assistant_message_added", anywhere((some) => some.count("reply") > 0)],
    ["unknown", anywhere((some) => !some.isEmpty) || poll.skippedLines > 0],
    ["session_state_changed", stateChanged],
  ];
  return changes.find(([, happened]) => happened)?.[0] ?? "none";
}

export function cursorAfter({ position, status }: Poll, lastFinding: string | null): Cursor {
  const trail = position?.trail;
  return {
    last_seen_turn_index: trail?.turn || null,
    last_seen_assistant_message_index: trail?.replies || null,
    last_seen_assistant_timestamp: isoTime(trail?.lastReplyMs) ?? null,
    last_seen_tool_call_id: trail?.lastCallId ?? null,
    last_seen_tool_end_timestamp: isoTime(trail?.lastToolEndMs) ?? null,
    last_seen_session_state: status.state,
    last_reported_finding: lastFinding,
  };
}
