import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { EventLog } from "../../sessions/event-log.ts";
import { pushBounded } from "../../sessions/recent.ts";
import { addTokens, type Tokens, type UsageRow } from "../../sessions/usage.ts";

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
  const passes = asArray(usage.iterations).map(asObject);
  const context = inputOf(passes.findLast(({ type }) => type === "message") ?? usage);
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
    pushBounded(state.replies, counted, MAX_RECENT_REPLIES);
  }
  const added = requestBeyond(counted, usage, { context, model: asString(message.model), isDelegated });
  addTokens(counted, added);
  log.countUsage(added);
  // The advisor is another model, and its tokens are not in the reply's totals.
  const advice = passes.filter(({ type }) => type === "advisor_message");
  for (const pass of advice.slice(counted.advice))
    log.countUsage(requestBeyond({}, pass, { context: inputOf(pass), model: asString(pass.model), isDelegated: true }));
  if (advice.length > 0) counted.advice = advice.length;
}

function requestBeyond(counted: Tokens, usage: JsonObject, { context, model, isDelegated }: UsageRow): UsageRow {
  const beyond = (total: unknown, before = 0) => Math.max(0, count(total) - before);
  return {
    context,
    model,
    isDelegated,
    output: beyond(usage.output_tokens, counted.output),
    input: beyond(inputOf(usage), counted.input),
    cached: beyond(usage.cache_read_input_tokens, counted.cached),
    written: beyond(usage.cache_creation_input_tokens, counted.written),
    writtenForHour: beyond(asObject(usage.cache_creation).ephemeral_1h_input_tokens, counted.writtenForHour),
  };
}

const count = (value: unknown) => asNumber(value) ?? 0;
const inputOf = (usage: JsonObject) =>
  count(usage.input_tokens) + count(usage.cache_creation_input_tokens) + count(usage.cache_read_input_tokens);
