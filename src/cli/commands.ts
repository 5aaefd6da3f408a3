// Declares the commands that belong to no job type. Each loads its code only when it is the one called.

import os from "node:os";
import { Argument, type Command, Option } from "commander";
import { UsageError } from "../base/errors.ts";
import { suggest } from "../config/suggest.ts";
import type { JobEvent } from "../job.ts";
import { countParser } from "./flags.ts";
import type { RunnerHost } from "./host.ts";

const DRY_RUN = "show what would happen, and change nothing";
const COMPLETION_HELP = `
To turn it on, add one line to your shell's start-up file:
  ~/.bashrc                   eval "$(agentcron completion bash)"
  ~/.zshrc, after compinit    eval "$(agentcron completion zsh)"
  ~/.config/fish/config.fish  agentcron completion fish | source`;

export function addRunnerCommands(program: Command, host: RunnerHost): void {
  const command = (usage: string, description: string) => program.command(usage).description(description);
  const reporting = (usage: string, description: string) => command(usage, description).option("--json", "print JSON");
  const running = (usage: string, description: string) => reporting(usage, description).option("--dry-run", DRY_RUN);

  reporting("status", "show each job's schedule and recent results").action(async (flags) =>
    (await import("./jobs/status.ts")).status(host, flags),
  );
  running("run <job...>", "run jobs now, without moving their schedule").action(async (names, flags) =>
    (await import("./jobs/runs.ts")).run(host, names, flags),
  );
  command("pause [job...]", "stop these jobs, or all but snapshots, from running by schedule or after another")
    .option("--for <duration>", "end the pause by itself, such as 2h")
    .option("--dry-run", "say what would be paused")
    .action(async (names, flags) => (await import("./jobs/pause.ts")).pause(host, names, flags));
  command("unpause [job...]", "end the pause of these jobs, or of all")
    .option("--dry-run", "say what would be unpaused")
    .action(async (names, flags) => (await import("./jobs/pause.ts")).unpause(host, names, flags));
  reporting("history [job]", "list past runs, oldest first")
    .option("--limit <count>", "how many of the newest to show", countParser("--limit"), 50)
    .action(async (name, flags) => (await import("./jobs/history.ts")).history(host, name, flags));
  reporting("logs [job]", "show what jobs have logged, oldest first")
    .option("--limit <count>", "how many of the newest lines to show", countParser("--limit"), 200)
    .action(async (name, flags) => (await import("./jobs/history.ts")).logs(host, name, flags));
  running("tick", "run the jobs that are due")
    .option("--detach", "return at once and leave the runs going, as for cron")
    .option("--stay", "do as --detach each minute for up to an hour, as the installed timer does")
    .addOption(new Option("--show-runs").hideHelp())
    .action(async (flags) =>
      flags.stay
        ? (await import("./jobs/stay.ts")).stay(host, flags)
        : (await import("./jobs/tick.ts")).tick(host, flags),
    );
  running("hook", "run the jobs that wait for an event")
    .addArgument(new Argument("<event>", "what has happened").choices(["shutdown", "login"]))
    .action(async (event: JobEvent, flags) => (await import("./jobs/hook.ts"))[event](host, flags));
  command("daemon", "tick every minute in the foreground, where there is no service manager")
    .option("--dry-run", DRY_RUN)
    .action(async (flags) => (await import("./jobs/daemon.ts")).daemon(host, flags));
}

export function addSetupCommands(program: Command, host: RunnerHost): void {
  const command = (usage: string, description: string) => program.command(usage).description(description);

  command("init", "find your agents, projects and Obsidian vault, and write a config")
    .option("--dry-run", "show the config without writing it")
    .action(async (flags) => (await import("./setup/init.ts")).init(host, { ...program.opts(), ...flags }));
  command("install", "have systemd or launchd run the jobs, and check that it does")
    .option("-y, --yes", "do not ask first")
    .option("--skills", "also install the skills that let an agent call agentcron")
    .option("--print", "only show the service files")
    .addOption(new Option("--platform <name>", "default: this system's").choices(["systemd", "launchd"]))
    .option("--dry-run", "say what would be installed")
    .action(async (flags) => (await import("./setup/install.ts")).installCommand(host, flags));
  command("uninstall", "remove what install made; notes, config and history stay")
    .option("--dry-run", "say what would be removed")
    .action(async (flags) => (await import("./setup/install.ts")).uninstallCommand(flags));
  command("doctor", "check the config, timer, shutdown hook and jobs, and give the fix for each fault")
    .option("--notify", "also send a test notice")
    .option("--json", "print an array of { name, status, message, fix }")
    .action(async (flags) => (await import("./setup/doctor.ts")).doctor(host, flags));
  command("help [command...]", "show the help of a command").action((names: string[]) =>
    names.reduce(findSubcommand, program).outputHelp(),
  );
  command("completion", "print the script that makes Tab complete commands, flags and jobs")
    .addArgument(new Argument("<shell>", "the shell that will read it").choices(["bash", "zsh", "fish"]))
    .addHelpText("after", COMPLETION_HELP)
    .action(async (shell) => (await import("./setup/completion.ts")).printScript(shell));
  program
    .command("complete-words [word...]", { hidden: true })
    .action(async (words) => (await import("./setup/completion.ts")).printSuggestions(program, words, host));
  program.command("probe-vault", { hidden: true }).action(async () => {
    const { probeVault } = await import("../service/probe.ts");
    await probeVault(os.homedir(), host.app, () => host.loadConfig({ dryRun: true }));
  });
}

/** A command that has no subcommands, such as `hook`, also answers for its arguments. */
function findSubcommand(parent: Command, name: string): Command {
  const known = parent.createHelp().visibleCommands(parent);
  const found = known.length === 0 ? parent : known.find((command) => command.name() === name);
  if (found) return found;
  const names = known.map((command) => command.name());
  throw new UsageError(`There is no command "${name}". ${suggest(name, names)}`);
}
