// Where Codex keeps transcripts: <home>/sessions/YYYY/MM/DD/rollout-<time>-<thread id>[_<rollout id>].jsonl,
// or flat in <home>/archived_sessions, and either may be compressed.

import path from "node:path";
import { groupBy, sumOf } from "../../base/group.ts";
import { asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import { ancestry } from "../../base/paths.ts";
import { ifPresent } from "../../os/files.ts";
import type { Segment } from "../../sessions/appended.ts";
import { findInHead, readRows } from "../../sessions/rows.ts";
import type { SessionFacts, StoredSession } from "../../sessions/session.ts";
import type { ResumeFiles } from "../../sessions/store.ts";
import { describeFile, findTranscripts, orReport, type TranscriptFile, UUID } from "../../sessions/transcript-files.ts";

export const SESSION_FOLDERS = ["sessions", "archived_sessions"];
/** A sync tool's conflict copy has more after the ids. */
const ROLLOUT_STEM = new RegExp(`^rollout-.*?(${UUID.source})(?:_(${UUID.source}))?(.*)$`, "i");
const AFTER_IDS = new RegExp(`(${UUID.source}(?:_${UUID.source})?).*$`, "i");

interface Rollout extends TranscriptFile {
  threadId: string;
  /** What a later file's `history_base` calls this one. */
  rolloutId: string;
  /** Lowest for the copy that the client itself would use. */
  rank: number;
}

export interface Thread extends StoredSession {
  /** All the rollouts of its folder, best copies first. Listing them again for each fork would take quadratic time. */
  rollouts: Rollout[];
}

export function listThreads(dir: string, onProblem: (error: unknown) => void): Thread[] {
  const rollouts = listRollouts(dir, onProblem);
  const [titles] = rollouts.length > 0 ? orReport(onProblem, () => readTitles(dir)) : [];
  return [...groupBy(rollouts, ({ threadId }) => threadId)].flatMap(([id, own]) =>
    copiesOf(own).map((files) => toThread(files, { dir, rollouts, title: titles?.get(id) })),
  );
}

export function sessionAt(file: string, assumedDir: string): Thread | undefined {
  const described = describeFile(file);
  if (!described || !readMeta(file)) return undefined;
  const rollout = toRollout(described);
  const folder = ancestry(file).find((above) => SESSION_FOLDERS.includes(path.basename(above)));
  const dir = folder ? path.dirname(folder) : assumedDir;
  const listed = listThreads(dir, () => {});
  const near = { dir, rollouts: listed[0]?.rollouts ?? [], title: readTitles(dir).get(rollout.threadId) };
  return listed.find(({ files }) => files.includes(file)) ?? toThread([rollout], near);
}

export function findThread({ dir, rollouts }: Thread, id: string): Thread | undefined {
  const [files] = copiesOf(rollouts.filter(({ threadId }) => threadId === id));
  return files?.length ? toThread(files, { dir, rollouts }) : undefined;
}

/** A fork copies no history: it points into its parent's file, which may point further back. */
export function segmentsOf({ files, rollouts }: Thread): Segment[] {
  const segments: Segment[] = files.map((file) => ({ file }));
  let inheritedBefore = Number.POSITIVE_INFINITY;
  for (let file = files[0]; file; ) {
    const base = asObject(readMeta(file)?.history_base);
    if (!base.thread_id) break;
    const copies = rollouts.filter(({ rolloutId }) => rolloutId === base.thread_id);
    // A stale copy of the parent may end before the place where the fork left it.
    file = (copies.find(({ bytes }) => bytes >= (asNumber(base.end_byte_offset) ?? 0)) ?? copies[0])?.path;
    if (!file || segments.some((segment) => segment.file === file)) break;
    inheritedBefore = Math.min(inheritedBefore, asNumber(base.end_ordinal_exclusive) ?? 0);
    segments.unshift({ file, inheritedBefore });
  }
  return segments;
}

/** Codex finds a rollout by its exact name, and a fork's history by byte offsets in its parent's. */
export function filesToResume(thread: Thread): ResumeFiles {
  const parents = segmentsOf(thread).flatMap(({ file, inheritedBefore }) =>
    inheritedBefore === undefined ? [] : (thread.rollouts.find((rollout) => rollout.path === file)?.threadId ?? []),
  );
  const ownName = (name: string) => name.replace(AFTER_IDS, "$1.jsonl").replace(/\.zst$/, "");
  const restoredPath = (file: string) => path.join(path.dirname(file), ownName(path.basename(file)));
  return {
    transcripts: thread.files.map((file) => ({ file, restoreAs: restoredPath(file) })),
    parents: [...new Set(parents)].filter((id) => id !== thread.id),
  };
}

export const isPutAway = (file: string) => file.includes("/archived_sessions/");

/** Thread names are not in the rollouts. The last line for an id wins. */
export function readTitles(dir: string): Map<string, string> {
  const titles = new Map<string, string>();
  const home = SESSION_FOLDERS.includes(path.basename(dir)) ? path.dirname(dir) : dir;
  ifPresent(() => {
    for (const row of readRows(path.join(home, "session_index.jsonl"))) {
      const [id, title] = [asString(row.id), asString(row.thread_name)];
      if (id && title) titles.set(id, title);
    }
  });
  return titles;
}

export type Origin = Pick<SessionFacts, "cwd" | "worker" | "headless" | "forkedFrom" | "startedMs">;

/** Where and by whom a thread was started, as its `session_meta` tells it. */
export function originOf(meta: JsonObject): Origin {
  const { subagent } = asObject(meta.source);
  const parentId = asString(meta.parent_thread_id ?? asObject(asObject(subagent).thread_spawn).parent_thread_id);
  return {
    cwd: asString(meta.cwd),
    worker: subagent || parentId ? { parentId, name: asString(meta.agent_nickname) } : undefined,
    headless: meta.source === "exec" || meta.originator === "codex_exec",
    forkedFrom: asString(meta.forked_from_id),
    startedMs: Date.parse(asString(meta.timestamp) ?? "") || undefined,
  };
}

function readMeta(file: string): JsonObject | undefined {
  return findInHead(file, (row) => {
    if (row.type === "session_meta") return asObject(row.payload);
    // The earliest rollouts open with the bare metadata.
    return row.type === undefined && row.id && row.timestamp ? row : undefined;
  });
}

function listRollouts(dir: string, onProblem: (error: unknown) => void): Rollout[] {
  const isHome = !SESSION_FOLDERS.includes(path.basename(dir));
  const isRollout = (file: TranscriptFile) => ROLLOUT_STEM.test(file.stem) || readMeta(file.path);
  const rollouts = (isHome ? SESSION_FOLDERS.map((name) => path.join(dir, name)) : [dir])
    .flatMap((folder) => findTranscripts(folder, 4, onProblem))
    .flatMap((file) => orReport(onProblem, () => (isRollout(file) ? toRollout(file) : [])));
  // While Codex compresses or expands a file there are two, and only the plain one is sure to be whole.
  const paths = new Set(rollouts.map((rollout) => `${rollout.path}.zst`));
  return rollouts.filter((rollout) => !paths.has(rollout.path)).sort((a, b) => a.rank - b.rank);
}

function toRollout(file: TranscriptFile): Rollout {
  const [, namedThread, namedRollout, suffix] = ROLLOUT_STEM.exec(file.stem) ?? [];
  const threadId = namedThread?.toLowerCase() ?? asString(readMeta(file.path)?.id) ?? file.stem;
  const rank = suffix !== "" ? 2 : Number(isPutAway(file.path));
  return { ...file, threadId, rolloutId: namedRollout?.toLowerCase() ?? threadId, rank };
}

/** The files of a thread in order, and then the same again for each second copy of one of them. */
function copiesOf(rollouts: Rollout[]): Rollout[][] {
  // Rollout ids begin with the time, unlike the local time in the name, which goes back in autumn.
  const order = ({ rolloutId, threadId }: Rollout) => (rolloutId === threadId ? "" : rolloutId);
  const groups = [...groupBy(rollouts, order)].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, copies]) => copies);
  const best = groups.flatMap((copies) => copies.slice(0, 1));
  return [best, ...groups.flatMap((copies, index) => copies.slice(1).map((copy) => [...best.slice(0, index), copy]))];
}

function toThread(own: Rollout[], near: Pick<Thread, "dir" | "rollouts" | "title">): Thread {
  const files = own.map((rollout) => rollout.path);
  return {
    id: own[0]?.threadId ?? "",
    path: files.at(-1) ?? "",
    files,
    bytes: sumOf(own, ({ bytes }) => bytes),
    modifiedMs: Math.max(...own.map(({ modifiedMs }) => modifiedMs)),
    ...near,
  };
}
