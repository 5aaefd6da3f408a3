// A session as the numbered entries that its note is made of.

import type { Place } from "../../src/sessions/cursor.ts";
import { Cursor } from "../../src/sessions/cursor.ts";
import type {
  Bookmark,
  Prompt,
  Reply,
  Rewind,
  SessionEvent,
  SessionRef,
  ToolCall,
} from "../../src/sessions/session.ts";
import { Digest, type DigestState } from "./brief/digest.ts";

const MAX_LIVE_TURNS = 2000;

interface Rewinding extends Rewind {
  /** How many it abandons. */
  prompts: number;
  /** Some of them are in the note already, where they can no longer be folded away. */
  needsNotice?: boolean;
}

export type Entry = (Prompt | Reply | ToolCall | Rewinding) & {
  turn: number;
  timeMs: number | undefined;
  /** Abandoned before it was saved. */
  folded?: boolean;
};

/** Lets a feed go on without reading the session again. */
export interface FeedState extends Place {
  bookmark: Bookmark;
  liveTurns: number[];
  digest: DigestState;
}

export class Feed extends Cursor<Entry> {
  readonly digest: Digest;
  readonly #liveTurns: number[];

  constructor(ref: SessionRef, state?: FeedState) {
    super(ref, state);
    const saved = this.reader.resumed ? state : undefined;
    this.digest = new Digest(saved?.digest);
    this.#liveTurns = saved?.liveTurns ?? [];
  }

  /** Valid once `next` has run dry. */
  state(digest: DigestState): FeedState {
    return { ...this.place, bookmark: this.reader.bookmark(), liveTurns: this.#liveTurns, digest };
  }

  protected take(event: SessionEvent): Entry | undefined {
    this.digest.add(event);
    const live = this.#liveTurns;
    if (event.kind === "prompt" && live.push(event.turn) > MAX_LIVE_TURNS) live.shift();
    if (event.kind === "prompt" || event.kind === "reply" || event.kind === "tool-call") return event;
    if (event.kind !== "rewind") return undefined;
    return { ...event, prompts: live.splice(live.findLastIndex((turn) => turn < event.fromTurn) + 1).length };
  }
}
