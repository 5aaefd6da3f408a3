// Tool calls with their results: finding them in a session, choosing among them and grouping them.

import { getOrMake } from "../base/group.ts";
import { primaryExecutable } from "../base/shell.ts";
import type { Subject } from "../live/status.ts";
import type { Redact } from "../redact/redactor.ts";
import type { SessionEvent, SessionRef, ToolCall, ToolOutcome } from "../sessions/session.ts";
import { formatJson } from "./format.ts";
import { isInWindow, mergeSessions, Newest, type Query, type Row } from "./query.ts";
import { scan, type Tracker } from "./scan.ts";

/** A call and what came of it. */
export interface ToolRun {
  call: SessionEvent & ToolCall;
  session: SessionRef;
  /** Its place among the session's calls. Runs end, and so are reported, in another order. */
  index: number;
  /** `unresolved`: it has no result and never will, as after a crash. */
  status: Exclude<ToolOutcome, "ok"> | "completed" | "running" | "unresolved";
  exitCode?: number;
  endMs?: number;
  durationMs?: number;
}

export type GroupBy = "tool" | "executable" | "command" | "session" | "workdir";

/** What runs are grouped by, and the column in which a search shows it. */
const GROUPS: Record<GroupBy, { column: string; keyOf(run: ToolRun, redact: Redact): string }> = {
  tool: { column: "tool_name", keyOf: ({ call }) => call.name },
  executable: { column: "primary_executable", keyOf: (run, redact) => executableOf(run, redact) ?? run.call.name },
  command: { column: "command_text", keyOf: ({ call }) => call.command ?? call.name },
  session: { column: "session_id", keyOf: ({ session }) => session.id },
  workdir: { column: "workdir", keyOf: ({ call }) => call.cwd ?? "" },
};

/** Reports each call once: at its result, or at the end of the pass if it has none. */
export function trackToolRuns({ ref: session }: Subject, report: (run: ToolRun) => void): Tracker {
  const open = new Map<string, ToolRun>();
  let calls = 0;
  let callsAtTurnEnd = 0;
  return {
    add(event) {
      if (event.kind === "turn-end") callsAtTurnEnd = calls;
      if (event.kind === "tool-call") {
        const sameId = open.get(event.id);
        if (sameId) report(sameId);
        open.set(event.id, { call: event, session, index: calls++, status: "unresolved" });
      }
      if (event.kind !== "tool-result") return;
      const run = open.get(event.id);
      if (!run) return;
      open.delete(event.id);
      const { outcome, exitCode, timeMs: endMs } = event;
      const durationMs = elapsedMs(run.call.timeMs, endMs);
      report({ ...run, status: outcome === "ok" ? "completed" : outcome, exitCode, endMs, durationMs });
    },
    finish({ status }) {
      const isBusy = status.state === "running" && status.activity !== "idle";
      for (const run of open.values())
        report(isBusy && run.index >= callsAtTurnEnd ? { ...run, status: "running" } : run);
    },
  };
}

function scanRuns(subject: Subject, query: Query, visit: (run: ToolRun) => void): void {
  scan(subject, [trackToolRuns(subject, (run) => isInWindow(query, run.call.timeMs) && visit(run))]);
}

export function eachRun(query: Query, visit: (run: ToolRun) => void): void {
  const fromMs = () => query.sinceMs ?? 0;
  query.eachSession((subject) => scanRuns(subject, query, visit), fromMs);
}

/** The newest wanted runs as rows, oldest first. */
export function listRuns(query: Query, toRow: (run: ToolRun) => Row, isWanted = (_run: ToolRun) => true): Row[] {
  return mergeSessions(query, (subject) => {
    const kept = new Newest<ToolRun>(query.limit, ({ index }) => index);
    scanRuns(subject, query, (run) => isWanted(run) && kept.add(run));
    return kept.oldestFirst().map((run) => ({ timeMs: run.call.timeMs, row: toRow(run) }));
  });
}

/** The busiest groups, busiest first. */
export function groupRuns(query: Query, groupBy: GroupBy, isWanted = (_run: ToolRun) => true) {
  const { column, keyOf } = GROUPS[groupBy];
  const noRuns = { column, calls: 0, failed: 0, running: 0 };
  const groups = new Map<string, typeof noRuns & { key: string; sessions: Set<string>; durationsMs: number[] }>();
  eachRun(query, (run) => {
    if (!isWanted(run)) return;
    const key = keyOf(run, query.redact);
    const group = getOrMake(groups, key, () => ({ ...noRuns, key, sessions: new Set<string>(), durationsMs: [] }));
    group.calls++;
    group.sessions.add(run.session.id);
    if (run.status === "failed" || run.status === "running") group[run.status]++;
    if (run.durationMs !== undefined) group.durationsMs.push(run.durationMs);
  });
  for (const { durationsMs } of groups.values()) durationsMs.sort((a, b) => a - b);
  return [...groups.values()].sort((a, b) => b.calls - a.calls || a.key.localeCompare(b.key)).slice(0, query.limit);
}

export function elapsedMs(startMs: number | undefined, endMs: number | undefined): number | undefined {
  return startMs === undefined || endMs === undefined ? undefined : Math.max(0, endMs - startMs);
}

/** Redacts first: cut out of its command, a piece of a secret would not be recognised. */
export function executableOf({ call }: ToolRun, redact: Redact): string | undefined {
  return call.command === undefined ? undefined : primaryExecutable(redact(call.command));
}

/** A call has either arguments or free text. */
export function inputColumns({ call: { input } }: ToolRun, redact: Redact): Row {
  if (typeof input === "string") return { arguments_text: undefined, input_text: input };
  return { arguments_text: formatJson(input, redact), input_text: undefined };
}
