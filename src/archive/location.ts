import fs from "node:fs";
import path from "node:path";
import { abbreviateHome } from "../base/paths.ts";
import type { Settings } from "../context.ts";

type Places = Pick<Settings, "llmDir" | "archiveDir" | "archiveDirs">;

/** With the job turned off, the copies in its default folder are still found. */
export function archiveDirOf({ llmDir, archiveDir }: Places): string {
  return archiveDir ?? path.join(llmDir, "agentcron-archive");
}

/** Every folder that may hold copies: that of each archive job, and the default one if an earlier config filled it. */
export function everyArchiveDir(places: Places): string[] {
  const usual = archiveDirOf({ llmDir: places.llmDir });
  return [...new Set([archiveDirOf(places), ...(places.archiveDirs ?? []), ...(fs.existsSync(usual) ? [usual] : [])])];
}

/** What `init`, `install` and the first run say. */
export function introduceArchive(archiveDir: string, home: string): string {
  return `The archive keeps a private, unredacted copy of each session in ${abbreviateHome(archiveDir, home)}, so that it can be resumed after its client deletes it. To turn that off, put \`archive: false\` in the config's jobs.`;
}
