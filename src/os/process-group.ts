import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Duplex, Readable } from "node:stream";
import { Failure, tolerate } from "../base/errors.ts";
import { finishesWithin } from "./awake-timer.ts";
import { statIfPresent, workingDirectory } from "./files.ts";
import { findProgram, MissingProgram } from "./find-program.ts";

export interface LaunchOptions {
  cwd?: string;
  /** Added to this process's environment. An undefined value removes the variable. */
  env?: Record<string, string | undefined>;
  /** For what starts every few minutes. Loading execa costs as much as starting Node, so these go without it. */
  isRoutine?: boolean;
}

interface ProcessGroup extends Pick<ChildProcessWithoutNullStreams, "stdin" | "stdout" | "stderr"> {
  pid: number;
  /** The other end is a worker's `CHANNEL_DESCRIPTOR`. */
  channel: Duplex | null;
  /** The exit code, once the program has ended and its output has been read. Death by a signal is 128 + its number. */
  finished: Promise<number>;
  /** Sends the whole group SIGTERM, then SIGKILL. */
  end(graceMs: number): Promise<void>;
}

export const CHANNEL_DESCRIPTOR = 4;

// Before it becomes the program, the shell leaves a watcher in the group. If our end of descriptor 3 closes without
// a line, we have died, and the watcher kills the group. While it lives, the group's id cannot be reused either.
const TETHER = `( (trap '' HUP INT TERM; read -r _ <&3 || kill -s KILL 0) >/dev/null 2>&1 4>&- & ); exec "$@" 3<&-`;
/** How long a program's background children may keep its output open after it has exited. */
const DRAIN_MS = 1000;

const observers: ((group: ProcessGroup) => void)[] = [];

/** Calls back for every group that this process starts from now on. */
export function observeGroups(observer: (group: ProcessGroup) => void): void {
  observers.push(observer);
}

/** Starts a program in a process group of its own, which does not outlive this process. */
export async function startGroup(argv: readonly string[], options: LaunchOptions & { withChannel?: boolean }) {
  const { file, args, settings } = prepareLaunch(argv, options);
  const shellArgs = ["-c", TETHER, "sh", file, ...args];
  const stdio = ["pipe", "pipe", "pipe", "pipe", options.withChannel ? "pipe" : "ignore"] as const;
  if (options.isRoutine) {
    const child = spawn("/bin/sh", shellArgs, { ...settings, stdio: [...stdio] });
    if (child.pid === undefined)
      throw new Failure(`Cannot start ${argv[0]}: ${(await once(child, "error"))[0].message}`);
    return track(child as ChildProcessWithoutNullStreams, child.pid);
  }
  const { execa } = await import("execa");
  const child = execa("/bin/sh", shellArgs, { ...settings, buffer: false, stdio });
  if (child.pid === undefined) throw new Failure(`Cannot start ${argv[0]}: ${(await child).originalMessage}`);
  return track(child as unknown as ChildProcessWithoutNullStreams, child.pid);
}

function track(child: ChildProcessWithoutNullStreams, pid: number): ProcessGroup {
  const { stdin, stdout, stderr } = child;
  const [tether, channel] = child.stdio.slice(3) as [Duplex, Duplex | null];
  const outputs = channel ? [stdout, stderr, channel] : [stdout, stderr];
  // A program may exit without reading what we send it.
  for (const pipe of [stdin, tether, channel]) pipe?.on("error", () => {});

  const drained = Promise.all(outputs.map((output) => new Promise((resolve) => output.once("close", resolve))));
  const exited = new Promise<number>((resolve) => {
    child.once("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
  let ending: Promise<void> | undefined;
  let released = false;
  // It may have gone already: ESRCH, or on macOS EPERM while only zombies are left.
  const signalGroup = (signal: NodeJS.Signals) => tolerate(() => process.kill(-pid, signal));
  const end = async (graceMs: number) => {
    if (released) return;
    signalGroup("SIGTERM");
    await finishesWithin(graceMs, Promise.all([exited, drained]));
    signalGroup("SIGKILL");
    await exited;
  };
  const finished = exited.then(async (exitCode) => {
    await finishesWithin(DRAIN_MS, drained);
    await ending;
    released = true;
    tether.end("\n", () => tether.destroy());
    for (const output of [stdout, stderr]) if (!output.destroyed && !output.readableEnded) discardRest(output);
    for (const pipe of [stdin, ...outputs]) pipe.destroy();
    return exitCode;
  });
  const endOnce = (graceMs: number) => (ending ??= end(graceMs));
  const group = { pid, stdin, stdout, stderr, channel, finished, end: endOnce };
  for (const observe of observers) observe(group);
  return group;
}

/** A program left in the background would die of SIGPIPE at its next line, so `cat` reads on for as long as it lives. */
function discardRest(output: Readable): void {
  const reader = spawn("/bin/cat", { stdio: [output, "ignore", "ignore"], cwd: "/", detached: true });
  reader.on("error", () => {}).unref();
}

/** Checks what a failed `spawn` would report only as ENOENT, and gives the options that every launch shares. */
export function prepareLaunch([program = "", ...args]: readonly string[], { cwd, env }: LaunchOptions) {
  if (cwd !== undefined && !statIfPresent(cwd)?.isDirectory()) {
    throw new Failure(`Cannot run ${program} in ${cwd}: there is no such folder.`);
  }
  if (args.some((arg) => arg.includes("\0"))) throw new Failure(`Cannot run ${program}: an argument has a NUL byte.`);
  const environment = { ...process.env, ...env };
  const file = findProgram(program, environment.PATH, cwd);
  if (!file) throw new MissingProgram(program);
  // execa asks for the working directory unless it is given one, which throws if that has been deleted.
  const folder = cwd ?? workingDirectory();
  const settings = { cwd: folder, env: environment, extendEnv: false, detached: true, reject: false } as const;
  return { file, args, settings };
}
