// The `search` command.
import { EXIT } from "../../../src/base/errors.ts";
import { abbreviateHome } from "../../../src/base/paths.ts";
import { formatTable, terminalWidth } from "../../../src/base/table.ts";
import { plural } from "../../../src/base/text.ts";
import { localDate } from "../../../src/base/time.ts";
import { type KnownSession, KnownSessions } from "../../../src/catalog/known.ts";
import { paint, printJson, printStyled, warn } from "../../../src/cli/terminal.ts";
import type { WorkContext } from "../../../src/job.ts";
import { Ranking } from "../../../src/vault/search/rank.ts";
import { readText } from "../../../src/vault/search/read.ts";
import { findSnippet, markTerms } from "../../../src/vault/search/snippet.ts";
import { compileTerms } from "../../../src/vault/search/terms.ts";
import { createFilter, type FilterFlags, hasFilter } from "./filter.ts";
import { cellsOf, finish } from "./rows.ts";

const MAX_SNIPPET_CHARS = 160;
const DATE_COLUMN = " ".repeat("2026-03-01  ".length);

interface Match {
  session: KnownSession;
  snippet: string;
}

export async function search(context: WorkContext, words: string[], flags: FilterFlags & { limit: number }) {
  const { settings, redact } = context;
  const terms = compileTerms(words);
  const matches = createFilter(flags);
  const holders = flags.json
    ? await (await import("../../../src/seq/status.ts")).findHolders(settings.sources)
    : undefined;
  const known = new KnownSessions(context);
  const { notes } = known;
  const onProblem = (message: string) => notes.problems.push(message);
  const textsOf = (id: string) => notes.filesOf(id).flatMap((file) => readText(file, onProblem) ?? []);
  const ranking = new Ranking(terms, onProblem);
  notes.scan({ readWhole: (file) => ranking.readAhead(file) });
  // Names begin with the date, so of equal matches the newer comes first.
  const found = ranking.order(notes.ids().reverse(), (id) => notes.filesOf(id)).filter((id) => {
    const session = hasFilter(flags) ? known.get(id) : undefined;
    return !session || matches(session);
  });
  const columns = flags.json ? Number.POSITIVE_INFINITY : terminalWidth();
  const chars = Math.max(20, Math.min(MAX_SNIPPET_CHARS, columns - DATE_COLUMN.length));
  const best = found.slice(0, flags.limit).flatMap((id) => {
    // The table shows nothing that the note does not say, so no transcript need be looked for.
    const session = flags.json ? known.get(id) : known.fromNote(id);
    return session ? { session, snippet: findSnippet(textsOf(id), terms, { redact, chars }) } : [];
  });

  if (holders) {
    const { rowOf } = await import("./json-row.ts");
    printJson(best.map(({ session, snippet }) => ({ ...rowOf(session, known, holders), snippet })));
  } else printMatches(best, terms, columns);
  if (found.length > best.length && !flags.json)
    warn(`${plural(found.length - best.length, "more match", "more matches")}. Add a word, or --limit N.`);
  if (found.length === 0) {
    const vault = abbreviateHome(settings.vault, settings.home);
    const ids = known.notes.ids();
    if (ids.length > 0)
      warn(`No match in ${plural(ids.length, "note")}${hasFilter(flags) ? " with these filters" : ""}.`);
    else if (known.problems.length === 0) warn(`${vault} has no notes yet. Save them with: agentcron run session-save`);
    process.exitCode = EXIT.failed;
  }
  finish(known, context);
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
