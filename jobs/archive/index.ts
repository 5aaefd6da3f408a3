import type { JobType } from "../../src/job.ts";
import { checkOutsideVault, chooseDir } from "./dir.ts";
import type { Options } from "./options.ts";
import type { ResumeFlags } from "./resume/command.ts";

export const archiveType: JobType<Options> = {
  type: "archive",
  byDefault: true,
  isLateDefault: true,
  triggers: { schedule: "@hourly" },
  options: async (fields) => (await import("./options.ts")).archiveOptions(fields),
  addSettings(settings, options) {
    // A default folder in the vault fails only this job: a config that does not mention the archive stays valid.
    if (options.dir) checkOutsideVault(options.dir, settings);
    const archiveDir = chooseDir(settings, options);
    return { archiveDir, archiveDirs: [archiveDir, ...(settings.archiveDirs ?? [])] };
  },
  whyUnchanged: async (context, options) => (await import("./job.ts")).whyNothingToArchive(context, options),
  run: async (context, options) => (await import("./job.ts")).runArchive(context, options),
  doctor: async (settings, options) => (await import("./doctor.ts")).checkArchive(settings, options),
  doctorIfOff: async (settings) => (await import("./doctor.ts")).checkWithoutArchive(settings),
  notices: async (settings, options) => (await import("./state.ts")).describeState(settings, options),

  addCommands(program, host) {
    program
      .command("resume")
      .description("go to a session's pane, or start its client again, from the archive if need be")
      .argument("[session]", "part of an id, a title, a tmux pane, or the path of a note or transcript")
      .option("--waiting", "go to the agent that has waited longest for you")
      .option("--print", "put the session back if need be, and only print the command")
      .option("--dry-run", "print the command, and put nothing back")
      .action(async (session: string | undefined, flags: ResumeFlags) => {
        const { resume } = await import("./resume/command.ts");
        await resume(await host.open(flags), session, flags);
      });
    program
      .command("archive")
      .description("remove a session from the archive for good")
      .requiredOption("--forget <session>", "the session, as for resume; its transcript and note stay")
      .option("--dry-run", "say what would be removed, and remove nothing")
      .action(async ({ forget, dryRun }: { forget: string; dryRun?: boolean }) => {
        const { forgetSession } = await import("./forget.ts");
        for (const line of await forgetSession(await host.open({ dryRun }), forget)) host.print(line);
      });
  },
};
