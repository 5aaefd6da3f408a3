// Finds the first entry of a transcript that its note lacks.

import { keyOf } from "../sessions/cursor.ts";
import type { SessionRef } from "../sessions/session.ts";
import type { Entry } from "./feed.ts";
import { Feed } from "./feed.ts";
import { endsAtOldRow, isOld } from "./migrations.ts";
import type { Note } from "./page/find.ts";
import { createPresenceTest } from "./page/foreign.ts";
import type { Progress } from "./page/record.ts";
import { markOf, withMarks } from "./page/record.ts";
import type { SaveTools } from "./save-session.ts";

export interface Start {
  /** Its next entry is the first to be saved. */
  feed: Feed;
  /** What the note's progress is in terms of this transcript. */
  progress: Progress | undefined;
  /** Prompts in the note that the client has since deleted by a rewind. */
  abandoned?: number;
}

export function findStart(ref: SessionRef, note: Note | undefined, { checkpoints, redact }: SaveTools): Start {
  if (!note?.progress) return { feed: new Feed(ref), progress: undefined };
  const { progress } = note;
  const lastPage = note.lastPart ?? note.main;
  const state = isOld(lastPage) ? undefined : checkpoints.read(ref);
  const feed = new Feed(ref, state && state.count <= progress.count ? state : undefined);
  if (feed.reaches(progress)) return goOnFrom(feed, progress);
  const { byKey, byTime } = new Feed(ref).search(progress);
  const count = byKey ?? (endsAtOldRow(lastPage, ref, progress.timeMs) ? byTime : undefined);
  if (count !== undefined) return goOnFrom(new Feed(ref).skipTo(count), progress);

  // The transcript was cut or rewritten, or it is a copy that went another way.
  const marked = findLastMarked(new Feed(ref), progress);
  const isInNote = createPresenceTest(note.main.file.text + (note.lastPart?.file.text ?? ""), redact);
  const shared = marked?.count ?? (progress.part > 2 ? byTime : endOfSharedTurns(new Feed(ref), byTime, isInNote));
  const start = { feed: new Feed(ref).skipTo(shared), progress: { ...progress, pieces: 0 } };
  if (!ref.store.deletesRewound)
    return { ...start, progress: { ...start.progress, marks: withMarks(progress.marks, markOf(progress.key, "end")) } };
  const kept = progress.marks.slice(0, (marked?.index ?? -1) + 1);
  return { ...start, progress: { ...start.progress, marks: kept }, abandoned: progress.marks.length - kept.length };
}

function goOnFrom(feed: Feed, progress: Progress): Start {
  const { count, key } = feed.place;
  const marks =
    progress.marks.length > 0 ? progress.marks : feed.recentPrompts.map((prompt) => markOf(keyOf(prompt), "prompt"));
  return { feed, progress: { ...progress, count, key, marks } };
}

/** Where the last turn ends that the note has a mark for, and which mark that is. */
function findLastMarked(feed: Feed, { marks, timeMs }: Progress): { count: number; index: number } | undefined {
  let found: { count: number; index: number } | undefined;
  let isInSavedTurn = false;
  for (let entry = feed.next(); entry; entry = feed.next()) {
    const key = keyOf(entry);
    const index = entry.kind === "prompt" ? marks.lastIndexOf(markOf(key, "prompt")) : (found?.index ?? -1);
    const isEnd = marks.includes(markOf(key, "end"));
    if (entry.kind === "prompt") isInSavedTurn = index >= 0;
    if (isEnd || (isInSavedTurn && (entry.timeMs ?? 0) <= timeMs)) found = { count: feed.count, index };
    if (isEnd) isInSavedTurn = false;
  }
  return found;
}

/** Without marks, by the text. A turn that the note lacks before the last one that it has was deleted by the user. */
function endOfSharedTurns(feed: Feed, limit: number, isInNote: (prompt: Entry) => boolean): number {
  let end = 0;
  let isShared = true;
  for (let entry = feed.next(); entry && feed.count <= limit; entry = feed.next()) {
    if (entry.kind === "prompt") isShared = isInNote(entry);
    if (isShared) end = feed.count;
  }
  feed.close();
  return end;
}
