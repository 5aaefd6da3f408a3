// The sessions that the picker offers. They are read and searched in short slices, so that a key never waits for long.
import { setTimeout as sleep } from "node:timers/promises";
import { ifReadable } from "../../base/errors.ts";
import { uptimeMs } from "../../base/time.ts";
import { describeTranscript, type KnownSession, KnownSessions } from "../../catalog/known.ts";
import { openLiveCatalog } from "../../catalog/live.ts";
import { isSpoken, rankRows, type SessionRow } from "../../catalog/rows.ts";
import { createPause, type Match, searchNotes } from "../../catalog/search.ts";
import type { WorkContext } from "../../context.ts";
import { findCutOff } from "../../live/outside.ts";
import type { LiveSessions } from "../../live/sessions.ts";
import { findHolders, mayBeLive } from "../../live/status.ts";
import { parseQuery } from "../../vault/search/query.ts";

const REFRESH_MS = 2000;
/** Transcripts that were never read can take seconds, and those read so far are shown this often. */
const PROGRESS_MS = 300;
/** A search begins only once the key that asked for it has been drawn. */
const TYPING_PAUSE_MS = 30;
/** More than a screen holds. Their transcripts alone fill the first one, before the vault is looked at. */
const NEWEST = 80;
const MATCHES = { limit: 40, snippetChars: 320 };
/** Less of an id than this is more likely a word. */
const MIN_ID_CHARS = 4;

export class Choices {
  all: SessionRow[] = [];
  /** Those whose title or id holds the words, and then those whose note does. */
  rows: SessionRow[] = [];
  matches = new Map<string, Match>();
  /** Absent until the sessions have been listed. */
  known: KnownSessions | undefined;
  isReading = true;
  isSearching = false;
  /** No search that is under way can change which row is selected. */
  isSure = false;
  /** Set while the list keeps to one project. */
  project: string | undefined;
  onChange = () => {};
  readonly context: WorkContext;
  readonly #sessions = new Map<string, KnownSession>();
  #holders: LiveSessions = new Map();
  #words: string[] = [];
  #search = new AbortController();
  /** The session that the user moved to, which stays selected as the list changes. */
  #movedTo: string | undefined;

  constructor(context: WorkContext) {
    this.context = context;
  }

  get index(): number {
    const found = this.rows.findIndex(({ session }) => session.id === this.#movedTo);
    return Math.max(0, found);
  }

  move(by: number): void {
    this.#movedTo = this.rows[Math.max(0, Math.min(this.rows.length - 1, this.index + by))]?.session.id;
    this.#select();
  }

  /** Reads every session, and then keeps the live ones fresh until the context's signal aborts. */
  async watch(): Promise<never> {
    const known = new KnownSessions(this.context, await this.#refresh(NEWEST));
    await sleep(TYPING_PAUSE_MS);
    this.known = known;
    await Promise.all([this.#searchNotes(), this.#read(known.ids(), (id) => known.get(id))]);
    this.isReading = false;
    this.#select();
    for (;;) {
      await sleep(REFRESH_MS, undefined, { signal: this.context.signal });
      await this.#refresh(0);
    }
  }

  /** Titles are matched at once. What the last search found stays until this one ends, so the list does not flicker. */
  search(words: string[]): Promise<void> {
    this.#words = words;
    this.#movedTo = undefined;
    this.isSearching = ifReadable(() => parseQuery(words)) !== undefined;
    if (!this.isSearching) this.matches = new Map();
    this.#select();
    return this.#searchNotes();
  }

  async #searchNotes(): Promise<void> {
    this.#search.abort();
    this.#search = new AbortController();
    const signal = AbortSignal.any([this.#search.signal, this.context.signal]);
    if (!this.isSearching || !this.known) return;
    try {
      await sleep(TYPING_PAUSE_MS, undefined, { signal });
      const query = { ...MATCHES, words: this.#words, project: this.project, signal };
      const { best } = await searchNotes(this.known, query);
      signal.throwIfAborted();
      this.matches = new Map(best.map((match) => [match.session.id, match]));
      this.isSearching = false;
      this.#select();
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  async #refresh(newest: number) {
    const holders = await findHolders(this.context.settings.sources);
    const catalog = openLiveCatalog(this.context, holders);
    this.#holders = holders;
    const refs = catalog.listing.sessions.filter((ref, at) => at < newest || mayBeLive(ref, holders));
    await this.#read(refs, (ref) => ifReadable(() => describeTranscript(catalog.settle(ref), catalog)));
    return catalog;
  }

  async #read<Item>(items: Item[], describe: (item: Item) => KnownSession | undefined): Promise<void> {
    const pause = createPause(this.context.signal);
    let shownMs = uptimeMs();
    for (const item of items) {
      await pause();
      const session = describe(item);
      if (session && isSpoken(session)) this.#sessions.set(session.id, session);
      if (uptimeMs() - shownMs < PROGRESS_MS) continue;
      this.#rank();
      shownMs = uptimeMs();
    }
    this.#rank();
  }

  #rank(): void {
    const { settings, redact } = this.context;
    this.all = rankRows([...this.#sessions.values()], this.#holders, redact, findCutOff(settings.llmDir));
    this.#select();
  }

  #select(): void {
    const words = this.#words.map((word) => word.normalize("NFC").toLowerCase());
    const isNamed = ({ session: { id, title = "" } }: SessionRow) =>
      words.every((word) => title.toLowerCase().includes(word) || (word.length >= MIN_ID_CHARS && id.includes(word)));
    const inScope = this.all.filter(({ session }) => this.project === undefined || session.project === this.project);
    const named = inScope.filter(isNamed);
    const noted = [...this.matches.keys()].flatMap((id) => inScope.find(({ session }) => session.id === id) ?? []);
    this.rows = [...new Set([...named, ...noted])];
    this.isSure = named.length > 0 || this.#movedTo !== undefined || !(this.isReading || this.isSearching);
    this.onChange();
  }
}
