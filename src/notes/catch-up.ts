// Finds the first entry of a transcript that its note lacks.

import { localTime } from "../base/time.ts";
import { keyOf } from "../sessions/cursor.ts";
import type { SessionRef } from "../sessions/session.ts";
import { readCheckpoint } from "./checkpoints.ts";
import { type Entry, Feed } from "./feed.ts";
import { endsAtOldRow, isOld } from "./migrations.ts";
import { firstWords, REWOUND_CALLOUT } from "./page/blocks.ts";
import type { KnownPaths, Note } from "./page/find.ts";
import { createPresenceTest } from "./page/foreign.ts";
import { endMark, type Progress, promptMark, withMarks } from "./page/record.ts";
import type { SaveTools } from "./save-session.ts";

interface Start {
  /** Its next entry is the first to be saved. */
  feed: Feed;
  /** What the note's progress is in terms of this transcript. */
  progress: Progress | undefined;
  /** Prompts in the note that the client has since deleted by a rewind. */
  abandoned?: number;
  /** The note ends with a rewind that the user has since taken back. */
  isRedo?: boolean;
}

export function findStart(ref: SessionRef, note: Note | undefined, known: KnownPaths, tools: SaveTools): Start {
  if (!note?.progress) return { feed: new Feed(ref), progress: undefined };
  const { progress } = note;
  const lastPage = note.lastPart ?? note.main;
  const state = isOld(lastPage) ? undefined : readCheckpoint(tools.context, ref);
  const feed = new Feed(ref, state && state.count <= progress.count ? state : undefined);
  if (feed.reaches(progress)) return goOnFrom(feed, progress);
  const { byKey, byTime } = new Feed(ref).search(progress);
  if (byKey !== undefined) return goOnFrom(new Feed(ref).skipTo(byKey), progress);
  // No mark is ever dropped: a turn that was rewound here may live on in another copy.
  const goneOn = { ...progress, pieces: 0, marks: withMarks(progress.marks, endMark(progress.key)) };
  if (endsAtOldRow(ref, progress.timeMs)) {
    const rest = new Feed(ref).skipTo(byTime);
    return isOld(lastPage) ? goOnFrom(rest, progress) : { feed: rest, progress: goneOn };
  }

  const redone = ref.store.deletesRewound && endOfRedone(new Feed(ref), progress);
  if (redone) return { feed: new Feed(ref).skipTo(Math.max(redone, byTime)), progress: goneOn, isRedo: true };

  // The transcript was cut or rewritten, or it is a copy that went another way.
  const own = ref.store.deletesRewound ? ownLastPrompts(progress, known) : [];
  const marked = findLastMarked(new Feed(ref), { ...progress, marks: [...own, ...progress.marks] });
  let shared = marked?.count ?? 0;
  // Marks are few, and an old note lacks those of turns that it took for rewound, though another machine has them.
  if (!marked || (shared < byTime && lastPage.file.text.includes(REWOUND_CALLOUT))) {
    const held = createHeldTest(ref, note, { ...known, isMarked: marked !== undefined }, tools);
    const rest = new Feed(ref).skipTo(shared);
    for (let entry = rest.next(); entry && rest.count <= byTime; entry = rest.next())
      if (held(entry)) shared = rest.count;
    rest.close();
  }
  return {
    feed: new Feed(ref).skipTo(shared),
    progress: goneOn,
    abandoned: marked && shared > marked.count ? 0 : own.length - 1 - own.lastIndexOf(marked?.prompt ?? ""),
  };
}

/** What `known.ownMarks` is to be, now that the note ends where this feed does. */
export function ownMarksOf(feed: Feed, known: KnownPaths): string[] {
  const earlier = (feed.reader.resumed && known.ownMarks?.slice(0, -1)) || [];
  return withMarks([...new Set([...earlier, ...feed.livePrompts.map(promptMark)])], endMark(feed.place.key));
}

/** Only a prompt that this machine's copy once had can have been rewound in it. None if the note has gone on since. */
function ownLastPrompts({ key, marks, timeMs }: Progress, { ownMarks, savedUntilMs = 0 }: KnownPaths): string[] {
  if (!ownMarks) return savedUntilMs === timeMs ? marks : [];
  return ownMarks.at(-1) === endMark(key) ? ownMarks.slice(0, -1) : [];
}

function goOnFrom(feed: Feed, progress: Progress): Start {
  const { count, key } = feed.place;
  const marks = progress.marks.length > 0 ? progress.marks : feed.recentPrompts.map(promptMark);
  return { feed, progress: { ...progress, count, key, marks } };
}

/** If the note ends with the rewind of a prompt that is still there, which has that prompt's time: where its turns end. */
function endOfRedone(feed: Feed, { key, marks }: Progress): number | undefined {
  let end: number | undefined;
  let isSaved = false;
  for (let entry = feed.next(); entry; entry = feed.next()) {
    if (entry.kind === "prompt") {
      const isRewound = keyOf({ kind: "rewind", fromTurn: 0, turn: 0, timeMs: entry.timeMs }) === key;
      isSaved = isRewound || (end !== undefined && marks.includes(promptMark(entry)));
    }
    if (isSaved) end = feed.count;
  }
  return end;
}

/** Where the last turn ends that the note has a mark for, and the mark of the last prompt that has one. */
function findLastMarked(feed: Feed, { marks, timeMs }: Progress): { count: number; prompt?: string } | undefined {
  let count: number | undefined;
  let prompt: string | undefined;
  let isInSavedTurn = false;
  for (let entry = feed.next(); entry; entry = feed.next()) {
    const isEnd = marks.includes(endMark(keyOf(entry)));
    if (entry.kind === "prompt") {
      isInSavedTurn = marks.includes(promptMark(entry));
      if (isInSavedTurn) prompt = promptMark(entry);
    }
    if (isEnd || (isInSavedTurn && (entry.timeMs ?? 0) <= timeMs)) count = feed.count;
    if (isEnd) isInSavedTurn = false;
  }
  return count === undefined ? undefined : { count, prompt };
}

/**
 * Gives a test, to be called on each entry in order, of whether the note's text holds it. The same words, such as
 * "go on", can be said in two copies, so a prompt's heading must give its time too.
 */
function createHeldTest(
  { id }: SessionRef,
  { main, lastPart }: Note,
  { isMarked, savedUntilMs }: KnownPaths & { isMarked: boolean },
  { redact, store }: SaveTools,
): (entry: Entry) => boolean {
  const parts = lastPart ? (store.index.parts.get(id) ?? []) : [];
  const text = [main.file, ...parts.map(({ path }) => store.read(path))].map((file) => file?.text).join("\n");
  const startedMs = Date.parse(`${main.properties.date}T${main.properties.time}`);
  const isPresent = createPresenceTest(text, redact);
  const headings = new Set(text.match(/(?<=^### (?:[\d-]{10} )?)\d\d:\d\d .*/gm));
  // A note may have no headings, or those of another time zone.
  let trustsHeadings = isMarked;
  let hasTurn = !isMarked;
  return (entry) => {
    const timeMs = entry.timeMs ?? 0;
    const isFound = isPresent(entry);
    if (entry.kind === "prompt") {
      const hasHeading = headings.has(`${localTime(timeMs).slice(0, 5)} ${firstWords(redact(entry.text))}`);
      // A note that was made from a session's later rows never held its earlier ones.
      const isEarlier = timeMs < startedMs;
      trustsHeadings ||= hasHeading || (isEarlier && !isFound);
      hasTurn = isFound && (hasHeading || !trustsHeadings || (!isEarlier && timeMs <= (savedUntilMs ?? 0)));
    }
    // What this machine has saved before, and the note lacks, was deleted by the user.
    return hasTurn && (isFound || timeMs <= (savedUntilMs ?? timeMs));
  };
}
