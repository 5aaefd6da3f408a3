import { UsageError } from "../../src/base/errors.ts";
import type { JobType } from "../../src/job.ts";
import type { SaveFlags } from "./command.ts";
import type { SaveOptions } from "./options.ts";

export const sessionSaveType: JobType<SaveOptions> = {
  type: "session-save",
  byDefault: true,
  triggers: { schedule: "*/5 * * * *" },
  options: async (fields) => (await import("./options.ts")).saveOptions(fields),
  addSettings: (_, { since, headless, folder, fileName }) => ({ notes: { since, headless, folder, fileName } }),
  look: async (context, options) => (await import("./job.ts")).lookForChanges({ ...context, dryRun: true }, options),
  run: async (context, options) => (await import("./job.ts")).runSessionSave(context, options),
  doctor: async (settings, options) => (await import("./doctor.ts")).checkSessionSave(settings, options),

  addCommands(program, host) {
    program
      .command("save")
      .description("save a session as a note now")
      .argument(
        "[session]",
        "a path, part of an id, a title or a tmux pane; default: the calling agent's, else the newest here",
      )
      .option("--all", "save every session, also those whose notes were deleted")
      .option("--brief <file>", "take the brief's bullets from a file, or from stdin with -")
      .option("--scrub", "apply today's redaction to the notes already saved, and change nothing else")
      .option("--dry-run", "say what would be saved, and write nothing")
      .action(async (session: string | undefined, flags: SaveFlags) => {
        if (flags.scrub && (session !== undefined || flags.all || flags.brief))
          throw new UsageError("--scrub covers every note, so it takes no session, --all or --brief.");
        const context = await host.open({ dryRun: flags.dryRun });
        const options = context.optionsOf(sessionSaveType);
        if (flags.scrub) return (await import("./scrub.ts")).scrubNotes(context, options);
        return (await import("./command.ts")).runSaveCommand(context, options, { ...flags, session });
      });
  },
};
