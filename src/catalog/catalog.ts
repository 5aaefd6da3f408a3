// What is known about each session. A transcript is read again only when its size or time has changed.

import fs from "node:fs";
import path from "node:path";
import { archiveDirOf } from "../archive/location.ts";
import { ifReadable } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { asObject, isObject, type JsonObject } from "../base/json.ts";
import { statePath } from "../base/paths.ts";
import type { WorkContext } from "../context.ts";
import { prepareLlmDir } from "../os/llm-dir.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";
import { type Redact, rulesKey } from "../redact/redactor.ts";
import { withOwnRedactor } from "../sessions/secrets.ts";
import type { Bookmark, SessionFacts, SessionRef, Source } from "../sessions/session.ts";
import { isLikelyToGrow, MIN_GROWING_BYTES, openSession } from "../sessions/store.ts";
import { type Changes, redactChanges } from "../summary/changes.ts";
import type { DigestState } from "../summary/digest.ts";
import { type Title, titleOf } from "../summary/title.ts";
import type { Spending } from "./cost.ts";
import { type Day, DayLog } from "./days.ts";
import { copiesOf, type Listing, listSessions } from "./list.ts";

export interface SessionSummary extends Title {
  /** Without the raw title, which may hold a secret. */
  facts: SessionFacts;
  /** Redacted. */
  changes: Changes;
  days: Day[];
}

interface CacheEntry extends SessionSummary {
  stamp: string;
  bookmark?: Bookmark;
  digest?: DigestState;
  workers?: Spending;
}

export interface CatalogOptions {
  sources: readonly Source[];
  /** Without it, a session whose transcript has gone is unknown. */
  archiveDir?: string;
  redact: Redact;
  /** Leaves titles out of errors, for those that are stored or notified. */
  hideTitles?: boolean;
  /** Without it, nothing is remembered. The cache holds redacted titles, so it is only good for the same `rules`. */
  cache?: { llmDir: string; rules: unknown; readOnly?: boolean };
}

/** Reading this much again costs less than writing the cache. */
const MIN_SAVED_BYTES = 2 ** 20;
const OPENING_COST_BYTES = 2 ** 15;

const FORMAT: StateFormat<{ rules: string; entries: Record<string, CacheEntry> }> = {
  // Version 1 had no changes, which only the transcripts can tell.
  migrations: [({ rules }) => ({ rules, entries: {} })],
  check({ rules, entries }) {
    const isEntry = ({ facts, changes, days }: JsonObject) =>
      isObject(facts) && isObject(changes) && Array.isArray(days);
    const isWhole = isObject(entries) && Object.values(entries).map(asObject).every(isEntry);
    return isWhole ? { rules: String(rules), entries: entries as Record<string, CacheEntry> } : undefined;
  },
};

export function openCatalog({ settings, redact }: Pick<WorkContext, "settings" | "redact">, readOnly = false): Catalog {
  const cache = { llmDir: settings.llmDir, rules: settings.redact, readOnly };
  return new Catalog({ sources: settings.sources, archiveDir: archiveDirOf(settings), redact, cache });
}

export class Catalog {
  readonly options: CatalogOptions;
  #listing: Listing | undefined;
  #byId: Map<string, SessionRef> | undefined;
  #entries: Record<string, CacheEntry> | undefined;
  #unsavedBytes = 0;
  readonly #readNow = new Set<string>();

  constructor(options: CatalogOptions, listing?: Listing) {
    this.options = options;
    this.#listing = listing;
  }

  get listing(): Listing {
    this.#listing ??= listSessions(this.options.sources, this.options.archiveDir);
    return this.#listing;
  }

  /** For a process that stays. What is known of each session is kept. */
  forgetListing(): void {
    this.#listing = undefined;
    this.#byId = undefined;
  }

  /** The sessions as they are listed, which costs no reading. */
  get listed(): ReadonlyMap<string, SessionRef> {
    this.#byId ??= new Map(this.listing.sessions.map((session) => [session.id, session]));
    return this.#byId;
  }

  byId(id: string | undefined): SessionRef | undefined {
    const ref = this.listed.get(id ?? "");
    return ref && this.settle(ref);
  }

  /** Of a session's copies, gives the one in which something was said last. File times say nothing after a `cp -r`. */
  settle(ref: SessionRef): SessionRef {
    if (!ref.copies) return ref;
    const lastSaidMs = (copy: SessionRef) => ifReadable(() => this.describe(copy).facts.updatedMs) ?? 0;
    const [latest = ref, ...copies] = copiesOf(ref).sort((a, b) => lastSaidMs(b) - lastSaidMs(a) || b.bytes - a.bytes);
    return { ...latest, copies };
  }

  describe(ref: SessionRef): SessionSummary {
    this.#entries ??= this.#load();
    const key = `${ref.id} ${ref.path}`;
    const known = this.#entries[key];
    if (known?.stamp === sessionStamp(ref)) return known;
    const entry = summarise(ref, this.options.redact, known);
    this.#readNow.add(key);
    if (entry.facts.foreignTitles !== known?.facts.foreignTitles) this.#forgetUntitled(ref);
    this.#entries[key] = entry;
    // A stamp begins with the size, and what lies before a bookmark is not read again.
    const skippedBytes = known?.bookmark ? Math.min(Number.parseInt(known.stamp, 10) || 0, ref.bytes) : 0;
    this.#unsavedBytes += ref.bytes - skippedBytes + OPENING_COST_BYTES;
    return entry;
  }

  /** An archived session must be unpacked to find its workers, and they change only when it does. */
  keepWorkers(ref: SessionRef, read: () => Spending): Spending {
    if (!ref.archivedIn) return read();
    const entry: Partial<CacheEntry> = this.describe(ref);
    if (!entry.workers) this.#unsavedBytes += OPENING_COST_BYTES;
    entry.workers ??= read();
    return entry.workers;
  }

  /** Keeps what was read for the next command. That is only a short cut, so a full disk is no error here. */
  save(): void {
    const { cache } = this.options;
    if (!cache || cache.readOnly || this.#unsavedBytes < MIN_SAVED_BYTES) return;
    const entries = Object.entries(this.#entries ?? {}).filter(([key]) =>
      fs.existsSync(key.slice(key.indexOf(" ") + 1)),
    );
    for (const [, entry] of entries) if (!isLikelyToGrow(modifiedMsIn(entry.stamp))) entry.bookmark = undefined;
    this.#unsavedBytes = 0;
    const state = { rules: rulesKey(cache.rules), entries: Object.fromEntries(entries) };
    ifReadable(() => {
      prepareLlmDir(cache.llmDir);
      writeState(cacheFile(cache.llmDir), FORMAT, state);
    });
  }

  /** A transcript can hold the titles of others in its folder, so once it gains some, the untitled are read again. */
  #forgetUntitled(beside: SessionRef): void {
    for (const [key, entry] of Object.entries(this.#entries ?? {})) {
      if (entry.isFallbackTitle && key.includes(` ${path.dirname(beside.path)}/`) && !this.#readNow.has(key))
        entry.stamp = "";
    }
  }

  #load(): Record<string, CacheEntry> {
    const { cache } = this.options;
    const stored = cache && ifReadable(() => peekState(cacheFile(cache.llmDir), FORMAT));
    return stored && stored.rules === rulesKey(cache.rules) ? stored.entries : {};
  }
}

/** Changes whenever a session does. */
export function sessionStamp({ bytes, modifiedMs, title }: SessionRef): string {
  return `${bytes} ${modifiedMs} ${title ? shortHash(title, 6) : ""}`;
}

const modifiedMsIn = (stamp: string) => Number(stamp.split(" ")[1]);

function summarise(session: SessionRef, sharedRedact: Redact, known: CacheEntry | undefined): CacheEntry {
  const { ref, redact } = withOwnRedactor(session, sharedRedact);
  const reader = openSession(ref, known?.bookmark);
  const log = new DayLog(reader.facts, redact, reader.resumed ? known : undefined);
  for (const event of reader.events()) log.add(event);
  const { state } = log.digest;
  const { title, isFallbackTitle } =
    reader.resumed && known?.isFallbackTitle === false && !reader.facts.title
      ? known
      : titleOf(reader.facts, state, redact);
  // A bookmark is large, and only worth keeping for a long session that is still growing.
  const isGrowing = ref.bytes >= MIN_GROWING_BYTES && isLikelyToGrow(ref.modifiedMs);
  return {
    stamp: sessionStamp(ref),
    title,
    isFallbackTitle,
    facts: { ...reader.facts, title: undefined },
    changes: redactChanges({ ...state, pending: [] }, redact),
    days: log.days,
    digest: isGrowing ? log.digest.settle(redact) : undefined,
    bookmark: isGrowing ? reader.bookmark() : undefined,
  };
}

const cacheFile = (llmDir: string) => statePath(llmDir, "catalog.json");
