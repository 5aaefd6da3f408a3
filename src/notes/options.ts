import type { NoteOptions, Settings } from "../context.ts";

export const PLACEHOLDERS = ["agent", "year", "date", "title", "project", "host", "id"] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];

export const NOTE_DEFAULTS = { headless: true, folder: "{agent}-sessions/{year}", fileName: "{date} {title}" };

/** Commands save a note on request even when no job does. */
export function noteOptionsOf(settings: Settings): NoteOptions {
  return settings.notes ?? NOTE_DEFAULTS;
}
