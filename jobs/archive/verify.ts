// Reads old copies through now and then, so that damage is found while the client still has the transcript.

import path from "node:path";
import { findDamage } from "../../src/archive/packed.ts";
import { sizeOf, writeRecord } from "../../src/archive/record.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { bootId } from "../../src/os/process-identity.ts";
import { faultsOf, findCutFiles, type Item } from "./survey.ts";

/** Twice within the 30 days after which clients delete a session. */
const VERIFY_AFTER_MS = 14 * DAY_MS;
const MAX_BYTES_A_RUN = 64 * 2 ** 20;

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
      bytes += record ? sizeOf(record) : 0;
      return fits;
    });
  return [...urgent, ...routine];
}

export function verify(item: Item): void {
  const { folder, record, ref } = item;
  if (!record) return;
  for (const version of record.files)
    version.damage = findDamage(path.join(folder, version.packedPath), version)?.message;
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
