export const PLACEHOLDERS = ["agent", "year", "date", "title", "project", "host", "id"] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];

export const NOTE_DEFAULTS = { headless: true, folder: "{agent}-sessions/{year}", fileName: "{date} {title}" };
