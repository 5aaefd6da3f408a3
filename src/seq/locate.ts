// Finding the session that a watch names, at its start and again at each poll.
import path from "node:path";
import { finalSessionId } from "../agents/registry.ts";
import { ifReadable } from "../base/errors.ts";
import { Catalog, type CatalogOptions, openCatalog } from "../catalog/catalog.ts";
import { createExcluder, directoriesOf } from "../catalog/exclude.ts";
import { findSession } from "../catalog/find.ts";
import { looksLikeTranscript, sessionAtPath } from "../catalog/list.ts";
import type { WorkContext } from "../context.ts";
import type { LiveSession, LiveSessions } from "../live/sessions.ts";
import { findHolders } from "../live/status.ts";
import { statIfPresent } from "../os/files.ts";
import { peekSession } from "../sessions/store.ts";
import type { Target } from "./position.ts";

/** Whether `exclude` covers the session, which is known to have worked in `directories`. In doubt, it does. */
export function isSessionExcluded(id: string, directories: readonly string[], context: WorkContext): boolean {
  const { exclude } = context.settings;
  if (exclude.length === 0) return false;
  const catalog = openCatalog(context, context.dryRun);
  const ref = catalog.byId(id);
  const others = ref ? ifReadable(() => directoriesOf(catalog, ref)) : [];
  catalog.save();
  return !others || createExcluder(exclude)([...directories, ...others]);
}

/** Undefined if there is no such session. If several match, a `UsageError` lists them. */
export async function identifySession(target: Target, options: CatalogOptions) {
  const ref = await locateSession(target, options);
  // The first poll reports an unreadable transcript.
  const cwd = ref && ifReadable(() => peekSession(ref).cwd);
  if (ref) return { id: ref.id, agent: ref.agent, cwd, source: { agent: ref.agent, dir: ref.dir } };
  const holder = findUnwritten(target, await findHolders(options.sources));
  return holder && { id: holder.sessionId, agent: holder.agent, cwd: holder.cwd };
}

async function locateSession({ query, cwd, id }: Target, options: CatalogOptions) {
  const catalog = new Catalog(options);
  if (id === undefined) return findSession(catalog, query, cwd);
  const file = path.resolve(cwd, query);
  const atPath = looksLikeTranscript(query) && statIfPresent(file) ? sessionAtPath(file, options.sources) : undefined;
  return atPath?.id === id ? atPath : catalog.byId(id);
}

/** The same, but follows a conversation that its client has moved to a new id. The new transcript repeats the old. */
export async function locateContinuation(target: Target, options: CatalogOptions) {
  const ref = await locateSession(target, options);
  const id = ref && finalSessionId(ref, ref.id);
  if (!ref || id === ref.id) return ref;
  return (await locateSession({ ...target, id }, { ...options, sources: [...options.sources, ref] })) ?? ref;
}

/** The one live client that the target names, for a session that has no transcript. */
export function findUnwritten({ query, id }: Target, holders: LiveSessions): LiveSession | undefined {
  if (id !== undefined) return holders.get(id);
  const matches = [...holders.values()].filter((live) => live.pane?.id === query || live.sessionId.includes(query));
  return matches.length === 1 ? matches[0] : undefined;
}
