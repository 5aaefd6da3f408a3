import type { JobType } from "../../src/job.ts";
import type { Thresholds } from "./options.ts";

export const attentionType: JobType<Thresholds> = {
  type: "attention",
  triggers: { schedule: "* * * * *" },
  polls: true,
  options: async (fields) => (await import("./options.ts")).attentionOptions(fields),
  look: async (context, options) => (await import("./run.ts")).lookForNews(context, options),
  run: async (context, options) => (await import("./run.ts")).runAttention(context, options),
  doctor: async (settings) => (await import("./doctor.ts")).checkChannels(settings),
};
