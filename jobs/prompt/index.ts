import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../src/base/duration.ts";
import type { JobType } from "../../src/job.ts";
import type { PromptSettings } from "./options.ts";
import { describeQueue, hasWork } from "./queue/store.ts";

export const promptType: JobType<PromptSettings> = {
  type: "prompt",
  triggers: {},
  timeoutMs: 30 * MINUTE_MS,
  graceMs: 10 * SECOND_MS,
  needsFullWake: true,
  options: async (fields) => (await import("./options.ts")).promptOptions(fields),
  run: async (context, options) => (await import("./run.ts")).runPromptJob(context, options),
  doctor: async (settings, options) => (await import("./doctor.ts")).checkPrompt(settings, options),
  probe: async (settings, options) => (await import("./doctor.ts")).probePrompt(settings, options),

  addCommands(program, host) {
    program
      .command("prompt [text]")
      .description("give an agent one prompt, now or later; with - it is read from stdin")
      .option("--at <time>", "queue it for 03:00, a date and time, a duration, or `reset` of the usage limit")
      .option("--agent <agent>", "default: the one last used in that folder")
      .option("--cwd <dir>", "default: the working directory, or the session's")
      .option("--allow <what>", "read (the default) or edit")
      .option("--worktree", "edit in a fresh git worktree, and leave a branch")
      .option("--context <command>", "run this first, and give its output to the agent")
      .option("--session <session>", "continue this one: an id, a title or a tmux pane (%3)")
      .option("--timeout <duration>", "end it after this long", "30m")
      .option("--list", "list the queued prompts")
      .option("--cancel <id>", "take a prompt off the queue")
      .option("--json", "print JSON")
      .option("--dry-run", "say what would be sent to whom")
      .action(async (text: string | undefined, flags) =>
        (await import("./queue/command.ts")).promptCommand(await host.open(flags), text, flags),
      );
  },
};

export const queueType: JobType = {
  type: "queue",
  byDefault: true,
  triggers: { schedule: "* * * * *" },
  // Each prompt has a timeout of its own.
  timeoutMs: DAY_MS,
  needsFullWake: true,
  tellsPartialFailures: true,
  options: async () => (await import("./options.ts")).queueOptions,
  addSettings: (_settings, _options, { schedule }) => (schedule ? { hasQueue: true } : {}),
  look: async ({ settings, log }) => (hasWork(settings, log.warn) ? undefined : {}),
  run: async (context) => (await import("./queue/job.ts")).runQueue(context),
  doctor: async (settings) => (await import("./doctor.ts")).checkLeftOver(settings),
  doctorIfOff: async (settings) => (await import("./doctor.ts")).checkLeftOver(settings),
  notices: async (settings) => describeQueue(settings),
};
