import type { WorkContext } from "../context.ts";
import { rankNotes } from "../vault/search/rank.ts";
import { readText } from "../vault/search/read.ts";
import { findSnippet } from "../vault/search/snippet.ts";
import { createFilter, type FilterFlags, hasFilter } from "./filter.ts";
import type { KnownSession, KnownSessions } from "./known.ts";
import { readSessions } from "./rows.ts";

export interface SearchQuery extends FilterFlags {
  terms: RegExp[];
  limit: number;
  snippetChars: number;
}

export interface Match {
  /** As its note tells of it, so that no transcript need be looked for. */
  session: KnownSession;
  snippet: string;
}

/** The best notes that hold every term, best first, and how many match in all. */
export function searchNotes(known: KnownSessions, query: SearchQuery, context: WorkContext) {
  const { notes } = known;
  const { terms, limit, snippetChars: chars } = query;
  const matches = createFilter(query, known);
  const textsOf = (id: string) => notes.filesOf(id).flatMap((file) => readText(file, notes.addProblem) ?? []);
  // Names begin with the date, so of equal matches the newer comes first.
  const ranked = rankNotes(notes.ids().reverse(), terms, textsOf);
  const filtered = hasFilter(query) ? readSessions(known, ranked, context).filter(matches) : undefined;
  const found = filtered?.map(({ id }) => id) ?? ranked;
  const best = found.slice(0, limit).flatMap((id): Match | [] => {
    const session = known.fromNote(id);
    return session ? { session, snippet: findSnippet(textsOf(id), terms, { redact: context.redact, chars }) } : [];
  });
  return { best, total: found.length };
}
