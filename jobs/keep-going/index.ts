import type { JobType } from "../../src/job.ts";
import type { Nudging } from "./options.ts";

export const keepGoingType: JobType<Nudging> = {
  type: "keep-going",
  triggers: { schedule: "* * * * *" },
  polls: true,
  options: async () => (await import("./options.ts")).keepGoingOptions,
  addSettings: (_settings, { maxTimes }, { name, schedule }) =>
    schedule ? { keepGoing: { name, type: "keep-going", maxTimes } } : {},
  look: async (context, options) => (await import("./run.ts")).lookForDue(context, options),
  run: async (context, options) => (await import("./run.ts")).keepGoing(context, options),
  notices: async (settings, options) => (await import("./run.ts")).listPlans(settings, options),
};
