// The one query behind `search` and the picker.
import { setImmediate } from "node:timers/promises";
import { ifReadable } from "../base/errors.ts";
import { uptimeMs } from "../base/time.ts";
import { forSession } from "../redact/redactor.ts";
import type { SessionRef } from "../sessions/session.ts";
import { findWorker } from "../sessions/store.ts";
import { hashesOf, isSameHash } from "../summary/changes.ts";
import { NoteText, readText } from "../vault/search/hits.ts";
import { isHash, parseQuery, type Term } from "../vault/search/query.ts";
import { holdsExactly, type Ranked, rankNotes } from "../vault/search/rank.ts";
import { findRanges, findSnippet } from "../vault/search/snippet.ts";
import { toBytes } from "../vault/search/terms.ts";
import { createFilter, type FilterFlags, hasFilter } from "./filter.ts";
import { describeTranscript, type KnownSession, type KnownSessions } from "./known.ts";

/** The longest that a search keeps the event loop, but for one slow file. */
const BATCH_MS = 8;

export interface SearchQuery extends FilterFlags {
  /** One with spaces is a phrase. */
  words: readonly string[];
  exact?: boolean;
  limit: number;
  snippetChars: number;
  /** The search then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface Match {
  /** As its note tells of it, so that no transcript need be looked for. */
  session: KnownSession;
  match: "full" | "near";
  /** What a near match does not hold at all, and what it holds only in another form or spelling. */
  lacks: string[];
  resembles: string[];
  /** One redacted line. */
  snippet: string;
  /** Where the words that matched stand in the snippet, a title or any other text. */
  rangesIn(text: string): [start: number, end: number][];
}

/** The best matches, full ones first, and how many full ones there are in all. */
export async function searchNotes(known: KnownSessions, query: SearchQuery) {
  const { notes, redact } = known;
  const terms = parseQuery(query.words, query);
  const matches = createFilter(query, known);
  const isWanted = hasFilter(query) ? (id: string) => [known.get(id) ?? []].flat().some(matches) : () => true;
  const pause = createPause(query.signal);
  const commits = await findCommits(known, terms, pause);
  const read = (file: string) => readText(file, notes.addProblem) ?? [];
  const textsOf = (id: string) => (commits.get(id) ?? []).concat(notes.filesOf(id).flatMap(read));
  // Names begin with the date, so of equal matches the newer comes first.
  const ids = [...new Set([...commits.keys(), ...notes.ids().reverse()])];
  const ranked = await rankNotes({ ...query, ids, terms, textsOf, isWanted, pause });
  const best: Match[] = [];
  for (const one of ranked.best) {
    await pause();
    const session = known.fromNote(one.id) ?? known.get(one.id);
    if (!session) continue;
    const texts = textsOf(one.id);
    const snippet = findSnippet(texts, one.matchers, { redact: forSession(redact), chars: query.snippetChars });
    best.push({ session, ...judge(one, terms, texts), snippet, rangesIn: (text) => findRanges(text, one.matchers) });
  }
  return { best, fullCount: ranked.fullCount };
}

function judge({ isFull, lacks }: Ranked, terms: Term[], texts: NoteText[]) {
  if (isFull) return { match: "full" as const, lacks: [], resembles: [] };
  const unheld = terms.filter((term) => !holdsExactly(texts, term));
  const words = unheld.flatMap((term) => (lacks.includes(term.text) ? [] : term.words));
  const resembles = words.filter((word) => !lacks.includes(word.text) && !holdsExactly(texts, word)).map(textOf);
  // Filler and the order of a phrase are worth naming only if nothing else is amiss.
  return { match: "near" as const, lacks: lacks.length + resembles.length > 0 ? lacks : unheld.map(textOf), resembles };
}

const textOf = ({ text }: { text: string }) => text;

/** Gives a function that lets other work run now and then, and throws once `signal` has aborted. */
export function createPause(signal: AbortSignal | undefined): () => Promise<void> {
  let dueMs = 0;
  return async () => {
    if (uptimeMs() < dueMs) return;
    await setImmediate();
    signal?.throwIfAborted();
    dueMs = uptimeMs() + BATCH_MS;
  };
}

/**
 * For each session that made a commit that the query names, the tool line that says so. An earlier release's note
 * lacks that line, and no note has a worker's.
 */
async function findCommits({ catalog }: KnownSessions, terms: Term[], pause: () => Promise<void>) {
  const wanted = terms.flatMap(({ words }) => words.map(({ text }) => text.toLowerCase())).filter(isHash);
  const found = new Map<string, NoteText[]>();
  if (wanted.length === 0) return found;
  const { literalText } = await import("../vault/inert.ts");
  const owners = new Map(catalog.listing.sessions.map(({ id }) => [id, id]));
  const refs: SessionRef[] = [...catalog.listing.sessions];
  for (const ref of refs) {
    await pause();
    const { commits = [], transcript } = ifReadable(() => describeTranscript(ref, catalog)) ?? {};
    const owner = transcript?.facts.worker?.parentId ?? owners.get(ref.id) ?? ref.id;
    for (const id of transcript?.facts.workers ?? []) {
      const unlisted = owners.has(id) ? undefined : ifReadable(() => findWorker(ref, id));
      if (unlisted && owners.set(id, owner)) refs.push(unlisted);
    }
    for (const commit of commits) {
      const hash = hashesOf(commit).find((made) => wanted.some((one) => isSameHash(made, one)));
      if (!hash) continue;
      const line = `[→ Commit: ${literalText(commit.subject)}] (${hash})\n`;
      found.set(owner, [...(found.get(owner) ?? []), new NoteText(toBytes(line))]);
    }
  }
  return found;
}
