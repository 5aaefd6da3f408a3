import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { anyOf } from "../../base/patterns.ts";
import { textsOf, toolKinds, toToolCall } from "../../sessions/content.ts";
import type { ToolCall, ToolOutcome } from "../../sessions/session.ts";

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

export function readToolCall(block: JsonObject, cwd: string | undefined): ToolCall {
  const name = asString(block.name) ?? "unknown";
  const toolKind = TOOL_KINDS.get(name) ?? (name.startsWith("mcp__") ? "mcp" : "other");
  return toToolCall({ id: asString(block.id) ?? "", name, toolKind, cwd }, asObject(block.input));
}

/** `is_error` covers failures, refusals and interruptions alike; the row tells them apart. */
export function readToolError(block: JsonObject, row: JsonObject): { outcome: ToolOutcome; exitCode?: number } {
  const [text = ""] = textsOf(block.content);
  if (row.toolCallEnded === "stopped_during_run" || text.startsWith("[Request interrupted")) {
    return { outcome: "interrupted" };
  }
  if (row.toolDenialKind || REFUSAL.test(text)) return { outcome: "denied" };
  const code = /^Exit code (\d+)/.exec(text)?.[1];
  return { outcome: "failed", exitCode: code ? Number(code) : undefined };
}
