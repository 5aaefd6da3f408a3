// The `search` command.
import { EXIT } from "../../base/errors.ts";
import { abbreviateHome } from "../../base/paths.ts";
import { formatTable, terminalWidth } from "../../base/table.ts";
import { plural } from "../../base/text.ts";
import { localDate } from "../../base/time.ts";
import { type FilterFlags, hasFilter } from "../../catalog/filter.ts";
import { type KnownSession, KnownSessions } from "../../catalog/known.ts";
import { type Match, searchNotes } from "../../catalog/search.ts";
import type { Settings, WorkContext } from "../../context.ts";
import { paint, printJson, printStyled, warn } from "../terminal.ts";
import { cellsOf, describeNear, finish, highlight } from "./rows.ts";

const MIN_SNIPPET_CHARS = 20;
const MAX_SNIPPET_CHARS = 160;
const DATE_COLUMN = " ".repeat("2026-03-01  ".length);

type SearchFlags = FilterFlags & { limit: number; exact?: boolean };

export async function search(context: WorkContext, words: string[], flags: SearchFlags): Promise<void> {
  const known = new KnownSessions(context);
  const columns = flags.json ? Number.POSITIVE_INFINITY : terminalWidth();
  const snippetChars = Math.max(MIN_SNIPPET_CHARS, Math.min(MAX_SNIPPET_CHARS, columns - DATE_COLUMN.length));
  const { best, fullCount } = await searchNotes(known, { ...flags, words, snippetChars });

  if (flags.json) printJson(await jsonOf(best, known, context.settings));
  else printMatches(best, columns);
  const more = fullCount - best.filter(({ match }) => match === "full").length;
  if (best.length === 0) reportNoMatch(known, context.settings, flags);
  else if (more > 0 && !flags.json) warn(`${plural(more, "more match", "more matches")}. Add a word, or --limit N.`);
  finish(known, context);
}

/** Only JSON tells live states, so only it loads what they take. */
async function jsonOf(best: Match[], known: KnownSessions, { sources, llmDir }: Settings) {
  const { rowOf, toJson } = await import("../../catalog/rows.ts");
  const holders = await (await import("../../live/status.ts")).findHolders(sources);
  const cutOff = (await import("../../live/outside.ts")).findCutOff(llmDir);
  return best.map(({ session, snippet, match, lacks }) => {
    const row = toJson(rowOf(known.get(session.id) ?? session, holders, cutOff), known);
    return { ...row, snippet, match, lacks: match === "near" ? lacks : undefined };
  });
}

function reportNoMatch({ notes }: KnownSessions, { vault, home }: Settings, flags: FilterFlags): void {
  const count = notes.ids().length;
  if (count > 0) warn(`No match in ${plural(count, "note")}${hasFilter(flags) ? " with these filters" : ""}.`);
  else if (notes.problems.length === 0)
    warn(`${abbreviateHome(vault, home)} has no notes yet. Save them with: agentcron run session-save`);
  process.exitCode = EXIT.failed;
}

function printMatches(best: Match[], columns: number): void {
  const dateOf = ({ startedMs }: KnownSession) => (startedMs === undefined ? "" : localDate(startedMs));
  const lines = formatTable(best.map(({ session }) => [dateOf(session), ...cellsOf(session)]));
  for (const [index, match] of best.entries()) {
    printStyled(lines[index] ?? "");
    // A table of one cell, because wide characters take two columns.
    const fit = (text: string) => formatTable([[text]], { width: columns - DATE_COLUMN.length }).join("");
    if (match.snippet) printStyled(DATE_COLUMN + highlight(fit(match.snippet), match));
    if (match.match === "near") printStyled(DATE_COLUMN + paint("dim", fit(describeNear(match))));
  }
}
