// The flags of `agentcron shadow`. Every command loads this file, so it imports no machinery.

import { type Command, Option } from "commander";
import { MODEL_AGENTS } from "../../../src/agents/registry.ts";
import { formatDuration } from "../../../src/base/duration.ts";
import { UsageError } from "../../../src/base/errors.ts";
import { countParser, durationParser } from "../../../src/cli/flags.ts";
import { print } from "../../../src/cli/terminal.ts";
import type { CommandHost } from "../../../src/job.ts";
import { DEFAULTS, MODES, UNTIL, type WatchOptions } from "../request.ts";

export interface Flags extends WatchOptions {
  once?: boolean;
  detach?: boolean;
  json?: boolean;
  verbose?: boolean;
  scaffold?: boolean;
  list?: boolean;
  cancel?: string;
  dryRun?: boolean;
}

export function addShadowCommand(program: Command, host: CommandHost): void {
  const intervalHelp = `the wait between cycles (default: ${formatDuration(DEFAULTS.intervalMs)})`;
  const durationHelp = `end with exit 3 after this long (default: ${formatDuration(DEFAULTS.maxDurationMs)})`;
  const callsHelp = `then the rules go on alone (default: ${DEFAULTS.maxModelCalls})`;
  program
    .command("shadow")
    .description("watch one session through a skill until it stops")
    .argument("[session]", "a path, a unique part of an id, a unique title, or a tmux pane (%3)")
    .option("--skill <skill>", "the skill to judge by: its name, its folder or its SKILL.md")
    .option("--skills-root <dir>", "look for the skill only here")
    .addOption(new Option("--mode <mode>", "report, also propose (the default), or also act").choices(MODES))
    .addOption(new Option("--model <agent>", "let this agent judge each turn, beside the rules").choices(MODEL_AGENTS))
    .option("--objective <text>", "what you want the model to look for")
    .option("--include-workers", "also report on the session's workers")
    .option("--raw-excerpts", "let reports quote the transcript; secrets stay redacted")
    .option("--validate <command>", "apply: must succeed, or edits are undone and --action does not run")
    .option("--action <command>", "apply: runs at most once, on ready_for_target_action")
    .addOption(new Option("--until <end>", "when the watch is done (default: stopped)").choices(UNTIL))
    .option("--interval <duration>", intervalHelp, durationParser("--interval"))
    .option("--max-duration <duration>", durationHelp, durationParser("--max-duration"))
    .option("--max-cycles <n>", "end with exit 3 after this many cycles", countParser("--max-cycles"))
    .option("--max-model-calls <n>", callsHelp, countParser("--max-model-calls", 0))
    .option("--keep-polling", "do not end with exit 4 when the state is unknown twice in a row")
    .addOption(new Option("--once", "run one cycle; the next run continues from it").conflicts("detach"))
    .option("--detach", "hand the watch to the scheduled shadow job")
    .addOption(new Option("--scaffold", "print seq commands and blank reports instead").conflicts(["detach", "json"]))
    .addOption(new Option("--list", "list the watches").conflicts(["skill", "cancel"]))
    .addOption(new Option("--cancel <session>", "end a session's watches").conflicts("skill"))
    .option("--verbose", "on a terminal, print full reports instead of a line for each event")
    .option("--json", "print a line of JSON for each cycle")
    .option("--dry-run", "show one cycle by rules only, and store nothing")
    .action((session: string | undefined, flags: Flags) => runShadowCommand(session, flags, host));
}

async function runShadowCommand(session: string | undefined, flags: Flags, host: CommandHost): Promise<void> {
  const open = () => host.open({ dryRun: flags.dryRun || flags.list || flags.scaffold });
  if (flags.list || flags.cancel !== undefined) {
    if (session !== undefined) throw new UsageError(`"${session}" has no place here. Use --list, or --cancel SESSION.`);
    const { cancelWatches, describeWatches } = await import("./manage.ts");
    const context = await open();
    const lines =
      flags.cancel === undefined ? describeWatches(context, flags) : await cancelWatches(flags.cancel, context, flags);
    return print(lines.join("\n"));
  }
  const { skill } = flags;
  if (session === undefined) throw new UsageError("Name the session to watch. See: agentcron sessions");
  if (skill === undefined)
    throw new UsageError("Name the skill to watch it through, with --skill. There is no default.");
  const request = { ...flags, session, skill };
  if (flags.scaffold) {
    const { renderScaffold } = await import("./scaffold.ts");
    print(await renderScaffold(request, await open()));
  } else {
    const { startWatch } = await import("./foreground.ts");
    process.exitCode = await startWatch(request, await open());
  }
}
