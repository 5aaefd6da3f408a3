import { checkOutsideVault, chooseDir } from "../../src/archive/location.ts";
import { print } from "../../src/cli/terminal.ts";
import type { JobType } from "../../src/job.ts";
import type { Options } from "./options.ts";

export const archiveType: JobType<Options> = {
  type: "archive",
  byDefault: true,
  triggers: { schedule: "@hourly" },
  options: async (fields) => (await import("./options.ts")).archiveOptions(fields),
  addSettings(settings, options) {
    // A default folder in the vault fails only this job: a config that does not mention the archive stays valid.
    if (options.dir) checkOutsideVault(options.dir, settings);
    const archiveDir = chooseDir(settings, options);
    return { archiveDir, archiveDirs: [archiveDir, ...(settings.archiveDirs ?? [])] };
  },
  async look(context, options) {
    const summary = await (await import("./job.ts")).whyNothingToArchive(context, options);
    return summary ? { summary } : undefined;
  },
  run: async (context, options) => (await import("./job.ts")).runArchive(context, options),
  doctor: async (settings, options) => (await import("./doctor.ts")).checkArchive(settings, options),
  doctorIfOff: async (settings) => (await import("./doctor.ts")).checkWithoutArchive(settings),
  notices: async (settings, options) => (await import("../../src/archive/state.ts")).describeState(settings, options),

  addCommands(program, host) {
    program
      .command("archive")
      .description("remove a session from the archive for good")
      .requiredOption("--forget <session>", "the session, as for resume; its transcript and note stay")
      .option("--dry-run", "say what would be removed, and remove nothing")
      .action(async ({ forget, dryRun }: { forget: string; dryRun?: boolean }) => {
        const { forgetSession } = await import("./forget.ts");
        for (const line of await forgetSession(await host.open({ dryRun }), forget)) print(line);
      });
  },
};
