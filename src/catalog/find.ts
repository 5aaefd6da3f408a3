// The one way to find the session that somebody means.

import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { Failure, ifReadable, UsageError } from "../base/errors.ts";
import { clip, oneLine } from "../base/text.ts";
import { sessionInPane, sessionOfAncestor } from "../live/sessions.ts";
import { realPath, statIfPresent } from "../os/files.ts";
import type { SessionRef } from "../sessions/session.ts";
import { peekSession } from "../sessions/store.ts";
import type { Catalog } from "./catalog.ts";
import { looksLikeTranscript, sessionAtPath } from "./list.ts";

const MAX_CANDIDATES_SHOWN = 10;
/** So much of an id is not a word that could be a title as well. */
const SURE_ID_CHARS = 8;

/** Words that name no session, or several. On a terminal the picker takes over from these. */
export class UnknownSession extends Failure {}
export class AmbiguousSession extends UsageError {}

/** `query` is a path, a tmux pane, an id, a unique title or a unique part of an id, tried in that order. */
export async function findSession(catalog: Catalog, query: string, cwd: string): Promise<SessionRef | undefined> {
  const { sources, hideTitles } = catalog.options;
  const file = path.resolve(cwd, query);
  const archived = file.endsWith(".gz") && catalog.listing.sessions.find(({ files }) => files.includes(file));
  if (archived) return archived;
  if (isPath(query, cwd)) return sessionAtPath(file, sources);
  if (isPane(query)) {
    return catalog.byId((await sessionInPane(sources, query.trim()))?.sessionId);
  }
  try {
    const titleOf = (ref: SessionRef) => ifReadable(() => catalog.describe(catalog.settle(ref)).title) ?? "";
    const match = matchByName(query, catalog.listing.sessions, { titleOf, hideTitles });
    return match && catalog.settle(match);
  } finally {
    catalog.save();
  }
}

export const isPane = (query: string) => /^%\d+$/.test(query.trim());

/** A title can hold a slash too. */
export function isPath(query: string, cwd: string): boolean {
  const mayBePath = looksLikeTranscript(query.trim()) || query.includes("/");
  return mayBePath && statIfPresent(path.resolve(cwd, query))?.isFile() === true;
}

/** The one with this id, else this title, else this part of an id. Titles are asked for only if they are needed. */
export function matchByName<Session extends { id: string; agent?: string }>(
  query: string,
  sessions: readonly Session[],
  { titleOf, hideTitles }: { titleOf(session: Session): string; hideTitles?: boolean },
): Session | undefined {
  const wanted = comparable(query);
  if (wanted === "") throw new UsageError("The session is empty. Give a path, an id, a title or a tmux pane.");
  const byId = sessions.filter(({ id }) => id.toLowerCase().includes(wanted));
  const exact = byId.filter(({ id }) => id.length === wanted.length);
  const isId = exact.length > 0 || (byId.length > 0 && wanted.length >= SURE_ID_CHARS);
  const byTitle = isId ? [] : sessions.filter((session) => comparable(titleOf(session)) === wanted);
  const matches = [exact, byTitle, byId].find((found) => found.length > 0) ?? [];
  if (matches.length < 2) return matches[0];
  const list = listCandidates(matches, hideTitles ? () => "" : titleOf);
  throw new AmbiguousSession(`"${query}" matches ${matches.length} sessions. Give one of these ids:\n${list}`);
}

export function listCandidates<Session extends { id: string; agent?: string; title?: string }>(
  sessions: readonly Session[],
  titleOf = (session: Session) => session.title ?? "",
): string {
  const lines = sessions
    .slice(0, MAX_CANDIDATES_SHOWN)
    .map((session) => `  ${session.id}  ${session.agent ?? "(note)"}  ${clip(titleOf(session), 60)}`);
  if (sessions.length > lines.length) lines.push(`  and ${sessions.length - lines.length} more`);
  return lines.join("\n");
}

/** The session of the agent that ran this command, if one did. */
export async function callingSession(catalog: Catalog, env: NodeJS.ProcessEnv): Promise<SessionRef | undefined> {
  const named = Object.values(AGENTS).map(({ sessionVariable = "" }) => env[sessionVariable]);
  // Where one agent started another, both are named, and the inner one wrote last.
  const id = catalog.listing.sessions.find((ref) => named.includes(ref.id))?.id;
  return catalog.byId(id ?? (await sessionOfAncestor(catalog.options.sources)));
}

/** The session last written that began in `cwd`. */
export function newestSessionIn(catalog: Catalog, cwd: string): SessionRef | undefined {
  const here = realPath(cwd);
  const newest = catalog.listing.sessions.find((ref) => {
    const facts = ref.archivedIn ? undefined : ifReadable(() => peekSession(ref));
    return facts?.cwd && facts.turns > 0 && !facts.worker && realPath(facts.cwd) === here;
  });
  return newest && catalog.settle(newest);
}

/** A title that was cut can be typed without its ellipsis. */
function comparable(text: string): string {
  return oneLine(text)
    .normalize("NFC")
    .toLowerCase()
    .replace(/(?<=.)…$/, "");
}
