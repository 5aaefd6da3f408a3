import { MINUTE_MS } from "../base/duration.ts";
import type { JsonObject } from "../base/json.ts";
import { takeHandOver } from "./hand-over.ts";
import { type EventBody, type Prompt, type SessionEvent, SessionFacts, type TurnOutcome } from "./session.ts";
import { type ErrorDetails, readStop } from "./stop.ts";
import { addUsage, type UsageRow, weighOutput } from "./usage.ts";

/** Where a row lies. Bookmarks point at the title's row, since a title can hold a secret. */
export interface RowPlace {
  segment: number;
  offset: number;
}

export interface TitlePlace extends RowPlace {
  rank: number;
}

/** Ends each prompt that we send to a live session. Some clients record nothing else that tells it from a typed one. */
export const SENT_MARK = "\n\n(Sent by agentcron)";

const MAX_WRAPPERS = 5;
const MAX_PAUSE_MS = 15 * MINUTE_MS;

/** Where a parser reports what its rows mean. Numbers the turns and keeps the facts that every vendor shares. */
export class EventLog {
  readonly facts = new SessionFacts();
  /** Events that the reader has yet to hand on. */
  readonly fresh: SessionEvent[] = [];
  /** The row being read. */
  readonly place: RowPlace = { segment: 0, offset: 0 };
  titlePlace: TitlePlace | undefined;
  timeMs: number | undefined;
  /** Reads an earlier row again. A parser's state holds no text, so it keeps the row's place instead. */
  readonly rowAt: (place: RowPlace) => JsonObject;

  constructor(known: Partial<SessionFacts>, rowAt: (place: RowPlace) => JsonObject = () => ({})) {
    Object.assign(this.facts, known);
    this.rowAt = rowAt;
  }

  setTime(timestamp: unknown): void {
    this.timeMs = (typeof timestamp === "string" && Date.parse(timestamp)) || undefined;
  }

  emit(body: EventBody): void {
    const { facts, timeMs } = this;
    if (body.kind === "prompt") this.#countPrompt(body);
    if (body.kind === "rewind") facts.stop &&= undefined;
    if (body.kind === "worker" && !facts.workers?.includes(body.id))
      facts.workers = [...(facts.workers ?? []), body.id];
    if (body.kind === "prompt" || body.kind === "tool-call" || (body.kind === "reply" && body.form !== "recap")) {
      facts.stop &&= undefined;
      if (timeMs !== undefined && timeMs > (facts.updatedMs ?? 0)) this.#extendSpans(timeMs);
    }
    facts.lastRowMs = timeMs ?? facts.lastRowMs;
    // Completed in place: copying every event doubles the cost of this method.
    const event = body as SessionEvent;
    event.turn = facts.turns;
    event.timeMs = timeMs;
    weighOutput(facts, event);
    this.fresh.push(event);
  }

  endTurn(outcome: TurnOutcome, message?: string, details: ErrorDetails = {}): void {
    const { facts } = this;
    const stop = outcome === "error" ? readStop(message ?? "", this.timeMs, details) : undefined;
    facts.turnOpen = false;
    this.emit({ kind: "turn-end", outcome, message, stop: facts.stop ? undefined : stop });
    // A worker's report can run into the same limit again, which changes nothing about the wait.
    if (stop?.resetsMs && stop.resetsMs === facts.stop?.resetsMs) return;
    // Some clients follow an error with an ordinary end.
    if (outcome !== "complete") facts.stop = stop;
  }

  /** `context` is the reply's whole input, and all that an inherited reply gives. The others are added to the totals. */
  countUsage(request: UsageRow): void {
    const { output: outputTokens = 0, input = 0, cached = 0, context: contextTokens = 0 } = request;
    if (contextTokens > 0 && request.input === undefined) this.#forgetUncounted();
    request.timeMs = this.timeMs ?? this.facts.updatedMs;
    request.model ??= this.facts.model;
    addUsage(this.facts.usage, request);
    if (request.isDelegated) return;
    this.facts.inputTokens += input;
    this.facts.cachedTokens += cached;
    if (outputTokens === 0 && (contextTokens === 0 || contextTokens === this.facts.contextTokens)) return;
    this.facts.outputTokens += outputTokens;
    if (contextTokens > 0) this.facts.contextTokens = contextTokens;
    this.emit({ kind: "usage", outputTokens, contextTokens: this.facts.contextTokens });
  }

  /** For when it turns out that everything so far was copied from another session. */
  disownUsage(): void {
    const { outputTokens, inputTokens, cachedTokens } = this.facts;
    this.countUsage({ output: -outputTokens, input: -inputTokens, cached: -cachedTokens });
    this.facts.usage = [];
    this.#forgetUncounted();
  }

  /** For `doctor`. The text stays in the note, since people type tags too and nothing that was said may be lost. */
  noteWrapper(name: string | undefined): void {
    const known = this.facts.unknownWrappers ?? [];
    if (name && known.length < MAX_WRAPPERS && !known.includes(name)) this.facts.unknownWrappers = [...known, name];
  }

  visit(directory: string | undefined): void {
    const { facts } = this;
    if (directory === undefined) return;
    facts.cwd ??= directory;
    if (!facts.directories.includes(directory)) facts.directories.push(directory);
  }

  /** The user has moved the session: it belongs to this directory now, and resumes there. */
  moveTo(directory: string | undefined): void {
    const { facts } = this;
    this.visit(directory);
    if (!directory || !facts.cwd || directory === facts.cwd) return;
    facts.movedFrom = [...new Set(facts.movedFrom).add(facts.cwd)];
    facts.cwd = directory;
  }

  /** The latest title of the highest rank wins. */
  offerTitle(place: TitlePlace, title: string | undefined): void {
    if (place.rank < (this.titlePlace?.rank ?? 0) || !title?.trim()) return;
    this.titlePlace = place;
    this.facts.title = title;
  }

  #countPrompt(prompt: Prompt): void {
    takeHandOver(prompt, this.facts);
    this.facts.turns++;
    if (!prompt.text.endsWith(SENT_MARK)) this.facts.promptedMs = this.timeMs;
    else Object.assign(prompt, { text: prompt.text.slice(0, -SENT_MARK.length), isSent: true });
  }

  #forgetUncounted(): void {
    this.facts.uncountedChars = this.facts.turnUncountedChars = undefined;
  }

  #extendSpans(timeMs: number): void {
    const last = this.facts.spans.at(-1);
    this.facts.updatedMs = timeMs;
    if (last && timeMs - last[1] <= MAX_PAUSE_MS) last[1] = timeMs;
    else this.facts.spans.push([timeMs, timeMs]);
  }
}
