// Tool calls and their results, with the dialogue that travels in them: questions, plans, refusals and task lists.

import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { isBlank, textsOf } from "../../sessions/content.ts";
import type { TodoState } from "../../sessions/dialogue.ts";
import { changeTodo, describeAnswers, describeQuestions, rewriteTodo, todoStatus } from "../../sessions/dialogue.ts";
import type { EventLog, RowPlace } from "../../sessions/event-log.ts";
import { mayGiveReceipts, receiptsIn } from "../../sessions/receipts.ts";
import { pushBounded, take } from "../../sessions/recent.ts";
import type { Reply, ToolKind } from "../../sessions/session.ts";
import { readToolCall, readToolError } from "./tools.ts";

export interface CallState extends TodoState {
  openCalls: [id: string, kind: ToolKind, name?: string][];
  runningWorkers: string[];
  /** The row that names each task, by the task's id. */
  tasks?: (RowPlace & { id: string })[];
  /** The call that is asking for a plan's approval, if it did not hold the plan. */
  planCall?: string;
}

/** Their results say something, so those rows are read whole. */
const TELLING_TOOLS = new Set(["AskUserQuestion", "ExitPlanMode", "TaskCreate"]);

const FEEDBACK = /[Tt]he user (?:said:\n|provided the following reason for the rejection:\s*)(.+)/s;

export function awaitsTellingResult({ openCalls }: CallState): boolean {
  return openCalls.some(([, kind, name]) => kind === "spawn" || name !== undefined);
}

export function startCall(log: EventLog, state: CallState, block: JsonObject, cwd: string | undefined): void {
  const call = readToolCall(block, cwd);
  const input = asObject(call.input);
  if (call.name === "AskUserQuestion") say(log, describeQuestions(input.questions), "question");
  else if (call.name === "ExitPlanMode") state.planCall = say(log, asString(input.plan), "plan") ? undefined : call.id;
  else if (call.name === "TodoWrite") Object.assign(call, rewriteTodo(state, input.todos, "content"));
  else if (call.name === "TaskCreate") Object.assign(call, changeTodo({ text: call.detail, status: "added" }));
  else if (call.name === "TaskUpdate" && input.status) {
    const place = state.tasks?.findLast(({ id }) => id === String(input.taskId));
    const subject = asString(input.subject) ?? (place && asString(createdTask(log.rowAt(place)).subject));
    Object.assign(call, changeTodo({ text: subject ?? `task ${input.taskId}`, status: todoStatus(input.status) }));
  }
  // The plan is shown as a message, so its draft is no work on the project.
  if (call.files?.some((file) => /\/\.claude[^/]*\/plans\//.test(file))) call.files = undefined;
  log.emit(call);
  // The API runs a server tool itself, and no result row follows.
  if (block.type === "server_tool_use") log.emit({ kind: "tool-result", id: call.id, outcome: "ok" });
  else {
    const isTelling = TELLING_TOOLS.has(call.name) || mayGiveReceipts(call.command);
    pushBounded(state.openCalls, isTelling ? [call.id, call.toolKind, call.name] : [call.id, call.toolKind]);
  }
}

export function endCall(log: EventLog, state: CallState, block: JsonObject, row: JsonObject): void {
  const [id, kind, name] = take(state.openCalls, ([callId]) => callId === (block.tool_use_id ?? "")) ?? [];
  if (id === undefined) return;
  const failed = block.is_error === true;
  const { outcome, exitCode } = failed ? readToolError(block, row) : ({ outcome: "ok", exitCode: undefined } as const);
  const receipts = kind === "shell" && name ? receiptsIn(textsOf(block.content).join("\n")) : undefined;
  log.emit({ kind: "tool-result", id, outcome, exitCode: kind === "shell" && !failed ? 0 : exitCode, receipts });
  const result = asObject(row.toolUseResult);
  if (outcome === "denied") readFeedback(log, block, row);
  if (failed) return;
  // The user can edit a plan before approving it.
  if (name === "ExitPlanMode" && (state.planCall === id || result.planWasEdited))
    say(log, asString(result.plan), "plan");
  else if (name === "AskUserQuestion") answer(log, answersIn(result, textsOf(block.content)[0] ?? ""));
  else if (name === "TaskCreate") {
    state.tasks ??= [];
    pushBounded(state.tasks, { ...log.place, id: String(createdTask(row).id) });
  } else if (kind === "spawn") {
    const worker = asString(result.agentId) ?? id;
    const status = result.status === "async_launched" ? "running" : "completed";
    if (status === "running") pushBounded(state.runningWorkers, worker);
    const [title, role, model] = [result.description, result.agentType, result.resolvedModel].map(asString);
    log.emit({ kind: "worker", id: worker, status, name: title, role, model });
  }
}

const createdTask = (row: JsonObject) => asObject(asObject(row.toolUseResult).task);

function say(log: EventLog, text: string | undefined, form: Reply["form"]): boolean {
  if (text) log.emit({ kind: "reply", text, form });
  return Boolean(text);
}

function answer(log: EventLog, text: string): void {
  if (!isBlank(text)) log.emit({ kind: "prompt", text, queued: true, isAnswer: true });
}

function answersIn(result: JsonObject, wording: string): string {
  // Nobody was there, and the client went on by itself.
  if (result.afkTimeoutMs) return "";
  const spelt = () =>
    [...wording.matchAll(/"([^"]{1,2000})"="([^"]*)"/g)].map(([, question, given]) => [question, given]);
  const answers = { ...(result.answers ? asObject(result.answers) : Object.fromEntries(spelt())) };
  const notes = asObject(result.annotations);
  const pairs = Object.keys({ ...answers, ...notes }).map((question): [string, string] => {
    const given = [answers[question]].flat().flatMap((part) => asString(part) ?? []);
    const note = asString(asObject(notes[question]).notes)?.trim();
    // Some versions repeat a typed answer as its note. Several choices are joined by commas.
    const isRepeat = given.some((part) => `, ${part.trim()}, `.includes(`, ${note}, `));
    return [question, (note && !isRepeat ? [...given, note] : given).join("\n\n")];
  });
  const asked = Math.max(pairs.length, asArray(result.questions).length);
  return [describeAnswers(pairs, asked), asString(result.response)].filter(Boolean).join("\n\n");
}

/** What the user typed when refusing a call. It is stored nowhere but in the refusal. */
function readFeedback(log: EventLog, block: JsonObject, row: JsonObject): void {
  const inResult = FEEDBACK.exec(textsOf(block.content)[0] ?? "")?.[1];
  const text = asString(row.userFeedback) ?? inResult?.split("\n\nNote: The user's next message", 1)[0];
  if (!text) return;
  // These are the client's instructions to the model. Only the answers that they list are the user's.
  if (/^The user (?:wants to clarify|has indicated)/.test(text)) {
    const answered = [...text.matchAll(/^- "(.*)"\n +Answer: (.*)/gm)];
    answer(
      log,
      describeAnswers(
        answered.map(([, question = "", given = ""]) => [question, given]),
        2,
      ),
    );
  } else log.emit({ kind: "prompt", text, queued: true });
}
