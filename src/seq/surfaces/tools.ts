// `tool-lifecycle` and `session-tooling`: the same calls, in the columns of each.
import { isoTime } from "../../base/time.ts";
import type { ToolKind } from "../../sessions/session.ts";
import type { Query, Row } from "../query.ts";
import { executableOf, type GroupBy, groupRuns, inputColumns, listRuns, type ToolRun } from "../tool-runs.ts";

export interface ToolingOptions {
  summary?: boolean;
  groupBy: GroupBy;
}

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
const OPEN_STATES: Partial<Record<ToolRun["status"], string>> = {
  running: "running_unresolved",
  unresolved: "unresolved_no_output",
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

/** Calls oldest first, or groups busiest first. */
export function listTooling(query: Query, { summary, groupBy }: ToolingOptions): Row[] {
  if (summary) {
    return groupRuns(query, groupBy).map(({ key, calls, failed, running, durationsMs }) => ({
      group_key: key,
      count: calls,
      error_count: failed,
      running_count: running,
      p95_wall_time_ms: durationsMs[Math.ceil(durationsMs.length * 0.95) - 1],
    }));
  }
  return listRuns(query, (run) => ({
    session_id: run.session.id,
    path: run.session.path,
    timestamp: isoTime(run.call.timeMs),
    end_timestamp: isoTime(run.endMs),
    call_id: run.call.id,
    tool_name: run.call.name,
    invocation_kind: typeof run.call.input === "string" ? "custom_tool_call" : "function_call",
    command_text: run.call.command,
    primary_executable: executableOf(run, query.redact),
    pty_session_id: undefined,
    wall_time_ms: run.durationMs,
    exit_code: run.exitCode,
    lifecycle_status: run.status,
    running_state: OPEN_STATES[run.status] ?? "completed",
    unresolved: run.status in OPEN_STATES,
  }));
}
