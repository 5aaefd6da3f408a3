import { oneLine } from "../../base/text.ts";
import { isoTime } from "../../base/time.ts";
import type { Subject } from "../../live/status.ts";
import type { Redact } from "../../redact/redactor.ts";
import type { SessionRef } from "../../sessions/session.ts";
import { findWorker, openSession } from "../../sessions/store.ts";
import { mergeSessions, type Query, type Row, type TimedRow } from "../query.ts";
import { type Ending, scan } from "../scan.ts";
import type { TurnOptions } from "./turns.ts";

/** A session's own workers, newest first. */
export function listEdges(query: Query, options: TurnOptions): Row[] {
  return mergeSessions(query, (subject) => edgesOf(subject, scan(subject, []), options)).reverse();
}

export function edgesOf({ ref }: Subject, { workerChanges, status }: Ending, options: TurnOptions = {}): TimedRow[] {
  const workers = new Map<string, (typeof workerChanges)[number]>();
  for (const change of workerChanges) {
    const { name = change.name, role = change.role, model = change.model, timeMs } = workers.get(change.id) ?? change;
    workers.set(change.id, { ...change, name, role, model, timeMs });
  }
  return [...workers.values()].map((worker) => {
    const workerRef = findWorker(ref, worker.id);
    const row = {
      parent_session_id: ref.id,
      worker_session_id: worker.id,
      agent_nickname: worker.name,
      agent_role: worker.role,
      model: worker.model,
      worker_status: worker.status === "running" && status.state === "stopped" ? "unresolved" : worker.status,
      spawned_at: isoTime(worker.timeMs),
      worker_path: workerRef?.path,
      ...(options.includeTools && { tools_json: workerRef && JSON.stringify(countTools(workerRef)) }),
    };
    return { timeMs: worker.timeMs, row };
  });
}

export function formatDot(edges: Row[], redact: Redact): string[] {
  const quote = (text: unknown) => JSON.stringify(oneLine(redact(String(text))));
  const arrows = edges.map((edge) => {
    const label = [edge.agent_nickname, edge.worker_status].filter(Boolean).join(": ");
    return `  ${quote(edge.parent_session_id)} -> ${quote(edge.worker_session_id)} [label=${quote(label)}];`;
  });
  return ["digraph session {", ...arrows, "}"];
}

function countTools(ref: SessionRef): Record<string, number> {
  const counts = new Map<string, number>();
  for (const event of openSession(ref).events()) {
    if (event.kind === "tool-call") counts.set(event.name, (counts.get(event.name) ?? 0) + 1);
  }
  return Object.fromEntries(counts);
}
