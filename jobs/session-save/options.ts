import * as z from "zod";
import { MINUTE_MS, parseDuration } from "../../src/base/duration.ts";
import { parseTime } from "../../src/base/time.ts";
import { refuse } from "../../src/config/fields.ts";
import type { OptionFields } from "../../src/job.ts";
import { NOTE_DEFAULTS, PLACEHOLDERS } from "../../src/notes/options.ts";

export type SaveOptions = z.output<ReturnType<typeof saveOptions>>;

export function saveOptions(fields: OptionFields) {
  return z.strictObject({
    since: since.optional(),
    headless: z.boolean().default(NOTE_DEFAULTS.headless),
    folder: template
      .refine(staysInSight, "must be a path inside the vault, with no part that starts with a dot")
      .default(NOTE_DEFAULTS.folder),
    fileName: template
      .refine((name) => name !== "" && !name.includes("/"), 'must be a name with no "/"; use "folder" for folders')
      .default(NOTE_DEFAULTS.fileName),
    brief: z.enum(["digest", "model"]).default("digest"),
    briefAfter: fields.duration.default(15 * MINUTE_MS),
    maxBriefs: z.int().min(0).default(10),
  });
}

// YAML turns a bare date into a Date, at midnight UTC.
const since = z
  .preprocess((value) => (value instanceof Date ? value.toISOString().slice(0, 10) : value), z.string().trim())
  .transform((text, context): { atMs: number } | { agoMs: number } => {
    const agoMs = parseDuration(text);
    if (agoMs !== undefined) return { agoMs };
    const atMs = parseTime(text, "start");
    if (atMs !== undefined) return { atMs };
    return refuse(context, `"${text}" is neither a date such as 2026-01-31 nor a duration such as 30d`);
  });

const template = z
  .string()
  .trim()
  .superRefine((text, context) => {
    for (const [written, name] of text.matchAll(/\{([^{}]*)\}/g)) {
      if (PLACEHOLDERS.some((known) => known === name)) continue;
      const known = PLACEHOLDERS.map((placeholder) => `{${placeholder}}`).join(", ");
      context.addIssue({ code: "custom", message: `${written} is not a placeholder; use ${known}` });
    }
  });

/** Obsidian hides dot-folders, and so does the search for moved notes. */
function staysInSight(folder: string): boolean {
  return !/^[/~]/.test(folder) && folder.split("/").every((part) => part === "." || !part.trim().startsWith("."));
}
