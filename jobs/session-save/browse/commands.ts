// Declares the commands that find and review sessions. Each loads its code only when it is the one called.
import type { Command } from "commander";
import { countParser } from "../../../src/base/count.ts";
import { addPeriodOptions } from "../../../src/cli/period-options.ts";
import type { CommandHost, JobType } from "../../../src/job.ts";
import type { SaveOptions } from "../options.ts";

export function addBrowseCommands(program: Command, host: CommandHost, saveType: JobType<SaveOptions>): void {
  const filtered = (usage: string, description: string) =>
    addPeriodOptions(program.command(usage).description(description))
      .option("--project <name>", "only this project, by its name or a folder in it")
      .option("--agent <name>", "only this agent's sessions")
      .option("--json", "print JSON");

  filtered("sessions", "list sessions: waiting for you, working, idle, then newest")
    .option("--live", "only those that are running")
    .addOption(
      program.createOption("--count", 'print "1 waiting, 2 working" or nothing, for a status bar').conflicts("json"),
    )
    .option("--limit <count>", "how many to show", countParser("--limit"))
    .action(async (flags) => (await import("./sessions.ts")).showSessions(await host.openToRead(), flags));
  filtered("search <word...>", "find the notes that hold every word or quoted phrase")
    .option("--limit <count>", "how many of the best to show", countParser("--limit"), 10)
    .action(async (words, flags) => (await import("./search.ts")).search(await host.openToRead(), words, flags));
  program
    .command("open")
    .description("open a session's note in Obsidian, else in $EDITOR")
    .argument("<session>", "part of an id, a title, a tmux pane, or the path of a note or transcript")
    .option("--path", "only print the note's path")
    .option("--dry-run", "print the path that the note would have, and write nothing")
    .action(async (session, flags) => {
      const context = await host.open(flags);
      await (await import("./open.ts")).openNote(context, context.optionsOf(saveType), { ...flags, session });
    });
  filtered("report", "sum up a period (default: today) as Markdown") //
    .action(async (flags) => (await import("./report.ts")).report(await host.openToRead(), flags));
}
