// Tool calls and their results, with the questions, answers, plans and task lists that travel in them.

import { asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import { toolKinds, toToolCall } from "../../sessions/content.ts";
import { describeQuestions, rewriteTodo, type TodoState } from "../../sessions/dialogue.ts";
import type { EventLog } from "../../sessions/event-log.ts";
import { receiptsIn } from "../../sessions/receipts.ts";
import { pushBounded, take } from "../../sessions/recent.ts";

const TOOL_KINDS = toolKinds({
  shell: ["bash", "powershell"],
  edit: ["apply_patch", "create", "edit", "str_replace_editor"],
  read: ["glob", "grep", "rg", "view"],
  web: ["web_fetch", "web_search"],
  skill: ["skill"],
  spawn: ["task"],
  wait: ["read_agent", "read_bash"],
});

const PLAN_FEEDBACK = /^Plan not approved\. User feedback:\n\n(.+)\n\nPlease update the plan /s;

export interface CallState extends TodoState {
  cwd?: string;
  openCalls: [id: string, name: string][];
  /** The call that asked for approval, and has not got it. */
  asking?: string;
}

export function startCall(log: EventLog, state: CallState, data: JsonObject): void {
  const name = asString(data.toolName) ?? "unknown";
  const input = asObject(data.arguments);
  const listed = name === "str_replace_editor" && input.command === "view" ? "read" : TOOL_KINDS.get(name);
  const toolKind = data.mcpServerName ? "mcp" : (listed ?? "other");
  const call = toToolCall({ id: asString(data.toolCallId) ?? "", name, toolKind, cwd: state.cwd }, input);
  if (name === "apply_patch" || name === "str_replace_editor") {
    const patch = asString(data.arguments) ?? asString(input.input) ?? "";
    const patched = [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)/gm)].map(([, file]) => file);
    const files = [input.path, ...patched].flatMap((file) => asString(file) ?? []);
    call.input = data.arguments;
    call.detail = files.join(", ");
    call.files = toolKind === "edit" ? files : undefined;
  } else if (name === "update_todo") {
    const items = [...String(input.todos).matchAll(/^ *[-*] \[(.)\] (.+)/gm)];
    const list = items.map(([, mark, text]) => ({ text, status: mark === " " ? "pending" : "completed" }));
    Object.assign(call, rewriteTodo(state, list, "text"));
  } else if (name === "ask_user") {
    // Newer versions ask with a form.
    const fields = Object.values(asObject(asObject(input.requestedSchema).properties)).map(asObject);
    const text = describeQuestions([
      { question: input.question ?? input.message, options: input.choices },
      ...fields.map((field) => ({ title: field.title, options: field.enum ?? asObject(field.items).enum })),
    ]);
    if (text) log.emit({ kind: "reply", text, form: "question" });
  } else if (name === "exit_plan_mode" && asString(input.summary)) {
    log.emit({ kind: "reply", text: String(input.summary), form: "plan" });
  }
  log.emit(call);
  pushBounded(state.openCalls, [call.id, name]);
}

export function endCall(log: EventLog, state: CallState, data: JsonObject): void {
  const [id, name = ""] = take(state.openCalls, ([callId]) => callId === data.toolCallId) ?? [];
  if (id === undefined) return;
  const output = asString(asObject(data.result).content) ?? "";
  // Older versions have the exit code only at the end of the output.
  const stated = TOOL_KINDS.get(name) === "shell" ? /exit code (\d+)>\s*$/.exec(output.slice(-100))?.[1] : undefined;
  const exitCode = asNumber(asObject(data.shellExecution).exitCode) ?? (stated ? Number(stated) : undefined);
  const code = String(asObject(data.error).code);
  const isDenied = id === state.asking || code === "denied" || code === "rejected";
  const failure = isDenied ? "denied" : /abort|cancel/.test(code) ? "interrupted" : "failed";
  const isTurnedDown = name === "exit_plan_mode" && output.startsWith("Plan not approved");
  // A command that failed is stored as a success.
  const outcome = data.success === false ? failure : isTurnedDown ? "denied" : exitCode ? "failed" : "ok";
  const receipts = TOOL_KINDS.get(name) === "shell" ? receiptsIn(output) : undefined;
  log.emit({ kind: "tool-result", id, outcome, exitCode, receipts });
  const answer = name === "ask_user" && /^User (?:selected|responded):\s*(.+)/s.exec(output)?.[1];
  if (answer) log.emit({ kind: "prompt", text: answer, queued: true, isAnswer: true });
  const feedback = isTurnedDown && PLAN_FEEDBACK.exec(output)?.[1];
  if (feedback) log.emit({ kind: "prompt", text: feedback, queued: true });
}

export function readPermission(log: EventLog, state: CallState, data: JsonObject): void {
  // Escape may close the request before the turn is aborted, so only an approval ends the wait.
  const isApproved = asString(asObject(data.result).kind)?.startsWith("approve");
  state.asking = isApproved ? undefined : (asString(asObject(data.permissionRequest).toolCallId) ?? state.asking);
  // What the user typed when refusing a call is in no message.
  const feedback = asString(asObject(data.result).feedback);
  if (feedback) log.emit({ kind: "prompt", text: feedback, queued: true });
}

/** No result is written for the calls that Escape cuts off. */
export function abortCalls(log: EventLog, state: CallState): void {
  for (const [id] of state.openCalls.splice(0)) {
    log.emit({ kind: "tool-result", id, outcome: id === state.asking ? "denied" : "interrupted" });
  }
}
