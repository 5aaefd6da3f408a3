import { isoTime } from "../../base/time.ts";
import type { Query, Row } from "../query.ts";
import type { ToolRun } from "../tool-runs.ts";
import { executableOf, type GroupBy, groupRuns, listRuns } from "./tool-rows.ts";

export interface ToolingOptions {
  summary?: boolean;
  groupBy: GroupBy;
}

const OPEN_STATES: Partial<Record<ToolRun["status"], string>> = {
  running: "running_unresolved",
  unresolved: "unresolved_no_output",
};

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
  return listRuns(query, (run, ref) => ({
    session_id: ref.id,
    path: ref.path,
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
