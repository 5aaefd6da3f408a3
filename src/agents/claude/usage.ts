import { asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { EventLog } from "../../sessions/event-log.ts";

/** The rows of one reply stand together, give or take a few. */
const MAX_RECENT_REPLIES = 16;

/** The output counted so far for each recent reply. */
export interface UsageState {
  replyIds: string[];
  replyTokens: number[];
}

/** Every row of a reply repeats its usage, and only the last has the final count. */
export function countUsage(log: EventLog, { replyIds, replyTokens }: UsageState, row: JsonObject): void {
  const message = asObject(row.message);
  const usage = asObject(message.usage);
  const context =
    count(usage.input_tokens) + count(usage.cache_creation_input_tokens) + count(usage.cache_read_input_tokens);
  const requestedBy = asString(row.requestSessionId);
  const isInherited = row.forkedFrom || (requestedBy && requestedBy !== row.sessionId);
  if (isInherited) log.facts.forkedFrom ??= requestedBy;

  const output = isInherited ? 0 : count(usage.output_tokens);
  const id = asString(message.id);
  const index = id ? replyIds.lastIndexOf(id) : -1;
  const counted = index < 0 ? 0 : (replyTokens[index] ?? 0);
  if (index >= 0) replyTokens[index] = Math.max(counted, output);
  else if (id && replyIds.push(id) && replyTokens.push(output) > MAX_RECENT_REPLIES) {
    replyIds.shift();
    replyTokens.shift();
  }
  log.countUsage(Math.max(0, output - counted), context);
}

const count = (value: unknown) => asNumber(value) ?? 0;
