// What the three surfaces about tools share: choosing runs, listing them and grouping them.

import { primaryExecutable } from "../../base/shell.ts";
import type { Redact } from "../../redact/redactor.ts";
import type { SessionRef } from "../../sessions/session.ts";
import { formatJson } from "../format.ts";
import { isInWindow, mergeSessions, Newest, type Query, type Row } from "../query.ts";
import { scan } from "../scan.ts";
import { type ToolRun, trackToolRuns } from "../tool-runs.ts";

export type GroupBy = "tool" | "executable" | "command" | "session" | "workdir";

interface ToolGroup {
  key: string;
  calls: number;
  failed: number;
  running: number;
  sessions: Set<string>;
  durationsMs: number[];
}

/** Says whether a run is wanted. */
export type RunFilter = (run: ToolRun) => boolean;

/** The newest wanted runs as rows, oldest first. */
export function listRuns(query: Query, toRow: (run: ToolRun, ref: SessionRef) => Row, isWanted?: RunFilter): Row[] {
  return mergeSessions(query, (subject) => {
    const kept = new Newest<ToolRun>(query.limit, ({ index }) => index);
    const keep = (run: ToolRun) => isInWindow(query, run.call.timeMs) && (isWanted?.(run) ?? true) && kept.add(run);
    scan(subject, [trackToolRuns(keep)]);
    return kept.oldestFirst().map((run) => ({ timeMs: run.call.timeMs, row: toRow(run, subject.ref) }));
  });
}

export function eachRun(query: Query, visit: (run: ToolRun, ref: SessionRef) => void): void {
  query.eachSession(
    (subject) => scan(subject, [trackToolRuns((run) => isInWindow(query, run.call.timeMs) && visit(run, subject.ref))]),
    () => query.sinceMs ?? 0,
  );
}

/** The busiest groups, busiest first. */
export function groupRuns(query: Query, groupBy: GroupBy, isWanted?: RunFilter): ToolGroup[] {
  const groups = new Map<string, ToolGroup>();
  eachRun(query, (run, ref) => {
    if (isWanted?.(run) === false) return;
    const key = groupKey(run, ref, groupBy, query.redact);
    const group = groups.get(key) ?? { key, calls: 0, failed: 0, running: 0, sessions: new Set(), durationsMs: [] };
    groups.set(key, group);
    group.calls++;
    group.sessions.add(ref.id);
    if (run.status === "failed") group.failed++;
    if (run.status === "running") group.running++;
    if (run.durationMs !== undefined) group.durationsMs.push(run.durationMs);
  });
  for (const { durationsMs } of groups.values()) durationsMs.sort((a, b) => a - b);
  return [...groups.values()].sort((a, b) => b.calls - a.calls || a.key.localeCompare(b.key)).slice(0, query.limit);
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

function groupKey(run: ToolRun, ref: SessionRef, groupBy: GroupBy, redact: Redact): string {
  if (groupBy === "session") return ref.id;
  if (groupBy === "workdir") return run.call.cwd ?? "";
  if (groupBy === "executable") return executableOf(run, redact) ?? run.call.name;
  return (groupBy === "command" ? run.call.command : undefined) ?? run.call.name;
}
