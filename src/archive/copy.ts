// Brings the archived copy of one session up to date with its live files.

import fs from "node:fs";
import path from "node:path";
import { listFolder, makePrivateFolder, statIfPresent } from "../os/files.ts";
import { positionIn } from "../sessions/appended.ts";
import { isCompressed, readContent } from "../sessions/lines.ts";
import type { ResumeFiles } from "../sessions/store.ts";
import { appendPacked, compare, createPacked, DamagedCopy, isCutShort, orDamage, readPacked } from "./packed.ts";
import { type ArchivedSession, nameOf, staysInside, type Version } from "./record.ts";
import { holdsSameEnds } from "./versions.ts";

/** A smaller file is compared whole each time, which also notices a change in its middle. */
const MIN_SEALED_BYTES = 2 ** 20;

export interface LiveFile extends Pick<Version, "path" | "isTranscript"> {
  file: string;
  stats: fs.Stats;
}

export const liveFileStamp = ({ stats }: LiveFile) => `${stats.ino} ${stats.size} ${stats.mtimeMs}`;

/** Those of the files that exist. `dir` is the agent's folder. */
export function findLiveFiles(dir: string, { transcripts, extras = [] }: ResumeFiles): LiveFile[] {
  const describe = (file: string, restoreAs: string, isTranscript: boolean): LiveFile[] => {
    const stats = statIfPresent(file);
    const relative = path.relative(dir, restoreAs);
    if (!stats || !staysInside(relative)) return [];
    if (stats.isFile()) return [{ file, stats, path: relative, isTranscript }];
    // A link can lead to anything, such as a whole project.
    const children = isTranscript ? [] : listFolder(file).filter((entry) => !entry.isSymbolicLink());
    return children.flatMap(({ name }) => describe(`${file}/${name}`, `${file}/${name}`, false));
  };
  return [
    ...transcripts.flatMap(({ file, restoreAs }) => describe(file, restoreAs, true)),
    ...extras.flatMap((file) => describe(file, file, false)),
  ];
}

/** Packs what the archive lacks of a file, and notes that in the record, which the caller then writes. */
export function copyFile(session: ArchivedSession, live: LiveFile): void {
  const { folder, record } = session;
  // Clients delete side files as they work, and a long run comes to this one well after it was listed.
  if (!live.isTranscript && !fs.existsSync(live.file)) return;
  const version = findVersion(session, live);
  if (version) {
    const file = `${folder}/${version.packedPath}`;
    if (version.packedPath.includes("/")) makePrivateFolder(path.dirname(file));
    const chunks = readNewBytes(live, version.bytes);
    const isFirst = record.unflushedIn && version.members.length === 0;
    const packed = isFirst ? createPacked(file, chunks) : appendPacked(file, version, chunks);
    const seal = sealOf(live, packed.bytes);
    Object.assign(version, packed, { path: live.path, modifiedMs: live.stats.mtimeMs, seal });
    if (!record.files.includes(version)) record.files.push(version);
  }
  record.seen[live.file] = liveFileStamp(live);
}

/** The version that the file goes on from, else a new one. Undefined if the archive has all of it and more. */
function findVersion(session: ArchivedSession, live: LiveFile): Version | undefined {
  const { folder, record } = session;
  const versions = record.files.filter((version) => nameOf(version) === nameOf(live));
  for (const version of versions.toSorted((a, b) => b.modifiedMs - a.modifiedMs)) {
    const file = path.join(folder, version.packedPath);
    const isWhole = !version.damage && !isCutShort(file, version);
    const isSealed = isWhole && version.bytes >= MIN_SEALED_BYTES;
    if (isSealed && live.stats.size > version.bytes && sealOf(live, version.bytes) === version.seal) return version;
    const relation = orDamage(() => compare(readPacked(file, version), readContent(live.file)));
    if (relation === "extends") return Object.assign(version, { damage: undefined });
    if (relation === "shorter" && !version.damage) return undefined;
    if (!(relation instanceof DamagedCopy)) continue;
    // The live file still has all that the damaged copy had, so the copy can be made again.
    if (holdsSameEnds(live.file, version)) return Object.assign(version, { bytes: 0, members: [], damage: undefined });
    version.damage = relation.message;
  }
  const { path: restoreAs, isTranscript } = live;
  // The folders above a transcript would take more time and space than most transcripts do.
  const name = isTranscript ? path.basename(restoreAs) : restoreAs;
  let packedPath = `${name}.gz`;
  for (let count = 2; record.files.some((other) => other.packedPath === packedPath); count++)
    packedPath = `${name}.${count}.gz`;
  return { path: restoreAs, packedPath, isTranscript, bytes: 0, members: [], modifiedMs: 0, seal: "" };
}

/** Stops at the size that the file had when the session was checked against `exclude`. */
function* readNewBytes({ file, stats }: LiveFile, offset: number): Generator<Buffer, void> {
  let left = isCompressed(file) ? Number.POSITIVE_INFINITY : stats.size - offset;
  for (const chunk of left > 0 ? readContent(file, offset, { wantsAll: true }) : []) {
    yield chunk.subarray(0, Math.min(left, chunk.length));
    left -= chunk.length;
    if (left <= 0) return;
  }
}

function sealOf({ file, stats }: LiveFile, bytes: number): string {
  return `${stats.ino} ${positionIn(file, bytes).seal}`;
}
