import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { SessionFacts } from "../../sessions/session.ts";

export type Origin = Pick<SessionFacts, "cwd" | "worker" | "headless" | "forkedFrom" | "startedMs">;

/** Where and by whom a thread was started, as its `session_meta` tells it. */
export function originOf(meta: JsonObject): Origin {
  const { subagent } = asObject(meta.source);
  const parentId = asString(meta.parent_thread_id ?? asObject(asObject(subagent).thread_spawn).parent_thread_id);
  return {
    cwd: asString(meta.cwd),
    worker: subagent || parentId ? { parentId, name: asString(meta.agent_nickname) } : undefined,
    headless: meta.source === "exec" || meta.originator === "codex_exec",
    forkedFrom: asString(meta.forked_from_id),
    startedMs: Date.parse(asString(meta.timestamp) ?? "") || undefined,
  };
}
