import { introduceArchive } from "../../src/archive/location.ts";
import { checkMounted, noteInUse } from "../../src/archive/mounted.ts";
import { listEntries, type SessionRecord, sizeOf } from "../../src/archive/record.ts";
import { removeAbandonedUnpacks } from "../../src/archive/sessions.ts";
import { type ArchiveState, readArchiveState, writeArchiveState } from "../../src/archive/state.ts";
import { describeError, failureOf, isExpected } from "../../src/base/errors.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { createSessionExcluder } from "../../src/catalog/exclude.ts";
import { type Listing, listSessions } from "../../src/catalog/list.ts";
import type { WorkContext } from "../../src/context.ts";
import type { JobResult } from "../../src/job.ts";
import { answersQuickly } from "../../src/os/exec.ts";
import { checkOutsideVault, chooseDir } from "./dir.ts";
import type { Options } from "./options.ts";
import { faultsOf, type Item, surveyArchive } from "./survey.ts";
import { type Sweep, sweep } from "./sweep.ts";
import { withArchive } from "./turns.ts";
import { planUpdate } from "./update.ts";
import { dueForCheck } from "./verify.ts";

const NO_SESSIONS = "No sessions to archive";
const NOTHING_NEW = "Nothing new to archive";

export async function runArchive(context: WorkContext, options: Options): Promise<JobResult> {
  const { settings, dryRun } = context;
  const dir = chooseDir(settings, options);
  checkOutsideVault(dir, settings);
  checkMounted(dir, settings);
  const startedMs = Date.now();
  const listing = listSessions(settings.sources);
  const hasWork = listing.sessions.some(({ store }) => store.filesToResume) || listEntries(dir).length > 0;
  if (!hasWork && listing.problems.length === 0) return { summary: NO_SESSIONS, unchanged: true };
  const work = (keepTurn = () => {}) => archiveAll(context, { ...options, dir, listing, startedMs, keepTurn });
  return dryRun ? work() : withArchive(dir, context, work);
}

interface Run extends Options {
  dir: string;
  listing: Listing;
  startedMs: number;
  keepTurn(): void;
}

/** Only for the plain case: every session has a sound copy, which needs no check, and all of them fit. */
export async function whyNothingToArchive(context: WorkContext, options: Options): Promise<string | undefined> {
  const { settings, signal } = context;
  const dir = chooseDir(settings, options);
  if (!(await answersQuickly([dir, ...settings.sources.map((source) => source.dir)], signal))) return undefined;
  checkOutsideVault(dir, settings);
  checkMounted(dir, settings);
  const { sessions, problems } = listSessions(settings.sources);
  const items = surveyArchive(dir, sessions);
  const bytes = items.reduce((sum, { record }) => sum + (record ? sizeOf(record) : 0), 0);
  const needsWork = (item: Item) => faultsOf(item).length > 0 || planUpdate(item, settings.sources);
  if (problems.length + dueForCheck(items).length > 0 || bytes > options.maxSize || items.some(needsWork))
    return undefined;
  if (items.length === 0) return NO_SESSIONS;
  return readArchiveState(dir)?.bytes === bytes ? NOTHING_NEW : undefined;
}

async function archiveAll(context: WorkContext, run: Run): Promise<JobResult> {
  const { settings, dryRun, log } = context;
  const { dir, listing, maxSize, keepTurn } = run;
  const items = surveyArchive(dir, listing.sessions);
  if (!dryRun) removeAbandonedUnpacks();
  const state = readArchiveState(dir);
  const catalog = openCatalog({ ...context, settings: { ...settings, archiveDir: dir } }, dryRun);
  const isExcluded = createSessionExcluder(catalog, settings.exclude);
  const setup = { context, catalog, isExcluded, maxSize, keepTurn, unfitting: state?.unfitting ?? {} };
  const swept = await sweep(items, setup).finally(() => catalog.save());
  const problems = [...listing.problems, ...swept.problems];
  try {
    const next = nextState(state, { swept, items }, run);
    if (!dryRun && JSON.stringify(next) !== JSON.stringify(state)) writeArchiveState(dir, next);
    if (!dryRun) noteInUse(dir, settings);
  } catch (error) {
    if (!isExpected(error)) throw error;
    problems.push(describeError(error));
  }

  const changes = describeChanges(swept, dryRun);
  const remark = state || dryRun ? undefined : introduceArchive(dir, settings.home);
  if (problems.length === 0) return { summary: changes ?? NOTHING_NEW, remark, unchanged: !changes };
  throw failureOf(problems, changes ? [changes] : [], log);
}

function nextState(
  state: ArchiveState | undefined,
  { swept, items }: { swept: Sweep; items: Item[] },
  { maxSize, startedMs }: Run,
): ArchiveState {
  const earlier = state?.full?.maxSize === maxSize ? state.full : undefined;
  const { removed = 0, lost = 0, untilMs = 0 } = earlier ?? {};
  const full =
    swept.fullUntilMs === undefined
      ? earlier
      : {
          maxSize,
          removed: removed + swept.removed,
          lost: lost + swept.lost,
          untilMs: Math.max(untilMs, swept.fullUntilMs),
        };
  const sweptMs = swept.copied > 0 ? startedMs : (state?.sweptMs ?? startedMs);
  const isBehind = ({ id, ref }: Item) => ref && ref.modifiedMs < sweptMs && swept.behind.has(id);
  const mayDiffer = (item: Item) => item.record && (isBehind(item) || hasOtherRows(item.record));
  return {
    createdMs: state?.createdMs ?? Date.now(),
    unfitting: swept.unfitting,
    full,
    bytes: swept.bytes,
    sweptMs,
    differing: items.filter(mayDiffer).map(({ id }) => id),
  };
}

function hasOtherRows(record: SessionRecord): boolean {
  return record.files.reduce((sum, { isTranscript, bytes }) => sum + (isTranscript ? bytes : 0), 0) > record.bytes;
}

function describeChanges({ copied, removed, lost, bytes }: Sweep, dryRun: boolean): string | undefined {
  if (copied + removed === 0) return undefined;
  const loss = lost > 0 ? ` (${plural(lost, "only copy", "only copies")})` : "";
  const removal = `${plural(removed, "old copy", "old copies")}${loss}`;
  if (copied === 0) return dryRun ? `Would remove ${removal}` : `Removed ${removal}; ${formatSize(bytes)} in all`;
  const work = plural(copied, "session") + (removed > 0 ? `, and ${dryRun ? "remove" : "removed"} ${removal}` : "");
  return dryRun ? `Would archive ${work}` : `Archived ${work}; ${formatSize(bytes)} in all`;
}
