import { MINUTE_MS } from "../base/duration.ts";
import type { EventBody, SessionEvent, SessionFacts, TurnOutcome } from "./session.ts";
import { createTimeParser } from "./time-parser.ts";

/** Where a row lies. Bookmarks point at the title's row, since a title can hold a secret. */
export interface RowPlace {
  segment: number;
  offset: number;
}

export interface TitlePlace extends RowPlace {
  rank: number;
}

const MAX_PAUSE_MS = 15 * MINUTE_MS;

export function emptyFacts(): SessionFacts {
  return {
    directories: [],
    spans: [],
    headless: false,
    leavesTrace: false,
    turns: 0,
    turnOpen: false,
    outputTokens: 0,
    contextTokens: 0,
    skippedLines: 0,
  };
}

/** Where a parser reports what its rows mean. Numbers the turns and keeps the facts that every vendor shares. */
export class EventLog {
  readonly facts: SessionFacts;
  /** Events that the reader has yet to hand on. */
  readonly fresh: SessionEvent[] = [];
  /** The row being read. */
  readonly place: RowPlace = { segment: 0, offset: 0 };
  titlePlace: TitlePlace | undefined;
  timeMs: number | undefined;
  readonly #parseTime = createTimeParser();
  readonly #titleAt: (place: RowPlace) => string | undefined;

  constructor(facts: SessionFacts, titleAt: (place: RowPlace) => string | undefined = () => undefined) {
    this.facts = facts;
    this.#titleAt = titleAt;
  }

  setTime(timestamp: unknown): void {
    this.timeMs = typeof timestamp === "string" ? this.#parseTime(timestamp) : undefined;
  }

  emit(body: EventBody): void {
    const { facts, timeMs } = this;
    if (body.kind === "prompt") facts.turns++;
    if (body.kind === "prompt" || body.kind === "reply" || body.kind === "tool-call") {
      if (timeMs !== undefined && timeMs > (facts.updatedMs ?? 0)) this.#extendSpans(timeMs);
    }
    // Completed in place: copying every event doubles the cost of this method.
    const event = body as SessionEvent;
    event.turn = facts.turns;
    event.timeMs = timeMs;
    this.fresh.push(event);
  }

  endTurn(outcome: TurnOutcome, message?: string): void {
    this.facts.turnOpen = false;
    this.emit({ kind: "turn-end", outcome, message });
  }

  countUsage(outputTokens: number, contextTokens: number): void {
    if (outputTokens === 0 && (contextTokens === 0 || contextTokens === this.facts.contextTokens)) return;
    this.facts.outputTokens += outputTokens;
    if (contextTokens > 0) this.facts.contextTokens = contextTokens;
    this.emit({ kind: "usage", outputTokens, contextTokens: this.facts.contextTokens });
  }

  /** For when it turns out that everything so far was copied from another session. */
  disownUsage(): void {
    this.countUsage(-this.facts.outputTokens, 0);
  }

  visit(directory: string | undefined): void {
    const { facts } = this;
    if (directory === undefined) return;
    facts.cwd ??= directory;
    if (!facts.directories.includes(directory)) facts.directories.push(directory);
  }

  /** The latest title of the highest rank wins. Without `text`, it is read from its row. */
  offerTitle(place: TitlePlace, text?: string): void {
    if (place.rank < (this.titlePlace?.rank ?? 0)) return;
    const title = text ?? this.#titleAt(place);
    if (!title?.trim()) return;
    this.titlePlace = place;
    this.facts.title = title;
  }

  #extendSpans(timeMs: number): void {
    const last = this.facts.spans.at(-1);
    this.facts.updatedMs = timeMs;
    if (last && timeMs - last[1] <= MAX_PAUSE_MS) last[1] = timeMs;
    else this.facts.spans.push([timeMs, timeMs]);
  }
}
