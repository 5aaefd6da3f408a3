// The one way to find the session that somebody means.

import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { ifReadable, UsageError } from "../base/errors.ts";
import { clip, oneLine } from "../base/text.ts";
import { realPath, statIfPresent } from "../os/files.ts";
import type { SessionRef } from "../sessions/session.ts";
import { peekSession } from "../sessions/store.ts";
import type { Catalog } from "./catalog.ts";
import { looksLikeTranscript, sessionAtPath } from "./list.ts";

const MAX_CANDIDATES_SHOWN = 10;
/** So much of an id is not a word that could be a title as well. */
const SURE_ID_CHARS = 8;

/** `query` is a path, a tmux pane, an id, a unique title or a unique part of an id, tried in that order. */
export async function findSession(catalog: Catalog, query: string, cwd: string): Promise<SessionRef | undefined> {
  const { sources, hideTitles } = catalog.options;
  const wanted = comparable(query);
  if (wanted === "") throw new UsageError("The session is empty. Give a path, an id, a title or a tmux pane.");
  const file = path.resolve(cwd, query);
  // A title can hold a slash too.
  if ((looksLikeTranscript(wanted) || query.includes("/")) && statIfPresent(file)?.isFile())
    return sessionAtPath(file, sources);
  if (/^%\d+$/.test(wanted)) {
    const { sessionInPane } = await import("../live/sessions.ts");
    return catalog.byId((await sessionInPane(sources, wanted))?.sessionId);
  }
  const { sessions } = catalog.listing;
  const titleOf = (ref: SessionRef) => ifReadable(() => catalog.describe(catalog.settle(ref)).title) ?? "";
  const byId = sessions.filter(({ id }) => id.toLowerCase().includes(wanted));
  const exact = byId.filter(({ id }) => id.length === wanted.length);
  const isId = exact.length > 0 || (byId.length > 0 && wanted.length >= SURE_ID_CHARS);
  const byTitle = isId ? [] : sessions.filter((ref) => comparable(titleOf(ref)) === wanted);
  const matches = [exact, byTitle, byId].find((found) => found.length > 0) ?? [];
  const describe = (ref: SessionRef) => `  ${ref.id}  ${ref.agent}  ${hideTitles ? "" : clip(titleOf(ref), 60)}`;
  const lines = matches.length < 2 ? [] : matches.slice(0, MAX_CANDIDATES_SHOWN).map(describe);
  catalog.save();
  if (lines.length === 0) return matches[0] && catalog.settle(matches[0]);
  if (matches.length > lines.length) lines.push(`  and ${matches.length - lines.length} more`);
  throw new UsageError(`"${query}" matches ${matches.length} sessions. Give one of these ids:\n${lines.join("\n")}`);
}

/** The session of the agent that ran this command, if one did. */
export async function callingSession(catalog: Catalog, env: NodeJS.ProcessEnv): Promise<SessionRef | undefined> {
  const named = Object.values(AGENTS).map(({ sessionVariable = "" }) => env[sessionVariable]);
  // Where one agent started another, both are named, and the inner one wrote last.
  const id = catalog.listing.sessions.find((ref) => named.includes(ref.id))?.id;
  return catalog.byId(id ?? (await (await import("../live/sessions.ts")).sessionOfAncestor(catalog.options.sources)));
}

/** The session last written that began in `cwd`. */
export function newestSessionIn(catalog: Catalog, cwd: string): SessionRef | undefined {
  const here = realPath(cwd);
  const newest = catalog.listing.sessions.find((ref) => {
    const facts = ifReadable(() => peekSession(ref));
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
