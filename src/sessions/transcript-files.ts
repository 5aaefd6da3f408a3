import { listFolder, statIfPresent } from "../os/files.ts";
import type { StoredSession } from "./session.ts";

export const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
const TRANSCRIPT_SUFFIX = /\.jsonl(\.zst)?$/i;

export interface TranscriptFile extends Pick<StoredSession, "path" | "bytes" | "modifiedMs"> {
  /** The name, less `.jsonl` and `.zst`. */
  stem: string;
}

export function describeFile(file: string): TranscriptFile | undefined {
  const stats = statIfPresent(file);
  if (!stats?.isFile()) return undefined;
  const stem = file.slice(file.lastIndexOf("/") + 1).replace(TRANSCRIPT_SUFFIX, "");
  return { path: file, stem, bytes: stats.size, modifiedMs: stats.mtimeMs };
}

/** The transcripts at most `depth` folders down. One bad entry costs only itself. */
export function findTranscripts(folder: string, depth: number, onProblem = (_error: unknown) => {}): TranscriptFile[] {
  // Most sessions have no folder of workers, and the error of listing one costs more than a look.
  return orReport(onProblem, () => statIfPresent(folder)).flatMap(() => walk(folder, depth, onProblem));
}

function walk(folder: string, depth: number, onProblem: (error: unknown) => void): TranscriptFile[] {
  return orReport(onProblem, () => listFolder(folder)).flatMap((entry) => {
    if (entry.name.startsWith(".")) return [];
    const child = `${folder}/${entry.name}`;
    if (TRANSCRIPT_SUFFIX.test(entry.name)) return orReport(onProblem, () => describeFile(child));
    return depth > 0 && !entry.isFile() ? walk(child, depth - 1, onProblem) : [];
  });
}

/** For one step of a listing, with `flatMap`: what `look` finds, or nothing if it fails. */
export function orReport<Found>(onProblem: (error: unknown) => void, look: () => Found[] | Found | undefined): Found[] {
  try {
    const found = look() ?? [];
    return Array.isArray(found) ? found : [found];
  } catch (error) {
    onProblem(error);
    return [];
  }
}
