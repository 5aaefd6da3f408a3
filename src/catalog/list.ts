// Which sessions there are, from folder listings alone.
import fs from "node:fs";
import path from "node:path";
import { AGENT_LABELS, AGENT_NAMES, AGENTS, agentOf } from "../agents/registry.ts";
import { listArchived } from "../archive/sessions.ts";
import { describeError, Failure, ifReadable, isExpected, UsageError } from "../base/errors.ts";
import { groupBy } from "../base/group.ts";
import { abbreviateHome, isWithin } from "../base/paths.ts";
import { listOf } from "../base/text.ts";
import { realPath, statIfPresent } from "../os/files.ts";
import type { SessionRef, Source } from "../sessions/session.ts";
import { toRef } from "../sessions/store.ts";
import { orReport } from "../sessions/transcript-files.ts";

export interface Listing {
  /** The last written first. Includes the workers that only their first row gives away. */
  sessions: SessionRef[];
  /** What could not be listed, and why. */
  problems: string[];
}

/** With `archiveDir`, also the archived copies that hold what no transcript does. */
export function listSessions(sources: readonly Source[], archiveDir?: string): Listing {
  const problems: string[] = [];
  const onProblem = (error: unknown) => {
    if (!isExpected(error)) throw error;
    problems.push(describeError(error));
  };
  for (const source of sources)
    for (const name of agentOf(source).store.folders ?? []) isThere(path.join(source.dir, name), onProblem);
  // Every store looks at every source, because a folder need not hold its own agent's rows.
  const found = sources
    .filter(({ dir }) => isThere(dir, onProblem))
    .flatMap((source) =>
      Object.values(AGENTS).flatMap(({ store }) =>
        store.list(source.dir, onProblem).map((one) => toRef(one, source, store)),
      ),
    );
  const hasArchive = archiveDir && isThere(archiveDir, onProblem);
  const archived = hasArchive ? orReport(onProblem, () => listArchived(archiveDir, found, onProblem)) : [];
  return { sessions: joinCopies([...found, ...archived]), problems };
}

/** A folder that cannot be looked at counts as there, so that listing it gives the cause. */
function isThere(dir: string, onProblem: (error: unknown) => void): boolean {
  if (ifReadable(() => statIfPresent(dir) ?? false) !== false) return true;
  if (ifReadable(() => fs.lstatSync(dir, { throwIfNoEntry: false })))
    onProblem(new Failure(`${dir} is a link to nothing. Mount its disk, or remove the link.`));
  return false;
}

/** Stores that are sound but cannot be read here, so that no listing has their sessions. */
export function listUnread(sources: readonly Source[], home: string): { message: string; fix: string }[] {
  return sources
    .flatMap((source) => ifReadable(() => agentOf(source).store.unread?.(source.dir)) ?? [])
    .map(({ path: place, format, fix = "Keep them: this version of agentcron cannot read that format." }) => ({
      message: `${abbreviateHome(place, home)} holds sessions of ${format}, which get no notes`,
      fix,
    }));
}

/** The sessions under an agent's home, any folder inside one, or a folder of loose transcripts. */
export function listSessionsUnder(root: string, sources: readonly Source[]): Listing {
  if (!statIfPresent(root)?.isDirectory()) throw new UsageError(`--root ${root} is not a folder.`);
  const known = sources.filter(({ dir }) => isWithin(realPath(dir), realPath(root)));
  const inStores = () =>
    [root, path.dirname(root)].flatMap((dir) =>
      AGENT_NAMES.flatMap((agent) =>
        AGENTS[agent].store.list(dir, () => {}).map((one) => toRef(one, { agent }, AGENTS[agent].store)),
      ),
    );
  const { sessions, problems } = known.length > 0 ? listSessions(known) : { sessions: inStores(), problems: [] };
  const inside = sessions
    .flatMap(copiesOf)
    .filter((ref) => isWithin(root, ref.path) || isWithin(realPath(root), realPath(ref.path)));
  const loose = () =>
    fs
      .readdirSync(root, { recursive: true, encoding: "utf8" })
      .filter(looksLikeTranscript)
      .flatMap((name) => ifReadable(() => sessionAtPath(path.join(root, name), sources)) ?? []);
  return { sessions: joinCopies(inside.length > 0 ? inside : loose()), problems };
}

export const looksLikeTranscript = (file: string) => /\.(?:jsonl(?:\.zst)?|json)$/i.test(file);

/** The session in a file, which may lie outside every source. */
export function sessionAtPath(file: string, sources: readonly Source[]): SessionRef {
  if (!statIfPresent(file)?.isFile()) throw new UsageError(`There is no transcript at ${file}.`);
  const real = realPath(path.resolve(file));
  const source = sources.find(({ dir }) => isWithin(realPath(dir), real));
  for (const agent of AGENT_NAMES) {
    const { store } = AGENTS[agent];
    const session = store.sessionAt?.(real, source?.dir ?? path.dirname(real));
    if (session) return toRef(session, source ?? { agent }, store);
  }
  throw new UsageError(`${file} is not a transcript of ${listOf(AGENT_LABELS, "or")} in UTF-8.`);
}

/** The session and each of its copies, as if it had none. */
export function copiesOf(session: SessionRef): SessionRef[] {
  if (!session.copies) return [session];
  const { copies, ...ref } = session;
  return [ref, ...copies];
}

function joinCopies(refs: SessionRef[]): SessionRef[] {
  const newestFirst = refs.sort((a, b) => b.modifiedMs - a.modifiedMs || (a.id === b.id ? 0 : a.id < b.id ? -1 : 1));
  return [...groupBy(newestFirst, ({ id }) => id).values()].flatMap((group) => {
    // One file can be reached through two sources.
    const isSameFile = (a: SessionRef, b: SessionRef) => a === b || realPath(a.path) === realPath(b.path);
    const distinct = group.filter((ref) => group.find((other) => isSameFile(other, ref)) === ref);
    const [newest, ...copies] = distinct.sort((a, b) => Number(!!a.archivedIn) - Number(!!b.archivedIn));
    return newest && copies.length > 0 ? { ...newest, copies } : (newest ?? []);
  });
}
