import fs from "node:fs";
import { agentOf, MODEL_EXAMPLE } from "../../src/agents/registry.ts";
import { describeSources } from "../../src/agents/sources.ts";
import { describeError, errorCode, ifReadable, isExpected } from "../../src/base/errors.ts";
import { abbreviateHome, ancestry } from "../../src/base/paths.ts";
import { listOf, plural, sample } from "../../src/base/text.ts";
import { type Catalog, openCatalog } from "../../src/catalog/catalog.ts";
import { createExcluder, directoriesOf } from "../../src/catalog/exclude.ts";
import { type Listing, listUnread } from "../../src/catalog/list.ts";
import type { Settings } from "../../src/context.ts";
import { type Check, caution, fail, ok } from "../../src/job.ts";
import { Ledger } from "../../src/notes/ledger.ts";
import { openNoteStore } from "../../src/notes/saver.ts";
import { listFolder } from "../../src/os/files.ts";
import { redactorOf } from "../../src/redact/redactor.ts";
import type { SessionRef, Source } from "../../src/sessions/session.ts";
import { isConflictCopy } from "../../src/vault/names.ts";
import { readNoteFacts } from "../../src/vault/note-facts.ts";
import type { NoteStore } from "../../src/vault/note-store.ts";
import { readHead } from "../../src/vault/scan.ts";
import { checkHoldsFiles, checkVault } from "../../src/vault/vault.ts";
import type { SaveOptions } from "./options.ts";

/** Under this, a machine left off over a holiday can lose sessions that were never saved. */
const SAFE_RETENTION_DAYS = 30;
const NEW_RULES: Check = caution(
  "redaction",
  "The redaction rules have changed since some notes were saved",
  "Run `agentcron save --scrub` to apply them to those notes. --dry-run shows what it would change.",
);

export async function checkSessionSave(settings: Settings, options: SaveOptions): Promise<Check[]> {
  const catalog = openCatalog({ settings, redact: redactorOf(settings) }, true);
  const ledger = new Ledger(settings, options, { warn() {}, readOnly: true });
  const vault = checkVaultAccess(settings, ledger);
  const store = vault.status === "ok" ? openNoteStore(settings, options, true) : undefined;
  return [
    vault,
    checkTranscripts(settings, catalog.listing, ledger),
    ...listUnread(settings.sources, settings.home).map(({ message, fix }) => caution("transcripts", message, fix)),
    ...settings.sources.flatMap((source) => checkRetention(source, settings.home)),
    ...(store ? checkCopies(store) : []),
    ...(store && settings.exclude.length > 0 ? checkExcluded(settings, catalog, store) : []),
    ...(ledger.hasNotes && ledger.hasNewRules ? [NEW_RULES] : []),
    ...(options.brief === "model" ? [checkBriefs(settings, ledger)] : []),
  ];
}

function checkVaultAccess(settings: Settings, ledger: Ledger): Check {
  const name = "vault";
  const shown = abbreviateHome(settings.vault, settings.home);
  const folder = ancestry(settings.vault).find(fs.existsSync) ?? settings.vault;
  try {
    checkVault(settings);
    if (ledger.hasNotes) checkHoldsFiles(settings);
    listFolder(folder);
    fs.accessSync(folder, fs.constants.W_OK);
    return ok(name, `${shown} ${folder === settings.vault ? "is writable" : "will be made by the first save"}`);
  } catch (error) {
    if (!isExpected(error)) throw error;
    const fixes: Record<string, string> = {
      EACCES: `Make it writable (chmod u+rwx ${folder}), or set "vault" to another folder.`,
      EPERM: "On macOS, move the vault out of Documents, Desktop and iCloud Drive, or give node Full Disk Access.",
    };
    const fix = fixes[errorCode(error) ?? ""] ?? 'Mount the vault for writing, or set "vault" to another folder.';
    return fail(name, `${shown} cannot be written. ${describeError(error)}`, fix);
  }
}

function checkTranscripts(settings: Settings, { sessions, problems }: Listing, ledger: Ledger): Check {
  const name = "transcripts";
  if (problems.length > 0) return fail(name, sample(problems), "Make them readable for this user.");
  const odd = sessions.flatMap(({ id, path: file }) => {
    const { puzzling, skippedLines, unknownWrappers } = ledger.entries.get(id) ?? {};
    const faults = [
      puzzling && "replies but no prompt",
      skippedLines && plural(skippedLines, "unreadable line"),
      unknownWrappers && `a prompt in the unknown wrapper ${listOf(unknownWrappers)}`,
    ].filter(Boolean);
    return faults.length > 0 ? `${abbreviateHome(file, settings.home)} (${faults.join(", ")})` : [];
  });
  if (odd.length === 0) {
    const used = [...new Set(sessions.map(({ dir }) => abbreviateHome(dir, settings.home)))].sort();
    const where = listOf(used) || describeSources(settings);
    return ok(name, `${plural(sessions.length, "transcript")} in ${where}`);
  }
  const fix = "A crash can tear a line, and the rest is saved. If new sessions keep showing here, upgrade agentcron.";
  return caution(name, `Not fully understood: ${sample(odd)}`, fix);
}

function checkRetention({ agent, dir }: Source, home: string): Check | [] {
  const retention = fs.existsSync(dir) ? agentOf({ agent }).retention?.(dir) : undefined;
  if (!retention) return [];
  const { days, setting, file } = retention;
  const message = `${agentOf({ agent }).label} deletes transcripts after ${plural(days, "day")} (${setting}); notes stay`;
  const fix = `Raise "${setting}" in ${abbreviateHome(file, home)} to keep sessions resumable for longer.`;
  return days >= SAFE_RETENTION_DAYS ? ok("retention", message) : caution("retention", message, fix);
}

function checkCopies(store: NoteStore): Check[] {
  const copied = [...store.index.notes.values()].filter((notes) => notes.length > 1);
  const conflicts = copied.flat().filter(isConflictCopy);
  const message = `A sync tool left ${plural(conflicts.length, "conflict copy", "conflict copies")}: ${sample(conflicts)}`;
  const fix = "Move anything that you typed there into the note itself, and delete the copy.";
  return conflicts.length > 0 ? [caution("conflicts", message, fix)] : [];
}

function checkExcluded({ exclude }: Settings, catalog: Catalog, store: NoteStore): Check[] {
  const isExcluded = createExcluder(exclude);
  const covered = [...store.index.notes].flatMap(([id, notes]) => {
    const ref = catalog.byId(id);
    const inNote = () => [readNoteFacts(readHead(store.locate(notes[0] ?? "")))?.cwd ?? []].flat();
    const directories = ifReadable(() => (ref ? directoriesOf(catalog, ref) : inNote())) ?? [];
    return directories.length > 0 && isExcluded(directories) ? notes : [];
  });
  const isUnplaced = (ref: SessionRef) => {
    const { turns, directories } = catalog.describe(ref).facts;
    return turns > 0 && directories.length === 0 && directoriesOf(catalog, ref).length === 0;
  };
  const unplaced = catalog.listing.sessions.filter((ref) => ifReadable(() => isUnplaced(ref))).map(({ id }) => id);
  const name = "exclude";
  const checks: Check[] = [];
  if (covered.length > 0) {
    const message = `"exclude" now covers ${plural(covered.length, "note")} saved earlier: ${sample(covered)}`;
    checks.push(caution(name, message, "Delete them if they should go; agentcron never deletes a note."));
  }
  if (unplaced.length > 0) {
    const message = `"exclude" keeps out ${plural(unplaced.length, "session")} whose directory is unknown: ${sample(unplaced)}`;
    const fix = "Start its client once in that directory, which records it. The next save then takes it up.";
    checks.push(caution(name, message, fix));
  }
  return checks.length > 0 ? checks : [ok(name, "No note is of an excluded session")];
}

function checkBriefs({ model }: Settings, ledger: Ledger): Check {
  const name = "briefs";
  if (!model)
    return fail(name, 'brief is "model", but the config has no "model"', `Add ${MODEL_EXAMPLE} to the config.`);
  const failures = [...ledger.entries.values()].flatMap(({ briefFailure }) => briefFailure ?? []);
  const [latest] = failures.sort((a, b) => b.atMs - a.atMs);
  if (!latest) return ok(name, "No brief from the model has failed");
  const message = `${plural(failures.length, "brief")} failed; the latest: ${latest.message}`;
  return caution(name, message, "Run the model's command by hand to check its login. Briefs are tried again.");
}
