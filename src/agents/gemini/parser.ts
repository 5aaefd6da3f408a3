// A Gemini transcript is a log of edits to what the model sees. Obeying it would erase compacted history and failed
// prompts, so this reads only what each row adds.

import path from "node:path";
import { fingerprint } from "../../base/hash.ts";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Parser } from "../../sessions/appended.ts";
import { IMAGE_PROMPT, isBlank, textsOf, wrapperOf } from "../../sessions/content.ts";
import type { TodoState } from "../../sessions/dialogue.ts";
import type { EventLog } from "../../sessions/event-log.ts";
import { pushBounded } from "../../sessions/recent.ts";
import type { StoredSession } from "../../sessions/session.ts";
import { endCall, hasEnded, noteDraft, type PlanState, showPlan, startCall } from "./calls.ts";
import { directoryOf, hashOfProject } from "./files.ts";

const CONTEXT = /^\s*<(?:session|hook)_context>/;
const SUMMARY = /^\s*(?:```\w*\s*)?<(?:scratchpad|state_snapshot)>|<\/state_snapshot>\s*(?:```\s*)?$/;
/** How the messages begin that the client sends in the user's name. */
const NOTICES = [
  "System: Please continue.",
  "System: Potential loop detected",
  "[System: You successfully executed a tool",
  "[System: You previously ",
  "User has manually exited Plan Mode. Switching to ",
  "Here is the user's editor context as a JSON object.",
  "Here is a summary of changes in the user's editor context, in JSON format.",
  "- **Workspace Directories:**\n",
];
const HINT = /^User steering update:\n<user_input>\n(.*)\n<\/user_input>\nInternal instruction: /s;
const TYPED_COMMAND = /^I ran the following shell command:\n```sh\n(.*?)\n```\n/s;
const ATTACHMENTS = "\n--- Content from referenced files ---";
const INTERRUPTED = "[The previous response was interrupted";

interface State extends TodoState, PlanState {
  projectHash?: string;
  /** The live prompts, by fingerprints of their text and of the ids of the row and its copies. */
  prompts: { turn: number; text: number; ids: number[] }[];
  /** Fingerprints of the ids and texts of the hints that came with a tool's result. No rewind names them. */
  hints?: number[];
  /** A fingerprint of the last prompt as it was typed, and whether a hook has objected since. */
  typed?: number;
  isBlocked?: boolean;
  /** A reply's row is written again whenever one of its calls moves on. */
  replies: { id: number; isCounted: boolean; started: number; ended: number[] }[];
  /** Set while the client writes earlier turns again under new ids: the prompts among them, as [id, text]. */
  copies?: [id: number, text: number][];
  /** The time of a reply that ends the turn unless its row comes again with calls. */
  endingMs?: number;
  isComplete?: boolean;
}

export function titleIn(row: JsonObject): string | undefined {
  return asString(asObject(row.$set).summary) ?? asString(row.summary);
}

export class GeminiParser implements Parser {
  readonly #log: EventLog;
  readonly #session: StoredSession;
  readonly #state: State;

  constructor(log: EventLog, session: StoredSession, saved: State = { prompts: [], replies: [] }) {
    this.#log = log;
    this.#session = session;
    this.#state = saved;
  }

  state(): State {
    return this.#state;
  }

  read(row: JsonObject): void {
    if (typeof row.id === "string") this.#readMessage(row, fingerprint(row.id));
    else this.#readEdit(row);
  }

  #readEdit(row: JsonObject): void {
    const log = this.#log;
    const { messages, directories } = row.$set ? asObject(row.$set) : row;
    if (row.projectHash) this.#readHeader(row);
    for (const directory of asArray(directories)) log.visit(asString(directory));
    // A worker's summary is its result.
    if (!log.facts.worker) log.offerTitle({ ...log.place, rank: 0 }, titleIn(row));
    if (row.$patch || messages) this.#endCopies();
    if (typeof row.$rewindTo === "string") this.#rewind(fingerprint(row.$rewindTo));
    // Any later list only restates the history.
    if (log.facts.turns === 0) for (const message of asArray(messages)) this.read(asObject(message));
  }

  caughtUp(): void {
    const { endingMs } = this.#state;
    if (endingMs === undefined) return;
    Object.assign(this.#state, { endingMs: undefined, isComplete: true });
    this.#log.timeMs = endingMs || undefined;
    this.#log.endTurn("complete");
  }

  #readHeader({ projectHash, startTime, kind }: JsonObject): void {
    const log = this.#log;
    this.#state.projectHash = asString(projectHash);
    log.setTime(startTime);
    log.facts.startedMs ??= log.timeMs;
    log.visit(directoryOf(this.#session, projectHash));
    if (kind !== "subagent") return;
    const folder = path.basename(path.dirname(this.#session.path));
    log.facts.worker = { parentId: folder === "chats" ? undefined : folder };
  }

  #readMessage(row: JsonObject, id: number): void {
    const log = this.#log;
    if (row.type === "user") this.caughtUp();
    log.setTime(row.timestamp);
    const text = visibleTexts(row.content).join("");
    if (row.type === "user") this.#readUser(row, id);
    else if (row.type === "gemini" && (row.model || !Array.isArray(row.content))) this.#readReply(row, id, text);
    else if (row.type === "gemini" && text && !text.startsWith(INTERRUPTED)) this.#readRestated(text);
    else if (text.startsWith("Agent execution blocked")) this.#state.isBlocked = true;
    else if (!log.facts.turnOpen || this.#state.endingMs !== undefined) return;
    else if (row.type === "error") log.endTurn("error", text || undefined);
    else if (text === "Request cancelled.") log.endTurn("aborted");
  }

  #readUser(row: JsonObject, id: number): void {
    const log = this.#log;
    const state = this.#state;
    const texts = visibleTexts(row.content);
    const sent = texts.filter((text) => !NOTICES.some((notice) => text.startsWith(notice)));
    const [first = ""] = sent;
    // When the client restates its history, it joins what it added to the prompt that follows.
    const print = fingerprint(sent.find((text) => !CONTEXT.test(text)) ?? first);
    const parts = asArray(row.content).map(asObject);
    if (sent.length === 0 && texts.length > 0) return;
    if (parts.some((part) => part.functionResponse)) {
      this.#readHint(first, id);
    } else if (state.copies && state.prompts.some(({ text }) => text === print)) {
      pushBounded(state.copies, [id, print]);
    } else if (state.prompts.length > 0 && first.trimStart().startsWith("<session_context>")) {
      state.copies ??= [];
    } else if (log.facts.turns > 0 && !row.displayContent && SUMMARY.test(first)) {
      state.copies ??= [];
      log.emit({ kind: "compaction" });
    } else if (!state.prompts.some(({ ids }) => ids.includes(id))) {
      const shown = row.displayContent ? visibleTexts(row.displayContent) : sent;
      const typed = shown.filter((part) => !CONTEXT.test(part)).join("");
      const text = typed.split(ATTACHMENTS, 1)[0] || (parts.some((part) => part.inlineData) ? IMAGE_PROMPT : "");
      if (isBlank(text) || (row.displayContent && this.#isHooksDemand(text, print))) return;
      const command = TYPED_COMMAND.exec(text)?.[1]?.replace(/\\([\\`])/g, "$1");
      log.noteWrapper(wrapperOf(text));
      log.facts.turnOpen = command === undefined;
      Object.assign(state, { isComplete: command !== undefined, typed: fingerprint(text), isBlocked: false });
      log.emit({ kind: "prompt", text: command === undefined ? (HINT.exec(text)?.[1] ?? text) : `!${command}` });
      pushBounded(state.prompts, { turn: log.facts.turns, text: print, ids: [id] });
    }
  }

  /** The client wrote this in the model's name. Before any real reply, it is history that `/chat resume` brought in. */
  #readRestated(text: string): void {
    const state = this.#state;
    if (state.replies.length > 0 || state.copies) {
      state.copies ??= [];
    } else {
      this.#log.emit({ kind: "reply", text });
      state.endingMs = this.#log.timeMs ?? 0;
    }
  }

  /** A hint that was typed while a tool ran travels with the tool's result. */
  #readHint(sent: string, id: number): void {
    const text = HINT.exec(sent)?.[1];
    const { hints = [], copies } = this.#state;
    if (!text || hints.includes(copies ? fingerprint(text) : id)) return;
    for (const print of [id, fingerprint(text)]) pushBounded(hints, print);
    this.#state.hints = hints;
    this.#log.emit({ kind: "prompt", text, queued: true });
  }

  /**
   * A hook that wants more work sends its reason, displayed as the last prompt again. A command that is typed twice
   * can also send two texts, so for a command it takes the client's warning too, which a headless run does not write.
   */
  #isHooksDemand(shown: string, sent: number): boolean {
    const { prompts, typed, isBlocked = false } = this.#state;
    const lastSent = prompts.at(-1)?.text;
    return fingerprint(shown) === typed && sent !== lastSent && (isBlocked || typed === lastSent);
  }

  #readReply(row: JsonObject, id: number, text: string): void {
    const log = this.#log;
    const state = this.#state;
    const calls = asArray(row.toolCalls).map(asObject);
    let reply = state.replies.findLast((known) => known.id === id);
    if (!reply) {
      reply = { id, isCounted: false, started: 0, ended: [] };
      pushBounded(state.replies, reply);
      this.#endCopies();
      state.endingMs = log.timeMs ?? 0;
      log.facts.turnOpen = true;
      log.facts.model = asString(row.model) ?? log.facts.model;
      if (!isBlank(text)) log.emit({ kind: "reply", text });
    }
    if (row.tokens && !reply.isCounted) {
      reply.isCounted = true;
      const count = (name: string) => asNumber(asObject(row.tokens)[name]) ?? 0;
      const input = count("input");
      log.countUsage({ output: count("output") + count("thoughts"), input, cached: count("cached"), context: input });
    }
    for (const call of calls.slice(reply.started)) {
      Object.assign(state, { endingMs: undefined, isComplete: false });
      log.facts.turnOpen = true;
      if (call.name === "exit_plan_mode") showPlan(log, state, call, calls.slice(0, reply.started));
      reply.started++;
      if (!log.facts.cwd) this.#findDirectory(asObject(call.args));
      startCall(log, state, call);
    }
    for (const [index, call] of calls.entries()) {
      if (!hasEnded(call) || reply.ended.includes(index)) continue;
      reply.ended.push(index);
      log.setTime(call.timestamp ?? row.timestamp);
      endCall(log, call);
      noteDraft(log, state, call, index);
      if (call.name === "complete_task" && call.status === "success") log.endTurn("complete");
    }
  }

  /** Nothing names the directory of a project that only an older client has seen, but its files lie below it. */
  #findDirectory(input: JsonObject): void {
    const parts = (asString(input.file_path) ?? asString(input.absolute_path) ?? "").split("/", 50);
    const folders = parts.map((_, index) => parts.slice(0, index).join("/"));
    this.#log.visit(folders.find((folder) => hashOfProject(folder) === this.#state.projectHash));
  }

  /** A later rewind names a copy. They are of the latest turns, so prompts with the same text pair up from the end. */
  #endCopies(): void {
    const { copies = [], prompts } = this.#state;
    let before = prompts.length;
    for (const [id, text] of copies.reverse()) {
      before = prompts.findLastIndex((prompt, index) => index < before && prompt.text === text);
      prompts[before]?.ids.splice(1, 1, id);
    }
    this.#state.copies = undefined;
  }

  #rewind(id: number): void {
    this.caughtUp();
    const { prompts, isComplete } = this.#state;
    const index = prompts.findIndex(({ ids }) => ids.includes(id));
    const [first, ...later] = index < 0 ? [] : prompts.splice(index);
    // The client takes back a turn that failed or was cancelled in the same way, and that is no rewind by the user.
    if (!first || (later.length === 0 && !isComplete)) return;
    this.#log.facts.turnOpen = false;
    this.#state.isComplete = true;
    // The row has no time of its own.
    this.#log.timeMs = this.#log.facts.updatedMs;
    this.#log.emit({ kind: "rewind", fromTurn: first.turn });
  }
}

function visibleTexts(content: unknown): string[] {
  return textsOf(Array.isArray(content) ? content.filter((part) => !asObject(part).thought) : content);
}
