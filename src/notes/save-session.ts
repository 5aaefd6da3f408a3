// Brings one session's note up to date.

import { Failure } from "../base/errors.ts";
import type { SessionExcluder } from "../catalog/exclude.ts";
import { copiesOf } from "../catalog/list.ts";
import type { NoteOptions, WorkContext } from "../context.ts";
import { forSession, type Redact } from "../redact/redactor.ts";
import { heardBy } from "../sessions/secrets.ts";
import type { SessionFacts, SessionRef } from "../sessions/session.ts";
import { isLikelyToGrow, readFacts } from "../sessions/store.ts";
import { renderDigest } from "../summary/digest-bullets.ts";
import { isFallbackOf, titleOf } from "../summary/title.ts";
import { workOf } from "../summary/work.ts";
import { EditConflict, type NoteStore } from "../vault/note-store.ts";
import { findStart, ownMarksOf } from "./catch-up.ts";
import { isWorthCheckpoint, writeCheckpoint } from "./checkpoints.ts";
import type { Feed } from "./feed.ts";
import type { SkipReason } from "./ledger.ts";
import { isOld, wasUnseen } from "./migrations.ts";
import { findNote, type KnownPaths, lacksPart, type Note } from "./page/find.ts";
import { createSavedTest } from "./page/foreign.ts";
import type { Brief } from "./page/header.ts";
import { linkTo } from "./page/naming.ts";
import type { Subject } from "./page/properties.ts";
import { NoteWriter } from "./page/writer.ts";

const MAX_ATTEMPTS = 4;
/** For a client that deletes rewound turns, and so has no row that says so. */
const REWIND_NOTICE = { kind: "rewind", needsNotice: true, fromTurn: 0, turn: 0, timeMs: undefined } as const;

/** What the saves of one run share. */
export interface SaveTools {
  context: WorkContext;
  store: NoteStore;
  options: NoteOptions;
  redact: Redact;
  isExcluded: SessionExcluder;
  costOf(ref: SessionRef, facts: SessionFacts): Subject["cost"];
}

export interface SaveRequest {
  known: KnownPaths;
  /** Saves it again if the user deleted its note. */
  revive?: boolean;
  /** Only the note has changed since the last save. Its header may be another machine's, and is no reason to write. */
  isEcho?: boolean;
  /** Asked if the note is nowhere to be found. Undefined if it should be made. */
  whyMissing(): SkipReason | undefined;
  /** The user asked for this very session, so `since` and `headless` do not apply. */
  named?: boolean;
  /** In place of the digest. With `key`, only if that is still the session's last entry. */
  brief?: Brief & { key?: string };
  /** The name of the scheduled prompt that started the session. */
  job?: string;
}

export type SaveOutcome =
  | {
      status: "created" | "updated" | "unchanged";
      note: Note;
      facts: SessionFacts;
      hasShrunk: boolean;
      ownMarks?: string[];
    }
  | { status: "skipped"; reason: SkipReason; facts?: SessionFacts };

/** Every turn in any copy of the session goes into its one note. The copy that was last spoken in comes last. */
export function saveCopies(shared: SaveTools, ref: SessionRef, request: SaveRequest): SaveOutcome {
  // One redactor hears them all, since a secret that one copy gives away can be repeated in another.
  const tools = { ...shared, redact: forSession(shared.redact) };
  if (!ref.copies) return saveSession(tools, heardBy(tools.redact, ref), request);
  // A turn that one copy lacks is no sign of a rewind. Taken for one, it would be saved again from the other copy.
  const copies = copiesOf(ref)
    .map((copy) => heardBy(tools.redact, { ...copy, store: { ...copy.store, deletesRewound: false } }))
    .map((copy) => ({ copy, facts: readFacts(copy) }));
  const excluded = copies.find(({ copy, facts }) => tools.isExcluded(copy, facts));
  if (excluded) return { status: "skipped", reason: "excluded", facts: excluded.facts };
  copies.sort((a, b) => (a.facts.updatedMs ?? 0) - (b.facts.updatedMs ?? 0));
  let outcome = { status: "skipped", reason: "no prompt" } as SaveOutcome;
  for (const { copy } of copies) {
    const earlier: SaveOutcome = outcome;
    if (earlier.status === "skipped") outcome = saveSession(tools, copy, request);
    else {
      const known = { ...request.known, path: earlier.note.main.file.path, lastPart: earlier.note.lastPart?.file.path };
      const next = saveSession(tools, copy, { ...request, known });
      if (next.status !== "skipped")
        outcome = earlier.status === "unchanged" ? next : { ...next, status: earlier.status };
    }
  }
  return outcome;
}

function saveSession(tools: SaveTools, ref: SessionRef, request: SaveRequest): SaveOutcome {
  for (let attempt = 1; ; attempt++) {
    try {
      return attemptSave(tools, ref, request);
    } catch (error) {
      if (!(error instanceof EditConflict) || attempt === MAX_ATTEMPTS) throw error;
      tools.store.refresh();
    }
  }
}

function attemptSave(tools: SaveTools, ref: SessionRef, request: SaveRequest): SaveOutcome {
  const { store, redact } = tools;
  const { known, named } = request;
  const note = findNote(store, ref.id, known);
  const whyMissing = note ? undefined : request.whyMissing();
  if (whyMissing) return { status: "skipped", reason: whyMissing };
  if (note && !named && lacksPart(store, note, known)) {
    throw new Failure(
      `Part ${note.progress?.part} of ${note.main.file.path} is missing. If it is not just waiting to sync, go on without it: agentcron save ${ref.id}`,
    );
  }

  const { feed, progress, abandoned = 0, isRedo } = findStart(ref, note, known, tools);
  const isSaved = note && !progress ? createSavedTest(note.main, known.savedUntilMs, redact) : undefined;
  try {
    let batch = feed.takeBatch();
    // Text is about to be written before the end is in sight, where an excluded directory may yet turn up.
    const facts = batch.isLast ? feed.reader.facts : readFacts(ref);
    const reading = { ref, note, feed, facts };
    const reason = reasonToSkip(tools, request, reading);
    if (reason) return { status: "skipped", reason, facts };

    const describe = () => describeSession(tools, request, reading);
    const writer = new NoteWriter({ ...tools, ...reading, progress, describe });
    if ((abandoned || isRedo) && batch.entries.length > 0)
      writer.add({ ...REWIND_NOTICE, prompts: abandoned, isRedo }, feed.count - batch.entries.length);
    let isDormant = isOld(note?.main) && !named && !request.brief && !request.revive;
    for (; batch.entries.length > 0; batch = feed.takeBatch()) {
      const first = feed.count - batch.entries.length + 1;
      isDormant &&= batch.entries.every(wasUnseen);
      for (const [index, entry] of batch.entries.entries()) {
        if (!isDormant && !isSaved?.(entry)) writer.add(entry, first + index);
      }
    }
    if (!isDormant) writer.finish(request.isEcho ? undefined : feed.place.key);
    if (!writer.note) return { status: "skipped", reason: "no prompt", facts };
    const isGrowing = (note !== undefined && writer.hasWritten) || isLikelyToGrow(facts.updatedMs ?? ref.modifiedMs);
    if (isWorthCheckpoint(ref, { isGrowing })) writeCheckpoint(tools.context, ref, feed.state(redact));
    const status = !note ? "created" : writer.hasWritten ? "updated" : "unchanged";
    const isAtEnd = writer.note.progress?.key === feed.place.key;
    const ownMarks = isAtEnd && ref.store.deletesRewound ? ownMarksOf(feed, known) : undefined;
    return { status, note: writer.note, facts, hasShrunk: !isDormant && !isAtEnd, ownMarks };
  } finally {
    feed.close();
  }
}

/** The session as far as it has been read. */
type Reading = { ref: SessionRef; note?: Note; feed: Feed; facts: SessionFacts };

function describeSession({ store, redact, costOf }: SaveTools, request: SaveRequest, reading: Reading): Subject {
  const { ref, feed, facts } = reading;
  const digest = feed.digest.state;
  const { key } = feed.place;
  const offered = request.brief && (request.brief.key ?? key) === key ? request.brief : undefined;
  const parentId = facts.forkedFrom ?? facts.continuesFrom;
  const [parent] = (parentId && store.index.notes.get(parentId)) || [];
  return {
    ...titleOf(facts, digest, redact),
    ref,
    facts,
    redact,
    job: request.job,
    // A caller's bullets were redacted before the session's own secrets were known.
    brief: offered
      ? { ...offered, bullets: offered.bullets.map(redact) }
      : { source: "digest", bullets: renderDigest(workOf(digest, facts, redact), facts) },
    commits: digest.commits.length,
    cost: costOf(ref, facts),
    continues: parent && linkTo(parent),
    // The saved title may hold what has since turned out to be a secret.
    wasFallback: (title) => isFallbackOf(redact(title), digest.opening, redact),
  };
}

function reasonToSkip({ isExcluded, options }: SaveTools, { named }: SaveRequest, { ref, facts, note }: Reading) {
  if (isExcluded(ref, facts)) return "excluded";
  if (facts.worker) return "worker";
  if (facts.skippedLines > 0 && facts.turns === 0 && facts.startedMs === undefined) {
    throw new Failure("No line of it could be read: it is not UTF-8 JSON, one row to a line.");
  }
  if (note) return undefined;
  if (facts.turns === 0) return "no prompt";
  if (named) return undefined;
  // A fork that is still being copied has no start of its own yet, and the date in a name is for good.
  if (facts.forkedFrom && facts.startedMs === undefined) return "no prompt";
  if (facts.headless && !options.headless) return "headless";
  const { since = { atMs: Number.NEGATIVE_INFINITY } } = options;
  const sinceMs = "atMs" in since ? since.atMs : Date.now() - since.agoMs;
  return (facts.updatedMs ?? ref.modifiedMs) < sinceMs ? "old" : undefined;
}
