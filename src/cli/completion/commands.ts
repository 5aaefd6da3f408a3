// Declares shell completion. Its code loads only when a shell asks.
import { Argument, type Command } from "commander";
import type { RunnerHost } from "../host.ts";
import { print } from "../terminal.ts";
import type { SCRIPTS } from "./scripts.ts";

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
    .action(async (shell: keyof typeof SCRIPTS) => print((await import("./scripts.ts")).SCRIPTS[shell]));
  program.command("complete-words [word...]", { hidden: true }).action(async (words: string[]) => {
    const { findJobNames, suggest } = await import("./suggest.ts");
    const jobNames = (flag?: string) => findJobNames(host, flag);
    for (const { word, description } of await suggest(program, words, jobNames))
      print(description ? `${word}\t${description}` : word);
  });
}
