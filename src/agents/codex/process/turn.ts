// What the end of a rollout says about the turn in progress. A wait for approval looks just like a running command.
import { asObject, asString, type JsonObject } from "../../../base/json.ts";
import { peekStats } from "../../../os/files.ts";
import { readTail, TAIL_BYTES } from "../../peek.ts";

export interface Turn {
  isOver: boolean;
  /** A question blocks it, or it ended with a plan to approve. The pane's title does not show a plan. */
  isWaiting?: boolean;
  /** If it waits, since when. */
  askedMs?: number;
}

/** A turn that was last written before its client started was cut off earlier, and is not running. */
export function readTurn(file: string | undefined, clientStartMs: number): Turn {
  const stats = file && peekStats(file);
  if (!stats || stats.mtimeMs < clientStartMs) return { isOver: true };
  const tail = readTail(file).map(({ timestamp, payload }): JsonObject & { timeMs: number } => ({
    ...asObject(payload),
    timeMs: Date.parse(asString(timestamp) ?? ""),
  }));
  const startedAt = tail.findLastIndex(({ type }) => type === "task_started");
  const rows = tail.slice(startedAt + 1);
  const end = rows.find(({ type }) => type === "task_complete" || type === "turn_aborted");
  const isRecent = (row?: { timeMs: number }) => row !== undefined && row.timeMs >= clientStartMs;
  if (end) {
    const hasPlan = end.type === "task_complete" && rows.some(({ item }) => asObject(item).type === "Plan");
    return hasPlan && isRecent(end) ? { isOver: true, isWaiting: true, askedMs: end.timeMs } : { isOver: true };
  }
  if (startedAt < 0 && stats.size <= TAIL_BYTES) return { isOver: true };

  const answered = new Set(rows.filter(({ type }) => /_call_output$/.test(String(type))).map((row) => row.call_id));
  const call = rows.findLast(({ type, call_id: id }) => /_call$/.test(String(type)) && !answered.has(id));
  if (call?.name === "request_user_input" && isRecent(call))
    return { isOver: false, isWaiting: true, askedMs: call.timeMs };
  // Work goes on during an asynchronous question, so later calls say nothing about when the wait began.
  const said = rows.findLast(({ item }) => asObject(item).type === "UserMessage" || asObject(item).questions);
  const asked = asObject(said?.item).questions ? said : call;
  return { isOver: false, askedMs: asked?.timeMs || undefined };
}
