import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { describeError, EXIT, errorCode, Failure, isExpected } from "../base/errors.ts";
import type { App } from "../config/config.ts";
import { addRunnerCommands, addServiceCommands } from "./commands.ts";
import { addCompletionCommands } from "./completion/commands.ts";
import { createHost } from "./host.ts";
import { addSessionCommands } from "./sessions/commands.ts";
import { addSeqCommand } from "./sessions/seq-command.ts";
import { clearProgress, warn } from "./terminal.ts";

const LINGER_MS = 500;

export async function main(app: App): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", reportLostOutput);
  // Only a script config, or a library that it imports, uses the console. Its words must not get into our JSON.
  Object.assign(console, { log: console.error, info: console.error, debug: console.error });
  try {
    await runProgram(app);
  } catch (error) {
    process.exitCode = await report(error);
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
async function report(error: unknown): Promise<number> {
  const redact = (await import("../redact/redactor.ts")).createRedactor([]);
  // Node wraps the reason when it aborts a wait.
  const cause = error instanceof Error && error.cause instanceof Failure ? error.cause : error;
  const stack = cause instanceof Error ? cause.stack : String(cause);
  warn(redact(isExpected(cause) ? `agentcron: ${describeError(cause)}` : `agentcron: This is a bug.\n${stack}`));
  return cause instanceof Failure ? cause.exitCode : EXIT.failed;
}

async function runProgram(app: App): Promise<void> {
  try {
    await (await createProgram(app)).parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  }
}

async function createProgram(app: App): Promise<Command> {
  const program = new Command("agentcron")
    .description("Looks after your coding agents while nobody is watching.")
    .version(manifest.version, "-V, --version", "print the version")
    .option("--config <file>", "use this config file")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  const host = createHost(app, program);
  program.commandsGroup("Set up:");
  addServiceCommands(program, host);
  addCompletionCommands(program, host);
  program.commandsGroup("Sessions:");
  addSessionCommands(program, host);
  for (const type of app.types) await type.addCommands?.(program, host);
  addSeqCommand(program, host);
  program.commandsGroup("Jobs:");
  addRunnerCommands(program, host);
  return program;
}
