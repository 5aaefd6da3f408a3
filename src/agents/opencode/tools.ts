// What a `tool` part means, when its call starts and when it ends.

import path from "node:path";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import { filesInPatch, toolKinds, toToolCall } from "../../sessions/content.ts";
import { describeAnswersTo, describeQuestions, rewriteTodo, type TodoState } from "../../sessions/dialogue.ts";
import { mayGiveReceipts, receiptsIn } from "../../sessions/receipts.ts";
import type { EventBody, ToolOutcome, WorkerChange } from "../../sessions/session.ts";

const KINDS = toolKinds({
  shell: ["bash", "shell"],
  edit: ["apply_patch", "edit", "multiedit", "patch", "write"],
  read: ["glob", "grep", "list", "lsp", "read"],
  web: ["codesearch", "webfetch", "websearch"],
  skill: ["skill"],
  spawn: ["subagent", "task"],
});
/** For the others, `path` is a folder to search. */
const PATH_TOOLS = ["edit", "read", "write"];
const REFUSAL =
  /^(?:Error: )?The user (?:rejected permission|declined this tool call|dismissed this question|has specified a rule)/;
const FEEDBACK = /^(?:Error: )?The user rejected permission [^:]*feedback: (.+)/s;
const STOPPED_COMMAND = /User aborted the command\s<\/\w*metadata>$/;

export function eventsAtStart(part: JsonObject, cwd: string | undefined, todo: TodoState): EventBody[] {
  const name = asString(part.tool) ?? "unknown";
  const input = asObject(asObject(part.state).input);
  const toolKind = KINDS.get(name) ?? "other";
  const named = asString(input.filePath) ?? (PATH_TOOLS.includes(name) ? asString(input.path) : undefined);
  const files = named ? [named] : filesInPatch(asString(input.patchText) ?? "");
  const workdir = asString(input.workdir);
  const runsIn = cwd && workdir ? path.resolve(cwd, workdir) : cwd;
  const call = toToolCall({ id: idOf(part), name, toolKind, cwd: runsIn }, input);
  call.detail = files.join(", ") || (toolKind === "skill" && asString(input.name ?? input.id)) || call.detail;
  call.files = toolKind === "edit" && files.length > 0 ? files : undefined;
  if (name === "todowrite") Object.assign(call, rewriteTodo(todo, input.todos, "content"));
  const events = [call, ...worker(part, "running")];
  const question = name === "question" && describeQuestions(input.questions);
  return question ? [{ kind: "reply", text: question, form: "question" }, ...events] : events;
}

export function eventsAtEnd(part: JsonObject): EventBody[] {
  const state = asObject(part.state);
  const [input, metadata] = [asObject(state.input), asObject(state.metadata)];
  const outcome = outcomeOf(state);
  const receipts = mayGiveReceipts(asString(input.command)) ? receiptsIn(asString(state.output) ?? "") : undefined;
  const exitCode = asNumber(metadata.exit);
  const events: EventBody[] = [{ kind: "tool-result", id: idOf(part), outcome, exitCode, receipts }];
  // What the user typed in refusing a call, or in answer to one, is stored nowhere else.
  const feedback = asString(state.feedback) ?? FEEDBACK.exec(asString(state.error) ?? "")?.[1];
  if (feedback) events.push({ kind: "prompt", text: feedback, queued: true });
  if (outcome !== "ok") return [...events, ...worker(part, "failed")];
  const answerAt = (index: number) => asArray(asArray(metadata.answers)[index]).join(", ");
  const answers = part.tool === "question" && describeAnswersTo(input.questions, answerAt);
  if (answers) events.push({ kind: "prompt", text: answers, queued: true, isAnswer: true });
  if (part.tool === "skill") {
    const folder = asString(metadata.dir);
    const [name = "", text = ""] = [input.name ?? input.id, state.output].map(asString);
    events.push({ kind: "skill", name, text, path: folder && path.join(folder, "SKILL.md") });
  }
  return metadata.background ? events : [...events, ...worker(part, "completed")];
}

/** A plain "no" from the user ends the turn. One with feedback, or from a rule, goes back to the model. */
export function endsTurn(part: JsonObject): boolean {
  const error = asString(asObject(part.state).error) ?? "";
  return REFUSAL.test(error) && !FEEDBACK.test(error) && !error.includes("has specified a rule");
}

function outcomeOf({ status, error, output, metadata, isRefused, isAborted }: JsonObject): ToolOutcome {
  const { exit, interrupted } = asObject(metadata);
  if (interrupted || error === "Tool execution aborted") return "interrupted";
  if (isRefused || REFUSAL.test(String(error))) return "denied";
  if (status === "error") return isAborted ? "interrupted" : "failed";
  if (STOPPED_COMMAND.test(String(output).slice(-100))) return "interrupted";
  // A command that failed is `completed` too. One that timed out has `null` for its exit code.
  return exit === undefined || exit === 0 ? "ok" : "failed";
}

function worker(part: JsonObject, status: WorkerChange["status"]): WorkerChange[] {
  const { input, metadata } = asObject(part.state);
  const id = KINDS.get(String(part.tool)) === "spawn" && asString(asObject(metadata).sessionId);
  if (!id) return [];
  const { description, agent, subagent_type = agent } = asObject(input);
  const [name, role, model] = [description, subagent_type, asObject(asObject(metadata).model).modelID].map(asString);
  return [{ kind: "worker", id, status, name, role, model }];
}

const idOf = (part: JsonObject) => asString(part.callID) ?? "";
