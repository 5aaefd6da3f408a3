// Some versions keep a prompt that was typed mid-turn only as two queue rows: one adds it, and one takes it off the
// queue for the model. Others follow those with a row of the prompt itself, so it is held back until the model replies.
// That row can still come later, after a reply that was already under way.

import { isDeepStrictEqual } from "node:util";
import { fingerprint } from "../../base/hash.ts";
import { asString, type JsonObject } from "../../base/json.ts";
import type { EventLog, RowPlace } from "../../sessions/event-log.ts";
import { pushBounded, take } from "../../sessions/recent.ts";

export interface QueueState {
  queue?: (RowPlace & { isTaken?: boolean })[];
  /** A prompt has just left the queue to become an ordinary row. */
  isDequeued?: boolean;
  /** This client gives queued prompts rows of their own. */
  hasQueuedRows?: boolean;
  /** Fingerprints of this turn's prompts that were shown from their queue rows. */
  shown?: number[];
}

export function readQueueRow(state: QueueState, row: JsonObject, log: EventLog): void {
  const queue = state.queue ?? [];
  const waiting = queue.filter(({ isTaken }) => !isTaken);
  const isNamed = (place: RowPlace) => isDeepStrictEqual(log.rowAt(place).content, row.content);
  const next = () => (row.content === undefined ? waiting[0] : waiting.find(isNamed));
  if (state.hasQueuedRows) return;
  if (row.operation === "enqueue") pushBounded(queue, { ...log.place });
  else if (row.operation === "remove" && /^absorbed/.test(asString(row.reason) ?? "absorbed"))
    Object.assign(next() ?? {}, { isTaken: true });
  else for (const gone of row.operation === "popAll" ? waiting : [next()]) take(queue, (item) => item === gone);
  state.isDequeued ||= row.operation === "dequeue";
  state.queue = queue;
}

/** An ordinary prompt that did not come through the queue shows that it is empty, as after a crash. */
export function notePrompt(state: QueueState): void {
  state.queue = state.isDequeued ? state.queue?.filter(({ isTaken }) => !isTaken) : undefined;
  state.isDequeued = undefined;
  state.shown = undefined;
}

export function noteShown(state: QueueState, text: string): void {
  state.shown ??= [];
  pushBounded(state.shown, fingerprint(text));
}

/** True once for each time that it was shown, since a user can type the same words again. */
export function wasShown({ shown = [] }: QueueState, text: string): boolean {
  return take(shown, (print) => print === fingerprint(text)) !== undefined;
}

/** The places of the rows that hold what the model has been given since its last reply. */
export function takeAbsorbed(state: QueueState): RowPlace[] {
  if (!state.queue?.length || state.hasQueuedRows) return [];
  const taken = state.queue.filter(({ isTaken }) => isTaken);
  state.queue = state.queue.filter(({ isTaken }) => !isTaken);
  return taken;
}
