// One look at the watched session: what is new, and what the rules make of it.
import { getOrMake } from "../../../src/base/group.ts";
import type { WorkContext } from "../../../src/context.ts";
import { type Poll, type PollOptions, pollSession } from "../../../src/seq/poll.ts";
import { sessionLabel, type Watch } from "../watch/watch.ts";
import { createEventRules } from "./event-rules.ts";
import { News, type NewsKind } from "./news.ts";
import { findSeqGaps } from "./seq-gaps.ts";
import { judgeStatusChange } from "./status-rules.ts";

export const DELTAS = [
  "none",
  "turn_added",
  "assistant_message_added",
  "tool_started",
  "tool_completed",
  "tool_failed",
  "session_state_changed",
  "worker_added",
  "unknown",
] as const;
type Delta = (typeof DELTAS)[number];

export interface SessionChange {
  /** The time just before the poll. */
  beganMs: number;
  poll: Poll;
  news: News;
  /** By worker id. */
  workerNews: Map<string, News>;
  stateChanged: boolean;
  activityChanged: boolean;
}

/** `memory` is what the rules will remember if this look becomes a cycle. */
export type Observation = Awaited<ReturnType<typeof observe>>;

export async function observe(watch: Watch, context: WorkContext, listener?: PollOptions["onEvidence"]) {
  const beganMs = Date.now();
  let news = new News();
  const workerNews = new Map<string, News>();
  let rules = createEventRules(watch);
  const poll = await pollWatch(watch, context, (evidence, workerId) => {
    (workerId === undefined ? news : getOrMake(workerNews, workerId, () => new News())).add(evidence);
    rules.add(evidence, workerId);
    listener?.(evidence, workerId);
  });
  if (!poll.found) {
    // A read that failed half way has not moved the cursor, so what it gave will come again.
    [news, rules] = [new News(), createEventRules(watch)];
    workerNews.clear();
  }
  const isFirst = watch.state === undefined;
  const stateChanged = poll.status.state !== watch.state;
  const activityChanged = poll.status.activity !== watch.activity;
  const change = { beganMs, poll, news, workerNews, stateChanged, activityChanged };
  const { memory } = rules;
  if (activityChanged && !isFirst) memory.activityChangedMs = beganMs;
  const findings = [
    ...rules.findings(),
    ...judgeStatusChange(change, memory),
    ...findSeqGaps(poll, memory, sessionLabel(watch)),
  ];
  return { ...change, findings, memory, delta: classifyDelta(change, isFirst) };
}

export function pollWatch(watch: Watch, { settings, redact }: WorkContext, onEvidence: PollOptions["onEvidence"]) {
  const { includeWorkers } = watch.terms;
  return pollSession(watch.target, watch.position, { sources: settings.sources, redact, includeWorkers, onEvidence });
}

/** A cycle has one delta: the change that matters most. Its report lists them all. */
function classifyDelta(change: SessionChange, isFirst: boolean): Delta {
  const { poll, news, workerNews, stateChanged, activityChanged } = change;
  const everywhere = [news, ...workerNews.values()];
  const has = (...kinds: NewsKind[]) => everywhere.some((some) => kinds.some((kind) => some.count(kind) > 0));
  const changes: [Delta, boolean][] = [
    ["unknown", poll.shrank || (!poll.found && poll.status.state === "unknown")],
    ["tool_failed", has("failed")],
    ["session_state_changed", stateChanged && !isFirst],
    ["worker_added", news.count("worker-started") > 0],
    ["turn_added", news.count("prompt") > 0],
    ["session_state_changed", activityChanged],
    ["tool_completed", has("ok", "interrupted", "denied")],
    ["tool_started", has("tool-call")],
    ["assistant_message_added", has("reply")],
    ["unknown", everywhere.some((some) => !some.isEmpty) || poll.skippedLines > 0],
    ["session_state_changed", stateChanged],
  ];
  return changes.find(([, happened]) => happened)?.[0] ?? "none";
}
