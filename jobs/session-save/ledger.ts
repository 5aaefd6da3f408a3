// What this machine remembers about each session and one vault. It makes an idle run cheap and lets a deleted note
// stay deleted. Losing it costs one slow run, and never harms a note.

import path from "node:path";
import { DAY_MS, HOUR_MS } from "../../src/base/duration.ts";
import { shortHash } from "../../src/base/hash.ts";
import { isObject } from "../../src/base/json.ts";
import { stampOf } from "../../src/catalog/catalog.ts";
import { copiesOf } from "../../src/catalog/list.ts";
import type { Settings } from "../../src/job.ts";
import { removeAbandonedWrites, statIfPresent } from "../../src/os/files.ts";
import { type ReadStateOptions, readState, type StateFormat, writeState } from "../../src/os/versioned.ts";
import type { SessionRef } from "../../src/sessions/session.ts";
import { vaultStatePath } from "../../src/vault/vault.ts";
import type { SaveOptions } from "./options.ts";

/** Long enough for a source on a disk that is seldom mounted. */
const FORGET_AFTER_MS = 365 * DAY_MS;

export type SkipReason = "deleted" | "excluded" | "headless" | "no prompt" | "old" | "worker";

export interface LedgerEntry {
  /** Of the transcript and the note when they were last in step. */
  stamp: string;
  modifiedMs: number;
  /** Relative to the vault. Kept when the note is deleted. */
  path?: string;
  lastPart?: string;
  skipped?: SkipReason;
  skippedLines?: number;
  /** It has replies but no prompt that we recognise. */
  puzzling?: boolean;
  /** The brief is ours to replace, and no model has seen the session as it is now. */
  briefDue?: boolean;
  briefFailure?: { model: string; attempts: number; atMs: number; message: string };
}

const isOptionalText = (value: unknown) => value === undefined || typeof value === "string";

const FORMAT: StateFormat<{ sessions: Record<string, LedgerEntry> }> = {
  check({ sessions }) {
    const isEntry = (entry: unknown) => isObject(entry) && isOptionalText(entry.path) && isOptionalText(entry.lastPart);
    const isWhole = isObject(sessions) && Object.values(sessions).every(isEntry);
    return isWhole ? { sessions: sessions as Record<string, LedgerEntry> } : undefined;
  },
};

export class Ledger {
  readonly entries: Map<string, LedgerEntry>;
  readonly #file: string;
  readonly #vault: string;
  readonly #filters: string;
  readonly #readOnly: boolean;
  #isDirty = false;

  constructor(settings: Settings, options: SaveOptions, access: ReadStateOptions) {
    this.#file = vaultStatePath(settings, "sessions.json");
    this.#vault = settings.vault;
    this.#filters = shortHash(JSON.stringify([settings.exclude, options.headless, options.since]), 6);
    this.#readOnly = access.readOnly === true;
    this.entries = new Map(Object.entries(readState(this.#file, FORMAT, access)?.sessions ?? {}));
  }

  isCurrent(ref: SessionRef): boolean {
    const entry = this.entries.get(ref.id);
    return entry !== undefined && entry.stamp === this.#stampOf(ref, entry);
  }

  record(ref: SessionRef, fields: Omit<LedgerEntry, "stamp" | "modifiedMs">): void {
    this.entries.set(ref.id, { ...fields, stamp: this.#stampOf(ref, fields), modifiedMs: ref.modifiedMs });
    this.#isDirty = true;
  }

  amend(id: string, fields: Partial<LedgerEntry>): void {
    const entry = this.entries.get(id);
    if (entry) this.entries.set(id, { ...entry, ...fields });
    this.#isDirty = true;
  }

  forgetGone(sessions: readonly SessionRef[]): void {
    const present = new Set(sessions.map(({ id }) => id));
    for (const [id, { modifiedMs }] of this.entries) {
      if (present.has(id) || Date.now() - modifiedMs < FORGET_AFTER_MS) continue;
      this.#isDirty = this.entries.delete(id);
    }
  }

  /** Only for the holder of the vault's lock. */
  save(): void {
    if (!this.#isDirty || this.#readOnly) return;
    removeAbandonedWrites(path.dirname(this.#file));
    writeState(this.#file, FORMAT, { sessions: Object.fromEntries(this.entries) });
    this.#isDirty = false;
  }

  /** The note counts too: an editor or a sync tool can put an older copy of it back. */
  #stampOf(ref: SessionRef, entry: Pick<LedgerEntry, "path" | "lastPart" | "skipped">): string {
    const fileStamp = (note: string | undefined) => {
      const stats = note === undefined ? undefined : statIfPresent(`${this.#vault}/${note}`);
      return stats ? `${stats.size}@${stats.mtimeMs}` : "";
    };
    const filters = entry.skipped && this.#filters;
    // A deleted note can come back anywhere, so the vault is searched for it every hour.
    const hour = entry.skipped === "deleted" ? Math.floor(Date.now() / HOUR_MS) : "";
    return [...copiesOf(ref).map(stampOf), filters, hour, fileStamp(entry.path), fileStamp(entry.lastPart)].join(" ");
  }
}
