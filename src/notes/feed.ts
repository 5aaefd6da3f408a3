// A session as the numbered entries that its note is made of.

import { withoutHeredocs } from "../base/shell.ts";
import type { Redact } from "../redact/redactor.ts";
import { Cursor, type Place } from "../sessions/cursor.ts";
import type {
  Bookmark,
  Prompt,
  Reply,
  Rewind,
  SessionEvent,
  SessionRef,
  ToolCall,
  ToolResult,
  TurnEnd,
} from "../sessions/session.ts";
import { Digest, type DigestState } from "../summary/digest.ts";
import { MAX_MARKS } from "./page/record.ts";

const MAX_LIVE_TURNS = 2000;
/** How far back a call's line can still be marked when its result comes. */
const MAX_RECENT_CALLS = 32;

export interface Rewinding extends Rewind {
  /** How many it abandons. */
  prompts: number;
  /** Some of them are in the note already, where they can no longer be folded away. */
  needsNotice?: boolean;
  /** It takes back an earlier rewind instead. */
  isRedo?: boolean;
}

export type CallEntry = Pick<ToolCall, "kind" | "id" | "name" | "toolKind" | "detail" | "todo"> & {
  /** What its line ends with, once its result is known. */
  marks?: string[];
};

/** A call that made a commit or a pull request, or did not end well. */
export interface MarkedCall extends ToolResult {
  call: CallEntry;
  marks: string[];
  /** The calls between it and this result, oldest first. */
  laterCalls: CallEntry[];
  /** An earlier call was the same. */
  hasTwin: boolean;
}

export type Entry = (Prompt | Reply | (ToolCall & CallEntry) | MarkedCall | Rewinding | TurnEnd) & {
  turn: number;
  timeMs: number | undefined;
  /** Abandoned before it was saved. */
  folded?: boolean;
};

/** Lets a feed go on without reading the session again. */
export interface FeedState extends Place {
  bookmark: Bookmark;
  liveTurns: number[];
  recentCalls: CallEntry[];
  digest: DigestState;
}

export class Feed extends Cursor<Entry> {
  readonly digest: Digest;
  /** The last prompts that it has handed out. */
  readonly recentPrompts: Entry[] = [];
  readonly #liveTurns: number[];
  readonly #recentCalls: CallEntry[];

  constructor(ref: SessionRef, state?: FeedState) {
    super(ref, state);
    const saved = this.reader.resumed ? state : undefined;
    this.digest = new Digest(saved?.digest);
    this.#liveTurns = saved?.liveTurns ?? [];
    this.#recentCalls = saved?.recentCalls ?? [];
  }

  /** Those of `recentPrompts` that have not been rewound. */
  get livePrompts(): Entry[] {
    return this.recentPrompts.filter(({ turn }) => this.#liveTurns.includes(turn));
  }

  /** Redacted, so that it can be stored. Valid once `next` has run dry. */
  state(redact: Redact): FeedState {
    const recentCalls = this.#recentCalls.map(({ kind, id, name, toolKind, detail }) => {
      return { kind, id, name: redact(name), toolKind, detail: withoutHeredocs(redact(detail)).slice(0, 4000) };
    });
    return {
      ...this.place,
      bookmark: this.reader.bookmark(),
      liveTurns: this.#liveTurns,
      recentCalls,
      digest: this.digest.settle(redact),
    };
  }

  protected take(event: SessionEvent): Entry | undefined {
    const made = this.digest.add(event) ?? [];
    const live = this.#liveTurns;
    const calls = this.#recentCalls;
    switch (event.kind) {
      case "prompt":
        if (live.push(event.turn) > MAX_LIVE_TURNS) live.shift();
        if (this.recentPrompts.push(event) > MAX_MARKS) this.recentPrompts.shift();
        return event;
      case "reply":
        return event;
      case "tool-call":
        // A call's arguments can be whole files, and the note never shows them.
        event.input = undefined;
        if (calls.push(event) > MAX_RECENT_CALLS) calls.shift();
        return event;
      case "tool-result": {
        const marks = event.outcome === "ok" ? made : [...made, event.outcome];
        const index = marks.length === 0 ? -1 : calls.findLastIndex(({ id }) => id === event.id);
        const call = calls[index];
        if (!call) return undefined;
        const hasTwin = calls.slice(0, index).some(({ detail }) => detail === call.detail);
        return { ...event, call, marks, laterCalls: calls.slice(index + 1), hasTwin };
      }
      case "rewind":
        return { ...event, prompts: live.splice(live.findLastIndex((turn) => turn < event.fromTurn) + 1).length };
      case "turn-end":
        return event.stop && event;
      default:
        return undefined;
    }
  }
}
