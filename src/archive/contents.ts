// The files of an archived session as its client should find them.

import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { ifReadable } from "../base/errors.ts";
import { groupBy } from "../base/group.ts";
import { splitLines } from "../sessions/lines.ts";
import { parseRow } from "../sessions/rows.ts";
import type { Store } from "../sessions/store.ts";
import { readPacked } from "./packed.ts";
import { type ArchivedSession, findArchived, nameOf, type Version } from "./record.ts";

const NEWLINE = Buffer.from("\n");

export interface ArchivedFile extends Pick<Version, "path" | "isTranscript"> {
  /** Throws `DamagedCopy`. */
  read(): Generator<Buffer, void>;
  /** The packed files of a transcript's earlier versions that may hold rows which `read` does not give. */
  leftOut: string[];
}

export function filesOf({ folder, record }: ArchivedSession): ArchivedFile[] {
  const { rowId } = AGENTS[record.store].store;
  const fileOf = ({ packedPath }: Version) => path.join(folder, packedPath);
  const readerOf = (version: Version) => () => readPacked(fileOf(version), version);
  return [...groupBy(record.files, nameOf).values()].map((versions) => {
    const earlier = versions.toSorted((a, b) => a.modifiedMs - b.modifiedMs);
    const latest = earlier.pop() as Version;
    const { path: name, isTranscript } = latest;
    if (!isTranscript) return { path: name, isTranscript, read: readerOf(latest), leftOut: [] };
    const sound = earlier.filter(({ damage }) => !damage).map(readerOf);
    const read = rowId && sound.length > 0 ? () => joinRows(sound, readerOf(latest), rowId) : readerOf(latest);
    // Some clients rewrite their file at each turn, so only a longer version is known to hold more.
    const leftOut = earlier.filter(({ damage, bytes }) => (rowId ? damage : bytes > latest.bytes)).map(fileOf);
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

type Reader = ArchivedFile["read"];

/**
 * A transcript that is deleted while its client runs comes back with only the later rows. If the latest version lacks
 * rows of the earlier ones, this gives every row once, in order.
 */
function* joinRows(earlier: Reader[], latest: Reader, rowId: NonNullable<Store["rowId"]>): Generator<Buffer, void> {
  function* rowsOf(read: Reader) {
    for (const { bytes } of splitLines(read())) {
      const row = bytes && parseRow(bytes);
      if (row) yield { bytes, id: rowId(row) };
    }
  }
  const idsIn = (read: Reader) => Array.from(rowsOf(read), ({ id }) => id).filter((id) => id !== undefined);
  const inLatest = new Set(idsIn(latest));
  const needed = earlier.filter((read) => idsIn(read).some((id) => !inLatest.has(id)));
  if (needed.length === 0) return yield* latest();
  const given = new Set<string | undefined>();
  for (const read of [...needed, latest]) {
    for (const { bytes, id } of rowsOf(read)) if (!given.has(id)) yield Buffer.concat([bytes, NEWLINE]);
    for (const id of idsIn(read)) given.add(id);
  }
}
