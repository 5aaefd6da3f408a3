// What llmDir holds for snapshots. Writers hold `withStoreLock`.
//
//   resume-after-reboot-state.json          the latest snapshot
//   agentcron/snapshots/servers/<id>.json   each tmux server's last snapshot with agents
//   agentcron/snapshots/history/*.json      the latest snapshot as it was at each change
//   agentcron/snapshots/outside.json        the agents that have no pane
//   agentcron/snapshots/state.json          what is known about each server
import fs from "node:fs";
import path from "node:path";
import { Failure } from "../../src/base/errors.ts";
import { groupBy } from "../../src/base/group.ts";
import { shortHash } from "../../src/base/hash.ts";
import { asNumber, asObject, isObject } from "../../src/base/json.ts";
import { statePath } from "../../src/base/paths.ts";
import {
  isCutOff,
  isRecent,
  mainFile,
  type OutsideAgent,
  outsideFile,
  readOutside,
  writeOutside,
} from "../../src/live/outside.ts";
import { listPaths, modifiedMs, readDocument, removeAbandonedWrites, writePrivate } from "../../src/os/files.ts";
import { readState, type StateFormat, writeState } from "../../src/os/versioned.ts";
import { createSnapshot, isAgentRow, parseOutside, readSnapshot, renderSnapshot, type Snapshot } from "./document.ts";

/** The id of the record that holds the agents which a reboot cut off outside tmux. */
export const OUTSIDE = "outside";
const MAX_HISTORY = 20;
const MAX_SERVERS = 100;

export interface ServerState {
  seenMs: number;
  /** Until then, job runs remove none of its agent rows. */
  heldUntilMs?: number;
  /** Its latest snapshot has no agents, so its record is older than that. */
  agentsGone?: boolean;
  /** Its record has been restored or forgotten. */
  settled?: boolean;
}

interface State {
  servers: Record<string, ServerState>;
  /** When `snapshot` was last typed in each server, which a timer may have no other way to find. */
  sockets: Record<string, number>;
}

export interface StoredSnapshot {
  file: string;
  snapshot: Snapshot;
  capturedMs: number;
}

/** A server's last snapshot with agents. `socket` is absent if another program wrote it. */
export interface ServerRecord extends StoredSnapshot {
  id: string;
  socket?: string;
}

const STATE_FORMAT: StateFormat<State> = {
  check({ servers, sockets }) {
    if (!isObject(servers) || !isObject(sockets)) return undefined;
    const times = [...Object.values(servers).map((server) => asObject(server).seenMs), ...Object.values(sockets)];
    return times.every((time) => asNumber(time) !== undefined) ? ({ servers, sockets } as State) : undefined;
  },
};

export class SnapshotStore {
  readonly state: State;
  readonly main: StoredSnapshot | undefined;
  /** Newest first, and then that of the agents outside tmux. */
  readonly records: ServerRecord[];
  outside: OutsideAgent[];
  readonly #llmDir: string;
  readonly #warn: (message: string) => void;
  readonly #damaged = new Set<string>();

  constructor(llmDir: string, { warn, readOnly }: { warn(message: string): void; readOnly: boolean }) {
    this.#llmDir = llmDir;
    this.#warn = warn;
    this.state = readState(this.#path("state.json"), STATE_FORMAT, { warn, readOnly }) ?? { servers: {}, sockets: {} };
    this.main = this.#read(mainFile(llmDir));
    const stored = this.#readFolder("servers");
    for (const file of readOnly ? [] : this.#list("servers")) {
      if (this.#damaged.has(file)) fs.renameSync(file, this.#path("server.json.damaged"));
    }
    // The main file counts too: it outlives the state folder, and another program may have written it.
    const found = [...stored, ...(this.main ? [this.main] : [])].flatMap(splitByServer);
    this.records = found
      .filter(({ id }, position) => found.findIndex((other) => other.id === id) === position)
      .filter(({ id, capturedMs }) => id !== OUTSIDE && isRecent(capturedMs) && !this.state.servers[id]?.settled)
      .sort((a, b) => b.capturedMs - a.capturedMs || (a.id < b.id ? 1 : -1));
    this.outside = readOutside(llmDir, { warn, readOnly });
    const cutOff = this.outside.filter(isCutOff);
    if (cutOff.length === 0) return;
    const capturedMs = Math.max(...cutOff.map(({ seenMs }) => seenMs));
    const snapshot = createSnapshot(parseOutside(cutOff), capturedMs);
    this.records.push({ id: OUTSIDE, file: outsideFile(llmDir), snapshot, capturedMs });
  }

  /** Newest first. */
  history(): StoredSnapshot[] {
    return this.#readFolder("history").reverse();
  }

  /** Whether the main file is this very snapshot, apart from its time. */
  holds(snapshot: Snapshot): boolean {
    if (!this.main) return false;
    return readDocument(this.main.file) === renderSnapshot({ ...snapshot, captured: this.main.snapshot.captured });
  }

  saveRecord(id: string, snapshot: Snapshot): void {
    writePrivate(this.#path("servers", `${id}.json`), renderSnapshot(snapshot));
  }

  /** Whatever only the old file held is put by first. */
  saveMain(snapshot: Snapshot): void {
    const text = renderSnapshot(snapshot);
    const file = mainFile(this.#llmDir);
    for (const { id, snapshot: own } of this.records) {
      if (id !== OUTSIDE && !fs.existsSync(this.#path("servers", `${id}.json`))) this.saveRecord(id, own);
    }
    if (this.#damaged.has(file)) fs.renameSync(file, `${file}.damaged`);
    if (this.main && fingerprint(this.main.snapshot) !== fingerprint(snapshot)) this.#addToHistory(this.main);
    writePrivate(file, text);
  }

  /** Ends a record's time as pending. Gives the file in which it stays in the history. */
  settle(record: ServerRecord): string {
    if (record.id === OUTSIDE) this.outside = this.outside.filter((agent) => !isCutOff(agent));
    else this.state.servers[record.id] = { seenMs: Date.now(), settled: true };
    return this.#addToHistory(record);
  }

  /** Writes the state, and deletes what has expired. */
  commit(): void {
    const servers = Object.entries(this.state.servers).filter(([, { seenMs }]) => isRecent(seenMs));
    const sockets = Object.entries(this.state.sockets).filter(([, seenMs]) => isRecent(seenMs));
    const state = { servers: Object.fromEntries(servers), sockets: Object.fromEntries(sockets) };
    writeState(this.#path("state.json"), STATE_FORMAT, state);
    if (this.outside.length > 0) writeOutside(this.#llmDir, this.outside);
    else fs.rmSync(outsideFile(this.#llmDir), { force: true });
    const isSettled = (file: string) => this.state.servers[path.basename(file, ".json")]?.settled;
    const [records, history] = [this.#list("servers"), this.#list("history")];
    const unwanted = [
      ...[...records, ...history].filter((file) => !isRecent(modifiedMs(file))),
      ...records.filter(isSettled),
      ...records.slice(0, -MAX_SERVERS),
      // By when each was put by: a snapshot that was pending for weeks must not go the moment that it is settled.
      ...history.toSorted((a, b) => modifiedMs(a) - modifiedMs(b)).slice(0, -MAX_HISTORY),
    ];
    for (const file of unwanted) fs.rmSync(file, { force: true });
    for (const folder of ["servers", "history", "."]) removeAbandonedWrites(this.#path(folder));
  }

  /** Only snapshots with agents, so that a day of idle shells does not push them out. */
  #addToHistory({ snapshot, capturedMs }: StoredSnapshot): string {
    const time = new Date(capturedMs).toISOString().replace(/[-:]|\.\d+/g, "");
    const file = this.#path("history", `${time}-${fingerprint(snapshot)}.json`);
    if (snapshot.rows.some(isAgentRow)) writePrivate(file, renderSnapshot(snapshot));
    return file;
  }

  #readFolder(folder: string): StoredSnapshot[] {
    return this.#list(folder).flatMap((file) => this.#read(file) ?? []);
  }

  #read(file: string): StoredSnapshot | undefined {
    try {
      return readStored(file);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#damaged.add(file);
      this.#warn(error.message);
      return undefined;
    }
  }

  /** Oldest first, since names begin with a time. */
  #list(folder: string): string[] {
    return listPaths(this.#path(folder), /\.json$/).sort();
  }

  #path(...parts: string[]): string {
    return statePath(this.#llmDir, "snapshots", ...parts);
  }
}

export function readStored(file: string): StoredSnapshot | undefined {
  const snapshot = readSnapshot(file);
  return snapshot && { file, snapshot, capturedMs: Date.parse(snapshot.captured) || modifiedMs(file) };
}

/** The same for two snapshots that would start the same things in the same places, whatever the agents were doing. */
export function fingerprint({ rows }: Snapshot): string {
  const essentials = rows.map(({ command, cwd, tmux }) => [command, cwd, tmux?.server, tmux?.session, tmux?.pane_id]);
  return shortHash(JSON.stringify(essentials), 6);
}

/** A record for each server of which the snapshot has agents. */
export function splitByServer(stored: StoredSnapshot): ServerRecord[] {
  const { snapshot } = stored;
  const byServer = groupBy(snapshot.rows, ({ tmux, isOutside }) => (isOutside ? OUTSIDE : tmux?.server));
  return [...byServer].flatMap(([server, rows]) => {
    const agent = rows.findLast(isAgentRow);
    const id = server ?? `${Date.parse(snapshot.captured) / 1000 || 0}-imported`;
    return agent ? { ...stored, id, socket: agent.tmux?.socket, snapshot: { ...snapshot, rows } } : [];
  });
}
