import { asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { EventLog } from "../../sessions/event-log.ts";
import { readRows } from "../../sessions/rows.ts";
import { findThread, type Thread } from "./files.ts";

/** Without the parent to compare with, a replay is known by being written in one burst as the file opens. */
const REPLAY_BURST_MS = 1000;

export interface UsageState {
  /** Usage records are exact. Once they appear, `token_count` events are ignored. */
  hasRecords?: boolean;
  lastResponseId?: string;
  lastTotal?: string;
  lastTotalOutput?: number;
  /** Set while the counts may still be a fork's replay of its parent's. */
  replay?: { parentId: string; untilMs: number };
}

/** Counts each of a thread's own model responses once. */
export function usageCounter(log: EventLog, ref: Thread, state: UsageState) {
  let parentTotals: Set<string> | undefined;
  return { expectReplayOf, readRecord, readCount };

  /** Older forks copy their parent's rows under new timestamps, with nothing to mark where the copy ends. */
  function expectReplayOf(parentId: string): void {
    state.replay = { parentId, untilMs: (log.timeMs ?? 0) + REPLAY_BURST_MS };
  }

  function readRecord(payload: JsonObject, isInherited: boolean): void {
    const responseId = asString(payload.response_id);
    if (responseId && responseId === state.lastResponseId) return;
    state.hasRecords = true;
    state.lastResponseId = responseId;
    const isCopy = state.replay !== undefined && (payload.thread_id ?? ref.id) !== ref.id;
    count(asObject(payload.usage), isInherited || isCopy, asString(payload.model));
  }

  /** These events repeat, so one counts only if the running total moved. */
  function readCount(payload: JsonObject, isInherited: boolean): void {
    const info = asObject(payload.info);
    const total = totalIn(payload);
    if (state.hasRecords || total === undefined || total === state.lastTotal) return;
    const totalOutput = asNumber(asObject(info.total_token_usage).output_tokens) ?? 0;
    const last = info.last_token_usage ?? { output_tokens: Math.max(0, totalOutput - (state.lastTotalOutput ?? 0)) };
    state.lastTotal = total;
    state.lastTotalOutput = totalOutput;
    count(asObject(last), isInherited || isReplay(total));
  }

  function count(usage: JsonObject, isInherited: boolean, model?: string): void {
    const written = asNumber(usage.cache_write_input_tokens);
    const [output, input, cached] = [usage.output_tokens, usage.input_tokens, usage.cached_input_tokens].map(asNumber);
    log.countUsage(isInherited ? { context: input } : { output, input, cached, written, model, context: input });
  }

  function isReplay(total: string): boolean {
    const { replay } = state;
    if (!replay) return false;
    parentTotals ??= readTotals(findThread(ref, replay.parentId));
    const { timeMs = Number.POSITIVE_INFINITY } = log;
    const isReplayed = parentTotals.size > 0 ? parentTotals.has(total) : timeMs < replay.untilMs;
    if (!isReplayed) state.replay = undefined;
    return isReplayed;
  }
}

function totalIn(payload: JsonObject): string | undefined {
  const info = asObject(payload.info);
  const total = info.total_token_usage ?? info.last_token_usage;
  return total ? `${asNumber(asObject(total).input_tokens)}/${asNumber(asObject(total).output_tokens)}` : undefined;
}

function readTotals(thread: Thread | undefined): Set<string> {
  const totals = new Set<string>();
  for (const file of thread?.files ?? []) {
    for (const row of readRows(file)) {
      const total = totalIn(asObject(row.payload));
      if (total) totals.add(total);
    }
  }
  return totals;
}
