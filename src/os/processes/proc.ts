import fs from "node:fs";
import { ifReadable } from "../../base/errors.ts";
import { bootTimeMs, procStatFields } from "../process-identity.ts";
import type { ProcessBackend, ProcessDetails, ProcessInfo } from "./table.ts";

/** /proc counts in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;
const KERNEL_THREAD = 0x200000;
const STATES: Record<string, ProcessInfo["state"]> = { S: "sleeping", I: "sleeping", T: "stopped", t: "stopped" };

/** The last listing's arguments, by the text of each process's `stat`, which changes as soon as the process does anything. */
let knownArguments = new Map<string, string[]>();

export const procBackend: ProcessBackend = {
  async list() {
    const bootMs = bootTimeMs();
    const before = knownArguments;
    knownArguments = new Map();
    const kernelThreads = new Set(listKernelThreads());
    return fs
      .readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && !kernelThreads.has(name))
      .flatMap((pid) => {
        const stat = readText(`/proc/${pid}/stat`);
        const entry = parseStat(stat, bootMs);
        if (!entry) return [];
        const argv = before.get(stat) ?? splitAtNul(readText(`/proc/${pid}/cmdline`));
        knownArguments.set(stat, argv);
        return Object.assign(entry, { argv });
      });
  },

  async inspect(pids) {
    return new Map(pids.map((pid) => [pid, readDetails(pid)]));
  },

  lockHolders(files) {
    const holders = new Map<string, number>();
    if (files.length === 0) return holders;
    const locks = parseLocks(readText("/proc/locks"));
    for (const file of files) {
      const stats = ifReadable(() => fs.statSync(file, { bigint: true }));
      const pid = stats && locks.get(`${majorOf(stats.dev)}:${minorOf(stats.dev)}:${stats.ino}`);
      if (pid) holders.set(file, pid);
    }
    return holders;
  },

  async boundSockets(pids) {
    const lines = readText("/proc/net/unix").matchAll(/^(?:\S+ +){6}(\d+) (\/.*)$/gm);
    const paths = new Map([...lines].map(([, inode, file]) => [`socket:[${inode}]`, file]));
    return new Map(pids.map((pid) => [pid, readDetails(pid).openFiles.flatMap((link) => paths.get(link) ?? [])]));
  },
};

/** They may be half of all processes, and are nobody's agent or parent. In a container, process 2 is not their parent. */
function listKernelThreads(): string[] {
  const isParent = Number(procStatFields(readText("/proc/2/stat"))[6]) & KERNEL_THREAD;
  return isParent ? ["2", ...readText("/proc/2/task/2/children").split(" ")] : [];
}

export function parseStat(stat: string, bootMs: number): Omit<ProcessInfo, "argv"> | undefined {
  const fields = procStatFields(stat);
  const [state = "", parentPid, groupId, , , terminalGroupId] = fields;
  const startTicks = fields[19];
  if (startTicks === undefined) return undefined;
  return {
    pid: Number.parseInt(stat, 10),
    parentPid: Number(parentPid),
    foreground: groupId === terminalGroupId,
    state: STATES[state] ?? "running",
    startMs: bootMs + Number(startTicks) * TICK_MS,
    startTicks,
    cpuMs: (Number(fields[11]) + Number(fields[12])) * TICK_MS,
  };
}

/** The holder of each `major:minor:inode`. The lines of those who only wait for a lock have an arrow, and no match. */
export function parseLocks(text: string): Map<string, number> {
  const holders = new Map<string, number>();
  const held = text.matchAll(/^\d+: FLOCK +\w+ +\w+ +(\d+) ([\da-f]+):([\da-f]+):(\d+) /gm);
  for (const [, pid, major, minor, inode] of held)
    holders.set(`${BigInt(`0x${major}`)}:${BigInt(`0x${minor}`)}:${inode}`, Number(pid));
  return holders;
}

function readDetails(pid: number): ProcessDetails {
  const link = (name: string) => ifReadable(() => fs.readlinkSync(`/proc/${pid}/${name}`));
  const assignments = splitAtNul(readText(`/proc/${pid}/environ`));
  const descriptors = () => ifReadable(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [];
  // A descriptor's link has the permissions that the file was opened with.
  const isWritten = (descriptor: string) =>
    ifReadable(() => fs.lstatSync(`/proc/${pid}/fd/${descriptor}`).mode & fs.constants.S_IWUSR);
  const filesOf = (some: string[]) => some.flatMap((descriptor) => link(`fd/${descriptor}`) ?? []);
  // Read on demand, since most agents are known without them.
  let openFiles: string[] | undefined;
  let writtenFiles: string[] | undefined;
  return {
    cwd: link("cwd"),
    input: link("fd/0"),
    environment: Object.fromEntries(assignments.map((assignment) => assignment.split(/=(.*)/s, 2))),
    get openFiles() {
      openFiles ??= filesOf(descriptors());
      return openFiles;
    },
    get writtenFiles() {
      writtenFiles ??= filesOf(descriptors().filter(isWritten));
      return writtenFiles;
    },
  };
}

function splitAtNul(text: string): string[] {
  const words = text.split("\0");
  // A program that rewrites its title pads the rest with NULs.
  while (words.at(-1) === "") words.pop();
  return words;
}

const majorOf = (device: bigint) => (device >> 8n) & 0xfffn;
const minorOf = (device: bigint) => (device & 0xffn) | ((device >> 12n) & 0xffffff00n);
/** A process may end at any moment, or be another user's. */
const readText = (file: string) => ifReadable(() => fs.readFileSync(file, "utf8")) ?? "";
