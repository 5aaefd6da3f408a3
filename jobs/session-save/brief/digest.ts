// Keeps, in bounded space, the few things about a session that its digest tells.

import { clipAtWord, oneLine } from "../../../src/base/text.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import type { SessionEvent, ToolCall, ToolResult, TurnOutcome } from "../../../src/sessions/session.ts";
import { commitSubjectIn, isCheck, mayRepeatCheck, programIn } from "./commands.ts";

const MAX_KEPT = 4;
const MAX_NAMES = 500;
const MAX_PENDING = 32;
const MAX_TEXT_CHARS = 400;
/** Shorter prompts are mostly "yes" and "go on". */
const MIN_REQUEST_CHARS = 16;

const THANKS = /^[\w ,.!]{0,24}\bthank(s| you)\b[\w ,.!]{0,12}$/i;

type Call = Pick<ToolCall, "id" | "toolKind" | "command" | "files" | "name">;

export interface DigestState {
  /** As it was first typed, for the title. */
  firstPrompt?: string;
  /** The first live prompt and the latest few that ask for something. */
  requests: { turn: number; text: string }[];
  /** How often each was changed, run or used. */
  files: [string, number][];
  programs: [string, number][];
  skills: [string, number][];
  firstCommands: string[];
  commits: string[];
  counts: { commands: number; failed: number; commits: number; reads: number; web: number; workers: number };
  /** Tests and builds that have not passed since they failed. */
  failingChecks: string[];
  todo: string[];
  pending: Call[];
  /** The last turn's last reply, and how that turn ended. */
  reply?: string;
  isThanked?: boolean;
  outcome?: TurnOutcome;
  error?: string;
}

export class Digest {
  readonly #state: DigestState;

  constructor(saved?: DigestState) {
    this.#state = saved ?? {
      requests: [],
      files: [],
      programs: [],
      skills: [],
      firstCommands: [],
      commits: [],
      counts: { commands: 0, failed: 0, commits: 0, reads: 0, web: 0, workers: 0 },
      failingChecks: [],
      todo: [],
      pending: [],
    };
  }

  add(event: SessionEvent): void {
    const state = this.#state;
    if (event.kind === "prompt") this.#addPrompt(event.text, event.turn);
    else if (event.kind === "reply") this.#addReply(event.text);
    else if (event.kind === "tool-call") this.#addCall(event);
    else if (event.kind === "tool-result") this.#addResult(event);
    else if (event.kind === "skill") tally(state.skills, event.name);
    else if (event.kind === "rewind") state.requests = state.requests.filter(({ turn }) => turn < event.fromTurn);
    // Some clients follow an error with an ordinary end.
    else if (event.kind === "turn-end" && state.outcome !== "error") {
      Object.assign(state, { outcome: event.outcome, error: event.message });
    }
  }

  /** The state with its texts redacted and then cut, fit to be shown or stored. Only what was kept pays for that. */
  settle(redact: Redact): DigestState {
    const state = this.#state;
    const brief = (text: string) =>
      clipAtWord(
        oneLine(
          redact(text)
            .trimStart()
            .slice(0, 8 * MAX_TEXT_CHARS),
        ),
        MAX_TEXT_CHARS,
      );
    const names = (tallies: [string, number][]) => tallies.map(([name, n]): [string, number] => [redact(name), n]);
    return {
      ...state,
      firstPrompt: state.firstPrompt && brief(state.firstPrompt),
      requests: state.requests.map(({ turn, text }) => ({ turn, text: brief(text) })),
      files: names(state.files),
      programs: names(state.programs),
      skills: names(state.skills),
      firstCommands: state.firstCommands.map(brief),
      commits: state.commits.map(redact).map(keepEnds),
      failingChecks: state.failingChecks.map(brief),
      todo: state.todo.map(brief),
      pending: state.pending.map((call) => ({
        ...call,
        name: brief(call.name),
        command: call.command && keepEnds(redact(call.command)),
        files: call.files?.map(redact),
      })),
      reply: state.reply && keepEnds(redact(state.reply)),
      error: state.error && brief(state.error),
    };
  }

  #addPrompt(text: string, turn: number): void {
    const state = this.#state;
    state.firstPrompt ??= text;
    // The answer to a thank-you says less about how the work ended than the reply before it.
    state.isThanked = state.reply !== undefined && state.outcome !== "error" && THANKS.test(text);
    if (state.isThanked) return;
    Object.assign(state, { reply: undefined, outcome: undefined, error: undefined });
    const isRequest = text.length >= MIN_REQUEST_CHARS && !text.startsWith("!");
    if (state.requests.length > 0 && (!isRequest || state.requests.some((request) => request.text === text))) return;
    if (state.requests.push({ turn, text }) > MAX_KEPT) state.requests.splice(1, 1);
  }

  #addReply(text: string): void {
    if (!this.#state.isThanked) this.#state.reply = text;
    this.#state.outcome = undefined;
  }

  #addCall({ id, name, toolKind, command, files, todo }: ToolCall): void {
    const state = this.#state;
    state.outcome = undefined;
    state.isThanked = false;
    if (todo) state.todo = todo.slice(0, MAX_PENDING);
    if (state.pending.push({ id, name, toolKind, command, files }) > MAX_PENDING) state.pending.shift();
  }

  #addResult({ id, outcome }: ToolResult): void {
    const { pending, counts, files } = this.#state;
    const index = pending.findIndex((call) => call.id === id);
    const [call] = index < 0 ? [] : pending.splice(index, 1);
    if (!call || outcome === "denied") return;
    if (call.command !== undefined) this.#addCommand(call.command, outcome);
    if (outcome !== "ok") return;
    for (const file of call.files ?? []) tally(files, file);
    if (call.toolKind === "read") counts.reads++;
    else if (call.toolKind === "web") counts.web++;
    else if (call.toolKind === "spawn") counts.workers++;
  }

  #addCommand(command: string, outcome: ToolResult["outcome"]): void {
    const state = this.#state;
    const program = programIn(command);
    if (state.counts.commands++ < MAX_KEPT) state.firstCommands.push(command);
    if (outcome === "failed") state.counts.failed++;
    if (program) tally(state.programs, program);
    if (outcome === "ok" && commitSubjectIn(command) !== undefined) {
      state.counts.commits++;
      if (state.commits.push(command) > MAX_KEPT) state.commits.shift();
    }
    if (outcome === "ok" && state.failingChecks.length === 0) return;
    const hasFailed = outcome === "failed" && isCheck(command);
    if (outcome !== "ok" && !hasFailed) return;
    const others = state.failingChecks.filter((check) => !mayRepeatCheck(command, check));
    state.failingChecks = hasFailed ? [...others.slice(1 - MAX_KEPT), command] : others;
  }
}

function tally(tallies: [string, number][], name: string): void {
  const found = tallies.find(([known]) => known === name);
  if (found) found[1]++;
  else if (tallies.length < MAX_NAMES) tallies.push([name, 1]);
}

/** A reply's opening says what was done, and its close what is still open. */
function keepEnds(text: string): string {
  const reach = 4 * MAX_TEXT_CHARS;
  return text.length <= 3 * reach ? text : `${text.slice(0, reach)}…\n\n…${text.slice(-reach)}`;
}
