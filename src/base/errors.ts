import { setImmediate as yieldToSignals } from "node:timers/promises";
import { plural } from "./text.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, boundReached: 3, stateUnknown: 4, busy: 75 } as const;

/** A failure that we foresaw. Its message says what failed and what to do, and no stack is printed. */
export class Failure extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Bad usage or a bad config. */
export class UsageError extends Failure {
  constructor(message: string) {
    super(message, EXIT.usage);
  }
}

/** A job failed after doing something that must not be done twice. The run is not retried, and `state` is kept. */
export class PartialFailure extends Failure {
  readonly state: unknown;

  constructor(message: string, state?: unknown) {
    super(message);
    this.state = state;
  }
}

/** `node` must have its links resolved, since macOS grants access to the file itself. */
export function fullDiskAccessAdvice(node: string): string {
  return `macOS guards Documents, Desktop, Downloads and iCloud Drive. Give ${node} Full Disk Access in System Settings > Privacy & Security, and again after each upgrade of Node, which loses it`;
}

const SYSTEM_ERRORS: Record<string, string> = {
  EACCES: "permission denied; check its owner and mode",
  EDQUOT: "the disk quota is used up; free some space",
  EFBIG: "the file is over this process's size limit",
  EISDIR: "it is a folder, not a file",
  ENOENT: "it does not exist",
  ENOSPC: "the disk is full; free some space",
  ENOTDIR: "part of that path is a file, not a folder",
  EPERM: `the system refused access${process.platform === "darwin" ? `. ${fullDiskAccessAdvice(process.execPath)}` : ""}`,
  EROFS: "the file system is read-only",
};

export function errorCode(error: unknown): string | undefined {
  const code = (error as NodeJS.ErrnoException | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

/** Parts of the package load on demand, and an upgrade in place removes those that a running process knows. */
function isMissingPart(error: unknown): boolean {
  if (errorCode(error) !== "MODULE_NOT_FOUND") return false;
  const [importer] = (error as { requireStack?: string[] }).requireStack ?? [];
  return importer?.startsWith(`${import.meta.dirname}/`) ?? false;
}

/** True for our own failures, the operating system's refusals and an upgrade. Anything else is a bug. */
export function isExpected(error: unknown): boolean {
  return error instanceof Failure || (error instanceof Error && "syscall" in error) || isMissingPart(error);
}

/** The words for a failure that we foresaw. A bug is thrown again. */
export function describeOrRethrow(error: unknown): string {
  if (!isExpected(error)) throw error;
  return describeError(error);
}

/** Goes on after a failure that we foresaw, which `onFailure` hears of in words. A bug is still thrown. */
export function tolerate<T>(work: () => T, onFailure?: (reason: string) => unknown): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!isExpected(error)) throw error;
    onFailure?.(describeError(error));
    return undefined;
  }
}

/** One unreadable file costs only what it would have told. */
export const ifReadable = <T>(read: () => T) => tolerate(read);

export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (isMissingPart(error)) return "agentcron was upgraded or removed while this was running. Run it again.";
  // A socket's path is its `address`.
  const { address, path = address } = error as NodeJS.ErrnoException & { address?: string };
  const reason = SYSTEM_ERRORS[errorCode(error) ?? ""];
  if (!reason || !("syscall" in error)) return error.message;
  return path ? `Cannot use ${path}: ${reason}` : `A system call failed: ${reason}`;
}

/** After these, every further write would fail alike. */
const DISK_CODES = new Set(["ENOSPC", "EDQUOT", "EROFS"]);

/** One session's step in a pass over all of them. Even a bug must not cost the others. False if the disk takes no more. */
export async function attemptStep(
  { log, signal }: { log: { error(message: string): void }; signal: AbortSignal },
  step: () => unknown,
  onFailure: (reason: string) => void,
): Promise<boolean> {
  let canWrite = true;
  try {
    await step();
  } catch (error) {
    if (!isExpected(error)) log.error((error as Error).stack ?? String(error));
    onFailure(describeError(error));
    canWrite = !DISK_CODES.has(errorCode(error) ?? "");
  }
  await yieldToSignals();
  signal.throwIfAborted();
  return canWrite;
}

/**
 * The failure of a run that went on past its problems. It names three, and `log` gets the rest. They come before
 * `done`, what the run achieved, so that one lasting fault reads the same from run to run.
 */
export function failureOf(problems: string[], done: string[], log: { info(message: string): void }): Failure {
  const unnamed = problems.slice(3);
  for (const problem of unnamed) log.info(problem);
  const more = unnamed.length > 0 ? [`${plural(unnamed.length, "more problem")} in the log`] : [];
  return new Failure([...problems.slice(0, 3), ...more, ...done].map((text) => text.replace(/\.?$/, ".")).join(" "));
}
