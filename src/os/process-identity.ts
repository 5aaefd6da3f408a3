// A pid alone names no process: pids are reused, within a boot and across boots.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { errorCode, ifReadable } from "../base/errors.ts";

const HAS_PROC = process.platform === "linux";
/** Stands in for the start time of a process that exists, but that we may not look at. */
const UNKNOWN_START = "0";

/** Sandboxes hide the boot id, and on a busy Mac the question can time out. */
export const UNKNOWN_BOOT = "unknown";

let knownBootId: string | undefined;

/** Letters and digits that differ after each boot. */
export function bootId(): string {
  knownBootId ??= readBootId().replace(/\W/g, "").toLowerCase() || UNKNOWN_BOOT;
  return knownBootId;
}

export function bootTimeMs(): number {
  return Math.round(Date.now() - os.uptime() * 1000);
}

/** A name that no other process will ever have, fit for a file name. Undefined if it has ended, or is a zombie. */
export function identifyProcess(pid: number): string | undefined {
  const start = exists(pid) ? startOf(pid) : undefined;
  return start === undefined ? undefined : `${pid}-${bootId()}-${start}`;
}

/** Whether the very process that `identifyProcess` named still exists. A stopped one does. */
export function isAlive(identity: string): boolean {
  const [, pid, boot, start] = /^([1-9]\d{0,8})-(\w+)-(\w+)$/.exec(identity) ?? [];
  const isOtherBoot = boot !== bootId() && boot !== UNKNOWN_BOOT && bootId() !== UNKNOWN_BOOT;
  if (!pid || isOtherBoot || !exists(Number(pid))) return false;
  const actual = startOf(Number(pid));
  return actual !== undefined && (actual === start || actual === UNKNOWN_START || start === UNKNOWN_START);
}

/** The fields of /proc/PID/stat after the name, which may hold spaces and brackets. None for a zombie. */
export function procStatFields(stat: string): string[] {
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return /^[ZXx]/.test(fields[0] ?? "") ? [] : fields;
}

export function startInProcStat(stat: string): string | undefined {
  return procStatFields(stat)[19];
}

/** Reads `ps -o state= -o lstart=`, such as `Ss   Fri Dec 25 13:03:22 2026`. */
export function startInPsLine(line: string): string | undefined {
  const [state = "", ...start] = line.trim().split(/\s+/);
  return state === "" || state.startsWith("Z") ? undefined : start.join("").replace(/\W/g, "");
}

function startOf(pid: number): string | undefined {
  const line = HAS_PROC ? readProc(`${pid}/stat`) : ask("/bin/ps", ["-o", "state=", "-o", "lstart=", "-p", `${pid}`]);
  if (!line) return exists(pid) ? UNKNOWN_START : undefined;
  return HAS_PROC ? startInProcStat(line) : startInPsLine(line);
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

function readBootId(): string {
  return HAS_PROC ? readProc("sys/kernel/random/boot_id") : ask("/usr/sbin/sysctl", ["-n", "kern.bootsessionuuid"]);
}

const readProc = (name: string) => ifReadable(() => fs.readFileSync(`/proc/${name}`, "latin1")) ?? "";

function ask(program: string, args: string[]): string {
  return spawnSync(program, args, { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" }, timeout: 5000 }).stdout ?? "";
}
