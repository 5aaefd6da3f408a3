import path from "node:path";
import { agentOf } from "../../src/agents/registry.ts";
import { archiveDirOf } from "../../src/archive/location.ts";
import { DamagedCopy, packedBytes } from "../../src/archive/packed.ts";
import { sizeOf } from "../../src/archive/record.ts";
import { ifReadable } from "../../src/base/errors.ts";
import { groupBy } from "../../src/base/group.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural, sample } from "../../src/base/text.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { createExcluder } from "../../src/catalog/exclude.ts";
import { listSessions } from "../../src/catalog/list.ts";
import type { Check, Settings } from "../../src/job.ts";
import { statIfPresent } from "../../src/os/files.ts";
import { redactorOf } from "../../src/redact/redactor.ts";
import { checkOutsideVault, chooseDir } from "./dir.ts";
import { listSetAside } from "./folders.ts";
import type { Options } from "./options.ts";
import { describeFullness, readArchiveState } from "./state.ts";
import { faultsOf, type Item, surveyArchive } from "./survey.ts";

const name = "archive";

export function checkArchive(settings: Settings, options: Options): Check[] {
  const dir = chooseDir(settings, options);
  checkOutsideVault(dir, settings);
  const items = surveyArchive(dir, []).filter(({ record }) => !record?.forgotten);
  const bytes = items.reduce((sum, { record }) => sum + (record ? sizeOf(record) : 0), 0);
  const room = `${formatSize(bytes)} of ${formatSize(options.maxSize)}`;
  const checks: Check[] = [
    {
      name,
      status: "ok",
      message: `${plural(items.length, "session")} in ${abbreviateHome(dir, settings.home)}, ${room}`,
    },
  ];
  const fullness = describeFullness(readArchiveState(dir), options);
  if (fullness) checks.push({ name, status: "warn", message: fullness, fix: 'Raise its "maxSize" to keep more.' });
  const faults = items.flatMap((item) => [...faultsOf(item), ...findCutFiles(item)].slice(0, 1));
  if (faults.length > 0) {
    const fix = "Restore it from a backup, or rescue what `zcat` can read and run `agentcron archive --forget ID`.";
    checks.push({ name, status: "fail", message: sample(faults), fix });
  }
  const aside = listSetAside(dir);
  if (aside.length > 0) {
    const fix = "New copies were made. Delete these unless the transcripts have lost rows that they hold.";
    checks.push({ name, status: "warn", message: `Set aside as damaged: ${sample(aside)}`, fix });
  }
  return [...checks, ...checkExcluded(settings, items)];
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
  return [
    ...(losses.length > 0 ? [{ name, status: "warn", message, fix } as const] : []),
    ...checkExcluded(settings, items),
  ];
}

function findCutFiles({ folder, record }: Item): string[] {
  return (record?.files ?? []).flatMap((version) => {
    const file = path.join(folder, version.packedPath);
    const isWhole = (statIfPresent(file)?.size ?? -1) >= packedBytes(version);
    return isWhole ? [] : new DamagedCopy(file, "it is missing or cut short").message;
  });
}

function checkExcluded(settings: Settings, items: Item[]): Check[] {
  if (settings.exclude.length === 0) return [];
  const catalog = openCatalog({ settings, redact: redactorOf(settings) }, true);
  const isExcluded = createExcluder(settings.exclude);
  const held = new Set(items.flatMap(({ id, record }) => (record?.files.length ? id : [])));
  const covered = catalog.listing.sessions
    .filter((ref) => held.has(ref.id) && ifReadable(() => isExcluded(catalog.describe(ref).facts.directories)))
    .map(({ id }) => id);
  if (covered.length === 0) return [];
  const message = `"exclude" now covers ${plural(covered.length, "session")} archived earlier: ${sample(covered)}`;
  return [{ name, status: "warn", message, fix: "Remove each with `agentcron archive --forget ID` if it should go." }];
}
