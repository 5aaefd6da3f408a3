import type { CommonJobOptions, JobSpec } from "../../src/job-spec.ts";

export interface ArchiveOptions extends CommonJobOptions {
  /** Where the copies go. They are not redacted, so it cannot be in the vault. Default: `<llmDir>/agentcron-archive`. */
  dir?: string;
  /** Past this size, such as `500MB`, copies are removed, last of all those whose originals have gone. Default: `5GB`. */
  maxSize?: string;
}

/** Keeps a copy of each session, so that it can be resumed after its client deletes it. Runs hourly by default. */
export function archive(options: ArchiveOptions = {}): JobSpec<"archive", ArchiveOptions> {
  return { ...options, type: "archive" };
}
