// The `search` command.
import { EXIT } from "../../base/errors.ts";
import { abbreviateHome } from "../../base/paths.ts";
import { formatTable, terminalWidth } from "../../base/table.ts";
import { plural } from "../../base/text.ts";
import { localDate } from "../../base/time.ts";
import { type KnownSession, KnownSessions } from "../../catalog/known.ts";
import type { Notes } from "../../catalog/notes.ts";
import type { Settings, WorkContext } from "../../context.ts";
import { rankNotes } from "../../vault/search/rank.ts";
import { readText } from "../../vault/search/read.ts";
import { findSnippet, markTerms } from "../../vault/search/snippet.ts";
import { compileTerms } from "../../vault/search/terms.ts";
import { paint, printJson, printStyled, warn } from "../terminal.ts";
import { createFilter, type FilterFlags, hasFilter } from "./filter.ts";
import { cellsOf, finish, readSessions } from "./rows.ts";

const MIN_SNIPPET_CHARS = 20;
const MAX_SNIPPET_CHARS = 160;
const DATE_COLUMN = " ".repeat("2026-03-01  ".length);

interface Match {
  session: KnownSession;
  snippet: string;
}

interface SearchFlags extends FilterFlags {
  limit: number;
}

interface Query {
  terms: RegExp[];
  flags: SearchFlags;
  matches(session: KnownSession): boolean;
  /** Present with --json. */
  rowOf?(session: KnownSession): object;
}

export async function search(context: WorkContext, words: string[], flags: SearchFlags): Promise<void> {
  const terms = compileTerms(words);
  const matches = createFilter(flags);
  const known = new KnownSessions(context);
  // Only the rows of --json need the code that looks at processes.
  const rowOf = flags.json ? await (await import("./json-row.ts")).createRowMaker(known, context.settings) : undefined;

  answerQuery(known, { terms, flags, matches, rowOf }, context);
  finish(known, context);
}

function answerQuery(known: KnownSessions, { terms, flags, matches, rowOf }: Query, context: WorkContext): void {
  const ranked = rankVault(known.notes, terms);
  const filtered = hasFilter(flags) ? readSessions(known, ranked, context).filter(matches) : undefined;
  const found = filtered?.map(({ id }) => id) ?? ranked;
  const columns = rowOf ? Number.POSITIVE_INFINITY : terminalWidth();
  const chars = Math.max(MIN_SNIPPET_CHARS, Math.min(MAX_SNIPPET_CHARS, columns - DATE_COLUMN.length));
  const best = found.slice(0, flags.limit).flatMap((id) => {
    // The table shows nothing that the note does not say, so no transcript need be looked for.
    const session = rowOf ? known.get(id) : known.fromNote(id);
    const texts = known.notes.filesOf(id).flatMap((file) => readText(file, known.notes.addProblem) ?? []);
    return session ? { session, snippet: findSnippet(texts, terms, { redact: context.redact, chars }) } : [];
  });

  if (rowOf) printJson(best.map(({ session, snippet }) => ({ ...rowOf(session), snippet })));
  else printMatches(best, terms, columns);
  if (found.length === 0) reportNoMatch(known, context.settings, flags);
  else if (found.length > best.length && !rowOf)
    warn(`${plural(found.length - best.length, "more match", "more matches")}. Add a word, or --limit N.`);
}

/** Gives ids, best first. */
function rankVault(notes: Notes, terms: RegExp[]): string[] {
  // Names begin with the date, so of equal matches the newer comes first.
  return rankNotes(notes.ids().reverse(), terms, (id) =>
    notes.filesOf(id).flatMap((file) => readText(file, notes.addProblem) ?? []),
  );
}

function reportNoMatch({ notes }: KnownSessions, { vault, home }: Settings, flags: FilterFlags): void {
  const count = notes.ids().length;
  if (count > 0) warn(`No match in ${plural(count, "note")}${hasFilter(flags) ? " with these filters" : ""}.`);
  else if (notes.problems.length === 0)
    warn(`${abbreviateHome(vault, home)} has no notes yet. Save them with: agentcron run session-save`);
  process.exitCode = EXIT.failed;
}

function printMatches(best: Match[], terms: RegExp[], columns: number): void {
  const dateOf = ({ startedMs }: KnownSession) => (startedMs === undefined ? "" : localDate(startedMs));
  const lines = formatTable(best.map(({ session }) => [dateOf(session), ...cellsOf(session)]));
  for (const [index, line] of lines.entries()) {
    printStyled(line);
    const snippet = best[index]?.snippet;
    // A table of one cell, because wide characters take two columns.
    const [fitted] = snippet ? formatTable([[snippet]], { width: columns - DATE_COLUMN.length }) : [];
    if (fitted) printStyled(DATE_COLUMN + markTerms(fitted, terms, (found) => paint("yellow", found)));
  }
}
