// A session as the numbered entries that its note is made of.

import { withoutHeredocs } from "../base/shell.ts";
import type { Redact } from "../redact/redactor.ts";
import { Cursor, type Place } from "../sessions/cursor.ts";
import { pushBounded } from "../sessions/recent.ts";
import type { Bookmark, SessionEvent, SessionRef, ToolCall } from "../sessions/session.ts";
import { Digest, type DigestState } from "../summary/digest.ts";
import { MAX_MARKS } from "./page/record.ts";

const MAX_BATCH_CHARS = 16_000_000;
const ENTRY_OVERHEAD_CHARS = 300;
const MAX_LIVE_TURNS = 2000;
/** How far back a call's line can still be marked when its result comes. */
const MAX_RECENT_CALLS = 32;

type EventOf<Kind> = Extract<SessionEvent, { kind: Kind }>;

interface Rewinding extends EventOf<"rewind"> {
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
export interface MarkedCall extends EventOf<"tool-result"> {
  call: CallEntry;
  marks: string[];
  /** The calls between it and this result, oldest first. */
  laterCalls: CallEntry[];
  /** An earlier call was the same. */
  hasTwin: boolean;
}

export type Entry = (
  | EventOf<"prompt" | "reply" | "turn-end">
  | (EventOf<"tool-call"> & CallEntry)
  | MarkedCall
  | Rewinding
) & {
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

  /** Entries wait in memory before they are written, so that a rewind can still fold them and a result mark its call. */
  takeBatch(): { entries: Entry[]; isLast: boolean } {
    const entries: Entry[] = [];
    // A batch goes on past a call, whose result is likely to be next.
    for (let chars = 0; chars < MAX_BATCH_CHARS * (entries.at(-1)?.kind === "tool-call" ? 2 : 1); ) {
      const entry = this.next();
      if (!entry || this.reader.facts.worker) return { entries, isLast: true };
      if (entry.kind === "rewind") entry.needsNotice = foldSince(entries, entry.fromTurn) < entry.prompts;
      else if (entry.kind === "tool-result" && entries.findLast((earlier) => earlier === entry.call))
        entry.call.marks = entry.marks;
      chars +=
        ENTRY_OVERHEAD_CHARS + ("text" in entry ? entry.text.length : "detail" in entry ? entry.detail.length : 0);
      entries.push(entry);
    }
    return { entries, isLast: false };
  }

  protected take(event: SessionEvent): Entry | undefined {
    const made = this.digest.add(event) ?? [];
    const live = this.#liveTurns;
    const calls = this.#recentCalls;
    switch (event.kind) {
      case "prompt":
        pushBounded(live, event.turn, MAX_LIVE_TURNS);
        pushBounded(this.recentPrompts, event, MAX_MARKS);
        return event;
      case "reply":
        return event;
      case "tool-call":
        // A call's arguments can be whole files, and the note never shows them.
        event.input = undefined;
        pushBounded(calls, event, MAX_RECENT_CALLS);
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

/** Gives the number of prompts that it folded. */
function foldSince(entries: Entry[], turn: number): number {
  let prompts = 0;
  for (const entry of entries.slice(entries.findLastIndex((earlier) => earlier.turn < turn) + 1)) {
    if (entry.folded || entry.kind === "rewind") continue;
    entry.folded = true;
    if (entry.kind === "prompt") prompts++;
  }
  return prompts;
}
