// Declares the commands that find, review and resume sessions. Each loads its code only when it is the one called.
import type { Command } from "commander";
import { countParser } from "../../base/count.ts";
import type { CommandHost } from "../../job.ts";
import { addPeriodOptions } from "./period-options.ts";
import type { ResumeFlags } from "./resume.ts";

export function addSessionCommands(program: Command, host: CommandHost): void {
  const filtered = (usage: string, description: string) =>
    addPeriodOptions(program.command(usage).description(description))
      .option("--project <name>", "only this project, by its name or a folder in it")
      .option("--agent <name>", "only this agent's sessions")
      .option("--branch <name>", "only sessions that worked on this branch")
      .option("--file <path>", "only sessions that changed a file whose path ends so")
      .option("--json", "print JSON");

  filtered("sessions", "list sessions: waiting for you, working, idle, then newest")
    .option("--live", "only those that are running")
    .addOption(
      program.createOption("--count", 'print "1 waiting, 2 working" or nothing, for a status bar').conflicts("json"),
    )
    .option("--limit <count>", "how many to show", countParser("--limit"))
    .action(async (flags) => (await import("./sessions.ts")).showSessions(await host.openToRead(), flags));
  filtered("search <word...>", "find a session by words, a phrase, a question or a commit's hash")
    .option("--exact", "only notes that hold every word as typed")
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
      await (await import("./open.ts")).openNote(context, { ...flags, session });
    });
  program
    .command("resume")
    .description("go to a session's pane, or start its client again, from the archive if need be")
    .argument("[session]", "part of an id, a title, a tmux pane, or the path of a note or transcript")
    .option("--waiting", "go to the agent that has waited longest for you")
    .option("--print", "put the session back if need be, and only print the command")
    .option("--dry-run", "print the command, and put nothing back")
    .action(async (session: string | undefined, flags: ResumeFlags) => {
      const { resume } = await import("./resume.ts");
      await resume(await host.open(flags), session, flags);
    });
  const report = filtered("report", "sum up a period (default: today) as Markdown");
  report.action(async (flags) => (await import("./report.ts")).report(await host.openToRead(), flags));
}
