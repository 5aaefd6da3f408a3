import fs from "node:fs";
import path from "node:path";
import { Failure } from "../base/errors.ts";
import { abbreviateHome, isWithin } from "../base/paths.ts";
import type { Settings } from "../context.ts";
import { realPath } from "../os/files.ts";

type Places = Pick<Settings, "llmDir" | "archiveDir" | "archiveDirs">;

/** With the job turned off, the copies in its default folder are still found. */
export function archiveDirOf({ llmDir, archiveDir }: Places): string {
  return archiveDir ?? path.join(llmDir, "agentcron-archive");
}

/** The folder of one archive job. */
export const chooseDir = ({ llmDir }: Settings, { dir }: { dir?: string }) => archiveDirOf({ llmDir, archiveDir: dir });

/** Every folder that may hold copies: that of each archive job, and the default one if an earlier config filled it. */
export function everyArchiveDir(places: Places): string[] {
  const usual = archiveDirOf({ llmDir: places.llmDir });
  return [...new Set([archiveDirOf(places), ...(places.archiveDirs ?? []), ...(fs.existsSync(usual) ? [usual] : [])])];
}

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
