// How the versions of an archived file stand to each other, and to the client's own files.

import fs from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { ifReadable } from "../base/errors.ts";
import { groupBy } from "../base/group.ts";
import { shortHash } from "../base/hash.ts";
import { positionIn } from "../sessions/appended.ts";
import { readContent, splitLines } from "../sessions/lines.ts";
import { parseRow } from "../sessions/rows.ts";
import type { StoredSession } from "../sessions/session.ts";
import type { Store } from "../sessions/store.ts";
import { compare, readPacked } from "./packed.ts";
import { type ArchivedSession, nameOf, type SessionRecord, type Version, writeRecord } from "./record.ts";

export type Reader = () => Generator<Buffer, void>;

/** One JSON value that its client writes anew at each turn, instead of a row to a line. */
export const isDocument = ({ path: file }: Version) => file.endsWith(".json");

export function readerOf({ folder }: ArchivedSession, version: Version): Reader {
  return () => readPacked(path.join(folder, version.packedPath), version);
}

/** For each file, its latest version and the earlier ones, oldest first. */
export function historiesOf({ files }: SessionRecord): { latest: Version; earlier: Version[] }[] {
  return [...groupBy(files, nameOf).values()].map((versions) => {
    const earlier = versions.toSorted((a, b) => a.modifiedMs - b.modifiedMs);
    return { latest: earlier.pop() as Version, earlier };
  });
}

/** The earlier versions of a transcript that say nothing which the latest does not. */
export function findRedundant(session: ArchivedSession): Version[] {
  const { partsOf } = AGENTS[session.record.store].store;
  return findCovered(session, (version) => {
    const read = readerOf(session, version);
    if (isDocument(version)) return partsOf?.(Buffer.concat([...read()]).toString());
    return Array.from(splitLines(read()), ({ bytes, start, end }) =>
      bytes ? shortHash(bytes.toString("latin1"), 32) : `${version.packedPath} ${start} ${end}`,
    );
  });
}

/** The versions that putting back has no use for. */
export function findSuperseded(session: ArchivedSession): Version[] {
  const { rowId } = AGENTS[session.record.store].store;
  const sideFiles = historiesOf(session.record).flatMap(({ latest, earlier }) =>
    latest.isTranscript ? [] : [...earlier, ...(latest.isDeleted ? [latest] : [])],
  );
  const transcripts = rowId
    ? findCovered(session, (one) => idsIn(readerOf(session, one), rowId))
    : findRedundant(session);
  return [...sideFiles, ...transcripts];
}

/** A version that cannot be read covers nothing, and is not covered. */
function findCovered({ record }: ArchivedSession, keysOf: (version: Version) => string[] | undefined): Version[] {
  return historiesOf(record).flatMap(({ latest, earlier }) => {
    const keys = latest.isTranscript && earlier.length > 0 && ifReadable(() => keysOf(latest));
    const held = new Set(keys || []);
    return keys ? earlier.filter((version) => ifReadable(() => keysOf(version))?.every((key) => held.has(key))) : [];
  });
}

/** A whole line that cannot be parsed goes by its length, so that it counts as a row too. */
export function* rowsIn(read: Reader, rowId: NonNullable<Store["rowId"]>) {
  for (const { bytes, start, end, finished } of splitLines(read())) {
    const row = bytes && parseRow(bytes);
    const unparsed = finished ? `unparsed ${end - start} ${shortHash(bytes?.toString("latin1") ?? "")}` : undefined;
    yield { id: row ? rowId(row) : unparsed, start, end, finished };
  }
}

export function idsIn(read: Reader, rowId: NonNullable<Store["rowId"]>): string[] {
  return Array.from(rowsIn(read, rowId), ({ id }) => id).filter((id) => id !== undefined);
}

/** The sound versions of transcripts that none of the live copies begins with. A document is judged by its size. */
export function findUnheld(session: ArchivedSession, copies: readonly StoredSession[]): Version[] {
  const files = copies.flatMap((copy) => copy.files);
  const isHeld = (version: Version) =>
    isDocument(version)
      ? copies.some(({ bytes }) => bytes >= version.bytes)
      : files.some((file) => holdsSameEnds(file, version)) ||
        files.some((file) => compare(readerOf(session, version)(), readContent(file)) === "extends");
  return session.record.files.filter((version) => version.isTranscript && !version.damage && !isHeld(version));
}

export function holdsSameEnds(file: string, { bytes, seal }: Version): boolean {
  return seal.endsWith(` ${positionIn(file, bytes).seal}`);
}

/** The record goes first, so that it never names a file that is not there. */
export function removeVersions(session: ArchivedSession, versions: readonly Version[]): void {
  session.record.files = session.record.files.filter((version) => !versions.includes(version));
  writeRecord(session);
  for (const { packedPath } of versions) fs.rmSync(path.join(session.folder, packedPath), { force: true });
}
