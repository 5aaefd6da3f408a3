import { checkOutsideVault, chooseDir, introduceArchive } from "../../src/archive/location.ts";
import { listEntries } from "../../src/archive/record.ts";
import { removeAbandonedUnpacks } from "../../src/archive/sessions.ts";
import { checkMounted, noteInUse, readArchiveState, writeArchiveState } from "../../src/archive/state.ts";
import { failureOf, tolerate } from "../../src/base/errors.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { createSessionExcluder } from "../../src/catalog/exclude.ts";
import { listSessions } from "../../src/catalog/list.ts";
import type { WorkContext } from "../../src/context.ts";
import type { JobResult } from "../../src/job.ts";
import { answersQuickly } from "../../src/os/exec.ts";
import type { Options } from "./options.ts";
import { dueForCheck, faultsOf, type Item, sizeOfItems, surveyArchive } from "./survey.ts";
import { sweep } from "./sweep.ts";
import { withArchive } from "./turns.ts";
import { planUpdate } from "./update.ts";

const NO_SESSIONS = "No sessions to archive";
const NOTHING_NEW = "Nothing new to archive";

export async function runArchive(context: WorkContext, options: Options): Promise<JobResult> {
  const { settings, dryRun, log } = context;
  const dir = chooseDir(settings, options);
  checkOutsideVault(dir, settings);
  checkMounted(dir, settings);
  const startedMs = Date.now();
  const listing = listSessions(settings.sources);
  const hasWork = listing.sessions.some(({ store }) => store.filesToResume) || listEntries(dir).length > 0;
  if (!hasWork && listing.problems.length === 0) return { summary: NO_SESSIONS, unchanged: true };

  const archiveAll = async (keepTurn = () => {}) => {
    const items = surveyArchive(dir, listing.sessions);
    if (!dryRun) removeAbandonedUnpacks();
    const state = readArchiveState(dir);
    const catalog = openCatalog({ ...context, settings: { ...settings, archiveDir: dir } }, dryRun);
    const isExcluded = createSessionExcluder(catalog, settings.exclude);
    const setup = { context, catalog, isExcluded, maxSize: options.maxSize, state, startedMs, keepTurn };
    const swept = await sweep(items, setup).finally(() => catalog.save());
    const problems = [...listing.problems, ...swept.problems];
    const remember = () => {
      if (JSON.stringify(swept.next) !== JSON.stringify(state)) writeArchiveState(dir, swept.next);
      noteInUse(dir, settings);
    };
    if (!dryRun) tolerate(remember, (reason) => problems.push(reason));

    const changes = describeChanges(swept, dryRun);
    const remark = state || dryRun ? undefined : introduceArchive(dir, settings.home);
    if (problems.length === 0) return { summary: changes ?? NOTHING_NEW, remark, unchanged: !changes };
    throw failureOf(problems, changes ? [changes] : [], log);
  };
  return dryRun ? archiveAll() : withArchive(dir, context, archiveAll);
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
  const bytes = sizeOfItems(items);
  const needsWork = (item: Item) => faultsOf(item).length > 0 || planUpdate(item, settings.sources);
  if (problems.length + dueForCheck(items).length > 0 || bytes > options.maxSize || items.some(needsWork))
    return undefined;
  if (items.length === 0) return NO_SESSIONS;
  return readArchiveState(dir)?.bytes === bytes ? NOTHING_NEW : undefined;
}

function describeChanges({ copied, removed, lost, next }: Awaited<ReturnType<typeof sweep>>, dryRun: boolean) {
  if (copied + removed === 0) return undefined;
  const loss = lost > 0 ? ` (${plural(lost, "only copy", "only copies")})` : "";
  const removal = `${plural(removed, "old copy", "old copies")}${loss}`;
  if (copied === 0) return dryRun ? `Would remove ${removal}` : `Removed ${removal}; ${formatSize(next.bytes)} in all`;
  const work = plural(copied, "session") + (removed > 0 ? `, and ${dryRun ? "remove" : "removed"} ${removal}` : "");
  return dryRun ? `Would archive ${work}` : `Archived ${work}; ${formatSize(next.bytes)} in all`;
}
