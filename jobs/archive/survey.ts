// What the archive holds, paired with the live sessions, and what of it is damaged. Old copies are read through now and
// then, so that damage is found while the client still has the transcript.

import path from "node:path";
import { DamagedCopy, findDamage, isCutShort } from "../../src/archive/packed.ts";
import {
  listEntries,
  readRecord,
  type SessionRecord,
  sessionFolder,
  sizeOf,
  writeRecord,
} from "../../src/archive/record.ts";
import { readerOf } from "../../src/archive/versions.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { describeOrRethrow } from "../../src/base/errors.ts";
import { bootId } from "../../src/os/process-identity.ts";
import type { SessionRef } from "../../src/sessions/session.ts";

/** Twice within the 30 days after which clients delete a session. */
const VERIFY_AFTER_MS = 14 * DAY_MS;
const MAX_BYTES_A_RUN = 64 * 2 ** 20;

export interface Item {
  id: string;
  folder: string;
  /** Absent once its client has deleted it. */
  ref?: SessionRef;
  /** Absent if it has no copy, or the record cannot be read. */
  record?: SessionRecord;
  /** The sessions that its live files go on from, once an update is planned. */
  parents?: string[];
  /** Why the record cannot be read. One that is not damaged, such as a newer release's, must be left alone. */
  fault?: { message: string; isDamage: boolean };
}

export function surveyArchive(dir: string, sessions: readonly SessionRef[]): Item[] {
  const items = new Map(listEntries(dir).map(({ id, folder }): [string, Item] => [id, readItem(id, folder)]));
  for (const ref of sessions.filter(({ store }) => store.filesToResume)) {
    items.set(ref.id, { id: ref.id, folder: sessionFolder(dir, ref), ...items.get(ref.id), ref });
  }
  return [...items.values()];
}

export const sizeOfItems = (items: readonly Item[]) => sizeOf(items.flatMap(({ record }) => record?.files ?? []));

/** The known damage that costs rows. A session resumes without its side files, so theirs is no fault. */
export function faultsOf({ record, fault }: Item): string[] {
  const files = record?.files ?? [];
  return fault ? [fault.message] : files.flatMap(({ isTranscript, damage }) => (isTranscript && damage) || []);
}

/** The packed files that have gone or been cut short since the last check. */
export function findCutFiles({ folder, record }: Item): string[] {
  return (record?.files ?? []).flatMap((version) => {
    const file = path.join(folder, version.packedPath);
    return !version.damage && isCutShort(file, version) ? file : [];
  });
}

function readItem(id: string, folder: string): Item {
  try {
    return { id, folder, record: readRecord(folder) };
  } catch (error) {
    return { id, folder, fault: { message: describeOrRethrow(error), isDamage: error instanceof DamagedCopy } };
  }
}

/** A power cut can leave a first copy with the right length and the wrong bytes, which only reading it shows. */
const mayHaveLostPower = ({ record }: Item) => record?.unflushedIn !== undefined && record.unflushedIn !== bootId();

/** Those that may just have been spoilt, and then the longest unchecked, up to a bounded size. */
export function dueForCheck(items: readonly Item[]): Item[] {
  let bytes = 0;
  const verifiedMs = ({ record }: Item) => record?.verifiedMs ?? 0;
  const urgent = new Set(items.filter((item) => mayHaveLostPower(item) || findCutFiles(item).length > 0));
  // A copy that was found damaged may since have been restored from a backup.
  const isDue = (item: Item) => Date.now() - verifiedMs(item) > VERIFY_AFTER_MS || faultsOf(item).length > 0;
  const routine = items
    .filter((item) => item.record?.files.length && !urgent.has(item) && isDue(item))
    .sort((a, b) => verifiedMs(a) - verifiedMs(b))
    .filter(({ record }) => {
      const fits = bytes < MAX_BYTES_A_RUN;
      bytes += sizeOf(record?.files);
      return fits;
    });
  return [...urgent, ...routine];
}

export function verify(item: Item): void {
  const { folder, record, ref } = item;
  if (!record) return;
  for (const version of record.files) version.damage = findDamage(readerOf({ folder, record }, version)())?.message;
  if (mayHaveLostPower(item)) {
    const [message] = faultsOf(item);
    // It starts over, since a transcript that was rewritten meanwhile could never mend it.
    if (message && ref) return void Object.assign(item, { record: undefined, fault: { message, isDamage: true } });
    record.unflushedIn = undefined;
  }
  // With nothing marked as seen, the live files are looked at again, and a damaged copy is made afresh from them.
  if (record.files.some(({ damage }) => damage)) Object.assign(record, { seen: {}, stamp: "" });
  record.verifiedMs = Date.now();
  writeRecord({ folder, record });
}
