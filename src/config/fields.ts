import path from "node:path";
import * as z from "zod";
import { DURATION_EXAMPLES, parseDuration } from "../base/duration.ts";
import { expandHome } from "../base/paths.ts";
import type { Settings } from "../context.ts";
import type { OptionFields } from "../job.ts";
import { show } from "./issues.ts";

const OPENING_VARIABLE = /^\$\{?[A-Z_]+\}?(\/|$)/;

/** Relative paths start at the config's folder. */
export function createFields({ configFile, home }: Pick<Settings, "configFile" | "home">): OptionFields {
  const folder = configFile ? path.dirname(configFile) : home;
  const notDuration = (input: unknown) => `${show(input)} is not a duration. Write it like ${DURATION_EXAMPLES}.`;
  return {
    path: z
      .string()
      .trim()
      .min(1, "Empty. Give a path.")
      .refine((text) => !text.includes("\0"), "A path cannot hold a NUL byte.")
      .refine((text) => !OPENING_VARIABLE.test(text), "Variables are not expanded. Write ~ for your home folder.")
      .transform((text) => path.resolve(folder, expandHome(text, home))),
    duration: z
      .string({ error: ({ input }) => notDuration(input) })
      .transform((text, context) => parseDuration(text) ?? refuse(context, notDuration(text))),
  };
}

/** Fails a transform. */
export function refuse(context: z.core.$RefinementCtx, message: string): never {
  context.addIssue({ code: "custom", message });
  return z.NEVER;
}

export function positive(duration: OptionFields["duration"]) {
  return duration.refine((ms) => ms > 0, "Cannot be zero. Give a longer time, such as 90s.");
}
