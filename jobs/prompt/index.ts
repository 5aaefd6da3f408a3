import { MINUTE_MS } from "../../src/base/duration.ts";
import type { JobType } from "../../src/job.ts";
import type { PromptSettings } from "./options.ts";

export const promptType: JobType<PromptSettings> = {
  type: "prompt",
  triggers: {},
  timeoutMs: 30 * MINUTE_MS,
  options: async (fields) => (await import("./options.ts")).promptOptions(fields),
  run: async (context, options) => (await import("./run.ts")).runPrompt(context, options),
  doctor: async (settings, options) => (await import("./doctor.ts")).checkPrompt(settings, options),
};
