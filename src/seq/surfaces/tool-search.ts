import { sumOf } from "../../base/group.ts";
import { isWithin } from "../../base/paths.ts";
import { includesIgnoringCase } from "../../base/text.ts";
import { isoTime } from "../../base/time.ts";
import type { Redact } from "../../redact/redactor.ts";
import type { Query, Row } from "../query.ts";
import { eachRun, executableOf, type GroupBy, groupRuns, inputColumns, listRuns, type ToolRun } from "../tool-runs.ts";

export interface SearchOptions {
  mode: "rows" | "summary" | "args";
  groupBy: GroupBy;
  contains?: string;
  containsAny?: string[];
  regex?: RegExp;
  tool?: string;
  executable?: string;
  workdir?: string;
}

const DEFAULT_LIMITS = { rows: 50, summary: 20, args: 50 };
const MAX_ARGUMENT_DEPTH = 8;

/** Calls newest first, or groups and arguments most frequent first. */
export function searchTools(unlimited: Query, options: SearchOptions): Row[] {
  const query = { ...unlimited, limit: unlimited.limit ?? DEFAULT_LIMITS[options.mode] };
  if (options.mode === "args") return countArguments(query, options);
  // A call that is no shell command is searched by its path or query.
  const isWanted = (run: ToolRun) =>
    matchesText(run.call.command ?? run.call.detail, options) && matchesCall(run, options, query.redact);
  if (options.mode === "summary") {
    return groupRuns(query, options.groupBy, isWanted).map(({ column, key, calls, sessions, durationsMs }) => ({
      [column]: key,
      calls,
      sessions: sessions.size,
      avg_wall_ms: durationsMs.length > 0 ? Math.round(sumOf(durationsMs, Number) / durationsMs.length) : undefined,
      max_wall_ms: durationsMs.at(-1),
    }));
  }
  const toRow = (run: ToolRun) => ({
    timestamp: isoTime(run.call.timeMs),
    tool_name: run.call.name,
    primary_executable: executableOf(run, query.redact),
    workdir: run.call.cwd,
    exit_code: run.exitCode,
    wall_time_ms: run.durationMs,
    command_text: run.call.command,
    ...inputColumns(run, query.redact),
    path: run.session.path,
  });
  return listRuns(query, toRow, isWanted).reverse();
}

function matchesText(text: string, { contains, containsAny, regex }: SearchOptions): boolean {
  if (contains !== undefined && !includesIgnoringCase(text, contains)) return false;
  if (containsAny && !containsAny.some((part) => includesIgnoringCase(text, part))) return false;
  return regex?.test(text) ?? true;
}

function matchesCall(run: ToolRun, { tool, executable, workdir }: SearchOptions, redact: Redact): boolean {
  if (tool !== undefined && tool.toLowerCase() !== run.call.name.toLowerCase()) return false;
  if (executable !== undefined && executable !== executableOf(run, redact)) return false;
  return workdir === undefined || (run.call.cwd !== undefined && isWithin(workdir, run.call.cwd));
}

function countArguments(query: Query, options: SearchOptions): Row[] {
  const rows = new Map<string, Row & { count: number }>();
  eachRun(query, (run) => {
    if (!matchesCall(run, options, query.redact)) return;
    for (const [arg_path, value] of leaves(run.call.input, "$", MAX_ARGUMENT_DEPTH)) {
      if (!matchesText(String(value), options)) continue;
      const value_text = redactNamed(arg_path, String(value), query.redact);
      const key = [run.call.name, arg_path, value_text].join("\0");
      const count = (rows.get(key)?.count ?? 0) + 1;
      rows.set(key, { tool_name: run.call.name, arg_path, value_kind: typeof value, value_text, count });
    }
  });
  return [...rows.values()].sort((a, b) => b.count - a.count).slice(0, query.limit);
}

function* leaves(value: unknown, at: string, depth: number): Generator<[string, unknown]> {
  if (value === null || value === undefined || depth === 0) return;
  if (typeof value !== "object") return yield [at, value];
  for (const [key, child] of Object.entries(value)) {
    yield* leaves(child, Array.isArray(value) ? `${at}[]` : `${at}.${key}`, depth - 1);
  }
}

/** A password is recognised by the name that it is assigned to, so the two are redacted together. */
function redactNamed(argumentPath: string, value: string, redact: Redact): string {
  const start = `"${argumentPath.split(".").at(-1)}": "`;
  const redacted = redact(`${start}${value}"`);
  return redacted.startsWith(start) ? redacted.slice(start.length).replace(/"$/, "") : redacted;
}
