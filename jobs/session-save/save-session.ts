// Brings one session's note up to date.

import { Failure } from "../../src/base/errors.ts";
import type { Excluder } from "../../src/catalog/exclude.ts";
import { copiesOf } from "../../src/catalog/list.ts";
import { titleOf } from "../../src/catalog/title.ts";
import type { Redact } from "../../src/redact/redactor.ts";
import type { SessionFacts, SessionRef } from "../../src/sessions/session.ts";
import { readFacts } from "../../src/sessions/store.ts";
import { EditConflict, type NoteStore } from "../../src/vault/note-store.ts";
import { renderDigest } from "./brief/digest-bullets.ts";
import { feedAfter } from "./catch-up.ts";
import type { Checkpoints } from "./checkpoints.ts";
import type { Entry, Feed } from "./feed.ts";
import type { SkipReason } from "./ledger.ts";
import { findNote, type KnownPaths, type Note } from "./note/find.ts";
import { createPresenceTest } from "./note/foreign.ts";
import type { Brief, Subject } from "./note/header.ts";
import { NoteWriter } from "./note/writer.ts";
import type { SaveOptions } from "./options.ts";

/** Entries wait in memory up to about this size, so that a rewind can still fold them. */
const MAX_BATCH_CHARS = 16_000_000;
const ENTRY_OVERHEAD_CHARS = 300;
const MAX_ATTEMPTS = 4;

/** What the saves of one run share. */
export interface SaveTools {
  store: NoteStore;
  checkpoints: Checkpoints;
  options: SaveOptions;
  redact: Redact;
  isExcluded: Excluder;
  /** Sessions last active before this get no new note. */
  sinceMs: number;
}

export interface SaveRequest {
  known: KnownPaths;
  /** Saves it again if the user deleted its note. */
  revive?: boolean;
  /** The user asked for this very session, so `since` and `headless` do not apply. */
  named?: boolean;
  /** In place of the digest. With `key`, only if that is still the session's last entry. */
  brief?: Brief & { key?: string };
}

export type SaveOutcome =
  | { status: "created" | "updated" | "unchanged"; note: Note; facts: SessionFacts; hasShrunk: boolean }
  | { status: "skipped"; reason: SkipReason; facts?: SessionFacts };

/** Every turn in any copy of the session goes into its one note. The copy that was last spoken in comes last. */
export function saveCopies(tools: SaveTools, ref: SessionRef, request: SaveRequest): SaveOutcome {
  if (!ref.copies) return saveSession(tools, ref, request);
  const copies = copiesOf(ref).map((copy) => ({ copy, facts: readFacts(copy) }));
  if (copies.some(({ facts }) => tools.isExcluded(facts.directories))) return { status: "skipped", reason: "excluded" };
  copies.sort((a, b) => (a.facts.updatedMs ?? 0) - (b.facts.updatedMs ?? 0));
  let outcome = { status: "skipped", reason: "no prompt" } as SaveOutcome;
  for (const { copy } of copies) {
    const earlier: SaveOutcome = outcome;
    if (earlier.status === "skipped") outcome = saveSession(tools, copy, request);
    else {
      const known = { path: earlier.note.main.file.path, lastPart: earlier.note.lastPart?.file.path };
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
  const { store, checkpoints, options, redact } = tools;
  const note = findNote(store, ref.id, request.known);
  if (!note && request.known.path && !request.revive) return { status: "skipped", reason: "deleted" };

  const feed = feedAfter(ref, note, tools);
  const isPresent = note && !note.progress ? createPresenceTest(note.main.file.text, redact) : undefined;
  let wholeFacts: SessionFacts | undefined;
  const writer = new NoteWriter({ store, ref, options, redact, note, describe });

  function describe(): Subject {
    const facts = wholeFacts ?? feed.reader.facts;
    const digest = feed.digest.settle(redact);
    const offered =
      request.brief && (request.brief.key ?? feed.place.key) === feed.place.key ? request.brief : undefined;
    const brief = offered ?? { source: "digest", bullets: renderDigest(digest, facts, redact) };
    return { ref, facts, brief, redact, ...titleOf(facts.title, digest.firstPrompt, redact) };
  }

  try {
    for (let isLast = false; !isLast; ) {
      const first = feed.count + 1;
      const batch = takeBatch(feed);
      isLast = batch.isLast;
      // Text is about to be written before the end is in sight, where an excluded directory may yet turn up.
      if (!isLast) wholeFacts ??= readFacts(ref);
      const facts = wholeFacts ?? feed.reader.facts;
      const reason = reasonToSkip(tools, facts, { ref, hasNote: note !== undefined, named: request.named });
      if (reason) return { status: "skipped", reason, facts };
      for (const [index, entry] of batch.entries.entries()) {
        if (!isPresent?.(entry)) writer.add(entry, first + index);
      }
    }
  } finally {
    feed.close();
  }
  writer.finish(feed.place.key);
  if (!writer.note) return { status: "skipped", reason: "no prompt", facts: feed.reader.facts };
  checkpoints.write(ref, () => feed.state(feed.digest.settle(redact)));
  const status = !note ? "created" : writer.hasWritten ? "updated" : "unchanged";
  return {
    status,
    note: writer.note,
    facts: feed.reader.facts,
    hasShrunk: writer.note.progress?.key !== feed.place.key,
  };
}

function takeBatch(feed: Feed): { entries: Entry[]; isLast: boolean } {
  const entries: Entry[] = [];
  for (let chars = 0; chars < MAX_BATCH_CHARS; ) {
    const entry = feed.next();
    if (!entry || feed.reader.facts.worker) return { entries, isLast: true };
    if (entry.kind === "rewind") entry.needsNotice = foldSince(entries, entry.fromTurn) < entry.prompts;
    // A call's arguments can be whole files, and the note never shows them.
    if (entry.kind === "tool-call") entry.input = undefined;
    chars += ENTRY_OVERHEAD_CHARS + ("text" in entry ? entry.text.length : "detail" in entry ? entry.detail.length : 0);
    entries.push(entry);
  }
  return { entries, isLast: false };
}

/** Gives the number of prompts that it folded. */
function foldSince(entries: Entry[], turn: number): number {
  let prompts = 0;
  for (const entry of entries.slice(entries.findLastIndex((earlier) => earlier.turn < turn) + 1)) {
    if (entry.folded || entry.kind === "rewind") continue;
    entry.folded = true;
    if (entry.kind === "prompt") prompts++;
  }
  return prompts;
}

function reasonToSkip(
  { isExcluded, options, sinceMs }: SaveTools,
  facts: SessionFacts,
  { ref, hasNote, named }: { ref: SessionRef; hasNote: boolean; named?: boolean },
): SkipReason | undefined {
  if (isExcluded(facts.directories)) return "excluded";
  if (facts.worker) return "worker";
  if (facts.skippedLines > 0 && facts.turns === 0 && facts.startedMs === undefined) {
    throw new Failure("No line of it could be read: it is not UTF-8 JSON, one row to a line.");
  }
  if (hasNote) return undefined;
  if (facts.turns === 0) return "no prompt";
  if (named) return undefined;
  // A fork that is still being copied has no start of its own yet, and the date in a name is for good.
  if (facts.forkedFrom && facts.startedMs === undefined) return "no prompt";
  if (facts.headless && !options.headless) return "headless";
  return (facts.updatedMs ?? ref.modifiedMs) < sinceMs ? "old" : undefined;
}
