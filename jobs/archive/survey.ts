// Pairs what the archive holds with the live sessions.

import { DamagedCopy } from "../../src/archive/packed.ts";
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

/** What is known to be wrong with its copy, without unpacking it. */
export function faultsOf({ record, fault }: Item): string[] {
  return fault ? [fault.message] : (record?.files.flatMap(({ damage }) => damage ?? []) ?? []);
}

function readItem(id: string, folder: string): Item {
  try {
    return { id, folder, record: readRecord(folder) };
  } catch (error) {
    if (!isExpected(error)) throw error;
    return { id, folder, fault: { message: describeError(error), isDamage: error instanceof DamagedCopy } };
  }
}
