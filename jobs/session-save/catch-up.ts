// Finds the first entry of a transcript that its note lacks.

import type { SessionRef } from "../../src/sessions/session.ts";
import type { Entry } from "./feed.ts";
import { Feed } from "./feed.ts";
import type { Note } from "./note/find.ts";
import { createPresenceTest } from "./note/foreign.ts";
import type { SaveTools } from "./save-session.ts";

export function feedAfter(
  ref: SessionRef,
  note: Note | undefined,
  { checkpoints, redact }: Pick<SaveTools, "checkpoints" | "redact">,
): Feed {
  if (!note?.progress) return new Feed(ref);
  const { progress } = note;
  const state = checkpoints.read(ref);
  const feed = new Feed(ref, state && state.count <= progress.count ? state : undefined);
  if (feed.reaches(progress)) return feed;
  // The transcript was cut or repaired since, or it is a copy that went another way.
  const { byKey, byTime } = new Feed(ref).search(progress);
  const isSaved = createPresenceTest(note.main.file.text + (note.lastPart?.file.text ?? ""), redact);
  return new Feed(ref).skipTo(byKey ?? (progress.part > 2 ? byTime : endOfSharedTurns(new Feed(ref), byTime, isSaved)));
}

/** Where the last turn ends whose prompt is saved. An earlier turn that the note lacks was deleted by the user. */
function endOfSharedTurns(feed: Feed, limit: number, isSaved: (prompt: Entry) => boolean): number {
  let end = 0;
  let isShared = true;
  for (let entry = feed.next(); entry && feed.count <= limit; entry = feed.next()) {
    if (entry.kind === "prompt") isShared = isSaved(entry);
    if (isShared) end = feed.count;
  }
  feed.close();
  return end;
}
