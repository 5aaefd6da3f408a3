// iCloud takes the contents of files off the disk, and fetches them again, slowly, when they are read.
import fs from "node:fs";
import path from "node:path";

/** Before macOS 14 it leaves `.Note.md.icloud` in the place of `Note.md`. Gives the note's name. */
export function evictedName(name: string): string | undefined {
  return name.endsWith(".icloud") && name.startsWith(".") ? name.slice(1, -".icloud".length) : undefined;
}

export function isEvicted(file: string): boolean {
  return fs.existsSync(path.join(path.dirname(file), `.${path.basename(file)}.icloud`));
}

/** Since macOS 14 the file stays, with its size but no blocks. */
export function isDataless({ size, blocks }: fs.Stats): boolean {
  return size > 0 && blocks === 0;
}
