// Reads old copies through now and then, so that damage is found while the client still has the transcript.

import path from "node:path";
import { findDamage } from "../../src/archive/packed.ts";
import { sizeOf, writeRecord } from "../../src/archive/record.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { faultsOf, findCutFiles, type Item } from "./survey.ts";

/** Twice within the 30 days after which clients delete a session. */
const VERIFY_AFTER_MS = 14 * DAY_MS;
const MAX_BYTES_A_RUN = 64 * 2 ** 20;

/** Those longest unchecked, up to a bounded size. */
export function dueForCheck(items: readonly Item[]): Item[] {
  let bytes = 0;
  const verifiedMs = ({ record }: Item) => record?.verifiedMs ?? 0;
  // A copy that was found damaged may since have been restored from a backup.
  const isSuspect = (item: Item) => faultsOf(item).length + findCutFiles(item).length > 0;
  return items
    .filter((item) => item.record?.files.length && (Date.now() - verifiedMs(item) > VERIFY_AFTER_MS || isSuspect(item)))
    .sort((a, b) => verifiedMs(a) - verifiedMs(b))
    .filter(({ record }) => {
      const fits = bytes < MAX_BYTES_A_RUN;
      bytes += record ? sizeOf(record) : 0;
      return fits;
    });
}

export function verify({ folder, record }: Item): void {
  if (!record) return;
  for (const version of record.files)
    version.damage = findDamage(path.join(folder, version.packedPath), version)?.message;
  // With nothing marked as seen, the live files are looked at again, and a damaged copy is made afresh from them.
  if (record.files.some(({ damage }) => damage)) Object.assign(record, { seen: {}, stamp: "" });
  record.verifiedMs = Date.now();
  writeRecord({ folder, record });
}
