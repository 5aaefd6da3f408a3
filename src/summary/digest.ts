// Keeps, in bounded space, the few things about a session that its digest tells.

import type { Redact } from "../redact/redactor.ts";
import { take } from "../sessions/recent.ts";
import type { Prompt, Reply, SessionEvent, ToolCall, ToolResult, TurnOutcome } from "../sessions/session.ts";
import { type Changes, noChanges, noteChange, redactChanges } from "./changes.ts";
import { type CheckRun, checksIn } from "./commands.ts";
import { gistOf } from "./gist.ts";
import { noteOpening } from "./title.ts";

const MAX_REQUESTS = 7;
const MAX_SUBJECTS = 3;
const MAX_TODO = 50;
const KEPT_END_CHARS = 1600;
/** Shorter prompts are mostly "yes" and "go on". Bytes, because some scripts say much in few characters. */
const MIN_REQUEST_BYTES = 16;
const MAX_AFTERTHOUGHT_CHARS = 120;
const EDIT_WEIGHT = 4;
const THANKS = /^[\w ,.!]{0,24}\bthank(s| you)\b[\w ,.!]{0,12}$/i;

/** A prompt that asks for something, and what the agent did about it. */
export interface Exchange {
  turn: number;
  prompt: string;
  /** How much work it led to, which tells the main requests from the asides. */
  weight: number;
  /** The agent's closing words, as opposed to what it said on the way. */
  reply?: string;
  plan?: string;
  /** The turn of those words, which is a later one if the prompts since were too slight to be requests. */
  answeredIn?: number;
  /** Part of its weight is then work on the request before it. */
  isMidTurn?: boolean;
  isRewound?: boolean;
}

export interface DigestState extends Changes {
  /** The prompts that a title can be made from. */
  opening: string[];
  /** The first two, the last and the weightiest between. */
  requests: Exchange[];
  checks: CheckRun[];
  /** The to-do items that are not done. */
  todo: string[];
  /** The client's own summary, while nothing has been asked since. */
  recap?: string;
  /** The agent's question, while it has no answer. */
  question?: string;
  /** How the last turn stands. A `thanked` one says less about the work than the turn before it. */
  ending?: TurnOutcome | "unanswered" | "thanked";
  error?: string;
}

export class Digest {
  readonly #state: DigestState;

  constructor(saved?: DigestState) {
    this.#state = saved ?? { ...noChanges(), opening: [], requests: [], checks: [], todo: [] };
  }

  /** For a result, gives what its call made, as `noteChange` does. */
  add(event: SessionEvent): string[] | undefined {
    const state = this.#state;
    const ended = noteChange(state, event);
    noteOpening(state.opening, event);
    if (event.kind === "prompt") this.#addPrompt(event, event.turn);
    else if (event.kind === "reply") this.#addReply(event, event.turn);
    else if (event.kind === "tool-call") this.#addCall(event);
    else if (event.kind === "tool-result") this.#addResult(event, ended?.call);
    else if (event.kind === "rewind") this.#rewindTo(event.fromTurn);
    // Some clients follow an error with an ordinary end.
    else if (event.kind === "turn-end" && state.ending !== "error")
      Object.assign(state, { ending: event.outcome, error: event.message });
    return ended?.made;
  }

  /** The state with its texts redacted and then cut, fit to be shown or stored. Only what was kept pays for that. */
  settle(redact: Redact): DigestState {
    const state = this.#state;
    const settled = new Map<string, string>();
    const clean = (text: string) => {
      if (!settled.has(text)) settled.set(text, keepEnds(redact(text)));
      return settled.get(text) ?? "";
    };
    const optional = (text: string | undefined) => text && clean(text);
    return {
      ...state,
      ...redactChanges(state, redact),
      opening: state.opening.map(clean),
      requests: state.requests.map((one) => ({
        ...one,
        prompt: clean(one.prompt),
        reply: optional(one.reply),
        plan: optional(one.plan),
      })),
      checks: state.checks.map((check) => ({ ...check, name: redact(check.name) })),
      todo: state.todo.map(clean),
      recap: optional(state.recap),
      question: optional(state.question),
      error: optional(state.error),
    };
  }

  #addPrompt({ text, isAnswer, queued }: Prompt, turn: number): void {
    const state = this.#state;
    const { requests } = state;
    const isThanks = requests.at(-1)?.reply !== undefined && THANKS.test(text) && !asksOutright(text);
    Object.assign(state, { question: undefined, error: undefined, ending: isThanks ? "thanked" : "unanswered" });
    if (isThanks || isAnswer) return;
    if (text.startsWith("!")) state.ending = "complete";
    const isNew = isRequest(text) && !requests.some((one) => one.prompt === text && !one.isRewound);
    if (isNew && requests[0]?.isRewound) requests.shift();
    // A slight prompt goes on with the request before it.
    if (!isNew && requests.some(({ prompt }) => isRequest(prompt))) return;
    state.recap = undefined;
    if (requests.push({ turn, prompt: text, weight: 0, isMidTurn: queued }) <= MAX_REQUESTS) return;
    const middle = requests.slice(2, -2);
    const lightest = Math.min(...middle.map(({ weight }) => weight));
    take(requests, (request) => middle.includes(request) && request.weight === lightest);
  }

  /** If every request is abandoned, the first still says what the session was about, until another is made. */
  #rewindTo(fromTurn: number): void {
    const state = this.#state;
    const kept = state.requests.filter(({ turn }) => turn < fromTurn);
    for (const request of kept) if ((request.answeredIn ?? 0) >= fromTurn) request.reply = undefined;
    state.requests =
      kept.length > 0 ? kept : state.requests.slice(0, 1).map((first) => ({ ...first, isRewound: true }));
  }

  #addReply({ text, form }: Reply, turn: number): void {
    const state = this.#state;
    const request = state.requests.at(-1);
    if (form === "recap") state.recap = text;
    if (form === "recap" || state.ending === "thanked" || !request) return;
    // A few words with no work before them, as after a background task or a "yes", leave the report standing.
    const hasReported =
      request.weight > 0 && request.reply && (state.ending === "complete" || request.answeredIn !== turn);
    state.ending = undefined;
    if (form === "question") state.question = text;
    else if (form || !hasReported || text.length > MAX_AFTERTHOUGHT_CHARS)
      Object.assign(request, { [form ?? "reply"]: text, answeredIn: turn });
  }

  #addCall({ toolKind, files, todo }: ToolCall): void {
    const state = this.#state;
    const request = state.requests.at(-1);
    state.ending = undefined;
    if (todo) this.#changeTodo(todo);
    else if (request && toolKind !== "other") {
      state.recap = request.reply = undefined;
      request.weight += files ? EDIT_WEIGHT : 1;
    }
  }

  #changeTodo({ items, isWhole }: NonNullable<ToolCall["todo"]>): void {
    const open = new Set(isWhole ? [] : this.#state.todo);
    for (const { text, status } of items) {
      if (status === "added" || status === "started") open.add(text);
      else open.delete(text);
    }
    this.#state.todo = [...open].slice(0, MAX_TODO);
  }

  #addResult({ outcome }: ToolResult, { command, files }: Pick<ToolCall, "command" | "files"> = {}): void {
    const state = this.#state;
    if (command && (outcome === "ok" || outcome === "failed")) {
      for (const check of checksIn(command, outcome === "ok"))
        state.checks = [...state.checks.filter(({ kind }) => kind !== check.kind), check];
    }
    if (outcome === "ok" && files) for (const check of state.checks) check.isStale = true;
  }
}

/** Those of the last few commits. */
export function commitSubjectsOf({ commits }: DigestState): string[] {
  return commits.slice(-MAX_SUBJECTS).flatMap(({ subject }) => subject || []);
}

function isRequest(prompt: string): boolean {
  if (prompt.startsWith("!")) return false;
  return prompt.length >= MIN_REQUEST_BYTES || Buffer.byteLength(prompt) >= MIN_REQUEST_BYTES || asksOutright(prompt);
}

function asksOutright(prompt: string): boolean {
  return (gistOf(prompt)?.form ?? "remark") !== "remark";
}

/** A message's opening says what it is about, and its close what is still open. */
function keepEnds(text: string): string {
  return text.length <= 3 * KEPT_END_CHARS
    ? text
    : `${text.slice(0, KEPT_END_CHARS)}…\n\n…${text.slice(-KEPT_END_CHARS)}`;
}
