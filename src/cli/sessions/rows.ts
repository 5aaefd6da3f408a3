// What `sessions`, `search`, `report` and the picker share.
import { EXIT } from "../../base/errors.ts";
import { terminalWidth } from "../../base/table.ts";
import { clip, listOf, shortId } from "../../base/text.ts";
import type { KnownSession, KnownSessions } from "../../catalog/known.ts";
import type { Match } from "../../catalog/search.ts";
import type { WorkContext } from "../../context.ts";
import { paint } from "../terminal.ts";

/** Leaves the title its share of a narrow terminal. */
const PROJECT_SHARE = 1 / 5;
const MIN_WIDTH = { agent: 50, project: 70 };
export const NO_TITLE = "(no prompt yet)";

/** A narrow terminal loses the project and then the agent, so that the title stays. */
export function cellsOf(session: KnownSession): string[] {
  const { agent = "", project = "", title = NO_TITLE } = session;
  const width = terminalWidth();
  return [
    ...(width >= MIN_WIDTH.agent ? [agent] : []),
    ...(width >= MIN_WIDTH.project ? [clip(project, Math.ceil(width * PROJECT_SHARE))] : []),
    shortId(session.id),
    title,
  ];
}

export function highlight(text: string, match: Match | undefined): string {
  return (match?.rangesIn(text) ?? []).reduceRight(
    (marked, [start, end]) => marked.slice(0, start) + paint("yellow", marked.slice(start, end)) + marked.slice(end),
    text,
  );
}

export function describeNear({ lacks, resembles }: Match): string {
  const quoted = (words: string[]) => listOf(words.map((word) => `"${word}"`));
  const clauses = [
    lacks.length > 0 && `lacks ${quoted(lacks)}`,
    resembles.length > 0 && `has ${quoted(resembles)} in another spelling`,
  ];
  return `Near match: ${clauses.filter(Boolean).join("; ")}.`;
}

/** An answer that may lack something says so, and fails. */
export function finish(known: KnownSessions, { log }: WorkContext): void {
  known.catalog.save();
  for (const problem of new Set(known.problems)) {
    log.error(problem);
    process.exitCode = EXIT.failed;
  }
}
