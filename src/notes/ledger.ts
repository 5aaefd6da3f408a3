// What this machine remembers about each session and one vault. It makes an idle run cheap and lets a deleted note
// stay deleted. Losing it costs one slow run, and never harms a note.

import fs from "node:fs";
import path from "node:path";
import { DAY_MS, HOUR_MS } from "../base/duration.ts";
import { ifReadable } from "../base/errors.ts";
import { groupBy } from "../base/group.ts";
import { shortHash } from "../base/hash.ts";
import { asArray, isObject } from "../base/json.ts";
import { sessionStamp } from "../catalog/catalog.ts";
import { copiesOf } from "../catalog/list.ts";
import type { NoteOptions, Settings } from "../context.ts";
import { removeAbandonedWrites, statIfPresent } from "../os/files.ts";
import { peekState, type ReadStateOptions, readState, type StateFormat, writeState } from "../os/versioned.ts";
import { RULES_VERSION } from "../redact/redactor.ts";
import type { SessionRef } from "../sessions/session.ts";
import { isEvicted } from "../vault/icloud.ts";
import { otherVaults, vaultStatePath } from "../vault/vault.ts";
import type { KnownPaths } from "./page/find.ts";

/** Long enough for a source on a disk that is seldom mounted. */
const FORGET_AFTER_MS = 365 * DAY_MS;

/** An `unseen` note may lie in a part of the vault that cannot be read. */
export type SkipReason = "deleted" | "excluded" | "headless" | "no prompt" | "old" | "unseen" | "worker";

/** Its paths are relative to the vault, and kept when the note is deleted. */
export interface LedgerEntry extends KnownPaths {
  /** Of the transcript and the note when they were last in step. */
  stamp: string;
  modifiedMs: number;
  /** When its transcript was first missed. */
  goneSinceMs?: number;
  skipped?: SkipReason;
  /** It is excluded only because its directory is unknown. */
  isUnplaced?: boolean;
  /** For a worker: the session whose cost includes it. */
  parentId?: string;
  /** Its title is a fallback, which a title in a neighbouring transcript would replace. */
  untitled?: boolean;
  foreignTitles?: number;
  unknownWrappers?: string[];
  skippedLines?: number;
  /** It has replies but no prompt that we recognise. */
  puzzling?: boolean;
  /** The brief is ours to replace, and no model has seen the session as it is now. */
  briefDue?: boolean;
  briefFailure?: { model: string; attempts: number; atMs: number; message: string };
}

interface Stored {
  sessions: Record<string, LedgerEntry>;
  /** The hashes of the redaction rules that every note has been through. */
  rules: string[];
}

const hasNote = ({ path: note, skipped }: LedgerEntry) => note && skipped !== "deleted";
const isOptionalText = (value: unknown) => value === undefined || typeof value === "string";

const FORMAT: StateFormat<Stored> = {
  isPolled: true,
  migrations: [
    ({ sessions }) => {
      const entries = Object.values(sessions as Stored["sessions"]);
      for (const entry of entries) if (entry.path && !entry.skipped) entry.savedUntilMs = entry.modifiedMs;
      return { sessions, rules: [] };
    },
  ],
  check({ sessions, rules }) {
    const isEntry = (entry: unknown) =>
      isObject(entry) && [entry.path, entry.lastPart].every(isOptionalText) && Array.isArray(entry.ownMarks ?? []);
    const isWhole = isObject(sessions) && Object.values(sessions).every(isEntry);
    return isWhole ? { sessions: sessions as Stored["sessions"], rules: asArray(rules).map(String) } : undefined;
  },
};

export class Ledger {
  readonly entries: Map<string, LedgerEntry>;
  readonly #file: string;
  readonly #vault: string;
  readonly #filters: string;
  readonly #readOnly: boolean;
  readonly #currentRules: string[];
  #rules: string[];
  #isDirty = false;
  #workers: Map<string | undefined, [string, LedgerEntry][]> | undefined;

  constructor(settings: Settings, options: NoteOptions, access: ReadStateOptions) {
    this.#file = vaultStatePath(settings, "sessions.json");
    this.#vault = settings.vault;
    this.#filters = shortHash(JSON.stringify([settings.exclude, options.headless, options.since]), 6);
    this.#readOnly = access.readOnly === true;
    this.#currentRules = [RULES_VERSION, ...settings.redact].map((rule) => shortHash(JSON.stringify(rule), 8));
    const own = readState(this.#file, FORMAT, access);
    const stored = own ?? findLedgerOfMovedVault(settings);
    this.entries = new Map(Object.entries(stored?.sessions ?? {}));
    this.#rules = this.hasNotes ? (stored?.rules ?? []) : this.#currentRules;
    this.#isDirty = stored !== own;
  }

  get hasNotes(): boolean {
    return [...this.entries.values()].some(hasNote);
  }

  /** There are redaction rules that some notes have not been through. */
  get hasNewRules(): boolean {
    return this.#currentRules.some((rule) => !this.#rules.includes(rule));
  }

  noteScrubbed(): void {
    this.#rules = this.#currentRules;
    this.#isDirty = true;
  }

  isCurrent(ref: SessionRef): boolean {
    const entry = this.entries.get(ref.id);
    if (entry === undefined || entry.goneSinceMs !== undefined || entry.skipped === "unseen") return false;
    // A client can record the directory later, outside the transcript.
    if (entry.isUnplaced && ref.store.filesToResume?.(ref).cwd) return false;
    if (entry.stamp === this.#sessionStamp(ref, entry)) return true;
    // A note that iCloud has taken off the disk is not needed until its session goes on.
    return hasSameTranscript(entry, ref) && isEvicted(`${this.#vault}/${entry.path}`);
  }

  workersOf(id: string): string[] {
    this.#workers ??= groupBy(this.entries, ([, { parentId }]) => parentId);
    return this.#workers.get(id)?.map(([worker]) => worker) ?? [];
  }

  hasOnlyNoteChanged(ref: SessionRef): boolean {
    const entry = this.entries.get(ref.id);
    return entry !== undefined && !entry.skipped && hasSameTranscript(entry, ref) && !this.isCurrent(ref);
  }

  record(ref: SessionRef, fields: Omit<LedgerEntry, "stamp" | "modifiedMs">): void {
    this.entries.set(ref.id, { ...fields, stamp: this.#sessionStamp(ref, fields), modifiedMs: ref.modifiedMs });
    if (fields.parentId) this.#workers = undefined;
    this.#isDirty = true;
  }

  amend(id: string, fields: Partial<LedgerEntry>): void {
    const entry = this.entries.get(id);
    if (entry) this.entries.set(id, { ...entry, ...fields });
    this.#isDirty = true;
  }

  forgetGone(sessions: readonly SessionRef[]): void {
    const present = new Set(sessions.map(({ id }) => id));
    for (const [id, { goneSinceMs }] of this.entries) {
      if (present.has(id)) continue;
      if (goneSinceMs === undefined) this.amend(id, { goneSinceMs: Date.now() });
      else if (Date.now() - goneSinceMs > FORGET_AFTER_MS) this.#isDirty = this.entries.delete(id);
    }
  }

  /** Only for the holder of the vault's lock. */
  save(): void {
    if (!this.#isDirty || this.#readOnly) return;
    removeAbandonedWrites(path.dirname(this.#file));
    writeState(this.#file, FORMAT, {
      sessions: Object.fromEntries(this.entries),
      rules: this.#rules.filter((rule) => this.#currentRules.includes(rule)),
    });
    this.#isDirty = false;
  }

  /** The note counts too: an editor or a sync tool can put an older copy of it back. */
  #sessionStamp(ref: SessionRef, entry: Pick<LedgerEntry, "path" | "lastPart" | "skipped">): string {
    const fileStamp = (note: string | undefined) => {
      const stats = note === undefined ? undefined : statIfPresent(`${this.#vault}/${note}`);
      return stats ? `${stats.size}@${stats.mtimeMs}` : "";
    };
    const filters = entry.skipped && this.#filters;
    // A deleted note can come back anywhere, so the vault is searched for it every hour.
    const hour = entry.skipped === "deleted" ? Math.floor(Date.now() / HOUR_MS) : "";
    return [stampOfCopies(ref), filters, hour, fileStamp(entry.path), fileStamp(entry.lastPart)].join(" ");
  }
}

const stampOfCopies = (ref: SessionRef) => copiesOf(ref).map(sessionStamp).join(" ");
const hasSameTranscript = ({ stamp }: LedgerEntry, ref: SessionRef) => stamp.startsWith(`${stampOfCopies(ref)} `);

/** A vault that was moved or copied brings its deletions with it. It is known by holding most of the same notes. */
function findLedgerOfMovedVault(settings: Settings): Stored | undefined {
  for (const { vault, stateFolder } of otherVaults(settings)) {
    const stored = ifReadable(() => peekState(path.join(stateFolder, "sessions.json"), FORMAT));
    const entries = Object.entries(stored?.sessions ?? {});
    const kept = entries.filter(([, entry]) => hasNote(entry));
    const isIn = (folder: string, entry: LedgerEntry) => fs.existsSync(`${folder}/${entry.path}`);
    const found = kept.filter(([, entry]) => isIn(settings.vault, entry)).length;
    const isSame = kept.length > 0 ? 2 * found >= kept.length : !fs.existsSync(vault) && fs.existsSync(settings.vault);
    // What a copy lacks and the original still has was not deleted.
    const brought = entries.filter(([, entry]) => isIn(settings.vault, entry) || !isIn(vault, entry));
    if (stored && isSame) return { ...stored, sessions: Object.fromEntries(brought) };
  }
  return undefined;
}
