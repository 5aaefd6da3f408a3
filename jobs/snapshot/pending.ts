// When a tmux server has ended, its last snapshot with agents is pending until it is restored, forgotten or 30 days old.
import { isExpected } from "../../src/base/errors.ts";
import { plural } from "../../src/base/text.ts";
import { describeTime } from "../../src/base/time.ts";
import type { Settings } from "../../src/job.ts";
import { MissingTmux } from "../../src/tmux/command.ts";
import { readServer, type Server } from "../../src/tmux/panes.ts";
import { currentSocket } from "../../src/tmux/sockets.ts";
import { isAgentRow } from "./document.ts";
import { type ServerRecord, Store, type StoredSnapshot } from "./store.ts";

/** Newest first. `listings` has the sockets that the caller has just read. */
export async function findPending(
  records: readonly ServerRecord[],
  listings: ReadonlyMap<string, Server | undefined> = new Map(),
): Promise<ServerRecord[]> {
  const known = new Map(listings);
  const pending: ServerRecord[] = [];
  for (const record of records) {
    const socket = record.socket ?? currentSocket();
    try {
      if (!known.has(socket)) known.set(socket, await readServer(socket, { timeoutMs: 5000 }));
      if (!isSameServer(record, known.get(socket))) pending.push(record);
    } catch (error) {
      if (!isExpected(error)) throw error;
      // A server that does not answer has not ended.
      if (error instanceof MissingTmux) pending.push(record);
    }
  }
  return pending;
}

export async function pendingNotices({ llmDir }: Settings): Promise<string[]> {
  const pending = await findPending(new Store(llmDir, { warn() {}, readOnly: true }).records);
  return pending.map(
    (record) =>
      `A snapshot is pending: ${describeSnapshot(record)}. See \`agentcron restore\`, or drop it with --forget.`,
  );
}

/** `2 agents in 5 panes, from 2026-12-25 09:05`. */
export function describeSnapshot({ snapshot, capturedMs }: StoredSnapshot): string {
  return `${countRows(snapshot.rows)}, from ${describeTime(capturedMs)}`;
}

export function countRows(rows: StoredSnapshot["snapshot"]["rows"]): string {
  const panes = new Set(rows.map(({ tmux, slot }) => (tmux ? tmux.server + tmux.pane_id : slot)));
  return `${plural(rows.filter(isAgentRow).length, "agent")} in ${plural(panes.size, "pane")}`;
}

/** Another program's file does not name its server, but cannot be of one that started later. */
function isSameServer(record: ServerRecord, server: Server | undefined): boolean {
  return server !== undefined && (record.socket ? server.id === record.id : server.startedMs < record.capturedMs);
}
