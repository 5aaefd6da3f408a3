import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { textsOf } from "../../sessions/content.ts";
import type { WorkerChange } from "../../sessions/session.ts";

export const WORKER_REPORTS = new Set(["SubAgentActivity", "sub_agent_activity", "collab_agent_spawn_end"]);

const STATUSES = new Map<unknown, WorkerChange["status"]>([
  ["started", "running"],
  ["completed", "completed"],
  ["failed", "failed"],
  ["interrupted", "failed"],
]);

export function workerChangeIn(item: JsonObject): WorkerChange | undefined {
  const id = asString(item.agent_thread_id ?? item.new_thread_id);
  const status = item.new_thread_id ? "running" : STATUSES.get(item.kind);
  const name = asString(item.new_agent_nickname) ?? asString(item.agent_path)?.split("/").at(-1);
  if (!id || !status) return undefined;
  return { kind: "worker", id, status, name, role: asString(item.new_agent_role), model: asString(item.model) };
}

/** A worker gets its prompt as a message from its parent, often sealed. Empty for any other message. */
export function taskIn({ content }: JsonObject): string {
  const [header = "", plain] = textsOf(content).join("").split("Payload:\n");
  if (!header.includes("NEW_TASK")) return "";
  const sealed = asArray(content).flatMap((block) => asString(asObject(block).encrypted_content) ?? []);
  return plain || sealed.find((text) => text.includes(" ")) || "[Encrypted task]";
}
