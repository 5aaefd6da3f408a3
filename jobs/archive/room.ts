// Keeps the archive within `maxSize`: weighs the copies for the plan in eviction.ts, and carries that out.

import { agentOf } from "../../src/agents/registry.ts";
import { type ArchivedSession, sizeOf } from "../../src/archive/record.ts";
import { findSuperseded, findUnheld, removeVersions } from "../../src/archive/versions.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { ifReadable } from "../../src/base/errors.ts";
import { getOrMake } from "../../src/base/group.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import type { Catalog } from "../../src/catalog/catalog.ts";
import type { SessionExcluder } from "../../src/catalog/exclude.ts";
import type { WorkContext } from "../../src/context.ts";
import type { SessionRef } from "../../src/sessions/session.ts";
import { type Copy, planEviction, type Removal } from "./eviction.ts";
import { removeFolder } from "./folders.ts";
import { type Item, sizeOfItems } from "./survey.ts";

/** For this long before its client deletes a session, its copy counts as the only one. */
const LAST_CHANCE_MS = 3 * DAY_MS;

export interface RoomSetup {
  context: WorkContext;
  catalog: Catalog;
  isExcluded: SessionExcluder;
  maxSize: number;
}

export function openRoom(items: Item[], { context, catalog, isExcluded, maxSize }: RoomSetup) {
  const { dryRun } = context;
  const itemsById = new Map(items.map((item) => [item.id, item]));
  /** As they were listed before anything was removed. */
  const refs = catalog.listed;
  const parentIds = new Set(items.flatMap(({ record, parents = [] }) => [...parents, ...(record?.parents ?? [])]));
  const sizes = new Map(items.map(({ id, record }) => [id, sizeOf(record?.files)]));
  const weighed = new Map<string, Copy>();
  /** What the archive holds, the copies that were removed, and how many of them were only copies. */
  const tally = { bytes: sizeOfItems(items), removed: [] as Copy[], lost: 0 };
  /** The last plain newcomer that was refused. One that is older and no smaller needs no plan of its own. */
  let refused: Copy | undefined;

  const bytesOf = (id: string) => sizes.get(id) ?? 0;
  /** Reads the session, so it is only asked when room is short. */
  const weigh = (item: Item) => getOrMake(weighed, item.id, () => weighAfresh(item));

  function resize(id: string, bytes: number): void {
    tally.bytes += bytes - bytesOf(id);
    sizes.set(id, bytes);
    weighed.delete(id);
    refused = undefined;
  }

  /** What must go, if `wanted` is to have a copy of that size. Undefined if it cannot have one. */
  function plan(wanted?: { item: Item; bytes: number; made?: ArchivedSession }): Removal[] | undefined {
    if (!wanted) return tally.bytes <= maxSize ? [] : planEviction(items.map(weigh), maxSize);
    const { item, bytes, made } = wanted;
    if (tally.bytes + bytes - bytesOf(item.id) <= maxSize) return [];
    const newcomer = { ...(made ? weighAfresh({ ...item, ...made }) : weigh(item)), bytes };
    const isPlain = !item.record && !newcomer.isOnly && !parentIds.has(item.id);
    if (isPlain && refused && newcomer.saidMs <= refused.saidMs && bytes >= refused.bytes) return undefined;
    const others = items.filter((other) => other !== item);
    const removals = planEviction([...others.map(weigh), newcomer], maxSize, item.id);
    if (isPlain && !removals) refused = newcomer;
    return removals;
  }

  async function carryOut(removals: Removal[] = []): Promise<void> {
    const itemOf = ({ id }: Removal) => itemsById.get(id) as Item;
    const lost = removals.filter((removal) => removal.what === "copy" && holdsOnlyRows(itemOf(removal)));
    // The notice comes first, so that a kill can repeat it but never swallow it.
    if (lost.length > 0) await announce(lost);
    for (const removal of removals) {
      const item = itemOf(removal);
      const { id, folder, record } = item;
      if (removal.what === "copy") {
        tally.removed.push(weigh(item));
        if (lost.includes(removal)) tally.lost++;
        if (!dryRun) removeFolder(folder);
        item.record = undefined;
      } else if (record && !dryRun) removeVersions({ folder, record }, findSuperseded({ folder, record }));
      resize(id, bytesOf(id) - removal.bytes);
    }
  }

  function weighAfresh(item: Item): Copy {
    const { id, ref, folder, record } = item;
    const known = refs.get(id);
    const saidMs = known && ifReadable(() => catalog.describe(catalog.settle(known)).facts.updatedMs);
    return {
      id,
      bytes: bytesOf(id),
      supersededBytes: record ? sizeOf(findSuperseded({ folder, record })) : 0,
      isOnly: (record && holdsOnlyRows(item)) || (ref !== undefined && isAboutToExpire(ref)),
      saidMs: saidMs ?? ref?.modifiedMs ?? record?.modifiedMs ?? 0,
      parents: [...(record?.parents ?? []), ...(item.parents ?? [])],
    };
  }

  async function announce(lost: Removal[]): Promise<void> {
    const names = lost.map(({ id }) => {
      const ref = refs.get(id);
      return ref && ifReadable(() => isExcluded(ref)) !== false ? "an excluded session" : id;
    });
    const message = `To stay within its maxSize of ${formatSize(maxSize)}, the archive ${dryRun ? "would remove" : "removed"} the only copy of ${plural(lost.length, "session")}. Raise "maxSize" to keep more. No longer resumable: ${names.join(", ")}`;
    context.log.warn(message);
    if (!dryRun) await context.notify("archive_full", message);
  }

  return { tally, bytesOf, weigh, resize, plan, carryOut };
}

/** A transcript that cannot be looked at may lack anything. */
function holdsOnlyRows({ folder, record, ref }: Item): boolean {
  if (!record || !ref) return true;
  const session = { folder, record };
  const unheld = ifReadable(() => findUnheld(session, [ref, ...(ref.copies ?? [])]));
  const superseded = unheld?.length ? findSuperseded(session) : [];
  return unheld?.some((version) => !superseded.includes(version)) ?? true;
}

/** Without this, an archive that is full of old only copies would never keep a new session until it is needed. */
function isAboutToExpire(ref: SessionRef): boolean {
  const days = ifReadable(() => agentOf(ref).retention?.(ref.dir))?.days ?? Number.POSITIVE_INFINITY;
  const leftMs = ref.modifiedMs + days * DAY_MS - Date.now();
  return leftMs > 0 && leftMs < LAST_CHANCE_MS;
}
