import * as z from "zod";
import { MODEL_AGENTS } from "../../src/agents/registry.ts";
import type { OptionFields } from "../../src/job.ts";
import { MODES, UNTIL } from "./request.ts";

export function shadowOptions({ path, duration }: OptionFields) {
  const text = z.string().trim().min(1);
  return z
    .strictObject({
      session: text.optional(),
      skill: text.optional(),
      skillsRoot: path.optional(),
      mode: z.enum(MODES).optional(),
      model: z.enum(MODEL_AGENTS).optional(),
      objective: text.optional(),
      includeWorkers: z.boolean().optional(),
      rawExcerpts: z.boolean().optional(),
      until: z.enum(UNTIL).optional(),
      interval: duration.optional(),
      maxDuration: duration.optional(),
      maxCycles: z.int().min(1).optional(),
      maxModelCalls: z.int().min(0).optional(),
      keepPolling: z.boolean().optional(),
      validate: text.optional(),
      action: text.optional(),
    })
    .superRefine((options, context) => {
      const require = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
      if (options.session === undefined && Object.values(options).some((value) => value !== undefined)) {
        require("session", "is missing. The other options describe a watch, so name its session");
      } else if (options.session !== undefined && options.skill === undefined) {
        require("skill", "is missing. A watch needs a skill, and there is no default");
      }
    });
}
