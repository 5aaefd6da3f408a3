// When a tmux server has ended, its last snapshot with agents is pending until it is restored, forgotten or 30 days old.
// So are the agents that a reboot cut off outside tmux.
import { plural } from "../../src/base/text.ts";
import { describeTime } from "../../src/base/time.ts";
import type { Settings } from "../../src/context.ts";
import { bootTimeMs, identifyProcess } from "../../src/os/process-identity.ts";
import { type Listings, listServers } from "../../src/tmux/servers.ts";
import { currentSocket } from "../../src/tmux/sockets.ts";
import { isAgentRow, type Row } from "./document.ts";
import { OUTSIDE, type ServerRecord, SnapshotStore, type StoredSnapshot } from "./store.ts";

/** Newest first. */
export async function listPending({ llmDir }: Settings): Promise<ServerRecord[]> {
  const { records } = new SnapshotStore(llmDir, { warn() {}, readOnly: true });
  const sockets = records.filter(({ id }) => id !== OUTSIDE).map(socketOf);
  const listings = await listServers([...new Set(sockets)], { timeoutMs: 5000 });
  return records.filter((record) => isPending(record, listings));
}

/** Where its socket was not read, its pid decides: what hangs there may be this server, or one that took its place. */
export function isPending(record: ServerRecord, { bySocket }: Listings): boolean {
  if (record.id === OUTSIDE) return true;
  if (!bySocket.has(socketOf(record))) return !isStillRunning(record);
  const server = bySocket.get(socketOf(record));
  // Another program's file does not name its server, but cannot be of one that started later.
  return !server || (record.socket ? server.id !== record.id : server.startedMs >= record.capturedMs);
}

export async function pendingNotices(settings: Settings): Promise<string[]> {
  return (await listPending(settings)).map((record) => {
    const what = `${describeSnapshot(record)}${record.id === OUTSIDE ? ", cut off by a reboot" : ""}`;
    return `A snapshot is pending: ${what}. See \`agentcron restore\`, or drop it with --forget.`;
  });
}

/** `2 agents in 5 panes, from 2026-12-25 09:05`. */
export function describeSnapshot({ snapshot, capturedMs }: StoredSnapshot): string {
  return `${countRows(snapshot.rows)}, from ${describeTime(capturedMs)}`;
}

export function countRows(all: Row[]): string {
  const rows = all.filter(({ isOutside }) => !isOutside);
  const panes = new Set(rows.map(({ tmux, slot }) => (tmux ? tmux.server + tmux.pane_id : slot)));
  const inPanes = `${plural(rows.filter(isAgentRow).length, "agent")} in ${plural(panes.size, "pane")}`;
  const outside = `${plural(all.length - rows.length, "agent")} outside tmux`;
  return rows.length === all.length ? inPanes : rows.length === 0 ? outside : `${inPanes} and ${outside}`;
}

/** A server's id is its start time in seconds and its pid. */
function isStillRunning({ id }: ServerRecord): boolean {
  const [startedAt = 0, pid = 0] = id.split("-").map(Number);
  return (startedAt + 1) * 1000 > bootTimeMs() && pid > 0 && identifyProcess(pid) !== undefined;
}

const socketOf = ({ socket }: ServerRecord) => socket ?? currentSocket();
