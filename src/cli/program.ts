import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { EXIT } from "../base/errors.ts";
import type { App } from "../config/config.ts";
import { addRunnerCommands, addSetupCommands } from "./commands.ts";
import { createHost } from "./host.ts";
import { addSessionCommands } from "./sessions/commands.ts";
import { addSeqCommand } from "./sessions/seq-command.ts";

export async function runProgram(app: App): Promise<void> {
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
  addSetupCommands(program, host);
  program.commandsGroup("Sessions:");
  addSessionCommands(program, host);
  for (const type of app.types) await type.addCommands?.(program, host);
  addSeqCommand(program, host);
  program.commandsGroup("Jobs:");
  addRunnerCommands(program, host);
  await program.parseAsync().catch((error) => {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  });
}
