// Pairs what the archive holds with the live sessions.

import path from "node:path";
import { DamagedCopy, isCutShort } from "../../src/archive/packed.ts";
import { listEntries, readRecord, type SessionRecord, sessionFolder } from "../../src/archive/record.ts";
import { describeError, isExpected } from "../../src/base/errors.ts";
import type { SessionRef } from "../../src/sessions/session.ts";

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
    if (!isExpected(error)) throw error;
    return { id, folder, fault: { message: describeError(error), isDamage: error instanceof DamagedCopy } };
  }
}
