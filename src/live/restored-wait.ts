// A client that resumes a session drops the question that it had open, and calls itself idle. So that the user still
// finds it, restore marks its pane, and it counts as waiting until its next prompt.
import type { Holding } from "../agents/client.ts";
import { agentOf } from "../agents/registry.ts";
import { ifReadable } from "../base/errors.ts";
import { openSession, toRef } from "../sessions/store.ts";
import { type Batch, tryTmux } from "../tmux/command.ts";
import { WAIT_OPTION } from "../tmux/panes.ts";

export function markAsWaiting(paneId: string, sessionId: string): Batch {
  return [["set-option", "-p", "-t", paneId, WAIT_OPTION, `${sessionId} ${Date.now()}`]];
}

export async function withRestoredWait(holding: Holding): Promise<Holding> {
  const { client, sessionId, activity = "idle" } = holding;
  const { id = "", socket, restoredWait = "" } = client.pane ?? {};
  const [markedId, markedMs] = restoredWait.split(" ");
  if (!socket || markedId !== sessionId || activity !== "idle") return holding;
  const sinceMs = ifReadable(() => waitingSinceMs(holding, Number(markedMs)));
  if (sinceMs !== undefined) return { ...holding, activity: "waiting", activitySinceMs: sinceMs };
  // The mark is removed only so that later looks need not read the transcript, so a failure does no harm.
  await tryTmux(socket, 1000, [["set-option", "-pu", "-t", id, WAIT_OPTION]]);
  return holding;
}

/** Undefined once it has had a prompt. */
function waitingSinceMs({ client, sessionId }: Holding, markedMs: number): number | undefined {
  const { store } = agentOf(client);
  const stored = store.list(client.dir, () => {}).find(({ id }) => id === sessionId);
  if (!stored) return undefined;
  const reader = openSession(toRef(stored, client, store));
  for (const { kind, timeMs = 0 } of reader.events()) if (kind === "prompt" && timeMs > markedMs) return undefined;
  return reader.facts.updatedMs ?? markedMs;
}
