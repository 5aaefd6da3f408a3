import type { SessionEvent, ToolCall, ToolOutcome } from "../sessions/session.ts";
import type { Tracker } from "./scan.ts";

/** A call and what came of it. */
export interface ToolRun {
  call: SessionEvent & ToolCall;
  /** Its place among the session's calls. Runs end, and so are reported, in another order. */
  index: number;
  /** `unresolved`: it has no result and never will, as after a crash. */
  status: Exclude<ToolOutcome, "ok"> | "completed" | "running" | "unresolved";
  exitCode?: number;
  endMs?: number;
  durationMs?: number;
}

/** Reports each call once: at its result, or at the end of the pass if it has none. */
export function trackToolRuns(report: (run: ToolRun) => void): Tracker {
  const open = new Map<string, ToolRun>();
  let calls = 0;
  let callsAtTurnEnd = 0;
  return {
    add(event) {
      if (event.kind === "turn-end") callsAtTurnEnd = calls;
      if (event.kind === "tool-call") {
        const sameId = open.get(event.id);
        if (sameId) report(sameId);
        open.set(event.id, { call: event, index: calls++, status: "unresolved" });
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

export function elapsedMs(startMs: number | undefined, endMs: number | undefined): number | undefined {
  return startMs === undefined || endMs === undefined ? undefined : Math.max(0, endMs - startMs);
}
