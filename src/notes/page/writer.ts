// Appends entries to a note and its parts. Every file carries its own progress and they are written in order,
// so whichever write is the last before a crash, the next run goes on from exactly there.

import { agentOf } from "../../agents/registry.ts";
import { localDate } from "../../base/time.ts";
import type { NoteOptions } from "../../context.ts";
import { keyOf } from "../../sessions/cursor.ts";
import { pushBounded } from "../../sessions/recent.ts";
import type { NoteStore } from "../../vault/note-store.ts";
import type { CallEntry, Entry, MarkedCall } from "../feed.ts";
import { type Layout, placePiece, renderContinuation, renderEntry } from "./blocks.ts";
import { type Note, partNumber } from "./find.ts";
import { composeNote, updateHeader } from "./header.ts";
import { linkTo, nameNote, namePart } from "./naming.ts";
import {
  amendLine,
  append,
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
import { type Subject, startOf } from "./properties.ts";
import { NOTHING_SAVED, type Progress, promptMark, withMarks } from "./record.ts";
import { type RenderContext, renderContextOf, renderMarks, renderToolLine } from "./tool-line.ts";

/** Kept free in each part for its header and its link to the next. */
const RESERVED_BYTES = 8192;

interface WriterSetup extends Pick<Subject, "ref" | "facts" | "redact"> {
  store: NoteStore;
  options: NoteOptions;
  note: Note | undefined;
  progress: Progress | undefined;
  /** The session as far as it has been read. */
  describe(): Subject;
}

export class NoteWriter {
  hasWritten = false;
  readonly #setup: WriterSetup;
  readonly #scene: RenderContext;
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
  /** Outcomes for tool lines that an earlier save wrote. */
  #amendments: ((saved: string) => string)[] = [];
  /** The last calls added, which are not in the saved text. */
  readonly #addedCalls: CallEntry[] = [];

  constructor(setup: WriterSetup) {
    const { main, lastPart } = setup.note ?? {};
    const { progress = NOTHING_SAVED } = setup;
    this.#setup = setup;
    this.#scene = renderContextOf(setup.facts, setup.redact);
    this.#main = main;
    this.#lastPart = lastPart;
    this.#progress = { ...progress };
    const page = progress.part === 1 ? main : lastPart && partNumber(lastPart) === progress.part ? lastPart : undefined;
    this.#target = page && { page, end: findTranscriptEnd(page) };
    this.#bytes = Buffer.byteLength(page?.file.text ?? "");
    const ending = this.#target?.end.isOurs ? progress.ending : "none";
    const day = progress.day || String(main?.properties.date ?? "") || localDate(startOf(setup));
    this.#layout = { ending, folded: false, atTop: !page, blocks: progress.blocks, day };
  }

  /** Undefined until there has been something to write. */
  get note(): Note | undefined {
    return this.#main && { main: this.#main, lastPart: this.#lastPart, progress: this.#progress };
  }

  /** `count` is the entry's place in the session, from 1. */
  add(entry: Entry, count: number): void {
    const agent = agentOf(this.#setup.ref).label;
    const isMarkOnly = entry.kind === "tool-result" && this.#markOutcome(entry);
    const { pieces, heading } = isMarkOnly ? { pieces: [], heading: undefined } : renderEntry(entry, this.#scene);
    if (entry.kind === "tool-call") pushBounded(this.#addedCalls, entry);
    for (let index = this.#progress.pieces; index < pieces.length; index++) {
      const piece = pieces[index] ?? "";
      const bytes = Buffer.byteLength(piece);
      if (this.#bytes + bytes > MAX_PART_BYTES - RESERVED_BYTES && !this.#layout.atTop) this.#sealPart(index);
      const text = placePiece(this.#layout, piece, { entry, agent, heading: index === 0 ? heading : undefined });
      this.#pending += text;
      this.#bytes += bytes + text.length - piece.length;
    }
    this.#progress.pieces = 0;
    this.#last = { entry, count };
    if (entry.kind === "prompt") this.#progress.marks = withMarks(this.#progress.marks, promptMark(entry));
  }

  /** Says whether the call has a line that shows, or will show, how it ended. */
  #markOutcome({ call, laterCalls, hasTwin, marks }: MarkedCall): boolean {
    if (call.marks) return true;
    const lineOf = (one: CallEntry) => renderToolLine({ ...one, marks: undefined }, this.#scene);
    const line = lineOf(call);
    const fromEnd = laterCalls.filter((later) => !this.#addedCalls.includes(later) && lineOf(later) === line).length;
    // If the user has deleted this line, the one that reads the same must not get its outcome.
    if (line && !(hasTwin && this.#target?.end.isEdited))
      this.#amendments.push((saved) => amendLine(saved, line, { fromEnd, addition: renderMarks(marks) }));
    return line !== undefined;
  }

  /** `lastKey` is the session's. Unless the note ends there, its header changes only along with its text. */
  finish(lastKey: string | undefined): void {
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
    const { store, ref, options, describe } = this.#setup;
    const { part } = this.#progress;
    const { ending, folded, blocks, day } = this.#layout;
    const progress = Object.assign(this.#progress, { ending: folded ? "none" : ending, blocks, day }, change);
    if (this.#last) {
      const { entry, count } = this.#last;
      Object.assign(progress, { count, key: keyOf(entry), timeMs: Math.max(progress.timeMs, entry.timeMs ?? 0) });
    }

    const subject = this.#main ? undefined : describe();
    const mainPath = subject ? nameNote(store, subject, options) : (this.#main?.file.path ?? "");
    const link = change.part && renderContinuation(linkTo(namePart(store, mainPath, change.part)));
    const addition = this.#pending + (link ?? "");
    this.#pending = "";

    if (this.#target) {
      const { page, end } = this.#target;
      const saved = this.#amendments.splice(0).reduce((text, amend) => amend(text), page.file.text.slice(0, end.index));
      const transcript = addition === "" ? saved : append(saved, end.openFence, addition);
      if (addition !== "" || end.isOurs) progress.tail = tailHash(transcript);
      const text = transcript + page.file.text.slice(end.index);
      if (page === this.#main) this.#writeMain(page, text);
      else this.#lastPart = this.#replace(page, withRecord(page, text, { progress }));
    } else {
      const transcript = `## Session Transcript\n${addition}`;
      progress.tail = tailHash(transcript);
      if (subject) this.#main = this.#create(mainPath, composeNote(subject, progress, { path: mainPath, transcript }));
      else {
        const body = `Part ${part} of ${linkTo(mainPath)}.\n\n${transcript}`;
        const draft = composePage({ about: ref.id, part }, { progress }, body);
        this.#lastPart = this.#create(namePart(store, mainPath, part), draft);
      }
    }
  }

  #writeMain(page: Page, appended: string): void {
    const progress = this.#progress;
    const { text, generated } = updateHeader(page, appended, this.#setup.describe(), progress);
    this.#main = this.#replace(page, withRecord(page, text, { progress, generated }));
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
