import { agentOf } from "../../src/agents/registry.ts";
import { archiveDirOf, checkOutsideVault, chooseDir } from "../../src/archive/location.ts";
import { DamagedCopy } from "../../src/archive/packed.ts";
import { listEntries } from "../../src/archive/record.ts";
import { checkMounted, describeState } from "../../src/archive/state.ts";
import { ifReadable } from "../../src/base/errors.ts";
import { groupBy } from "../../src/base/group.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { quoteWord } from "../../src/base/quote.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural, sample } from "../../src/base/text.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { createSessionExcluder } from "../../src/catalog/exclude.ts";
import { listSessions } from "../../src/catalog/list.ts";
import type { Settings } from "../../src/context.ts";
import { type Check, caution, fail, ok } from "../../src/job.ts";
import { realPath, statIfPresent } from "../../src/os/files.ts";
import { redactorOf } from "../../src/redact/redactor.ts";
import { listSetAside } from "./folders.ts";
import type { Options } from "./options.ts";
import { faultsOf, findCutFiles, type Item, sizeOfItems, surveyArchive } from "./survey.ts";

const name = "archive";
const FIX_TRANSCRIPT =
  "Run the archive job, which copies again what the client still has. If that fails, restore the file from a backup and run the job again, or rescue what `gunzip -c` can read and run `agentcron archive --forget ID`.";
const FIX_SIDE_FILE = "Restore it from a backup if you have one. The session resumes without it.";
const FIX_SET_ASIDE = "New copies were made. Delete these unless the transcripts have lost rows that they hold.";

export function checkArchive(settings: Settings, options: Options): Check[] {
  const dir = chooseDir(settings, options);
  checkOutsideVault(dir, settings);
  checkMounted(dir, settings);
  const items = surveyArchive(dir, []).filter(({ record }) => !record?.forgotten);
  const room = `${formatSize(sizeOfItems(items))} of ${formatSize(options.maxSize)}`;
  return [
    ok(name, `${plural(items.length, "session")} in ${abbreviateHome(dir, settings.home)}, ${room}`),
    ...describeState(settings, options).map((fullness) => caution(name, fullness, 'Raise its "maxSize" to keep more.')),
    ...checkDamage(dir, items),
    ...checkPrivacy(dir, items),
    ...checkLeftBehind(dir, settings),
    ...checkExcluded(settings, items),
  ];
}

/** The sessions that their clients will delete. */
export function checkWithoutArchive(settings: Settings): Check[] {
  const sessions = listSessions(settings.sources).sessions.filter(({ store }) => store.filesToResume);
  const losses = [...groupBy(sessions, ({ agent, dir }) => `${agent} ${dir}`).values()].flatMap(([ref, ...others]) => {
    const days = ref && ifReadable(() => agentOf(ref).retention?.(ref.dir))?.days;
    if (!ref || days === undefined) return [];
    return `${agentOf(ref).label} will delete ${plural(others.length + 1, "session")}, each ${plural(days, "day")} after its last use`;
  });
  const message = `It is off, and ${losses.join("; ")}. They cannot be resumed after that.`;
  const fix = 'To keep them, add { type: "archive" } to the config\'s jobs under any name.';
  const items = ifReadable(() => surveyArchive(archiveDirOf(settings), [])) ?? [];
  return [...(losses.length > 0 ? [caution(name, message, fix)] : []), ...checkExcluded(settings, items)];
}

function* checkDamage(dir: string, items: Item[]): Generator<Check> {
  const cutIn = (item: Item) => findCutFiles(item).map((file) => new DamagedCopy(file, "it is missing or cut short"));
  const faults = items.flatMap((item) => faultsOf(item)[0] ?? cutIn(item)[0]?.message ?? []);
  if (faults.length > 0) yield fail(name, sample(faults), FIX_TRANSCRIPT);
  const versions = items.flatMap(({ record }) => record?.files ?? []);
  const sideFaults = versions.flatMap(({ isTranscript, damage }) => (!isTranscript && damage) || []);
  if (sideFaults.length > 0) yield caution(name, sample(sideFaults), FIX_SIDE_FILE);
  const aside = listSetAside(dir);
  if (aside.length > 0) yield caution(name, `Set aside as damaged: ${sample(aside)}`, FIX_SET_ASIDE);
}

/** Copying an archive to a new machine or disk can lose its modes. */
function checkPrivacy(dir: string, items: Item[]): Check[] {
  const isOpen = (folder: string) => ((statIfPresent(folder)?.mode ?? 0) & 0o077) !== 0;
  const open = isOpen(dir) ? items.filter(({ folder }) => isOpen(folder)) : [];
  if (open.length === 0) return [];
  const message = `Other users can read ${plural(open.length, "unredacted copy", "unredacted copies")}`;
  return [caution(name, message, `Run: chmod -R go= ${quoteWord(dir)}/*@*`)];
}

/** Setting `dir` moves nothing, and no command looks for sessions in the old folder. */
function checkLeftBehind(dir: string, { llmDir, archiveDirs = [dir], home }: Settings): Check[] {
  const usual = archiveDirOf({ llmDir });
  if (archiveDirs.some((used) => realPath(used) === realPath(usual))) return [];
  const held = new Set(listEntries(dir).map(({ id }) => id));
  const left = surveyArchive(usual, []).filter(({ id, record }) => !held.has(id) && !record?.forgotten);
  if (left.length === 0) return [];
  const message = `${abbreviateHome(usual, home)} is no longer used, and holds ${plural(left.length, "session")} that the archive lacks`;
  const fix = `To keep them resumable, run: mkdir -p ${quoteWord(dir)} && mv -n ${quoteWord(usual)}/*@* ${quoteWord(dir)}`;
  return [caution(name, message, fix)];
}

function checkExcluded(settings: Settings, items: Item[]): Check[] {
  if (settings.exclude.length === 0) return [];
  const catalog = openCatalog({ settings, redact: redactorOf(settings) }, true);
  const isExcluded = createSessionExcluder(catalog, settings.exclude);
  const held = new Set(items.flatMap(({ id, record }) => (record?.files.length ? id : [])));
  const covered = catalog.listing.sessions
    .filter((ref) => held.has(ref.id) && ifReadable(() => isExcluded(ref)))
    .map(({ id }) => id);
  if (covered.length === 0) return [];
  const message = `"exclude" now covers ${plural(covered.length, "session")} archived earlier: ${sample(covered)}`;
  return [caution(name, message, "Remove each with `agentcron archive --forget ID` if it should go.")];
}
