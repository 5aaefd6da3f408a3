// Shell completion: the script for each shell, and what may come next on a command line.
import type { Command, Option } from "commander";
import { AGENT_NAMES } from "../../agents/registry.ts";
import { loadConfig } from "../../config/load.ts";
import { locateConfig } from "../../config/locate.ts";
import { recallConfig } from "../../config/remembered.ts";
import { workingDirectory } from "../../os/files.ts";
import type { RunnerHost } from "../host.ts";
import { print } from "../terminal.ts";

// Each script hands the words typed so far to agentcron as arguments, and offers files when it suggests nothing.
// They are ours because the libraries' bash scripts `eval` the typed line, or need a package that macOS lacks.
const SCRIPTS = {
  bash: `_agentcron() {
  local words word rest line=\${COMP_LINE:0:COMP_POINT}
  # COMP_WORDS is split at every colon and equals sign too, and bash replaces only the last such piece, which is $2.
  read -ra words <<< "$line"
  [[ $line == *' ' ]] && words+=('')
  local kept=\${words[\${#words[@]}-1]%"$2"}
  COMPREPLY=()
  while read -r word rest; do
    COMPREPLY+=("\${word#"$kept"}")
  done < <(agentcron complete-words -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _agentcron agentcron`,

  zsh: `#compdef agentcron
_agentcron() {
  local -a found
  found=(\${(f)"$(agentcron complete-words -- "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  found=(\${\${found//:/\\\\:}/$'\\t'/:})
  _describe agentcron found || _files
}
if [[ $funcstack[1] == _agentcron ]]; then _agentcron; else compdef _agentcron agentcron; fi`,

  fish: `function __agentcron_complete
  set -l typed (commandline -ct)
  set -l found (agentcron complete-words -- (commandline -opc)[2..-1] "$typed" 2>/dev/null)
  if set -q found[1]
    printf '%s\\n' $found
  else
    __fish_complete_path "$typed"
  end
end
complete -c agentcron -f -a '(__agentcron_complete)'`,
};

export const printScript = (shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]);

/** Goes by the declared commands. The last of `words` is the one being typed. */
export async function printSuggestions(program: Command, words: string[], host: RunnerHost): Promise<void> {
  const typed = words.at(-1) ?? "";
  const { command, operands, awaiting, values } = readLine(program, words.slice(0, -1));
  const { registeredArguments } = command;
  const last = registeredArguments.at(-1);
  const argument = registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  const [, flag] = /^(--[^=]+)=/.exec(typed) ?? [];

  let all: { word: string; description?: string }[];
  if (awaiting) all = choicesOf(awaiting).map((word) => ({ word }));
  else if (flag) all = choicesOf(findOption(command, flag)).map((choice) => ({ word: `${flag}=${choice}` }));
  else if (typed.startsWith("-"))
    all = optionsOf(command).map(({ long = "", description }) => ({ word: long, description }));
  else if (argument) {
    const names = argument.name() === "job" ? await jobNames(host, values.get("--config")) : argument.argChoices;
    all = (names ?? []).filter((name) => !operands.includes(name)).map((word) => ({ word }));
  } else {
    const commands = command.createHelp().visibleCommands(command);
    all = commands.map((one) => ({ word: one.name(), description: one.description() }));
  }
  for (const { word, description } of all)
    if (word.startsWith(typed)) print(description ? `${word}\t${description}` : word);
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
async function jobNames(host: RunnerHost, flag: string | undefined): Promise<string[]> {
  const options = host.loadOptions({ dryRun: true });
  const file = locateConfig({ ...options, flag, searchFrom: workingDirectory() });
  const mayLoad = /\.(?:json|ya?ml)$/.test(file ?? "") || file === locateConfig({ ...options, flag });
  const config = mayLoad ? await loadConfig(file, options) : recallConfig(file)?.config;
  return config?.jobs.map(({ name }) => name) ?? [];
}
