// One pass over all sessions, newest first: each is brought up to date for as long as `maxSize` has room.

import { setImmediate as yieldToSignals } from "node:timers/promises";
import { sizeOf } from "../../src/archive/record.ts";
import type { ArchiveState } from "../../src/archive/state.ts";
import { describeError, errorCode, isExpected } from "../../src/base/errors.ts";
import type { Catalog } from "../../src/catalog/catalog.ts";
import { createExcluder } from "../../src/catalog/exclude.ts";
import type { WorkContext } from "../../src/context.ts";
import { isSuperseded, remove, removeFolder, setAside } from "./folders.ts";
import { faultsOf, type Item } from "./survey.ts";
import { applyUpdate, isUpdateExcluded, planUpdate, type Update } from "./update.ts";
import { dueForCheck, verify } from "./verify.ts";

/** After these, every further copy would fail alike. */
const DISK_CODES = new Set(["ENOSPC", "EDQUOT", "EROFS"]);

export interface Sweep {
  copied: number;
  removed: number;
  /** What the archive holds afterwards. */
  bytes: number;
  /** The time of the newest session that there was no room for. */
  fullUntilMs?: number;
  unfitting: ArchiveState["unfitting"];
  problems: string[];
}

export interface SweepSetup {
  context: WorkContext;
  catalog: Catalog;
  maxSize: number;
  unfitting: ArchiveState["unfitting"];
}

export async function sweep(items: Item[], { context, catalog, maxSize, unfitting }: SweepSetup): Promise<Sweep> {
  const { settings, dryRun, log, signal } = context;
  const result: Sweep = { copied: 0, removed: 0, bytes: 0, unfitting: {}, problems: [] };
  const isExcluded = settings.exclude.length > 0 ? createExcluder(settings.exclude) : undefined;
  let canWrite = true;
  const attempt = ({ ref, folder }: Item, step: () => void) => {
    try {
      step();
    } catch (error) {
      // Even a bug that one odd transcript sets off must not keep the others from being copied.
      if (!isExpected(error)) log.error((error as Error).stack ?? String(error));
      result.problems.push(`${ref?.path ?? folder} was not archived. ${describeError(error)}`);
      canWrite &&= !DISK_CODES.has(errorCode(error) ?? "");
    }
  };

  const updates = new Map<Item, Update | undefined>();
  for (const item of dryRun ? [] : dueForCheck(items)) {
    attempt(item, () => canWrite && verify(item));
    await yieldToSignals();
    signal.throwIfAborted();
  }
  for (const item of items.filter(({ fault }) => !fault || fault.isDamage))
    attempt(item, () => updates.set(item, planUpdate(item, settings.sources)));

  const copy = (item: Item, update: Update) => {
    if (!canWrite || (isExcluded && isUpdateExcluded(update, catalog, isExcluded))) return false;
    if (dryRun) return true;
    if (item.fault) log.warn(`${item.fault.message} A new copy is made.`);
    const aside = item.fault && setAside(item.folder);
    item.fault = undefined;
    item.record = applyUpdate(item, update);
    if (aside && isSuperseded(aside, item.folder)) remove(aside);
    else if (aside) log.warn(`The damaged copy is now ${aside}.`);
    return true;
  };

  let isFull = false;
  for (const [done, item] of newestFirst(items, updates).entries()) {
    context.progress("Archiving sessions", done, items.length);
    const update = updates.get(item);
    const hadCopy = item.record !== undefined;
    const sizeNow = () => (item.record ? sizeOf(item.record) : update ? (unfitting[item.id] ?? 0) : 0);
    const hasRoom = () => !isFull && result.bytes + sizeNow() <= maxSize;
    let isCopied = false;
    if (update && hasRoom()) {
      attempt(item, () => (isCopied = copy(item, update)));
      await yieldToSignals();
      signal.throwIfAborted();
    }
    if (item.record?.forgotten || item.fault || (!item.record && !update)) continue;
    if (hasRoom()) {
      result.bytes += sizeNow();
      if (isCopied) result.copied++;
      continue;
    }
    // A session that is too large by itself must not push all the others out.
    isFull ||= sizeNow() <= maxSize;
    result.fullUntilMs ??= timeOf(item);
    if (item.ref && sizeNow() > 0) result.unfitting[item.id] = sizeNow();
    if (hadCopy) result.removed++;
    if (item.record && !dryRun) attempt(item, () => removeFolder(item.folder));
    item.record = undefined;
  }
  context.progress("Archiving sessions", items.length, items.length);
  for (const item of items) {
    const advice = item.fault?.isDamage === false ? "" : ` To give it up: agentcron archive --forget ${item.id}`;
    result.problems.push(...faultsOf(item).map((fault) => fault + advice));
  }
  return result;
}

const timeOf = ({ ref, record }: Item) => ref?.modifiedMs ?? record?.modifiedMs ?? 0;

/** A parent counts as newer than its forks, which cannot be resumed without it. */
function newestFirst(items: Item[], updates: ReadonlyMap<Item, Update | undefined>): Item[] {
  const times = new Map(items.map((item) => [item.id, timeOf(item)]));
  for (const item of items) {
    const planned = updates.get(item)?.copies.flatMap(({ needs }) => needs.parents ?? []) ?? [];
    for (const id of [...planned, ...(item.record?.parents ?? [])])
      times.set(id, Math.max(times.get(id) ?? 0, timeOf(item) + 1));
  }
  return items.toSorted((a, b) => (times.get(b.id) ?? 0) - (times.get(a.id) ?? 0) || timeOf(a) - timeOf(b));
}
