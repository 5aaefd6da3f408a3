import type { JobType } from "../../src/job.ts";
import type { WatchOptions } from "./request.ts";
import { hasPendingWork } from "./watch/places.ts";

export const shadowType: JobType<WatchOptions> = {
  type: "shadow",
  byDefault: true,
  triggers: { schedule: "* * * * *" },
  options: async (fields) => (await import("./options.ts")).shadowOptions(fields),
  look: async ({ settings }, options) => (hasPendingWork(settings, options) ? undefined : {}),
  run: async (context, options) => (await import("./scheduled.ts")).advanceWatches(context, options),
  addCommands: async (program, host) => (await import("./commands/shadow.ts")).addShadowCommand(program, host),
  notices: async (settings) => (await import("./commands/manage.ts")).describeWaiting(settings),
};
