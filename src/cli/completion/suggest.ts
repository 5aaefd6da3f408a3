// What may come next on a command line, going by the declared commands.
import type { Command, Option } from "commander";
import { AGENT_NAMES } from "../../agents/registry.ts";
import { loadConfig } from "../../config/load.ts";
import { locateConfig } from "../../config/locate.ts";
import { recallConfig } from "../../config/remembered.ts";
import { workingDirectory } from "../../os/files.ts";
import type { RunnerHost } from "../host.ts";

export interface Suggestion {
  word: string;
  description?: string;
}

/** The last of `words` is the one being typed. `jobNames` gets the value of a `--config` among them. */
export async function suggest(
  program: Command,
  words: readonly string[],
  jobNames: (configFlag: string | undefined) => Promise<string[]>,
): Promise<Suggestion[]> {
  const typed = words.at(-1) ?? "";
  const { command, operands, awaiting, values } = readLine(program, words.slice(0, -1));
  const { registeredArguments } = command;
  const last = registeredArguments.at(-1);
  const argument = registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  const [, flag] = /^(--[^=]+)=/.exec(typed) ?? [];

  let all: Suggestion[];
  if (awaiting) all = choicesOf(awaiting).map((word) => ({ word }));
  else if (flag) all = choicesOf(findOption(command, flag)).map((choice) => ({ word: `${flag}=${choice}` }));
  else if (typed.startsWith("-"))
    all = optionsOf(command).map(({ long = "", description }) => ({ word: long, description }));
  else if (argument) {
    const names = argument.name() === "job" ? await jobNames(values.get("--config")) : (argument.argChoices ?? []);
    all = names.filter((name) => !operands.includes(name)).map((word) => ({ word }));
  } else {
    const commands = command.createHelp().visibleCommands(command);
    all = commands.map((one) => ({ word: one.name(), description: one.description() }));
  }
  return all.filter(({ word }) => word.startsWith(typed));
}

function readLine(program: Command, words: readonly string[]) {
  let command = program;
  /** The option whose value comes next. */
  let awaiting: Option | undefined;
  const operands: string[] = [];
  const values = new Map<string | undefined, string>();
  for (const word of words.flatMap((one) => /^(--[^=]+)=(.*)/.exec(one)?.slice(1) ?? one)) {
    const subcommand = command.commands.find((one) => one.name() === word);
    if (awaiting) values.set(awaiting.long, word);
    else if (subcommand) command = subcommand;
    else if (!word.startsWith("-")) operands.push(word);
    const option = awaiting ? undefined : findOption(command, word);
    awaiting = option?.required ? option : undefined;
  }
  return { command, operands, awaiting, values };
}

function optionsOf(command: Command): Option[] {
  const help = Object.assign(command.createHelp(), { showGlobalOptions: true });
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

const findOption = (command: Command, flag: string) => optionsOf(command).find(({ long }) => long === flag);

/** `--agent` declares no choices, so that other commands need not load the agents. */
const choicesOf = (option: Option | undefined) => option?.argChoices ?? (option?.long === "--agent" ? AGENT_NAMES : []);

/** The jobs that `run` would know. Pressing Tab never runs a script that merely lies in the working directory. */
export async function findJobNames(host: RunnerHost, flag: string | undefined): Promise<string[]> {
  const options = host.loadOptions({ dryRun: true });
  const file = locateConfig({ ...options, flag, searchFrom: workingDirectory() });
  const mayLoad = /\.(?:json|ya?ml)$/.test(file ?? "") || file === locateConfig({ ...options, flag });
  const config = mayLoad ? await loadConfig(file, options) : recallConfig(file)?.config;
  return config?.jobs.map(({ name }) => name) ?? [];
}
