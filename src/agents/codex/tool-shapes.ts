// The many ways in which Codex spells a tool call and its ending.
import path from "node:path";
import { fileURLToPath } from "node:url";
import { asArray, asNumber, asObject, asString, type JsonObject, parseObject } from "../../base/json.ts";
import { quoteCommand } from "../../base/quote.ts";
import { detailOf, filesInPatch, textsOf, toolKinds } from "../../sessions/content.ts";
import type { ToolCall, ToolResult } from "../../sessions/session.ts";

export type Ending = Pick<ToolResult, "outcome" | "exitCode">;

const SHELL_TOOLS = new Set(["shell", "shell_command", "exec_command", "local_shell", "container.exec"]);
const TOOL_KINDS = toolKinds({
  spawn: ["spawn_agent"],
  wait: ["wait_agent", "wait"],
  web: ["web_search"],
  read: ["view_image"],
});
const SCRIPTED_COMMAND =
  /\btools\.(?:exec_command|shell_command)\(\s*\{[^{}]{0,400}?\b(?:cmd|command)["']?\s*:\s*(?=["'`])/;
const SCRIPTED_WORKDIR = /\bworkdir["']?\s*:\s*["']([^"'\\\n]+)["']/;
const SCRIPTED_PATCH = /\btools\.apply_patch\(/;
const SCRIPTED_TOOL = /\btools\.(\w+)\(/;
/** Enough of an output to hold its header, and too little to reach far into what the command printed. */
const HEADER_CHARS = 300;

/** `given` is the call's arguments: an object, JSON, or a custom tool's free text. */
export function describeCall(call: { id: string; name: string; given: unknown; cwd?: string }): ToolCall {
  const { id, name, given } = call;
  const text = typeof given === "string" ? given : "";
  const input = text.startsWith("{") ? (parseObject(text) ?? text) : given;
  const args = asObject(input);
  const workdir = directoryIn(name === "exec" ? SCRIPTED_WORKDIR.exec(text)?.[1] : (args.workdir ?? args.cwd));
  const cwd = workdir && call.cwd ? path.resolve(call.cwd, workdir) : (workdir ?? call.cwd);

  let command = SHELL_TOOLS.has(name) ? commandText(args.cmd ?? args.command) : undefined;
  let patch = name === "apply_patch" ? (asString(args.input) ?? text) : undefined;
  if (command?.startsWith("apply_patch ")) [command, patch] = [undefined, command];
  // Current models call tools from JavaScript.
  if (name === "exec")
    [command, patch] = [commandInScript(text), SCRIPTED_PATCH.test(text) ? unescapeLiteral(text) : undefined];

  const patched = patch === undefined ? Object.keys(asObject(args.changes)) : filesInPatch(patch);
  const isEdit = patch !== undefined || name === "apply_patch";
  const files = isEdit ? patched.map((file) => (cwd ? path.resolve(cwd, file) : file)) : undefined;
  const detail =
    (name === "wait_agent" ? "its workers" : command) ??
    (patched.join(", ") || detailOf(args) || (SCRIPTED_TOOL.exec(text)?.[1] ?? ""));
  const named = TOOL_KINDS.get(name) ?? (name.includes("__") ? "mcp" : "other");
  const toolKind = command !== undefined ? "shell" : isEdit ? "edit" : named;
  return { kind: "tool-call", id, name, toolKind, detail, command, files, cwd, input };
}

/** The steps that a call gives to `update_plan`, directly or from a script. */
export function planStepsIn({ name, input }: ToolCall): unknown {
  if (name === "update_plan") return asObject(input).plan;
  if (name !== "exec" || typeof input !== "string" || !input.includes("tools.update_plan(")) return undefined;
  const field = (object: string, key: string) =>
    new RegExp(`\\b${key}["']?\\s*:\\s*(["'\`])((?:\\\\.|(?!\\1).)*)\\1`).exec(object)?.[2];
  return (input.match(/\{[^{}]{1,2000}\}/g) ?? []).map((object) => ({
    step: unescapeLiteral(field(object, "step") ?? ""),
    status: field(object, "status"),
  }));
}

/** The command as it was meant, without the `bash -lc` around it. */
export function commandText(command: unknown): string | undefined {
  if (!Array.isArray(command)) return asString(command);
  const argv = command.map((word) => asString(word) ?? "");
  return argv.length === 3 && /^-l?c$/.test(argv[1] ?? "") ? argv[2] : quoteCommand(argv);
}

function directoryIn(value: unknown): string | undefined {
  const text = asString(value);
  if (!text?.startsWith("file:")) return text;
  try {
    return fileURLToPath(text);
  } catch {
    return undefined;
  }
}

/** The first command, if it is spelt out. Any others show when they complete. */
function commandInScript(script: string): string | undefined {
  const opening = SCRIPTED_COMMAND.exec(script);
  if (!opening) return undefined;
  const start = opening.index + opening[0].length;
  let end = start + 1;
  while (end < script.length && script[end] !== script[start]) end += script[end] === "\\" ? 2 : 1;
  const literal = script.slice(start + 1, end);
  return script[start] === "`" && literal.includes("${") ? undefined : unescapeLiteral(literal);
}

function unescapeLiteral(literal: string): string {
  const named: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
  return literal.replace(/\\(?:u([0-9a-fA-F]{4})|(.))/gs, (_, code: string | undefined, character: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (named[character] ?? character),
  );
}

function endingOfExit(exitCode: number | undefined): Ending {
  return { outcome: exitCode ? "failed" : "ok", exitCode };
}

/** From a completed item or an `*_end` event. */
export function endingOfItem(item: JsonObject): Ending {
  if (item.status === "declined") return { outcome: "denied" };
  const result = asObject(item.result);
  const failed = item.status === "failed" || item.success === false || "Err" in result || asObject(result.Ok).isError;
  const exitCode = asNumber(item.exit_code);
  return failed ? { outcome: "failed", exitCode } : endingOfExit(exitCode);
}

/** From the text that the model got back. `running` names the process or script that is still going. */
export function endingOfOutput(output: unknown): Ending | { running: string } {
  const [first = "", second = ""] = textsOf(asArray(output).length > 0 ? asArray(output).slice(0, 2) : output);
  if (first.startsWith("{")) return endingOfExit(asNumber(asObject(parseObject(first)?.metadata).exit_code));
  const [header = ""] = first.slice(0, HEADER_CHARS).split("\nOutput:", 1);
  const exitCode = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1];
  if (exitCode) return endingOfExit(Number(exitCode));
  const running = /^(?:Process running with session|Script running with cell) ID (\S+)/m.exec(header)?.[1];
  if (running) return { running };
  if (header.startsWith("aborted")) return { outcome: "interrupted" };
  if (/rejected by user/.test(header)) return { outcome: "denied" };
  if (/^(Script failed|failed |\w+ (verification )?failed)/.test(header)) return { outcome: "failed" };
  if (!header.startsWith("Script completed")) return { outcome: "ok" };
  // A script completes even when its command failed, or is still going.
  const printed = parseObject(second) ?? {};
  const session = asNumber(printed.session_id);
  return session === undefined ? endingOfExit(asNumber(printed.exit_code)) : { running: String(session) };
}
