import path from "node:path";
import { Failure } from "../base/errors.ts";
import { abbreviateHome, isWithin } from "../base/paths.ts";
import type { Settings } from "../context.ts";
import { realPath } from "../os/files.ts";

/** With the job turned off, the copies in its default folder are still found. */
export function archiveDirOf({ llmDir, archiveDir }: Pick<Settings, "llmDir" | "archiveDir">): string {
  return archiveDir ?? path.join(llmDir, "agentcron-archive");
}

/** The folder of one archive job. */
export const chooseDir = ({ llmDir }: Settings, { dir }: { dir?: string }) => archiveDirOf({ llmDir, archiveDir: dir });

/** Ignores letter case, as macOS does. */
export function checkOutsideVault(dir: string, { vault, home }: Settings): void {
  if (!isWithin(realPath(vault).toLowerCase(), realPath(dir).toLowerCase())) return;
  throw new Failure(
    `${abbreviateHome(dir, home)} is inside the vault, and the archive's copies are not redacted. Set its "dir" to a folder outside, or turn it off with \`archive: false\`.`,
  );
}

/** What `init`, `install` and the first run say. */
export function introduceArchive(archiveDir: string, home: string): string {
  return `The archive keeps a private, unredacted copy of each session in ${abbreviateHome(archiveDir, home)}, so that it can be resumed after its client deletes it. To turn that off, put \`archive: false\` in the config's jobs.`;
}
