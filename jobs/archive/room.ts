// Keeps the archive within `maxSize`: weighs the copies for the plan in eviction.ts, and carries that out.

import { agentOf } from "../../src/agents/registry.ts";
import { type ArchivedSession, sizeOf } from "../../src/archive/record.ts";
import { findSuperseded, findUnheld, removeVersions } from "../../src/archive/versions.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { ifReadable } from "../../src/base/errors.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import type { Catalog } from "../../src/catalog/catalog.ts";
import type { SessionExcluder } from "../../src/catalog/exclude.ts";
import type { WorkContext } from "../../src/context.ts";
import type { SessionRef } from "../../src/sessions/session.ts";
import { type Copy, planEviction, type Removal } from "./eviction.ts";
import { removeFolder } from "./folders.ts";
import type { Item } from "./survey.ts";

/** For this long before its client deletes a session, its copy counts as the only one. */
const LAST_CHANCE_MS = 3 * DAY_MS;

export interface RoomSetup {
  context: WorkContext;
  catalog: Catalog;
  isExcluded: SessionExcluder;
  maxSize: number;
}

export class Room {
  /** What the archive holds. */
  bytes = 0;
  /** The copies that were removed, and how many of them were only copies. */
  readonly removed: Copy[] = [];
  lost = 0;
  readonly #items: Map<string, Item>;
  /** As they were listed before anything was removed. */
  readonly #refs: Catalog["listed"];
  readonly #parents: Set<string>;
  readonly #setup: RoomSetup;
  readonly #sizes = new Map<string, number>();
  readonly #weighed = new Map<string, Copy>();
  /** The last plain newcomer that was refused. One that is older and no smaller needs no plan of its own. */
  #refused: Copy | undefined;

  constructor(items: Item[], setup: RoomSetup) {
    this.#items = new Map(items.map((item) => [item.id, item]));
    this.#refs = setup.catalog.listed;
    this.#parents = new Set(items.flatMap(({ record, parents = [] }) => [...parents, ...(record?.parents ?? [])]));
    this.#setup = setup;
    for (const { id, record } of items) this.resize(id, sizeOf(record?.files));
  }

  resize(id: string, bytes: number): void {
    this.bytes += bytes - this.sizeOf(id);
    this.#sizes.set(id, bytes);
    this.#weighed.delete(id);
    this.#refused = undefined;
  }

  sizeOf(id: string): number {
    return this.#sizes.get(id) ?? 0;
  }

  /** Reads the session, so it is only asked when room is short. */
  weigh(item: Item): Copy {
    const { id, folder, record } = item;
    const copy = this.#weighed.get(id) ?? this.#weigh(item, record && { folder, record });
    this.#weighed.set(id, copy);
    return copy;
  }

  /** What must go, if `wanted` is to have a copy of that size. Undefined if it cannot have one. */
  plan(wanted?: { item: Item; bytes: number; made?: ArchivedSession }): Removal[] | undefined {
    const { maxSize } = this.#setup;
    if (this.bytes + (wanted ? wanted.bytes - this.sizeOf(wanted.item.id) : 0) <= maxSize) return [];
    const weighAll = () => [...this.#items.values()].flatMap((item) => (item === wanted?.item ? [] : this.weigh(item)));
    if (!wanted) return planEviction(weighAll(), maxSize);
    const { item, bytes, made } = wanted;
    const newcomer = { ...(made ? this.#weigh(item, made) : this.weigh(item)), bytes };
    const isPlain = !item.record && !newcomer.isOnly && !this.#parents.has(item.id);
    if (isPlain && this.#refused && newcomer.saidMs <= this.#refused.saidMs && bytes >= this.#refused.bytes)
      return undefined;
    const removals = planEviction([...weighAll(), newcomer], maxSize, item.id);
    if (isPlain && !removals) this.#refused = newcomer;
    return removals;
  }

  async carryOut(removals: Removal[] = []): Promise<void> {
    const { dryRun } = this.#setup.context;
    const itemOf = ({ id }: Removal) => this.#items.get(id) as Item;
    const lost = removals
      .filter(({ what }) => what === "copy")
      .map(itemOf)
      .filter(holdsOnlyRows);
    // The notice comes first, so that a kill can repeat it but never swallow it.
    if (lost.length > 0) await this.#announce(lost);
    for (const removal of removals) {
      const item = itemOf(removal);
      const { id, folder, record } = item;
      if (removal.what === "copy") {
        this.removed.push(this.weigh(item));
        if (lost.includes(item)) this.lost++;
        if (!dryRun) removeFolder(folder);
        item.record = undefined;
      } else if (record && !dryRun) removeVersions({ folder, record }, findSuperseded({ folder, record }));
      this.resize(id, this.sizeOf(id) - removal.bytes);
    }
  }

  #weigh(item: Item, session: ArchivedSession | undefined): Copy {
    const { catalog } = this.#setup;
    const { id, ref } = item;
    const known = this.#refs.get(id);
    const saidMs = known && ifReadable(() => catalog.describe(catalog.settle(known)).facts.updatedMs);
    return {
      id,
      bytes: this.sizeOf(id),
      supersededBytes: session ? sizeOf(findSuperseded(session)) : 0,
      isOnly: (session && holdsOnlyRows({ ...item, ...session })) || (ref !== undefined && isAboutToExpire(ref)),
      saidMs: saidMs ?? ref?.modifiedMs ?? session?.record.modifiedMs ?? 0,
      parents: [...(session?.record.parents ?? []), ...(item.parents ?? [])],
    };
  }

  async #announce(lost: Item[]): Promise<void> {
    const { context, isExcluded, maxSize } = this.#setup;
    const names = lost.map(({ id }) => {
      const ref = this.#refs.get(id);
      return ref && ifReadable(() => isExcluded(ref)) !== false ? "an excluded session" : id;
    });
    const message = `To stay within its maxSize of ${formatSize(maxSize)}, the archive ${context.dryRun ? "would remove" : "removed"} the only copy of ${plural(lost.length, "session")}. Raise "maxSize" to keep more. No longer resumable: ${names.join(", ")}`;
    context.log.warn(message);
    if (!context.dryRun) await context.notify("archive_full", message);
  }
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
