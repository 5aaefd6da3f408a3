// Which sessions a question is about.

import { Failure } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { Catalog } from "../catalog/catalog.ts";
import { callingSession, findSession } from "../catalog/find.ts";
import { type Listing, listSessionsUnder, sessionAtPath } from "../catalog/list.ts";
import { findHolders } from "../live/status.ts";
import { statIfPresent } from "../os/files.ts";
import { findUnwritten } from "./locate.ts";

export interface Selector {
  /** A path, part of an id, a title or a pane. */
  session?: string;
  /** This and `root` are absolute. */
  path?: string;
  root?: string;
  current?: boolean;
  excludeCurrent?: boolean;
}

/** The one session that the selector names, else every session under its root or in the sources. */
export async function selectSessions(selector: Selector, catalog: Catalog): Promise<Listing> {
  const { root } = selector;
  const named = await findNamed(selector, catalog);
  const all = () => (root === undefined ? catalog.listing : listSessionsUnder(root, catalog.options.sources));
  const { sessions, problems } = named ? { sessions: [named], problems: [] } : all();
  const caller = selector.excludeCurrent ? await callingSession(catalog, process.env) : undefined;
  return { sessions: sessions.flatMap((ref) => (ref.id === caller?.id ? [] : catalog.settle(ref))), problems };
}

async function findNamed({ session, root, path: file, current }: Selector, catalog: Catalog) {
  const { sources } = catalog.options;
  const cwd = process.cwd();
  if (file !== undefined) return sessionAtPath(file, sources);
  if (current) {
    const caller = await callingSession(catalog, process.env);
    if (!caller) throw new Failure("--current works only inside an agent's session. Name one with --session-id.");
    return caller;
  }
  if (session === undefined) return undefined;
  // A root inside a source is only a hint, so that one command line serves every agent.
  const isHint = root === undefined || sources.some(({ dir }) => isWithin(dir, root));
  const underRoot =
    root !== undefined && statIfPresent(root) && new Catalog(catalog.options, listSessionsUnder(root, sources));
  const found =
    (underRoot && (await findSession(underRoot, session, cwd))) ||
    (isHint && (await findSession(catalog, session, cwd)));
  if (found) return found;
  if (isHint && findUnwritten({ query: session, cwd }, await findHolders(sources))) {
    throw new Failure(`The session "${session}" is running, but has no transcript until its first prompt.`);
  }
  const places = isHint ? sources.map(({ dir }) => dir).join(", ") : root;
  const absence = `No session matches "${session}" in ${places}, so its state is unknown. See: agentcron sessions`;
  throw new Failure([absence, ...catalog.listing.problems].join("\n"));
}
