import { describeError, EXIT, errorCode, Failure, isExpected } from "../base/errors.ts";
import { createRedactor } from "../redact/redactor.ts";
import { clearProgress, warn } from "./terminal.ts";

const LINGER_MS = 500;

/** Runs a command, and turns whatever it throws into a message and an exit code. */
export async function main(command: () => Promise<void>): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", reportLostOutput);
  // Only a script config, or a library that it imports, uses the console. Its words must not get into our JSON.
  Object.assign(console, { log: console.error, info: console.error, debug: console.error });
  try {
    await command();
  } catch (error) {
    process.exitCode = report(error);
  } finally {
    clearProgress();
    setTimeout(exitOnceWritten, LINGER_MS).unref();
  }
}

let hasLostOutput = false;

function reportLostOutput(error: Error): void {
  // A reader that has had enough, such as `head`, is no reason to abandon work that is under way.
  if (errorCode(error) === "EPIPE") return;
  process.exitCode = EXIT.failed;
  if (!hasLostOutput) warn(`agentcron: Could not write the output. ${describeError(error)}.`);
  hasLostOutput = true;
}

/** A timer or socket that a script config left open would keep a tick alive, and the service manager from the next. */
function exitOnceWritten(): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

/** The one place where an error becomes a message and an exit code. */
function report(error: unknown): number {
  const redact = createRedactor([]);
  // Node wraps the reason when it aborts a wait.
  const cause = error instanceof Error && error.cause instanceof Failure ? error.cause : error;
  const stack = cause instanceof Error ? cause.stack : String(cause);
  warn(redact(isExpected(cause) ? `agentcron: ${describeError(cause)}` : `agentcron: This is a bug.\n${stack}`));
  return cause instanceof Failure ? cause.exitCode : EXIT.failed;
}
