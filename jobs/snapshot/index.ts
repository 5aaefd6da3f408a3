import type { JobType } from "../../src/job.ts";
import type { CaptureOptions, RestoreJobOptions } from "./options.ts";

export const snapshotType: JobType<CaptureOptions> = {
  type: "snapshot",
  byDefault: true,
  protective: true,
  triggers: { schedule: "*/2 * * * *", on: ["shutdown"] },
  options: async (fields) => (await import("./options.ts")).snapshotOptions(fields),
  look: async (context, options) => (await import("./take.ts")).lookAtPanes(context, options),
  run: async (context, options) => (await import("./take.ts")).runSnapshotJob(context, options),
  doctor: async (settings, options) => (await import("./doctor.ts")).checkSnapshots(settings, options),
  notices: async (settings) => (await import("./pending.ts")).pendingNotices(settings),

  addCommands(program, host) {
    program
      .command("snapshot")
      .description("record every agent and the layout of tmux, to restore after a reboot")
      .option("--output <file>", "write this file instead of the one in llmDir; - for stdout")
      .option("--tmux-session <name>", "only this tmux session")
      .option("--attached", "only tmux sessions that a client is attached to")
      .option("--dry-run", "show the rows and write nothing")
      .option("--json", "print the snapshot as JSON")
      .action(async (flags) => {
        const context = await host.open({ dryRun: flags.dryRun || flags.output === "-" });
        const { snapshotCommand } = await import("./command.ts");
        await snapshotCommand(context, { ...context.optionsOf(snapshotType), ...flags });
      });
  },
};

export const restoreType: JobType<RestoreJobOptions> = {
  type: "restore",
  triggers: {},
  options: async () => (await import("./options.ts")).restoreOptions,
  run: async (context, options) => (await import("./restore/command.ts")).runRestoreJob(context, options),

  addCommands(program, host) {
    const collect = (slot: string, earlier: string[] = []) => [...earlier, slot];
    program
      .command("restore")
      .description("bring the agents of a snapshot back into their tmux panes; shows the plan unless given --go")
      .argument("[file]", "a snapshot; default: the pending one, else the latest")
      .option("--go", "carry out the plan")
      .option("--skip <slot>", "leave this row out; repeat it, or use commas", collect)
      .option("--commands", "also start dev servers and other long-running commands")
      .option("--continue", "tell the agents that were working to go on; approves nothing")
      .option("--list", "list the pending and earlier snapshots, with their agents")
      .option("--forget", "drop the pending snapshots, or the one in the file")
      .option("--dry-run", "change nothing, even with --go or --forget")
      .option("--json", "print the rows as JSON")
      .action(async (file, flags) => {
        const context = await host.open({ dryRun: flags.dryRun || !(flags.go || flags.forget) });
        await (await import("./restore/command.ts")).restoreCommand(context, { ...flags, file });
      });
    program
      .command("restore-own-pane <request>", { hidden: true })
      .action(async (request) => (await import("./restore/send-lines.ts")).typeAfterExit(request));
  },
};
