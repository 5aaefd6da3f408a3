import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { EventLog } from "../../sessions/event-log.ts";

/** The rows of one reply stand together, give or take a few. */
const MAX_RECENT_REPLIES = 16;

export interface UsageState {
  /** What has been counted so far for each recent reply. */
  replies?: { id: string; output: number; input: number; cached: number }[];
}

/** Every row of a reply repeats its usage, and only the last has the final count. */
export function countUsage(log: EventLog, state: UsageState, row: JsonObject): void {
  const message = asObject(row.message);
  const usage = asObject(message.usage);
  // A reply that consulted the advisor adds up several passes over the context.
  const lastPass = asArray(usage.iterations).findLast((pass) => asObject(pass).type === "message");
  const context = inputOf(lastPass ? asObject(lastPass) : usage);
  const requestedBy = asString(row.requestSessionId);
  if (row.forkedFrom || (requestedBy && requestedBy !== row.sessionId)) {
    log.facts.forkedFrom ??= requestedBy;
    log.countUsage({ context });
    return;
  }
  state.replies ??= [];
  const id = asString(message.id) ?? "";
  let counted = id ? state.replies.findLast((reply) => reply.id === id) : undefined;
  if (!counted) {
    counted = { id, output: 0, input: 0, cached: 0 };
    if (state.replies.push(counted) > MAX_RECENT_REPLIES) state.replies.shift();
  }
  const output = Math.max(0, count(usage.output_tokens) - counted.output);
  const input = Math.max(0, inputOf(usage) - counted.input);
  const cached = Math.max(0, count(usage.cache_read_input_tokens) - counted.cached);
  counted.output += output;
  counted.input += input;
  counted.cached += cached;
  log.countUsage({ output, input, cached, context });
}

const count = (value: unknown) => asNumber(value) ?? 0;
const inputOf = (usage: JsonObject) =>
  count(usage.input_tokens) + count(usage.cache_creation_input_tokens) + count(usage.cache_read_input_tokens);
