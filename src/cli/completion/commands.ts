// Shell completion: its commands, and the script for each shell.
import { Argument, type Command } from "commander";
import type { RunnerHost } from "../host.ts";
import { print } from "../terminal.ts";

export function addCompletionCommands(program: Command, host: RunnerHost): void {
  program
    .command("completion")
    .description("print the script that makes Tab complete commands, flags and jobs")
    .addArgument(new Argument("<shell>", "the shell that will read it").choices(["bash", "zsh", "fish"]))
    .addHelpText(
      "after",
      `
To turn it on, add one line to your shell's start-up file:
  ~/.bashrc                   eval "$(agentcron completion bash)"
  ~/.zshrc, after compinit    eval "$(agentcron completion zsh)"
  ~/.config/fish/config.fish  agentcron completion fish | source`,
    )
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));
  program.command("complete-words [word...]", { hidden: true }).action(async (words: string[]) => {
    const { findJobNames, suggest } = await import("./suggest.ts");
    const jobNames = (flag?: string) => findJobNames(host, flag);
    for (const { word, description } of await suggest(program, words, jobNames))
      print(description ? `${word}\t${description}` : word);
  });
}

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
