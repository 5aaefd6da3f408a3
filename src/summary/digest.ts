// Keeps, in bounded space, the few things about a session that its digest is chosen from.

import type { Redact } from "../redact/redactor.ts";
import { take } from "../sessions/recent.ts";
import type { Prompt, Reply, SessionEvent, ToolCall, ToolResult, TurnOutcome } from "../sessions/session.ts";
import { type Changes, noChanges, noteChange, redactChanges } from "./changes.ts";
import { type CheckRun, checksIn } from "./commands.ts";
import { keepEnds, requestIn } from "./request.ts";
import { substanceOf } from "./substance.ts";
import { noteOpening } from "./title.ts";

const MAX_EXCHANGES = 10;
const MAX_TODO = 50;
const MAX_SLIGHT_CHARS = 60;
const MAX_AFTERTHOUGHT_CHARS = 120;
const EDIT_WEIGHT = 4;
const THANKS = /\bthank(?:s| you)(?: a lot| so much)?\W*$/i;

/** A turn: what it was about, and what the agent did. */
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
  /** The index of the first commit that was made for its prompt. */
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
  /** The client's last summary, and the turn that it followed. */
  recap?: { text: string; turn: number };
  /** The agent's question, while it has no answer. */
  question?: string;
  /** How the last turn stands. Thanks need no reply. */
  ending?: TurnOutcome | "unanswered" | "thanked";
  error?: string;
}

export class Digest {
  /** Not redacted. */
  readonly state: DigestState;

  constructor(saved?: DigestState) {
    this.state = saved ?? { ...noChanges(), opening: [], exchanges: [], checks: [], todo: [] };
  }

  /** For a result, gives what its call made, as `noteChange` does. */
  add(event: SessionEvent): string[] | undefined {
    const { state } = this;
    const commitsBefore = state.commits.length;
    const ended = noteChange(state, event);
    if (state.commits.length > commitsBefore)
      for (const one of state.exchanges)
        if (one.prompt === state.exchanges.at(-1)?.prompt) one.commit ??= commitsBefore;
    noteOpening(state.opening, event);
    if (event.kind === "prompt") this.#addPrompt(event, event.turn);
    else if (event.kind === "reply") this.#addReply(event, event.turn);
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
    const { state } = this;
    const clean = (text: string) => keepEnds(redact(text));
    const optional = (text: string | undefined) => text && clean(text);
    return {
      ...state,
      ...redactChanges(state, redact),
      opening: state.opening.map(clean),
      exchanges: state.exchanges.map((one) => ({
        ...one,
        prompt: clean(one.prompt),
        reply: optional(one.reply),
        plan: optional(one.plan),
      })),
      checks: state.checks.map((check) => ({ ...check, name: redact(check.name) })),
      todo: state.todo.map(clean),
      recap: state.recap && { ...state.recap, text: clean(state.recap.text) },
      question: optional(state.question),
      error: optional(state.error),
    };
  }

  #addPrompt({ text, isAnswer, queued }: Prompt, turn: number): void {
    const { state } = this;
    const last = state.exchanges.at(-1);
    if (last && (queued || state.ending === "aborted" || state.ending === "error")) last.reply = undefined;
    const isSlight = text.length <= MAX_SLIGHT_CHARS && (substanceOf(text) === 0 || THANKS.test(text));
    const ending = text.startsWith("!") ? "complete" : isSlight && THANKS.test(text) ? "thanked" : "unanswered";
    Object.assign(state, { question: undefined, error: undefined, ending });
    if (isAnswer) return;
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
    if (state.recap && state.recap.turn >= fromTurn) state.recap = undefined;
    state.exchanges =
      kept.length > 0
        ? kept
        : state.exchanges.slice(0, 1).map((first) => ({ ...first, reply: undefined, isRewound: true }));
  }

  #addReply({ text, form }: Reply, turn: number): void {
    const { state } = this;
    const exchange = state.exchanges.at(-1);
    if (form === "recap") state.recap = { text, turn };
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
    if (command && (outcome === "ok" || outcome === "failed")) {
      for (const check of checksIn(command, outcome === "ok"))
        state.checks = [...state.checks.filter(({ kind }) => kind !== check.kind), check];
    }
    if (outcome === "ok" && files) for (const check of state.checks) check.isStale = true;
  }
}

/** A greeting does not, so whatever follows it is the request. */
const requestsAnything = ({ prompt, weight }: Exchange) =>
  weight > 0 || prompt.length > MAX_SLIGHT_CHARS || requestIn(prompt) !== undefined;
