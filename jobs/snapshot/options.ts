import * as z from "zod";
import type { OptionFields } from "../../src/job.ts";

export type CaptureOptions = z.infer<ReturnType<typeof snapshotOptions>>;
export type RestoreJobOptions = z.infer<typeof restoreOptions>;

export function snapshotOptions(fields: OptionFields) {
  const word = z.string().trim();
  const socketName = word.regex(/^[^/]+$/);
  const flag = word.regex(/^--?\w[\w-]*$/, 'Give the flag alone, with its dashes, such as "--model"');
  return z.strictObject({
    sockets: z.array(z.union([socketName, fields.path])).default([]),
    keepFlags: z.array(flag).default([]),
  });
}

export const restoreOptions = z.strictObject({ commands: z.boolean().default(false) });
