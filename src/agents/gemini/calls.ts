// Tool calls and their results, with the questions, answers, feedback, plans, skills and workers that travel in them.

import path from "node:path";
import { fingerprint } from "../../base/hash.ts";
import { asArray, asObject, asString, type JsonObject, parseObject } from "../../base/json.ts";
import { isBlank, tagText, toolKinds, toToolCall } from "../../sessions/content.ts";
import { describeAnswersTo, describeQuestions, rewriteTodo, type TodoState } from "../../sessions/dialogue.ts";
import type { EventLog, RowPlace } from "../../sessions/event-log.ts";
import { mayGiveReceipts, receiptsIn } from "../../sessions/receipts.ts";
import { pushBounded, take } from "../../sessions/recent.ts";
import type { ToolResult } from "../../sessions/session.ts";

const TOOL_KINDS = toolKinds({
  shell: ["run_shell_command"],
  edit: ["replace", "write_file"],
  read: ["glob", "grep_search", "list_directory", "read_file", "read_many_files", "search_file_content"],
  web: ["google_web_search", "web_fetch"],
  skill: ["activate_skill"],
  spawn: ["delegate_to_agent", "invoke_agent"],
});
/** The arguments that say most about the tools for which the usual ones say nothing. */
const DETAIL_KEYS = ["absolute_path", "dir_path", "name", "agent_name", "prompt", "plan_filename"];
const REFUSAL = /User denied|User did not allow|denied by policy|requires user confirmation/;
const PLAN_REFUSAL = /^(?:Plan rejected\.|User cancelled the plan)/;
const PLAN_FEEDBACK = /^Plan rejected\. User feedback: (.+)\n\nThe plan is stored at: /s;
/** It follows the command's output, which may hold the same words. */
const EXIT_CODE =
  /^Exit Code: (\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*(?:\n<\/\w+>)?\s*(?![\s\S])/m;

export const hasEnded = ({ status }: JsonObject) =>
  status === "success" || status === "error" || status === "cancelled";

export function startCall(log: EventLog, state: TodoState, stored: JsonObject): void {
  const name = asString(stored.name) ?? "unknown";
  const input = asObject(stored.args);
  const toolKind = TOOL_KINDS.get(name) ?? (name.startsWith("mcp_") ? "mcp" : "other");
  const call = toToolCall({ id: asString(stored.id) ?? "", name, toolKind, cwd: log.facts.cwd }, input);
  call.detail ||= DETAIL_KEYS.map((key) => asString(input[key])).find(Boolean) ?? "";
  if (name === "write_todos") Object.assign(call, rewriteTodo(state, input.todos, "description"));
  const question = name === "ask_user" && describeQuestions(input.questions);
  if (question) log.emit({ kind: "reply", text: question, form: "question" });
  log.emit(call);
}

export function endCall(log: EventLog, stored: JsonObject): void {
  const { response } = asObject(asObject(asArray(stored.result)[0]).functionResponse);
  const text = asString(asObject(response).output) ?? asString(asObject(response).error) ?? "";
  const result = judge(stored, text);
  const input = asObject(stored.args);
  const receipts = mayGiveReceipts(asString(input.command)) ? receiptsIn(text.replace(/^Output: /m, "")) : undefined;
  log.emit({ kind: "tool-result", id: asString(stored.id) ?? "", ...result, receipts });
  const worker = asString(stored.agentId);
  if (worker) {
    const status = result.outcome === "ok" ? "completed" : "failed";
    log.emit({ kind: "worker", id: worker, status, role: asString(input.agent_name) });
  }
  const feedback = stored.name === "exit_plan_mode" && PLAN_FEEDBACK.exec(text)?.[1];
  if (feedback) log.emit({ kind: "prompt", text: feedback, queued: true });
  if (result.outcome !== "ok") return;
  if (stored.name === "ask_user") {
    const answers = asObject(parseObject(text)?.answers);
    const said = describeAnswersTo(input.questions, (index) => asString(answers[index]) ?? "");
    if (said) log.emit({ kind: "prompt", text: said, queued: true, isAnswer: true });
  } else if (stored.name === "activate_skill") {
    const folder = /loaded from `(.+)`/.exec(asString(stored.resultDisplay) ?? "")?.[1];
    const body = tagText(text, "instructions")?.trim() ?? "";
    log.emit({ kind: "skill", name: String(input.name), path: folder && path.join(folder, "SKILL.md"), text: body });
  }
}

/** A command that failed, or a plan that was turned down, is stored as a success. */
function judge({ name, status }: JsonObject, text: string): Pick<ToolResult, "outcome" | "exitCode"> {
  if (status !== "success") {
    return { outcome: REFUSAL.test(text.slice(0, 300)) ? "denied" : status === "error" ? "failed" : "interrupted" };
  }
  if (name === "exit_plan_mode" && PLAN_REFUSAL.test(text)) return { outcome: "denied" };
  if (TOOL_KINDS.get(name) !== "shell") return { outcome: "ok" };
  if (/^(?:<\w+>\n)?Command was (?:automatically )?cancelled/.test(text)) return { outcome: "interrupted" };
  const exitCode = Number(EXIT_CODE.exec(text.slice(-1000))?.[1] ?? 0);
  return { outcome: exitCode === 0 ? "ok" : "failed", exitCode };
}

/** A plan is a Markdown file that the model writes and edits. The call that puts it before the user only names it. */
export interface PlanState {
  /** For each recent Markdown file, by a fingerprint of its name, the call that last changed it. */
  drafts?: { name: number; place: RowPlace; index: number }[];
}

/** `index` is the call's place among those of the row being read. */
export function noteDraft(log: EventLog, state: PlanState, call: JsonObject, index: number): void {
  const file = changedFile(call);
  if (!file?.endsWith(".md") || call.status !== "success") return;
  const name = fingerprint(file);
  state.drafts ??= [];
  take(state.drafts, (draft) => draft.name === name);
  pushBounded(state.drafts, { name, place: { ...log.place }, index });
}

/** The calls in `before` belong to the same reply, and may not have run yet. */
export function showPlan(log: EventLog, state: PlanState, call: JsonObject, before: JsonObject[]): void {
  const file = path.basename(asString(asObject(call.args).plan_filename) ?? "");
  const draft = state.drafts?.find(({ name }) => name === fingerprint(file));
  const drafted = draft ? [asObject(asArray(log.rowAt(draft.place).toolCalls)[draft.index])] : [];
  const text = [...drafted, ...before.filter((other) => changedFile(other) === file)].reduce(applyChange, "");
  if (!isBlank(text)) log.emit({ kind: "reply", text: text.trim(), form: "plan" });
}

function changedFile({ name, args }: JsonObject): string | undefined {
  return name === "write_file" || name === "replace" ? path.basename(String(asObject(args).file_path)) : undefined;
}

function applyChange(text: string, { args, resultDisplay }: JsonObject): string {
  const { content, old_string: from, new_string: to } = asObject(args);
  const whole = asString(asObject(resultDisplay).newContent) ?? asString(content);
  return whole ?? text.replaceAll(String(from), () => String(to));
}
