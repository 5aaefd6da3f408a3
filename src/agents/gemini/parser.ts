// A Gemini transcript is a log of edits to what the model sees. Obeying it would erase compacted history and failed
// prompts, so this reads only what each row adds.

import path from "node:path";
import { fingerprint } from "../../base/hash.ts";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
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

export function makeParser(log: EventLog, session: StoredSession, state: State = { prompts: [], replies: [] }) {
  const read = (row: JsonObject) => {
    if (typeof row.id === "string") return readMessage(log, state, row);
    const { messages, directories } = row.$set ? asObject(row.$set) : row;
    if (row.projectHash) readHeader(log, state, session, row);
    for (const directory of asArray(directories)) log.visit(asString(directory));
    // A worker's summary is its result.
    if (!log.facts.worker) log.offerTitle({ ...log.place, rank: 0 }, titleIn(row));
    if (row.$patch || messages) endCopies(state);
    if (typeof row.$rewindTo === "string") rewind(log, state, fingerprint(row.$rewindTo));
    // Any later list only restates the history.
    if (log.facts.turns === 0) for (const message of asArray(messages)) read(asObject(message));
  };
  return { read, caughtUp: () => endAnsweredTurn(log, state), state: () => state };
}

function endAnsweredTurn(log: EventLog, state: State): void {
  if (state.endingMs === undefined) return;
  log.timeMs = state.endingMs || undefined;
  Object.assign(state, { endingMs: undefined, isComplete: true });
  log.endTurn("complete");
}

function readHeader(log: EventLog, state: State, session: StoredSession, row: JsonObject): void {
  state.projectHash = asString(row.projectHash);
  log.setTime(row.startTime);
  log.facts.startedMs ??= log.timeMs;
  log.visit(directoryOf(session, row.projectHash));
  if (row.kind !== "subagent") return;
  const folder = path.basename(path.dirname(session.path));
  log.facts.worker = { parentId: folder === "chats" ? undefined : folder };
}

function readMessage(log: EventLog, state: State, row: JsonObject): void {
  if (row.type === "user") endAnsweredTurn(log, state);
  log.setTime(row.timestamp);
  const text = visibleTexts(row.content).join("");
  if (row.type === "user") readUser(log, state, row);
  else if (row.type === "gemini" && (row.model || !Array.isArray(row.content))) readReply(log, state, row, text);
  else if (row.type === "gemini" && text && !text.startsWith(INTERRUPTED)) readRestated(log, state, text);
  else if (text.startsWith("Agent execution blocked")) state.isBlocked = true;
  else if (!log.facts.turnOpen || state.endingMs !== undefined) return;
  else if (row.type === "error") log.endTurn("error", text || undefined);
  else if (text === "Request cancelled.") log.endTurn("aborted");
}

function readUser(log: EventLog, state: State, row: JsonObject): void {
  const id = fingerprint(String(row.id));
  const texts = visibleTexts(row.content);
  const sent = texts.filter((text) => !NOTICES.some((notice) => text.startsWith(notice)));
  const [first = ""] = sent;
  // When the client restates its history, it joins what it added to the prompt that follows.
  const print = fingerprint(sent.find((text) => !CONTEXT.test(text)) ?? first);
  const parts = asArray(row.content).map(asObject);
  if (sent.length === 0 && texts.length > 0) return;
  if (parts.some((part) => part.functionResponse)) {
    readHint(log, state, first, id);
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
    if (isBlank(text) || (row.displayContent && isHooksDemand(state, text, print))) return;
    const command = TYPED_COMMAND.exec(text)?.[1]?.replace(/\\([\\`])/g, "$1");
    log.noteWrapper(wrapperOf(text));
    log.facts.turnOpen = command === undefined;
    Object.assign(state, { isComplete: command !== undefined, typed: fingerprint(text), isBlocked: false });
    log.emit({ kind: "prompt", text: command === undefined ? (HINT.exec(text)?.[1] ?? text) : `!${command}` });
    pushBounded(state.prompts, { turn: log.facts.turns, text: print, ids: [id] });
  }
}

/** The client wrote this in the model's name. Before any real reply, it is history that `/chat resume` brought in. */
function readRestated(log: EventLog, state: State, text: string): void {
  if (state.replies.length > 0 || state.copies) state.copies ??= [];
  else {
    log.emit({ kind: "reply", text });
    state.endingMs = log.timeMs ?? 0;
  }
}

/** A hint that was typed while a tool ran travels with the tool's result. */
function readHint(log: EventLog, state: State, sent: string, id: number): void {
  const text = HINT.exec(sent)?.[1];
  const { hints = [], copies } = state;
  if (!text || hints.includes(copies ? fingerprint(text) : id)) return;
  for (const print of [id, fingerprint(text)]) pushBounded(hints, print);
  state.hints = hints;
  log.emit({ kind: "prompt", text, queued: true });
}

/**
 * A hook that wants more work sends its reason, displayed as the last prompt again. A command that is typed twice
 * can also send two texts, so for a command it takes the client's warning too, which a headless run does not write.
 */
function isHooksDemand({ prompts, typed, isBlocked = false }: State, shown: string, sent: number): boolean {
  const lastSent = prompts.at(-1)?.text;
  return fingerprint(shown) === typed && sent !== lastSent && (isBlocked || typed === lastSent);
}

function readReply(log: EventLog, state: State, row: JsonObject, text: string): void {
  const id = fingerprint(String(row.id));
  const calls = asArray(row.toolCalls).map(asObject);
  let reply = state.replies.findLast((known) => known.id === id);
  if (!reply) {
    reply = { id, isCounted: false, started: 0, ended: [] };
    pushBounded(state.replies, reply);
    endCopies(state);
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
    if (!log.facts.cwd) findDirectory(log, state, asObject(call.args));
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
function findDirectory(log: EventLog, state: State, input: JsonObject): void {
  const parts = (asString(input.file_path) ?? asString(input.absolute_path) ?? "").split("/", 50);
  const folders = parts.map((_, index) => parts.slice(0, index).join("/"));
  log.visit(folders.find((folder) => hashOfProject(folder) === state.projectHash));
}

/** A later rewind names a copy. They are of the latest turns, so prompts with the same text pair up from the end. */
function endCopies(state: State): void {
  const { copies = [], prompts } = state;
  let before = prompts.length;
  for (const [id, text] of copies.reverse()) {
    before = prompts.findLastIndex((prompt, index) => index < before && prompt.text === text);
    prompts[before]?.ids.splice(1, 1, id);
  }
  state.copies = undefined;
}

function rewind(log: EventLog, state: State, id: number): void {
  endAnsweredTurn(log, state);
  const index = state.prompts.findIndex(({ ids }) => ids.includes(id));
  const [first, ...later] = index < 0 ? [] : state.prompts.splice(index);
  // The client takes back a turn that failed or was cancelled in the same way, and that is no rewind by the user.
  if (!first || (later.length === 0 && !state.isComplete)) return;
  log.facts.turnOpen = false;
  state.isComplete = true;
  // The row has no time of its own.
  log.timeMs = log.facts.updatedMs;
  log.emit({ kind: "rewind", fromTurn: first.turn });
}

function visibleTexts(content: unknown): string[] {
  return textsOf(Array.isArray(content) ? content.filter((part) => !asObject(part).thought) : content);
}
