// The files of an archived session as its client should find them.

import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { ifReadable } from "../base/errors.ts";
import type { ResumeFile, Store } from "../sessions/store.ts";
import { type ArchivedSession, findArchived, type Version } from "./record.ts";
import { findRedundant, historiesOf, idsIn, type Reader, readerOf, rowsIn } from "./versions.ts";

const NEWLINE = Buffer.from("\n");

/** Its `read` throws `DamagedCopy`. */
export interface ArchivedFile extends ResumeFile {
  /** The packed files of a transcript's earlier versions that may hold rows which `read` does not give. */
  leftOut: string[];
}

export function filesOf(session: ArchivedSession): ArchivedFile[] {
  const { folder, record } = session;
  const { rowId } = AGENTS[record.store].store;
  const fileOf = ({ packedPath }: Version) => path.join(folder, packedPath);
  return historiesOf(record).flatMap(({ latest, earlier }) => {
    if (latest.isDeleted) return [];
    const readLatest = readerOf(session, latest);
    const { path: name, isTranscript } = latest;
    if (!isTranscript) return { path: name, isTranscript, read: readLatest, leftOut: [] };
    const covered = rowId ? earlier.filter(({ damage }) => !damage) : findRedundant(session);
    const readers = covered.map((version) => readerOf(session, version));
    const read = rowId && covered.length > 0 ? () => joinRows(readers, readLatest, rowId) : readLatest;
    const leftOut = earlier.filter((version) => !covered.includes(version)).map(fileOf);
    return { path: name, isTranscript, read, leftOut };
  });
}

/** The session, and after it those of the sessions that `linksOf` leads to that are archived and readable. */
export function withLinked(first: ArchivedSession, linksOf: (session: ArchivedSession) => string[]): ArchivedSession[] {
  const found = new Map([[first.record.id, first]]);
  for (const session of found.values()) {
    for (const id of linksOf(session).filter((link) => !found.has(link))) {
      const linked = ifReadable(() => findArchived(path.dirname(first.folder), { agent: first.record.agent, id }));
      if (linked) found.set(id, linked);
    }
  }
  return [...found.values()];
}

/**
 * A transcript that is deleted while its client runs comes back with only the later rows. If the latest version lacks
 * rows of the earlier ones, this gives every row once, in order.
 */
function* joinRows(earlier: Reader[], latest: Reader, rowId: NonNullable<Store["rowId"]>): Generator<Buffer, void> {
  const inLatest = new Set(idsIn(latest, rowId));
  const needed = earlier.filter((read) => idsIn(read, rowId).some((id) => !inLatest.has(id)));
  if (needed.length === 0) return yield* latest();
  const given = new Set<string | undefined>();
  for (const read of [...needed, latest]) {
    const rows = [...rowsIn(read, rowId)];
    const fresh = rows.filter(({ id }) => !given.has(id));
    yield* pickRanges(read(), fresh);
    if (fresh.at(-1)?.finished === false) yield NEWLINE;
    for (const { id } of rows) if (id !== undefined) given.add(id);
  }
}

/** By offsets, so that a row is never held whole and may be of any size. */
function* pickRanges(chunks: Iterable<Buffer>, ranges: { start: number; end: number }[]): Generator<Buffer, void> {
  let [offset, next] = [0, 0];
  for (const chunk of chunks) {
    for (let range = ranges[next]; range && range.start < offset + chunk.length; range = ranges[++next]) {
      yield chunk.subarray(Math.max(0, range.start - offset), range.end - offset);
      if (range.end > offset + chunk.length) break;
    }
    offset += chunk.length;
  }
}
