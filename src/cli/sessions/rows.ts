// What `sessions`, `search` and `report` share.
import { EXIT } from "../../base/errors.ts";
import { terminalWidth } from "../../base/table.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { KnownSession, KnownSessions } from "../../catalog/known.ts";
import type { WorkContext } from "../../context.ts";

/** Leaves the title its share of a narrow terminal. */
const PROJECT_SHARE = 1 / 5;
const MIN_WIDTH = { agent: 50, project: 70 };

/** The end of an id, because some begin with the time. */
export const shortId = ({ id }: KnownSession) => oneLine(id).slice(-8);

/** A narrow terminal loses the project and then the agent, so that the title stays. */
export function cellsOf(session: KnownSession): string[] {
  const { agent = "", project = "", title = "(no prompt yet)" } = session;
  const width = terminalWidth();
  return [
    ...(width >= MIN_WIDTH.agent ? [agent] : []),
    ...(width >= MIN_WIDTH.project ? [clip(project, Math.ceil(width * PROJECT_SHARE))] : []),
    shortId(session),
    title,
  ];
}

/** An answer that may lack something says so, and fails. */
export function finish(known: KnownSessions, { log }: WorkContext): void {
  known.catalog.save();
  for (const problem of new Set(known.problems)) {
    log.error(problem);
    process.exitCode = EXIT.failed;
  }
}
