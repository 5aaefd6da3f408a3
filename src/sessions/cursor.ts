// Where a follower of a session has got to. Notes and watches both go on from one, even if the transcript was moved,
// compressed, cut or rewritten in between.

import { shortHash } from "../base/hash.ts";
import type { Bookmark, SessionEvent, SessionReader, SessionRef } from "./session.ts";
import { openSession } from "./store.ts";

export interface Place {
  /** How many of the events that the follower counts lie before it. */
  count: number;
  /** The key of the last of them, and the latest of their times. */
  key: string;
  timeMs: number;
}

/** Tells an event from its neighbours without holding any of its text, which may be secret. Notes store it. */
export function keyOf(event: SessionEvent): string {
  const storedLength = event.kind === "prompt" ? event.storedLength : undefined;
  const mark = "id" in event ? event.id : "text" in event ? (storedLength ?? event.text.length) : "";
  return shortHash(`${event.kind} ${event.timeMs} ${mark}`, 8);
}

export abstract class Cursor<Counted extends SessionEvent> {
  readonly reader: SessionReader;
  count: number;
  readonly #events: Generator<SessionEvent, void>;
  #last: Counted | string;
  #timeMs: number;

  /** Starts at `saved` if its bookmark still holds, and else at the session's start. */
  constructor(ref: SessionRef, saved?: Place & { bookmark: Bookmark }) {
    this.reader = openSession(ref, saved?.bookmark);
    this.#events = this.reader.events();
    const { count = 0, key = "", timeMs = 0 } = (this.reader.resumed && saved) || {};
    [this.count, this.#last, this.#timeMs] = [count, key, timeMs];
  }

  /** Hears every event, and gives those that the follower counts. */
  protected abstract take(event: SessionEvent): Counted | undefined;

  get place(): Place {
    const key = typeof this.#last === "string" ? this.#last : keyOf(this.#last);
    return { count: this.count, key, timeMs: this.#timeMs };
  }

  next(): Counted | undefined {
    for (let step = this.#events.next(); !step.done; step = this.#events.next()) {
      const event = this.take(step.value);
      if (!event) continue;
      this.count++;
      this.#last = event;
      this.#timeMs = Math.max(this.#timeMs, event.timeMs ?? 0);
      return event;
    }
    return undefined;
  }

  skipTo(count: number): this {
    while (this.count < count && this.next());
    return this;
  }

  /** Moves to the place by counting. If another event stands there now, it closes and says no. */
  reaches({ count, key }: Place): boolean {
    if (this.skipTo(count).place.key === key) return true;
    this.close();
    return false;
  }

  /** Reads to the end, and gives the place's count in this transcript: by its key, and by its time. */
  search({ count, key, timeMs }: Place): { byKey?: number; byTime: number } {
    let byKey: number | undefined;
    let byTime: number | undefined;
    for (let event = this.next(); event; event = this.next()) {
      // Events can share a key. Newer readers find more of them, so the first at or after the old count is meant.
      if ((byKey ?? -1) < count && keyOf(event) === key) byKey = this.count;
      if ((event.timeMs ?? 0) > timeMs) byTime ??= this.count - 1;
    }
    return { byKey, byTime: byTime ?? this.count };
  }

  close(): void {
    this.#events.return();
  }
}
