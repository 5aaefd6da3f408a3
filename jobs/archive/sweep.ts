// One pass over all sessions: each is brought up to date, if `maxSize` has room for it or room can be made.

import { type SessionRecord, sizeOf } from "../../src/archive/record.ts";
import type { ArchiveState } from "../../src/archive/state.ts";
import { attemptStep } from "../../src/base/errors.ts";
import { sumOf } from "../../src/base/group.ts";
import { removeTree } from "../../src/os/files.ts";
import { inheritFromForks, type Removal } from "./eviction.ts";
import { isSuperseded, setAside } from "./folders.ts";
import { openRoom, type RoomSetup } from "./room.ts";
import { dueForCheck, faultsOf, type Item, verify } from "./survey.ts";
import { applyUpdate, isUpdateExcluded, planUpdate, type Update, unpackedSizeOf } from "./update.ts";

interface SweepSetup extends RoomSetup {
  /** What the last run left. */
  state: ArchiveState | undefined;
  /** From before the sessions were listed. */
  startedMs: number;
  keepTurn(): void;
}

export async function sweep(items: Item[], setup: SweepSetup) {
  const { context, catalog, isExcluded, maxSize, state, startedMs } = setup;
  const { settings, dryRun, log } = context;
  const problems: string[] = [];
  let canWrite = true;
  const attempt = async ({ ref, folder }: Item, step: () => unknown) => {
    setup.keepTurn();
    const report = (reason: string) => problems.push(`${ref?.path ?? folder} was not archived. ${reason}`);
    if (!(await attemptStep(context, step, report))) canWrite = false;
  };

  for (const item of dryRun ? [] : dueForCheck(items)) await attempt(item, () => canWrite && verify(item));
  /** The sessions that have changed and are not copied yet. */
  const updates = new Map<Item, Update>();
  for (const item of items.filter(({ ref, fault }) => ref && (!fault || fault.isDamage))) {
    await attempt(item, () => {
      const update = planUpdate(item, settings.sources);
      if (update) updates.set(item, update);
      item.parents = update?.copies.flatMap(({ needs }) => needs.parents ?? []);
    });
  }

  const room = openRoom(items, setup);
  // A session with no transcript is never offered again, so its size need not be kept.
  const live = new Set(items.flatMap(({ ref }) => ref?.id ?? []));
  const unfitting: ArchiveState["unfitting"] = {};
  let full = state?.full?.maxSize === maxSize ? state.full : undefined;
  const leaveOut = (id: string, bytes: number, saidMs: number) => {
    if (live.has(id)) unfitting[id] ??= bytes;
    full = { maxSize, removed: 0, ...full, untilMs: Math.max(full?.untilMs ?? 0, saidMs) };
  };
  const copy = async (item: Item, update: Update) => {
    if (settings.exclude.length > 0 && isUpdateExcluded(update, catalog, isExcluded)) return;
    // A session that did not fit last time is not packed again only to be refused.
    let bytes = Math.min(state?.unfitting[item.id] ?? 0, room.bytesOf(item.id) + unpackedSizeOf(update));
    let removals: Removal[] | undefined = bytes > 0 ? room.plan({ item, bytes }) : [];
    if (removals && !dryRun) {
      if (item.fault) log.warn(`${item.fault.message} A new copy is made.`);
      const aside = item.fault && setAside(item.folder);
      item.fault = undefined;
      const record = applyUpdate(item, update, (made) => {
        bytes = sizeOf(made.record.files);
        removals = room.plan({ item, bytes, made });
        return removals !== undefined;
      });
      item.record = record ?? item.record;
      if (aside && isSuperseded(aside, item.folder)) removeTree(aside);
      else if (aside) log.warn(`The damaged copy is now ${aside}.`);
    }
    if (!removals) return leaveOut(item.id, bytes, room.weigh(item).saidMs);
    room.resize(item.id, bytes || room.bytesOf(item.id));
    updates.delete(item);
    await room.carryOut(removals);
  };

  // If room may run short, the newest come first, so that nothing goes for a session that another then displaces.
  const queue = [...updates];
  if (room.tally.bytes + sumOf([...updates.values()], unpackedSizeOf) > maxSize) {
    for (const item of items) await attempt(item, () => room.weigh(item));
    const times = new Map(inheritFromForks(items.map(room.weigh)).map((one) => [one.id, one.saidMs]));
    queue.sort(([a], [b]) => (times.get(b.id) ?? 0) - (times.get(a.id) ?? 0));
    await room.carryOut(room.plan());
  }
  for (const [done, [item, update]] of queue.entries()) {
    context.progress("Archiving sessions", done, queue.length);
    if (canWrite) await attempt(item, () => copy(item, update));
  }
  context.progress("Archiving sessions", queue.length, queue.length);

  for (const { id, bytes, saidMs } of room.tally.removed) if (room.bytesOf(id) === 0) leaveOut(id, bytes, saidMs);
  for (const item of items) {
    const advice = item.fault?.isDamage === false ? "" : ` To give it up: agentcron archive --forget ${item.id}`;
    problems.push(...faultsOf(item).map((fault) => fault + advice));
  }
  const { bytes, lost } = room.tally;
  const [copied, removed] = [queue.length - updates.size, room.tally.removed.length];
  full &&= { ...full, removed: full.removed + removed, lost: (full.lost ?? 0) + lost };
  const sweptMs = copied > 0 ? startedMs : (state?.sweptMs ?? startedMs);
  const isBehind = (item: Item) => updates.has(item) && item.ref && item.ref.modifiedMs < sweptMs;
  const differs = (item: Item) => item.record && (isBehind(item) || hasOtherRows(item.record));
  const differing = items.filter(differs).map(({ id }) => id);
  const next = { createdMs: state?.createdMs ?? Date.now(), unfitting, full, bytes, sweptMs, differing };
  return { copied, removed, lost, next, problems };
}

function hasOtherRows(record: SessionRecord): boolean {
  return sumOf(record.files, ({ isTranscript, bytes }) => (isTranscript ? bytes : 0)) > record.bytes;
}
