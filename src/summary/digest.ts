// Keeps, in bounded space, the few things about a session that its digest is chosen from.

import type { Redact } from "../redact/redactor.ts";
import { take } from "../sessions/recent.ts";
import type { Prompt, Reply, SessionEvent, ToolCall, ToolResult, TurnOutcome } from "../sessions/session.ts";
import { type Changes, noChanges, noteChange, redactChanges } from "./changes.ts";
import { type CheckRun, checksIn } from "./commands.ts";
import { keepEnds, requestIn } from "./request.ts";
import { substanceOf } from "./substance.ts";

const MAX_EXCHANGES = 10;
/** A request that comes later than this is no longer what the session was opened for. */
const MAX_OPENING_PROMPTS = 8;
const MAX_TODO = 50;
const MAX_SLIGHT_CHARS = 60;
const MAX_AFTERTHOUGHT_CHARS = 120;
const EDIT_WEIGHT = 4;
const THANKS = /\bthank(?:s| you)(?: a lot| so much)?\W*$/i;

/** A request, and what the agent did up to its closing reply. */
export interface Exchange {
  turn: number;
  /** For a turn that began with no more than "yes" or "commit it", that of the turn before. */
  prompt: string;
  /** How much work it led to, which tells the main requests from the asides. */
  weight: number;
  edits: number;
  /** The agent's closing words, as opposed to what it said on the way. */
  reply?: string;
  plan?: string;
  /** The client's summary after it. */
  recap?: string;
  /** The index of the first commit that was made during it or, if it edited files, after it. */
  commit?: number;
  isRewound?: boolean;
}

export interface DigestState extends Changes {
  /** The prompts that a title can be made from. */
  opening: string[];
  /** The first three, the last and the weightiest between. */
  exchanges: Exchange[];
  checks: CheckRun[];
  /** The to-do items that are not done. */
  todo: string[];
  /** The turn in which that list last changed. */
  todoTurn?: number;
  /** The agent's question, while it has no answer. */
  question?: string;
  /** How the last turn stands. Thanks need no reply. */
  ending?: TurnOutcome | "unanswered" | "thanked";
  error?: string;
}

export class Digest {
  /** Not redacted. */
  readonly state: DigestState;

  constructor(state: DigestState = { ...noChanges(), opening: [], exchanges: [], checks: [], todo: [] }) {
    this.state = state;
  }

  /** For a result, gives what its call made, as `noteChange` does. */
  add(event: SessionEvent): string[] | undefined {
    const { state } = this;
    const commitsBefore = state.commits.length;
    const ended = noteChange(state, event);
    const covered = state.commits.length > commitsBefore ? state.exchanges : [];
    for (const one of covered) if (one.edits > 0 || one === covered.at(-1)) one.commit ??= commitsBefore;
    if (event.kind === "prompt") this.#addPrompt(event, event.turn);
    else if (event.kind === "reply") this.#addReply(event);
    else if (event.kind === "tool-call") this.#addCall(event, event.turn);
    else if (event.kind === "tool-result") this.#addResult(event, ended?.call);
    else if (event.kind === "rewind") this.#rewindTo(event.fromTurn);
    // Some clients follow an error with an ordinary end.
    else if (event.kind === "turn-end" && state.ending !== "error")
      Object.assign(state, { ending: event.outcome, error: event.message });
    return ended?.made;
  }

  /** The state with its texts redacted and then cut, fit to be stored. */
  settle(redact: Redact): DigestState {
    const { ending, files, commits, pullRequest, pending, ...said } = this.state;
    const clean = (_: string, value: unknown) => (typeof value === "string" ? keepEnds(redact(value)) : value);
    return { ...JSON.parse(JSON.stringify(said, clean)), ...redactChanges(this.state, redact), ending };
  }

  #addPrompt({ text, isAnswer, queued }: Prompt, turn: number): void {
    const { state } = this;
    const last = state.exchanges.at(-1);
    if (last && (queued || state.ending === "aborted" || state.ending === "error")) last.reply = undefined;
    const isSlight = text.length <= MAX_SLIGHT_CHARS && (substanceOf(text) === 0 || THANKS.test(text));
    const ending = text.startsWith("!") ? "complete" : isSlight && THANKS.test(text) ? "thanked" : "unanswered";
    Object.assign(state, { question: undefined, error: undefined, ending });
    if (isAnswer) return;
    if (state.opening.length < MAX_OPENING_PROMPTS) state.opening.push(text);
    // What the user says in the middle of the work steers it, unless they stop it for a clear request of another kind.
    if (last?.weight && !last.reply && !last.isRewound && (queued || !requestIn(text)?.standsAlone)) return;
    const exchanges = state.exchanges.filter(({ isRewound }) => !isRewound || text.startsWith("!"));
    const goesOn = isSlight && last && !last.isRewound && !last.prompt.startsWith("!") && requestsAnything(last);
    exchanges.push({ turn, prompt: goesOn ? last.prompt : text, weight: 0, edits: 0 });
    const middle = exchanges.length > MAX_EXCHANGES ? exchanges.slice(3, -2) : [];
    const lightest = Math.min(...middle.map(({ weight }) => weight));
    take(exchanges, (one) => middle.includes(one) && one.weight === lightest);
    state.exchanges = exchanges;
  }

  /** If every request is abandoned, the first still says what the session was about, until another is made. */
  #rewindTo(fromTurn: number): void {
    const { state } = this;
    const kept = state.exchanges.filter(({ turn }) => turn < fromTurn);
    // A turn that only steered the work gave its reply to the exchange before it.
    const cut = state.exchanges.some(({ turn }) => turn === fromTurn) ? undefined : kept.at(-1);
    state.exchanges = kept.length > 0 ? kept : state.exchanges.slice(0, 1).map((one) => ({ ...one, isRewound: true }));
    for (const one of state.exchanges) if (one === cut || one.isRewound) one.reply = one.recap = undefined;
  }

  #addReply({ text, form }: Reply): void {
    const { state } = this;
    const exchange = state.exchanges.at(-1);
    if (form === "recap" && exchange) exchange.recap = text;
    if (form === "recap" || state.ending === "thanked" || !exchange) return;
    // A few words with no work before them, as after a background task, leave the report standing.
    const isAfterthought = exchange.reply && state.ending === "complete" && text.length <= MAX_AFTERTHOUGHT_CHARS;
    state.ending = undefined;
    if (form === "question") state.question = text;
    else if (form || !isAfterthought) exchange[form ?? "reply"] = text;
  }

  #addCall({ toolKind, files, todo }: ToolCall, turn: number): void {
    const { state } = this;
    const exchange = state.exchanges.at(-1);
    state.ending = undefined;
    if (todo) this.#changeTodo(todo, turn);
    else if (exchange && toolKind !== "other") {
      exchange.reply = undefined;
      exchange.weight += files ? EDIT_WEIGHT : 1;
      if (files) exchange.edits++;
    }
  }

  #changeTodo({ items, isWhole }: NonNullable<ToolCall["todo"]>, turn: number): void {
    const open = new Set(isWhole ? [] : this.state.todo);
    for (const { text, status } of items) {
      if (status === "added" || status === "started") open.add(text);
      else open.delete(text);
    }
    this.state.todo = [...open].slice(0, MAX_TODO);
    this.state.todoTurn = turn;
  }

  #addResult({ outcome }: ToolResult, { command, files }: Pick<ToolCall, "command" | "files"> = {}): void {
    const { state } = this;
    const runs = command && (outcome === "ok" || outcome === "failed") ? checksIn(command, outcome === "ok") : [];
    for (const run of runs) state.checks = [...state.checks.filter(({ kind }) => kind !== run.kind), run];
    if (outcome === "ok" && files) for (const check of state.checks) check.isStale = true;
  }
}

/** A greeting does not, so whatever follows it is the request. */
const requestsAnything = ({ prompt, weight }: Exchange) =>
  weight > 0 || prompt.length > MAX_SLIGHT_CHARS || requestIn(prompt) !== undefined;
