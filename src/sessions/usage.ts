// A session's tokens, summed only as far as each request can still be priced as if it stood alone.
import { MINUTE_MS } from "../base/duration.ts";
import { isObject } from "../base/json.ts";
import type { SessionEvent, SessionFacts } from "./session.ts";

/** Every time zone's midnight falls on a quarter hour. */
const SLOT_MS = 15 * MINUTE_MS;
/** The sizes of input above which some models charge more for the whole request. */
export const TIER_STARTS = [100_000, 128_000, 200_000, 272_000];
/** Text takes about four characters a token, so a count that implies this many is far from the whole count. */
const MAX_CHARS_PER_TOKEN = 20;
const MAX_UNCOUNTED_CHARS = 200;

/** `input` includes `cached` and `written`, which includes `writtenForHour`. */
export type Tokens = Partial<Record<"output" | "input" | "cached" | "written" | "writtenForHour", number>>;

/** The requests to one model in one quarter hour and one price tier. */
export interface UsageRow extends Tokens {
  /** Of the first request. */
  timeMs?: number;
  model?: string;
  /** The whole input of the first request, which tells the tier. */
  context?: number;
  /** They were made for the session by a worker or an advisor. */
  isDelegated?: boolean;
}

const slotOf = ({ timeMs = 0 }: UsageRow) => Math.floor(timeMs / SLOT_MS);
const tierOf = ({ context = 0 }: UsageRow) => TIER_STARTS.findLastIndex((start) => context > start);

export function addUsage(rows: UsageRow[], request: UsageRow): void {
  if (!request.output && !request.input) return;
  const { timeMs, model, context, isDelegated } = request;
  const isLike = (one: UsageRow) =>
    one.model === model && one.isDelegated === isDelegated && tierOf(one) === tierOf(request);
  const last = rows.findLast((one) => slotOf(one) !== slotOf(request) || isLike(one));
  const row = last && slotOf(last) === slotOf(request) ? last : { timeMs, model, context, isDelegated };
  if (row !== last) rows.push(row);
  addTokens(row, request);
}

/** Each by name: this runs for every reply, and a loop over the keys takes several times as long. */
export function addTokens(sum: Tokens, { output, input, cached, written, writtenForHour }: Tokens): void {
  if (output) sum.output = (sum.output ?? 0) + output;
  if (input) sum.input = (sum.input ?? 0) + input;
  if (cached) sum.cached = (sum.cached ?? 0) + cached;
  if (written) sum.written = (sum.written ?? 0) + written;
  if (writtenForHour) sum.writtenForHour = (sum.writtenForHour ?? 0) + writtenForHour;
}

/** Sets what the agent wrote against the output recorded. Turn by turn, so that one true count hides no other. */
export function weighOutput(facts: SessionFacts, event: SessionEvent): void {
  // What is older than the session was copied into it.
  if ((event.timeMs ?? Number.NaN) < (facts.startedMs ?? 0)) return;
  let chars = facts.turnUncountedChars ?? 0;
  if (event.kind === "usage") chars -= MAX_CHARS_PER_TOKEN * event.outputTokens;
  else if (event.kind === "reply" && !event.form) chars += event.text.length;
  else if (event.kind === "tool-call") {
    for (const value of isObject(event.input) ? Object.values(event.input) : [event.input])
      if (typeof value === "string") chars += value.length;
  } else if (event.kind === "prompt" && !event.queued) {
    const isInherited = facts.forkedFrom && facts.usage.length === 0;
    if (chars > 0 && !isInherited) facts.uncountedChars = (facts.uncountedChars ?? 0) + chars;
    chars = 0;
  }
  facts.turnUncountedChars = chars;
}

/** The agent said more than its recorded tokens could hold, or the client never recorded the input. */
export function isUnderRecorded(facts: SessionFacts): boolean {
  const { uncountedChars = 0, turnUncountedChars = 0, inputTokens, outputTokens } = facts;
  return (
    uncountedChars + Math.max(0, turnUncountedChars) > Math.max(MAX_UNCOUNTED_CHARS, outputTokens / 10) ||
    (outputTokens > 0 && inputTokens === 0)
  );
}
