import { asNumber } from "../../base/json.ts";
import { bestCopy, isConflictCopy } from "../../vault/names.ts";
import type { NoteStore } from "../../vault/note-store.ts";
import { sessionIdIn } from "../../vault/scan.ts";
import { type Page, readPage } from "./page.ts";
import type { Progress } from "./record.ts";

/** A session's note as it stands in the vault. */
export interface Note {
  main: Page;
  /** The highest part there is, if the note has reached it. */
  lastPart?: Page;
  /** Absent if something else wrote the note, and we have never added to it. */
  progress: Progress | undefined;
}

/** Where the files were last time. While they are still there, the vault need not be searched. */
export interface KnownPaths {
  path?: string;
  lastPart?: string;
  /** The time of the last entry that this machine saved, for when the note has lost its record. */
  savedUntilMs?: number;
  /** Marks of the last prompts in this machine's copy, and then of its end, from when the note last ended there too. */
  ownMarks?: string[];
}

export function findNote(store: NoteStore, id: string, known: KnownPaths): Note | undefined {
  const main = findMain(store, id, known.path);
  if (!main) return undefined;
  const reached = main.record?.progress.part;
  // Parts are written before the note that counts them, so a part knows best.
  const lastPart =
    reached === 1 ? undefined : findLastPart(store, id, { reached: reached ?? 2, known: known.lastPart });
  return { main, lastPart, progress: lastPart?.record?.progress ?? main.record?.progress };
}

/** The note counts a part that has text, and this machine has never seen it: a sync tool has yet to bring it. */
export function lacksPart(store: NoteStore, { progress, lastPart }: Note, known: KnownPaths): boolean {
  const isWritten = progress !== undefined && progress.part > 1 && progress.ending !== "none";
  const wasDeleted = known.lastPart !== undefined && !store.read(known.lastPart) && !store.blindSpot;
  return isWritten && !lastPart && !wasDeleted;
}

export const partNumber = (page: Page) => asNumber(Number(page.properties.part));

function findMain(store: NoteStore, id: string, knownPath: string | undefined): Page | undefined {
  const open = (path: string) => {
    const file = store.read(path);
    return file && sessionIdIn(file.text) === id ? [readPage(file, store.locate(path))] : [];
  };
  const [known] = knownPath ? open(knownPath) : [];
  if (known && !isConflictCopy(known.file.path)) return known;
  return furthest((store.index.notes.get(id) ?? []).flatMap(open));
}

function findLastPart(store: NoteStore, id: string, hints: { reached: number; known?: string }): Page | undefined {
  const open = (path: string) => {
    const file = store.read(path);
    const page = file?.text.includes(id) ? readPage(file, store.locate(path)) : undefined;
    return page?.record && page.properties.about === id && (partNumber(page) ?? 0) >= hints.reached ? [page] : [];
  };
  const [known] = hints.known ? open(hints.known) : [];
  if (known && known.record?.progress.part === partNumber(known)) return known;
  const parts = store.index.parts.get(id) ?? [];
  const highest = parts.reduce((most, { number }) => Math.max(most, number), 0);
  return furthest(parts.filter(({ number }) => number === highest).flatMap(({ path }) => open(path)));
}

function furthest(copies: Page[]): Page | undefined {
  const pageAt = (path: string | undefined) => copies.find(({ file }) => file.path === path);
  const paths = copies.map(({ file }) => file.path);
  return pageAt(bestCopy(paths, (path) => pageAt(path)?.record?.progress.count));
}
