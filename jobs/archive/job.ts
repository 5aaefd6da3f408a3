import { introduceArchive } from "../../src/archive/location.ts";
import { checkMounted, noteInUse } from "../../src/archive/mounted.ts";
import { sizeOf } from "../../src/archive/record.ts";
import { removeAbandonedUnpacks } from "../../src/archive/sessions.ts";
import { type ArchiveState, readArchiveState, writeArchiveState } from "../../src/archive/state.ts";
import { describeError, failureOf, isExpected } from "../../src/base/errors.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { listSessions } from "../../src/catalog/list.ts";
import type { WorkContext } from "../../src/context.ts";
import type { JobResult } from "../../src/job.ts";
import { answersQuickly } from "../../src/os/exec.ts";
import { resourceLockFolder, withLock } from "../../src/os/lock.ts";
import { checkOutsideVault, chooseDir } from "./dir.ts";
import { prepareArchive } from "./folders.ts";
import type { Options } from "./options.ts";
import { faultsOf, type Item, surveyArchive } from "./survey.ts";
import { type Sweep, sweep } from "./sweep.ts";
import { planUpdate } from "./update.ts";
import { dueForCheck } from "./verify.ts";

const NO_SESSIONS = "No sessions to archive";
const NOTHING_NEW = "Nothing new to archive";

export function runArchive(context: WorkContext, options: Options): Promise<JobResult> {
  const dir = chooseDir(context.settings, options);
  const work = () => archiveAll(context, dir, options);
  return context.dryRun ? work() : withLock(resourceLockFolder(dir), context, work);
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
  return items.length === 0 ? NO_SESSIONS : NOTHING_NEW;
}

async function archiveAll(context: WorkContext, dir: string, { maxSize }: Options): Promise<JobResult> {
  const { settings, dryRun, log } = context;
  checkOutsideVault(dir, settings);
  checkMounted(dir, settings);
  const listing = listSessions(settings.sources);
  const items = surveyArchive(dir, listing.sessions);
  if (items.length + listing.problems.length === 0) return { summary: NO_SESSIONS, unchanged: true };
  if (!dryRun) {
    prepareArchive(dir);
    removeAbandonedUnpacks();
  }

  const state = readArchiveState(dir);
  const catalog = openCatalog(context, dryRun);
  const swept = await sweep(items, { context, catalog, maxSize, unfitting: state?.unfitting ?? {} });
  catalog.save();
  const problems = [...listing.problems, ...swept.problems];
  try {
    const next = nextState(state, swept, maxSize);
    if (!dryRun && JSON.stringify(next) !== JSON.stringify(state)) writeArchiveState(dir, next);
    if (!dryRun) noteInUse(dir, settings);
  } catch (error) {
    if (!isExpected(error)) throw error;
    problems.push(describeError(error));
  }

  const changes = describeChanges(swept, dryRun);
  const introduction = state || dryRun ? "" : `. ${introduceArchive(dir, settings.home)}`;
  if (problems.length === 0) return { summary: (changes ?? NOTHING_NEW) + introduction, unchanged: !changes };
  throw failureOf(problems, changes ? [changes] : [], log);
}

function nextState(state: ArchiveState | undefined, swept: Sweep, maxSize: number): ArchiveState {
  const earlier = state?.full?.maxSize === maxSize ? state.full : undefined;
  const { removed = 0, untilMs = 0 } = earlier ?? {};
  const full =
    swept.fullUntilMs === undefined
      ? earlier
      : { maxSize, removed: removed + swept.removed, untilMs: Math.max(untilMs, swept.fullUntilMs) };
  return { createdMs: state?.createdMs ?? Date.now(), unfitting: swept.unfitting, full };
}

function describeChanges({ copied, removed, bytes }: Sweep, dryRun: boolean): string | undefined {
  if (copied + removed === 0) return undefined;
  const removal =
    removed > 0 ? `, and ${dryRun ? "remove" : "removed"} ${plural(removed, "old copy", "old copies")}` : "";
  const work = `${plural(copied, "session")}${removal}`;
  return dryRun ? `Would archive ${work}` : `Archived ${work}; ${formatSize(bytes)} in all`;
}
