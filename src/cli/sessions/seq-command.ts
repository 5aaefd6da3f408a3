// The flags of `agentcron seq`. Every command loads this file, so the surfaces load only when one is asked.

import { type Command, InvalidArgumentError, Option } from "commander";
import type { CommandHost } from "../../job.ts";
import { addPeriodOptions, countParser } from "../flags.ts";
import type { SurfaceName } from "./seq-answer.ts";

const ROW_FORMATS = ["table", "json", "jsonl", "csv"];
const ROLES = ["user", "assistant"];
const TURN_STATUSES = ["ongoing", "complete", "aborted", "error", "rewound", "unknown"];

export function addSeqCommand(program: Command, host: CommandHost): void {
  const seq = program.command("seq").description("answer questions about agents' sessions");

  const surface = (name: SurfaceName, description: string, formats = ROW_FORMATS) => {
    const command = seq.command(name).description(description);
    if (name !== "sessions") addSelector(command);
    if (name !== "session-detail" && name !== "session-graph") addPeriodOptions(command);
    return command
      .option("--root <dir>", "look for sessions in this folder only")
      .option("--limit <n>", "keep only the newest rows, or the largest groups", countParser("--limit"))
      .addOption(choice("--format <format>", "how to print the answer", formats))
      .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
      .option("--raw", "do not redact secrets")
      .action(async () => {
        const { answerSurface } = await import("./seq-answer.ts");
        await answerSurface(name, command.args[0], command.opts(), host);
      });
  };

  surface("sessions", "list sessions: which are working, waiting for you or idle, and where");
  const detail = surface("session-detail", "show one session's state and turns", ["markdown", "json"]);
  detail.option("--include-tools", "list each turn's tool calls");
  surface("turns", "list turns, newest first")
    .addOption(new Option("--status <status>", "only turns with this status").choices(TURN_STATUSES))
    .option("--contains <text>", "only turns with this text in a message, in any case")
    .option("--include-tools", "add the names of each turn's tools");
  const lifecycle = surface("tool-lifecycle", "list tool calls and how each ended, newest first");
  lifecycle.option("--include-raw", "add each call's arguments");
  surface("session-tooling", "list or count tool calls")
    .option("--summary", "count the calls in groups")
    .addOption(choice("--group-by <field>", "what --summary counts", ["executable", "command", "tool"]));
  surface("session-prompts", "print messages in full, oldest first")
    .addOption(new Option("--roles <roles>", "user, assistant or both").argParser(parseRoles).default(["user"], "user"))
    .option("--strip-skill-blocks", "remove <skill> blocks that were pasted into a message")
    .option("--no-dedupe-exact", "has no effect: a repeated message is always kept");
  surface("tool-search", "find tool calls, newest first")
    .option("--contains <text>", "only commands with this text, in any case")
    .option("--contains-any <a,b>", "only commands with one of these texts", parseList)
    .option("--regex <pattern>", "only commands that match this regular expression", parsePattern)
    .option("--tool <name>", "only calls of this tool")
    .option("--executable <name>", "only commands that start this program")
    .option("--workdir <dir>", "only calls made in or under this directory")
    .addOption(
      choice("--mode <mode>", "calls (at most 50), groups (20) or arguments (50)", ["rows", "summary", "args"]),
    )
    .addOption(
      choice("--group-by <field>", "what a summary counts", ["tool", "executable", "session", "workdir", "command"]),
    )
    .option("--exclude-current", "leave out the calling agent's session");
  surface("skill-blocks", "show where a client loaded a skill", ["jsonl", "json", "table", "csv"])
    .requiredOption("--skill <name>", "the skill, with or without its $")
    .addOption(
      choice("--history <which>", "each version, each load, or the last version", ["distinct", "all", "latest"]),
    );
  const graph = surface("session-graph", "list one session's workers", [...ROW_FORMATS, "dot"]);
  graph.option("--include-tools", "add a count of each worker's tools");
}

function addSelector(command: Command): void {
  command
    .argument("[session]", "a path, a unique part of an id, a unique title, or a tmux pane (%3)")
    .option("--session-id <id>", "the session, by a unique part of its id")
    .option("--path <file>", "the session, by its transcript")
    .option("--current", "the calling agent's session");
}

/** The first choice is the default. */
function choice(flags: string, description: string, choices: string[]): Option {
  return new Option(flags, description).choices(choices).default(choices[0]);
}

function parseList(text: string): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}

function parseRoles(text: string): string[] {
  const roles = parseList(text.toLowerCase());
  if (roles.length > 0 && roles.every((role) => ROLES.includes(role))) return roles;
  throw new InvalidArgumentError("Give user, assistant or user,assistant.");
}

function parsePattern(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}
