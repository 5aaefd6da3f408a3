// Codex reports one call up to three times, in any order. This gives one start and at most one ending.
import { fingerprint } from "../../base/hash.ts";
import { asArray, asObject, asString, type JsonObject, parseObject } from "../../base/json.ts";
import { textsOf } from "../../sessions/content.ts";
import { describeQuestions, rewriteTodo, type TodoState } from "../../sessions/dialogue.ts";
import type { EventLog, RowPlace } from "../../sessions/event-log.ts";
import { mayGiveReceipts, receiptsIn } from "../../sessions/receipts.ts";
import { pushBounded } from "../../sessions/recent.ts";
import type { Receipt, ToolCall, WorkerChange } from "../../sessions/session.ts";
import { readAnswers } from "./message-text.ts";
import { describeCall, type Ending, endingOfItem, endingOfOutput, planStepsIn } from "./tool-shapes.ts";

const WORKER_STATUSES = new Map<unknown, WorkerChange["status"]>([
  ["started", "running"],
  ["completed", "completed"],
  ["failed", "failed"],
  ["interrupted", "failed"],
]);

export type CallState = TodoState & { calls: CallRecord[]; cwd?: string };

interface CallRecord {
  id: string;
  ended?: boolean;
  /** For an `exec` script: what its completed item will look like, since their ids differ. */
  awaits?: number;
  /** The process or script that it left running. */
  left?: string;
  /** The process or script that it asks about. */
  polls?: string;
  /** For a question that waits for its answer: the row that asks it. */
  askedAt?: RowPlace;
  /** Its output may name a commit or a pull request. */
  isTelling?: boolean;
  /** What it named while it was still running. Only hashes, since a bookmark holds no text. */
  receipts?: Receipt[];
}

/** A running call may yet name a commit or a pull request, so outputs must be read whole. */
export const awaitsReceipts = ({ calls }: CallState) => calls.some(({ isTelling, ended }) => isTelling && !ended);

/** The model asked for a tool. */
export function readRequest(log: EventLog, state: CallState, payload: JsonObject): void {
  const id = asString(payload.call_id) ?? asString(payload.id) ?? "";
  const type = asString(payload.type) ?? "";
  const name = asString(payload.name) ?? type.replace(/_call$/, "");
  const namespace = asString(payload.namespace);
  const given = payload.arguments ?? payload.input ?? payload.action;
  const fullName = namespace?.startsWith("mcp") ? `${namespace}__${name}` : name;
  const call = describeCall({ id, name: fullName, given, cwd: state.cwd });
  // The API runs these itself, and their item or event may have come first.
  const isHosted = type === "web_search_call" || type === "image_generation_call";
  if (isHosted && findCall(state, id)) return;
  const args = asObject(call.input);
  const steps = planStepsIn(call);
  if (steps)
    Object.assign(call, rewriteTodo(state, steps, "step"), call.toolKind !== "other" && { detail: call.detail });
  const question = name === "request_user_input" ? describeQuestions(args.questions) : "";
  if (question) log.emit({ kind: "reply", text: question, form: "question" });
  const record = startCall(log, state, call);
  if (question) record.askedAt = { ...log.place };
  if (name === "exec") record.awaits = likeness(call);
  if (name === "write_stdin" || name === "wait") record.polls = String(args.session_id ?? args.cell_id);
  if (isHosted) endCall(log, record, endingOfItem(payload));
}

/** What the model got back. */
export function readOutput(log: EventLog, state: CallState, payload: JsonObject): void {
  const record = findCall(state, payload.call_id);
  if (!record || record.ended) return;
  const ending = endingOfOutput(payload.output);
  if (record.askedAt) {
    const { questions } = parseObject(String(asObject(log.rowAt(record.askedAt).payload).arguments)) ?? {};
    const text = readAnswers(questions, payload.output);
    if (text) log.emit({ kind: "prompt", text, queued: true, isAnswer: true });
  }
  const polled = record.polls ? state.calls.findLast(({ left }) => left === record.polls) : undefined;
  const running = polled ?? record;
  const receipts = running.isTelling ? receiptsIn(printedIn(payload.output)) : undefined;
  if ("outcome" in ending) endCall(log, running, ending, receipts);
  else if (receipts) running.receipts = receipts.flatMap(({ hash, branch }) => (branch ? { hash } : []));
  if (record.polls) endCall(log, record, { outcome: "ok" });
  else if ("running" in ending) record.left = ending.running;
}

/** What really ran. `name` is for when no request announced it. */
export function readCompletion(log: EventLog, state: CallState, item: JsonObject, name: string): void {
  const id = asString(item.call_id) ?? asString(item.id) ?? "";
  // An item mixes what was asked with what came of it, and results never leave the reader.
  const { command, cwd, changes, query, path } = item;
  const given = item.arguments ?? asObject(item.invocation).arguments ?? { command, cwd, changes, query, path };
  const call = describeCall({ id, name, given, cwd: state.cwd });
  log.visit(call.cwd);
  const like = likeness(call);
  const scripts = like === undefined ? [] : state.calls.filter(({ awaits }) => awaits === like);
  const record =
    findCall(state, id) ?? scripts.find(({ ended }) => !ended) ?? scripts.at(-1) ?? startCall(log, state, call);
  record.awaits = undefined;
  const printed = asString(item.aggregated_output ?? item.stdout) ?? "";
  endCall(log, record, endingOfItem(item), mayGiveReceipts(call.command) ? receiptsIn(printed) : undefined);
}

function findCall({ calls }: CallState, id: unknown): CallRecord | undefined {
  return id ? calls.findLast((record) => record.id === id) : undefined;
}

function startCall(log: EventLog, state: CallState, call: ToolCall): CallRecord {
  const record = { id: call.id, isTelling: mayGiveReceipts(call.command) || undefined };
  pushBounded(state.calls, record);
  log.visit(call.cwd);
  log.emit(call);
  return record;
}

function endCall(log: EventLog, record: CallRecord, { outcome, exitCode }: Ending, receipts = record.receipts): void {
  if (record.ended) return;
  record.ended = true;
  log.emit({ kind: "tool-result", id: record.id, outcome, exitCode, receipts });
}

/** Older tools and scripts wrap what a command printed in JSON. */
function printedIn(output: unknown): string {
  return textsOf(output)
    .map((text) => asString(parseObject(text)?.output) ?? text)
    .join("\n");
}

function likeness({ command, toolKind }: ToolCall): number | undefined {
  if (command !== undefined) return fingerprint(command);
  return toolKind === "edit" ? 0 : undefined;
}

export function workerChangeIn(item: JsonObject): WorkerChange | undefined {
  const id = asString(item.agent_thread_id ?? item.new_thread_id);
  const status = item.new_thread_id ? "running" : WORKER_STATUSES.get(item.kind);
  const name = asString(item.new_agent_nickname) ?? asString(item.agent_path)?.split("/").at(-1);
  if (!id || !status) return undefined;
  return { kind: "worker", id, status, name, role: asString(item.new_agent_role), model: asString(item.model) };
}

/** A worker gets its prompt as a message from its parent, often sealed. Empty for any other message. */
export function taskIn({ content }: JsonObject): string {
  const [header = "", plain] = textsOf(content).join("").split("Payload:\n");
  if (!header.includes("NEW_TASK")) return "";
  const sealed = asArray(content).flatMap((block) => asString(asObject(block).encrypted_content) ?? []);
  return plain || sealed.find((text) => text.includes(" ")) || "[Encrypted task]";
}
