// The processes of this machine, as one interface over /proc on Linux and ps and lsof on macOS.
import { groupBy } from "../../base/group.ts";
import { procBackend } from "./proc.ts";
import { psBackend } from "./ps.ts";

export interface ProcessInfo {
  pid: number;
  parentPid: number;
  /** Its group owns its terminal. */
  foreground: boolean;
  state: "running" | "sleeping" | "stopped";
  startMs: number;
  /** Clock ticks from boot to its start, which tell it from an earlier process with its pid. Linux only. */
  startTicks?: string;
  cpuMs: number;
  argv: string[];
  /** `argv` is a line split at its spaces, as on macOS, so an argument with a space reads as two. */
  splitAtSpaces?: boolean;
}

/** What costs extra to find out. Parts that we may not see are empty. */
export interface ProcessDetails {
  cwd?: string;
  /** What its standard input is: a path, or the system's word for a pipe. */
  input?: string;
  environment: Record<string, string>;
  openFiles: string[];
  /** Those of `openFiles` that it has open for writing. */
  writtenFiles: string[];
}

export interface ProcessBackend {
  /** Every process but zombies. */
  list(): Promise<ProcessInfo[]>;
  inspect(pids: number[]): Promise<Map<number, ProcessDetails>>;
  /** Who holds an flock on each file, found without taking it. Empty where the system does not say. */
  lockHolders(files: string[]): Map<string, number>;
  /** The paths that each process's Unix sockets were bound to, also if the files have since been removed. */
  boundSockets(pids: number[]): Promise<Map<number, string[]>>;
}

export class ProcessTable {
  readonly all: readonly ProcessInfo[];
  readonly backend: ProcessBackend;
  readonly #byPid: Map<number, ProcessInfo>;
  readonly #byParent: Map<number, ProcessInfo[]>;

  constructor(all: ProcessInfo[], backend: ProcessBackend) {
    this.all = all;
    this.backend = backend;
    this.#byPid = new Map(all.map((entry) => [entry.pid, entry]));
    this.#byParent = groupBy(all, ({ parentPid }) => parentPid);
  }

  get(pid: number): ProcessInfo | undefined {
    return this.#byPid.get(pid);
  }

  /** Oldest first. */
  children(pid: number): ProcessInfo[] {
    return (this.#byParent.get(pid) ?? []).toSorted((a, b) => a.startMs - b.startMs || a.pid - b.pid);
  }

  /** The process, then its parent, and so on. */
  lineage(pid: number): ProcessInfo[] {
    // The table is not read in one instant, so reused pids can make it loop.
    const found = new Set<ProcessInfo>();
    for (let entry = this.get(pid); entry && !found.has(entry); entry = this.get(entry.parentPid)) found.add(entry);
    return [...found];
  }

  /** The process and all below it, nearest first. */
  family(pid: number): ProcessInfo[] {
    const root = this.get(pid);
    const found = new Set(root ? [root] : []);
    for (const entry of found) for (const child of this.children(entry.pid)) found.add(child);
    return [...found];
  }
}

export async function readProcessTable(): Promise<ProcessTable> {
  const backend = process.platform === "linux" ? procBackend : psBackend;
  return new ProcessTable(await backend.list(), backend);
}
