// Tool calls and their results, with the dialogue that travels in them: questions, plans, refusals and task lists.

import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { anyOf } from "../../base/patterns.ts";
import { isBlank, textsOf, toolKinds, toToolCall } from "../../sessions/content.ts";
import type { TodoState } from "../../sessions/dialogue.ts";
import { changeTodo, describeAnswers, describeQuestions, rewriteTodo, todoStatus } from "../../sessions/dialogue.ts";
import type { EventLog, RowPlace } from "../../sessions/event-log.ts";
import { mayGiveReceipts, receiptsIn } from "../../sessions/receipts.ts";
import { pushBounded, take } from "../../sessions/recent.ts";
import type { Reply, ToolKind, ToolOutcome } from "../../sessions/session.ts";

export interface CallState extends TodoState {
  openCalls: [id: string, kind: ToolKind, name?: string][];
  runningWorkers: string[];
  /** The row that names each task, by the task's id. */
  tasks?: (RowPlace & { id: string })[];
  /** The call that is asking for a plan's approval, if it did not hold the plan. */
  planCall?: string;
}

const TOOL_KINDS = toolKinds({
  shell: ["Bash", "PowerShell"],
  edit: ["Edit", "MultiEdit", "NotebookEdit", "Write"],
  read: ["Read", "LS", "Glob", "Grep"],
  web: ["WebFetch", "WebSearch"],
  skill: ["Skill"],
  spawn: ["Agent", "Task"],
});

const REFUSAL = new RegExp(
  `^(?:<tool_use_error>)?${anyOf(
    /The user doesn't want to|User rejected|The agent proposed a plan that was rejected/,
    /Permission (?:for this|to use) [^\n]{0,2000}?denied|Claude requested permissions? to/,
    /This (?:Bash )?command (?:requires approval|contains multiple operations)/,
    /\S+ (?:hook error|operation blocked by hook)/,
  )}`,
);

/** Their results say something, so those rows are read whole. */
const TELLING_TOOLS = new Set(["AskUserQuestion", "ExitPlanMode", "TaskCreate"]);

const FEEDBACK = /[Tt]he user (?:said:\n|provided the following reason for the rejection:\s*)(.+)/s;

export function awaitsTellingResult({ openCalls }: CallState): boolean {
  return openCalls.some(([, kind, name]) => kind === "spawn" || name !== undefined);
}

export function startCall(log: EventLog, state: CallState, block: JsonObject, cwd: string | undefined): void {
  const name = asString(block.name) ?? "unknown";
  const toolKind = TOOL_KINDS.get(name) ?? (name.startsWith("mcp__") ? "mcp" : "other");
  const input = asObject(block.input);
  const call = toToolCall({ id: asString(block.id) ?? "", name, toolKind, cwd }, input);
  if (name === "AskUserQuestion") say(log, describeQuestions(input.questions), "question");
  else if (name === "ExitPlanMode") state.planCall = say(log, asString(input.plan), "plan") ? undefined : call.id;
  else if (name === "TodoWrite") Object.assign(call, rewriteTodo(state, input.todos, "content"));
  else if (name === "TaskCreate") Object.assign(call, changeTodo({ text: call.detail, status: "added" }));
  else if (name === "TaskUpdate" && input.status) {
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
    const isTelling = TELLING_TOOLS.has(name) || mayGiveReceipts(call.command);
    pushBounded(state.openCalls, isTelling ? [call.id, toolKind, name] : [call.id, toolKind]);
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

/** `is_error` covers failures, refusals and interruptions alike; the row tells them apart. */
function readToolError(block: JsonObject, row: JsonObject): { outcome: ToolOutcome; exitCode?: number } {
  const [text = ""] = textsOf(block.content);
  if (row.toolCallEnded === "stopped_during_run" || text.startsWith("[Request interrupted")) {
    return { outcome: "interrupted" };
  }
  if (row.toolDenialKind || REFUSAL.test(text)) return { outcome: "denied" };
  const code = /^Exit code (\d+)/.exec(text)?.[1];
  return { outcome: "failed", exitCode: code ? Number(code) : undefined };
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
    const listed = [...text.matchAll(/^- "(.*)"\n +Answer: (.*)/gm)];
    const pairs = listed.map(([, question = "", given = ""]): [string, string] => [question, given]);
    answer(log, describeAnswers(pairs, 2));
  } else log.emit({ kind: "prompt", text, queued: true });
}
