// Which snapshot a restore takes, and what becomes of it afterwards.
import { Failure } from "../../../src/base/errors.ts";
import type { WorkContext } from "../../../src/context.ts";
import { mainFile, withStoreLock } from "../../../src/live/outside.ts";
import { resourceLockFolder, withLock } from "../../../src/os/lock.ts";
import { isAgentRow, numberRows, type Row, type Snapshot } from "../document.ts";
import { OUTSIDE, readStored, type ServerRecord, SnapshotStore, type StoredSnapshot } from "../store.ts";
import { NEEDS_TMUX } from "./decide.ts";
import type { Step } from "./step.ts";

export interface Choice {
  snapshot: Snapshot;
  sources: StoredSnapshot[];
  /** Pending too, but behind a newer snapshot of their socket. */
  older: ServerRecord[];
}

/** Each socket's newest pending snapshot, as one. */
export function choosePending(pending: ServerRecord[]): Choice | undefined {
  const newest = pending.filter(
    (record) => record.id === OUTSIDE || pending.find(({ socket }) => socket === record.socket) === record,
  );
  if (!newest[0]) return undefined;
  const rows = newest.flatMap(({ snapshot }) => snapshot.rows);
  // Slots stay as the snapshot showed them, unless snapshots of different moments share one.
  const areUnique = new Set(rows.map(({ slot }) => slot)).size === rows.length;
  const snapshot = { ...newest[0].snapshot, rows: areUnique ? rows.sort((a, b) => a.slot - b.slot) : numberRows(rows) };
  return { snapshot, sources: newest, older: pending.filter((record) => !newest.includes(record)) };
}

export function chooseFile(file: string, advice = "`agentcron restore --list` shows those there are."): Choice {
  const stored = readStored(file);
  if (!stored) throw new Failure(`There is no snapshot at ${file}. ${advice}`);
  return { snapshot: stored.snapshot, sources: [stored], older: [] };
}

/** Two restores at once would both see the same rows missing. */
export function withRestoreLock<T>({ settings, signal, dryRun }: WorkContext, work: () => Promise<T>): Promise<T> {
  return dryRun ? work() : withLock(resourceLockFolder(`${mainFile(settings.llmDir)}.restore`), { signal }, work);
}

/** The pending snapshots whose every agent has now been started, was running already, or was left out on purpose. */
export function findRestored(pending: ServerRecord[], steps: Step[]): ServerRecord[] {
  const isDone = ({ tmux, command }: Row) => {
    const same = steps.filter(({ row }) => row.tmux?.server === tmux?.server && row.command === command);
    return same.length > 0 && same.every(({ unfinished, reason }) => !unfinished && reason !== NEEDS_TMUX);
  };
  return pending.filter(({ snapshot }) => snapshot.rows.filter(isAgentRow).every(isDone));
}

/** Gives the records with the files that now hold them. */
export async function settle(context: WorkContext, records: ServerRecord[]): Promise<ServerRecord[]> {
  if (context.dryRun || records.length === 0) return [];
  return withStoreLock(context, async () => {
    const store = new SnapshotStore(context.settings.llmDir, { warn: context.log.warn, readOnly: false });
    const moved = records.map((record) => ({ ...record, file: store.settle(record) }));
    store.commit();
    return moved;
  });
}
