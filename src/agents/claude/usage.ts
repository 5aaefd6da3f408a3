import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { EventLog } from "../../sessions/event-log.ts";
import { COUNTS, type Tokens } from "../../sessions/usage.ts";

/** The rows of one reply stand together, give or take a few. */
const MAX_RECENT_REPLIES = 16;

export interface UsageState {
  /** What has been counted so far for each recent reply. */
  replies?: (Tokens & { id: string; advice?: number })[];
}

/** Every row of a reply repeats its usage, and only the last has the final count. */
export function countUsage(log: EventLog, state: UsageState, row: JsonObject, isDelegated?: true): void {
  const message = asObject(row.message);
  const usage = asObject(message.usage);
  // A reply that consulted the advisor adds up several passes over the context.
  const lastPass = asArray(usage.iterations).findLast((pass) => asObject(pass).type === "message");
  const context = inputOf(lastPass ? asObject(lastPass) : usage);
  const requestedBy = asString(row.requestSessionId);
  if (row.forkedFrom || (requestedBy && requestedBy !== row.sessionId)) {
    log.facts.forkedFrom ??= requestedBy;
    log.countUsage({ context, isDelegated });
    return;
  }
  state.replies ??= [];
  const id = asString(message.id) ?? "";
  let counted = id ? state.replies.findLast((reply) => reply.id === id) : undefined;
  if (!counted) {
    counted = { id };
    if (state.replies.push(counted) > MAX_RECENT_REPLIES) state.replies.shift();
  }
  const added = tokensIn(usage);
  for (const key of COUNTS) {
    added[key] = Math.max(0, added[key] - (counted[key] ?? 0));
    counted[key] = added[key] + (counted[key] ?? 0);
  }
  log.countUsage(Object.assign(added, { context, model: asString(message.model), isDelegated }));
  // The advisor is another model, and its tokens are not in the reply's totals.
  const advice = asArray(usage.iterations).filter((pass) => asObject(pass).type === "advisor_message");
  for (const pass of advice.slice(counted.advice).map(asObject))
    log.countUsage({ ...tokensIn(pass), context: inputOf(pass), model: asString(pass.model), isDelegated: true });
  if (advice.length > 0) counted.advice = advice.length;
}

function tokensIn(usage: JsonObject): Required<Tokens> {
  return {
    output: count(usage.output_tokens),
    input: inputOf(usage),
    cached: count(usage.cache_read_input_tokens),
    written: count(usage.cache_creation_input_tokens),
    writtenForHour: count(asObject(usage.cache_creation).ephemeral_1h_input_tokens),
  };
}

const count = (value: unknown) => asNumber(value) ?? 0;
const inputOf = (usage: JsonObject) =>
  count(usage.input_tokens) + count(usage.cache_creation_input_tokens) + count(usage.cache_read_input_tokens);
