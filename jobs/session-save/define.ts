import type { CommonJobOptions, JobSpec } from "../../src/job-spec.ts";

export interface SessionSaveOptions extends CommonJobOptions {
  /** Starts no note for a session last active before this date (`2026-01-31`) or duration ago (`30d`). Default: all. */
  since?: string;
  /** Whether sessions that a script started get notes. Default: true. */
  headless?: boolean;
  /**
   * Where new notes go in the vault. Default: `{agent}-sessions/{year}`. It and `fileName` know `{agent}`, `{year}`,
   * `{date}`, `{title}`, `{project}`, `{host}` and `{id}`.
   */
  folder?: string;
  /** The name of a new note, without `.md`. Default: `{date} {title}`. */
  fileName?: string;
  /** Who writes the brief. `model` needs the config's `model`. Default: `digest`. */
  brief?: "digest" | "model";
  /** How long a session must be quiet before the model is asked. Default: `15m`. */
  briefAfter?: string;
  /** The most briefs that one run asks the model for. Default: 10. */
  maxBriefs?: number;
}

/** Saves every agent session as a note in the vault. Runs every five minutes unless told otherwise. */
export function sessionSave(options: SessionSaveOptions = {}): JobSpec<"session-save", SessionSaveOptions> {
  return { ...options, type: "session-save" };
}
