import { archiveDirOf } from "../../src/archive/location.ts";
import { Failure } from "../../src/base/errors.ts";
import { abbreviateHome, isWithin } from "../../src/base/paths.ts";
import type { Settings } from "../../src/context.ts";
import { realPath } from "../../src/os/files.ts";

export function chooseDir({ llmDir }: Settings, { dir }: { dir?: string }): string {
  return archiveDirOf({ llmDir, archiveDir: dir });
}

/** Ignores letter case, as macOS does. */
export function checkOutsideVault(dir: string, { vault, home }: Settings): void {
  if (!isWithin(realPath(vault).toLowerCase(), realPath(dir).toLowerCase())) return;
  throw new Failure(
    `${abbreviateHome(dir, home)} is inside the vault, and the archive's copies are not redacted. Set its "dir" to a folder outside, or turn it off with \`archive: false\`.`,
  );
}
