import path from "node:path";
import picomatch from "picomatch";
import { isWithin } from "../base/paths.ts";
import { realPath } from "../os/files.ts";

export type Excluder = (directories: readonly string[]) => boolean;

/** Tells whether any directory is, or lies under, one of the absolute directories or globs in `patterns`. */
export function createExcluder(patterns: readonly string[]): Excluder {
  if (patterns.length === 0) return () => false;
  // Clients record resolved paths, while people write the symlinks that they use.
  const spellings = patterns.flatMap((pattern) => [pattern, realPath(pattern)]).map(comparable);
  const matchesGlob = picomatch(spellings, { dot: true });
  // A folder such as "[client] work" is a name and not a glob, so every pattern is tried as both.
  const covers = (directory: string) =>
    spellings.some((folder) => isWithin(folder, directory)) || ancestry(directory).some((step) => matchesGlob(step));
  return (directories) =>
    directories.some((directory) => covers(comparable(directory)) || covers(comparable(realPath(directory))));
}

/** Ignores letter case, as macOS does. On Linux that errs towards privacy. */
function comparable(file: string): string {
  return file
    .normalize("NFC")
    .toLowerCase()
    .replace(/(?<=.)\/+$/, "");
}

function ancestry(directory: string): string[] {
  const parent = path.dirname(directory);
  return parent === directory ? [directory] : [directory, ...ancestry(parent)];
}
