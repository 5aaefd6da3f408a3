// Runs one surface of `agentcron seq` and prints its answer.

import path from "node:path";
import { archiveDirOf } from "../../archive/location.ts";
import { describeError, EXIT, isExpected, UsageError } from "../../base/errors.ts";
import { expandHome } from "../../base/paths.ts";
import { Catalog, openCatalog } from "../../catalog/catalog.ts";
import type { CommandHost } from "../../job.ts";
import { findHolders } from "../../live/status.ts";
import { forSession } from "../../redact/redactor.ts";
import { formatJson, formatRows, type RowFormat } from "../../seq/format.ts";
import type { Query, Row } from "../../seq/query.ts";
import { type Selector, selectSessions } from "../../seq/select.ts";
import { formatDot, listEdges } from "../../seq/surfaces/graph.ts";
import { listPrompts, type PromptOptions } from "../../seq/surfaces/prompts.ts";
import { formatDetail, readDetail } from "../../seq/surfaces/session-detail.ts";
import { formatSessions } from "../../seq/surfaces/sessions.ts";
import { listSkillBlocks, type SkillBlockOptions } from "../../seq/surfaces/skill-blocks.ts";
import { type SearchOptions, searchTools } from "../../seq/surfaces/tool-search.ts";
import { listTooling, listToolLifecycle, type ToolingOptions } from "../../seq/surfaces/tools.ts";
import { listTurns, type TurnOptions } from "../../seq/surfaces/turns.ts";
import { heardBy } from "../../sessions/secrets.ts";
import type { SessionRef } from "../../sessions/session.ts";
import { print } from "../terminal.ts";

interface CommonFlags extends Omit<Selector, "session"> {
  sessionId?: string;
  format: RowFormat | "markdown" | "dot";
  limit?: number;
  since?: number;
  until?: number;
  raw?: boolean;
  includeRaw?: boolean;
}

/** Each surface reads only the flags that its command declares. */
type Flags = CommonFlags & TurnOptions & ToolingOptions & PromptOptions & SearchOptions & SkillBlockOptions;

const ROW_SURFACES = {
  turns: listTurns,
  "tool-lifecycle": listToolLifecycle,
  "session-tooling": listTooling,
  "session-prompts": listPrompts,
  "tool-search": searchTools,
  "skill-blocks": listSkillBlocks,
  "session-graph": listEdges,
} satisfies Record<string, (query: Query, flags: Flags) => Row[]>;

export type SurfaceName = keyof typeof ROW_SURFACES | "session-detail" | "sessions";

const ABOUT_ONE_SESSION: SurfaceName[] = ["session-detail", "tool-lifecycle", "session-graph"];

export async function answerSurface(name: SurfaceName, session: string | undefined, flags: Flags, host: CommandHost) {
  const names = [session, flags.sessionId, flags.path, flags.current].filter((given) => given !== undefined);
  if (names.length > 1 || names[0] === "" || (names.length === 0 && ABOUT_ONE_SESSION.includes(name))) {
    throw new UsageError(`Name one session for ${name}: give SESSION, --session-id, --path or --current.`);
  }
  const context = await host.openToRead({ dryRun: true });
  const { settings, log, progress } = context;
  const { sources, home } = settings;
  const absolute = (file?: string) => (file === undefined ? file : path.resolve(expandHome(file, home)));
  const places = { path: absolute(flags.path), root: absolute(flags.root), workdir: absolute(flags.workdir) };
  const selector = { ...flags, ...places, session: session ?? flags.sessionId };
  const redact = flags.raw ? (text: string) => text : forSession(context.redact);
  const catalog = flags.raw
    ? new Catalog({ sources, archiveDir: archiveDirOf(settings), redact })
    : openCatalog(context);
  const { sessions, problems } = await selectSessions(selector, catalog);
  const holders = await findHolders(sources, sessions);

  const endsBefore = (ref: SessionRef, timeMs = 0) => {
    if (timeMs === 0 || flags.raw || names.length > 0) return false;
    const { updatedMs = 0, lastRowMs = 0 } = catalog.describe(ref).facts;
    return Math.max(updatedMs, lastRowMs) < timeMs;
  };
  const eachSession: Query["eachSession"] = (visit, fromMs) => {
    for (const [index, ref] of sessions.entries()) {
      try {
        if (!endsBefore(ref, fromMs?.())) visit({ ref: heardBy(redact, ref), holders });
      } catch (error) {
        if (!isExpected(error) || names.length > 0) throw error;
        problems.push(describeError(error));
      }
      if (sessions.length > 1) progress("Reading sessions", index + 1, sessions.length);
    }
  };
  const query = { catalog, eachSession, redact, limit: flags.limit, sinceMs: flags.since, untilMs: flags.until };

  const printLines = (lines: string[]) => {
    for (const line of lines) print(line);
  };
  if (name === "session-detail") {
    eachSession((subject) => {
      const detail = readDetail(subject, query, flags);
      printLines(flags.format === "json" ? [formatJson(detail, redact, 2)] : formatDetail(detail, redact));
    });
  } else if (name === "sessions") {
    // A client with no transcript yet lies under no root.
    const held = [...holders].filter(([id]) => !flags.root || sessions.some((ref) => ref.id === id));
    printLines(formatSessions(query, new Map(held), flags.format as RowFormat));
  } else {
    const rows = ROW_SURFACES[name](query, selector);
    printLines(flags.format === "dot" ? formatDot(rows, redact) : formatRows(rows, flags.format as RowFormat, redact));
  }
  catalog.save();
  for (const problem of problems) log.error(problem);
  if (problems.length > 0) process.exitCode = EXIT.failed;
}
