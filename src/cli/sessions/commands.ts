// Declares the commands that find, review and resume sessions. Each loads its code only when it is the one called.
import { type Command, Option } from "commander";
import type { CommandHost } from "../../job.ts";
import { addPeriodOptions, countParser } from "../flags.ts";
import type { Action } from "../picker/screen.ts";

export function addSessionCommands(program: Command, host: CommandHost): void {
  const filtered = (usage: string, description: string) =>
    addPeriodOptions(program.command(usage).description(description))
      .option("--project <name>", "only this project, by its name or a folder in it")
      .option("--agent <name>", "only this agent's sessions")
      .option("--branch <name>", "only sessions that worked on this branch")
      .option("--file <path>", "only sessions that changed this file; the end of its path is enough")
      .option("--json", "print JSON");

  filtered("sessions", "list sessions: waiting for you, working, idle, then newest")
    .option("--live", "only those that are running")
    .addOption(new Option("--count", 'print "1 waiting, 2 working" or nothing, for a status bar').conflicts("json"))
    .option("--limit <count>", "how many to show", countParser("--limit"))
    .action(async (flags) => (await import("./sessions.ts")).showSessions(await host.openToRead(), flags));
  filtered("search <word...>", "find a session by words, a phrase, a question or a commit's hash")
    .option("--exact", "only notes that hold every word as typed")
    .option("--limit <count>", "how many of the best to show", countParser("--limit"), 10)
    .action(async (words, flags) => (await import("./search.ts")).search(await host.openToRead(), words, flags));
  const choosing = (name: Action) =>
    program
      .command(name)
      .argument("[session...]", "part of an id, a title, a pane or a path; other words, or none, open the picker")
      .action(async (words, flags) => (await import("./choose.ts")).chooseAndAct(host, name, words, flags));
  choosing("open")
    .description("open a session's note in Obsidian, else in $EDITOR")
    .option("--path", "only print the note's path")
    .addOption(new Option("--print", "print the note, paged on a terminal").conflicts("path"))
    .option("--dry-run", "print the path that the note would have, and write nothing");
  choosing("resume")
    .description("go to a session's pane, or start its client again, from the archive if need be")
    .option("--waiting", "go to the agent that has waited longest, or from its pane to the next")
    .option("--cwd <dir>", "go on in this directory")
    .option("--in <agent>", "start a new session of this client from the session's note")
    .option("--print", "put the session back if need be, and only print the command")
    .option("--dry-run", "print the command, and put nothing back");
  const by = new Option("--by <key>", "give only totals, with a row for each of these");
  filtered("report", "sum up a period (default: today): what needs you, what was done, and its cost")
    .addOption(by.choices(["day", "project", "branch", "agent", "model"]))
    .action(async (flags) => (await import("./report/report.ts")).report(await host.openToRead(), flags));
}
