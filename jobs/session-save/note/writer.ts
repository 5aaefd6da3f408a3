// Appends entries to a note and its parts. Every file carries its own progress and they are written in order,
// so whichever write is the last before a crash, the next run goes on from exactly there.

import { agentOf } from "../../../src/agents/registry.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import { keyOf } from "../../../src/sessions/cursor.ts";
import type { SessionRef } from "../../../src/sessions/session.ts";
import type { NoteStore } from "../../../src/vault/note-store.ts";
import type { Entry } from "../feed.ts";
import type { SaveOptions } from "../options.ts";
import { type Layout, placePiece, renderContinuation, renderEntry } from "./blocks.ts";
import { type Note, partNumber } from "./find.ts";
import { composeNote, type Subject, updateHeader } from "./header.ts";
import { linkTo, nameNote, namePart } from "./naming.ts";
import {
  appendAt,
  composePage,
  type Draft,
  findTranscriptEnd,
  type Page,
  readPage,
  type TranscriptEnd,
  tailHash,
  withRecord,
} from "./page.ts";
import { MAX_PART_BYTES } from "./pieces.ts";
import { NOTHING_SAVED, type Progress } from "./record.ts";

/** Kept free in each part for its header and its link to the next. */
const RESERVED_BYTES = 8192;

export interface WriterSetup {
  store: NoteStore;
  ref: SessionRef;
  options: SaveOptions;
  redact: Redact;
  note: Note | undefined;
  /** The session as far as it has been read. */
  describe(): Subject;
}

export class NoteWriter {
  hasWritten = false;
  readonly #setup: WriterSetup;
  #main: Page | undefined;
  #lastPart: Page | undefined;
  #progress: Progress;
  /** The last entry added, and its place in the session. Not yet in `#progress`. */
  #last: { entry: Entry; count: number } | undefined;
  /** The page that text goes into, if it exists yet, and where. */
  #target: { page: Page; end: TranscriptEnd } | undefined;
  #layout: Layout;
  #pending = "";
  #bytes = 0;

  constructor(setup: WriterSetup) {
    const { main, lastPart, progress = NOTHING_SAVED } = setup.note ?? {};
    this.#setup = setup;
    this.#main = main;
    this.#lastPart = lastPart;
    this.#progress = progress;
    const page = progress.part === 1 ? main : lastPart && partNumber(lastPart) === progress.part ? lastPart : undefined;
    // In a note that we may only append to, nothing goes above anything.
    this.#target = page && { page, end: findTranscriptEnd(page.file.text, page.recordText ? progress.tail : "") };
    this.#bytes = Buffer.byteLength(page?.file.text ?? "");
    const ending = this.#target?.end.isOurs ? progress.ending : "none";
    this.#layout = { ending, folded: false, atTop: !page, blocks: progress.blocks };
  }

  /** Undefined until there has been something to write. */
  get note(): Note | undefined {
    return this.#main && { main: this.#main, lastPart: this.#lastPart, progress: this.#progress };
  }

  /** `count` is the entry's place in the session, from 1. */
  add(entry: Entry, count: number): void {
    const context = { entry, agent: agentOf(this.#setup.ref).label };
    const pieces = renderEntry(entry, this.#setup.redact);
    for (let index = this.#progress.pieces; index < pieces.length; index++) {
      const piece = pieces[index] ?? "";
      const bytes = Buffer.byteLength(piece);
      if (this.#bytes + bytes > MAX_PART_BYTES - RESERVED_BYTES && !this.#layout.atTop) this.#sealPart(index);
      const text = placePiece(this.#layout, piece, context);
      this.#pending += text;
      this.#bytes += bytes + text.length - piece.length;
    }
    if (this.#progress.pieces > 0) this.#progress = { ...this.#progress, pieces: 0 };
    this.#last = { entry, count };
  }

  /** `lastKey` is the session's. If the note knows of later entries, the transcript has shrunk and the header stays. */
  finish(lastKey: string): void {
    if (this.#last) this.#writePending({});
    const isHeaderDone = this.#last !== undefined && this.#progress.part === 1;
    if (this.#main?.recordText && !isHeaderDone && this.#progress.key === lastKey)
      this.#writeMain(this.#main, this.#main.file.text);
  }

  #sealPart(pieces: number): void {
    const { store, ref } = this.#setup;
    // Parts left over from a note that was deleted and saved again keep their numbers.
    const leftOver = (store.index.parts.get(ref.id) ?? []).map(({ number }) => number);
    const part = Math.max(this.#progress.part, ...leftOver) + 1;
    this.#writePending({ part, pieces, ending: "none" });
    this.#target = undefined;
    this.#bytes = 0;
    Object.assign(this.#layout, { ending: "none", folded: false, atTop: true });
  }

  #writePending(change: Partial<Progress>): void {
    const { store, options, describe } = this.#setup;
    const number = this.#progress.part;
    const { ending, folded, blocks } = this.#layout;
    const progress = { ...this.#progress, ending: folded ? "none" : ending, blocks, ...this.#reached(), ...change };
    this.#progress = progress;

    const subject = this.#main ? undefined : describe();
    const mainPath = subject ? nameNote(store, subject, options) : (this.#main?.file.path ?? "");
    const link = change.part && renderContinuation(linkTo(namePart(store, mainPath, change.part)));
    const addition = this.#pending + (link ?? "");
    this.#pending = "";

    if (this.#target) {
      const { page, end } = this.#target;
      progress.tail = tailHash(appendAt(page.file.text.slice(0, end.index), end, addition));
      const text = appendAt(page.file.text, end, addition);
      if (page === this.#main) this.#writeMain(page, text);
      else this.#lastPart = this.#replace(page, withRecord(page, text, { progress }));
    } else {
      const transcript = `## Session Transcript\n${addition}`;
      progress.tail = tailHash(transcript);
      if (subject) this.#main = this.#create(mainPath, composeNote(subject, progress, transcript));
      else this.#lastPart = this.#createPart(number, mainPath, transcript);
    }
  }

  #reached(): Partial<Progress> {
    if (!this.#last) return {};
    const { entry, count } = this.#last;
    return { count, key: keyOf(entry), timeMs: Math.max(this.#progress.timeMs, entry.timeMs ?? 0) };
  }

  #writeMain(page: Page, appended: string): void {
    const progress = this.#progress;
    const subject = this.#setup.describe();
    let next = { text: appended, generated: page.record?.generated };
    if (next.generated) next = updateHeader(page, appended, { subject, progress, generated: next.generated });
    this.#main = this.#replace(page, withRecord(page, next.text, { progress, generated: next.generated }));
  }

  #createPart(part: number, mainPath: string, transcript: string): Page {
    const { store, ref } = this.#setup;
    const body = `Part ${part} of ${linkTo(mainPath)}.\n\n${transcript}`;
    return this.#create(
      namePart(store, mainPath, part),
      composePage({ about: ref.id, part }, { progress: this.#progress }, body),
    );
  }

  #create(path: string, { text, ...page }: Draft): Page {
    this.hasWritten = true;
    return { ...page, file: this.#setup.store.create(path, text) };
  }

  #replace(page: Page, text: string): Page {
    if (text === page.file.text) return page;
    const { store } = this.#setup;
    this.hasWritten = true;
    return readPage(store.replace(page.file, text), store.locate(page.file.path));
  }
}
