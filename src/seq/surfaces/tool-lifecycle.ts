import { isoTime } from "../../base/time.ts";
import type { ToolKind } from "../../sessions/session.ts";
import type { Query, Row } from "../query.ts";
import type { ToolRun } from "../tool-runs.ts";
import { inputColumns, listRuns } from "./tool-rows.ts";

const KIND_NAMES: Record<ToolKind, string> = {
  shell: "exec_command",
  edit: "patch_apply",
  read: "read",
  web: "web_search",
  mcp: "mcp_tool",
  skill: "skill",
  spawn: "spawn_agent",
  wait: "wait_agent",
  other: "unknown",
};

/** Newest first. */
export function listToolLifecycle(query: Query, { includeRaw }: { includeRaw?: boolean }): Row[] {
  const toRow = (run: ToolRun) => ({ ...lifecycleRow(run), ...(includeRaw && inputColumns(run, query.redact)) });
  return listRuns(query, toRow).reverse();
}

export function lifecycleRow(run: ToolRun): Row {
  const { call } = run;
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(call.name) ?? [];
  return {
    turn_index: call.turn,
    kind: KIND_NAMES[call.toolKind],
    tool_name: call.name,
    lifecycle_status: run.status,
    exit_code: run.exitCode,
    duration_ms: run.durationMs,
    cwd: call.cwd,
    command_text: call.command,
    mcp_server: server,
    mcp_tool: tool,
    call_id: call.id,
    started_at: isoTime(run.call.timeMs),
    ended_at: isoTime(run.endMs),
  };
}
