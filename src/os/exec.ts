import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { describeError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { oneLine } from "../base/text.ts";
import { afterAwake } from "./awake-timer.ts";
import { MissingProgram } from "./find-program.ts";
import { followLines, followRows, type LineListener } from "./output-lines.ts";
import { type LaunchOptions, prepareLaunch, startGroup } from "./process-group.ts";

export { findProgram, MissingProgram } from "./find-program.ts";

export interface ExecOptions extends LaunchOptions {
  /** Without it, the program's stdin is empty. */
  input?: string | Uint8Array;
  /** Ends the whole process group. Time spent asleep does not count. */
  timeoutMs?: number;
  /** Ends the whole process group, after which `exec` throws the signal's reason. */
  signal?: AbortSignal;
  /** How much to keep of the start of each stream. The rest is read and dropped. Default: 16 MB. */
  maxOutputBytes?: number;
  /** `latin1` keeps every byte of output that need not be text. Default: `utf8`. */
  encoding?: "latin1";
  /** Gets each line that is not blank as it comes, whatever is kept. */
  onLine?: LineListener;
  /** Gets each JSON line of stdout as it comes, whatever is kept. */
  onRow?(row: JsonObject): void;
}

export type ExecResult = Awaited<ReturnType<typeof exec>>;

const DEFAULT_OUTPUT_BYTES = 16 * 1024 * 1024;
const GRACE_MS = 1000;

/** Runs a program to its end, in a process group that dies with this process. A non-zero exit does not throw. */
export async function exec(argv: readonly string[], options: ExecOptions = {}) {
  const { signal, timeoutMs } = options;
  signal?.throwIfAborted();
  const group = await startGroup(argv, options);
  const stdout = collect(group.stdout, options);
  const stderr = collect(group.stderr, options);
  const flushLines = options.onLine && followLines(group, options.onLine);
  const flushRows = options.onRow && followRows(group.stdout, options.onRow);
  group.stdin.end(options.input);

  let timedOut = false;
  const end = () => void group.end(GRACE_MS);
  const timeOut = () => {
    timedOut = true;
    end();
  };
  const cancelTimer = timeoutMs === undefined ? undefined : afterAwake(timeoutMs, timeOut);
  if (signal?.aborted) end();
  signal?.addEventListener("abort", end);
  const exitCode = await group.finished;
  flushLines?.();
  flushRows?.();
  cancelTimer?.();
  signal?.removeEventListener("abort", end);
  signal?.throwIfAborted();
  const truncated = stdout.isTruncated() || stderr.isTruncated();
  return { stdout: stdout.text(), stderr: stderr.text(), exitCode, timedOut, truncated };
}

/** For a helper whose failure is only something to report. Never throws. */
export async function ask(argv: readonly string[], options: ExecOptions) {
  try {
    const { exitCode, stdout, stderr, timedOut } = await exec(argv, options);
    const complaint = timedOut ? "it did not answer" : oneLine(stderr) || `exit code ${exitCode}`;
    return { ok: exitCode === 0 && !timedOut, stdout: stdout.trim(), complaint };
  } catch (error) {
    const complaint = error instanceof MissingProgram ? `${argv[0]} was not found` : describeError(error);
    return { ok: false, stdout: "", complaint };
  }
}

/** Starts a program in a session of its own, with no input and by default no output, and leaves it running. Gives its pid. */
export async function spawnDetached(
  argv: readonly string[],
  { output = "ignore", ...options }: LaunchOptions & { output?: "ignore" | "inherit" } = {},
): Promise<number> {
  const { file, args, settings } = prepareLaunch(argv, options);
  const child = spawn(file, args, { ...settings, stdio: ["ignore", output, output] });
  await once(child, "spawn");
  child.unref();
  return child.pid as number;
}

export function replaceEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  // Setting TZ, even to what it was, makes Node forget the time zone.
  for (const [name, value] of Object.entries(env)) if (process.env[name] !== value) process.env[name] = value;
}

/**
 * Whether these folders can be listed before the signal aborts. A file call on a dead mount, or one that waits for
 * macOS to ask the user, would block this process beyond any timeout, so a shell tries first.
 */
export async function answersQuickly(folders: readonly string[], signal: AbortSignal): Promise<boolean> {
  const script = 'for folder; do : "$folder"/*; done';
  const shell = spawn("/bin/sh", ["-c", script, "sh", ...folders], { stdio: "ignore", signal, killSignal: "SIGKILL" });
  return once(shell, "exit").then(
    ([exitCode]) => exitCode === 0,
    () => {
      // Even SIGKILL may not end it.
      shell.unref();
      return false;
    },
  );
}

function collect(output: Readable, { maxOutputBytes = DEFAULT_OUTPUT_BYTES, encoding }: ExecOptions) {
  const chunks: Buffer[] = [];
  let seenBytes = 0;
  output.on("data", (chunk: Buffer) => {
    if (seenBytes < maxOutputBytes) chunks.push(chunk.subarray(0, maxOutputBytes - seenBytes));
    seenBytes += chunk.length;
  });
  return { text: () => Buffer.concat(chunks).toString(encoding), isTruncated: () => seenBytes > maxOutputBytes };
}
