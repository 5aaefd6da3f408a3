// Where Claude Code keeps transcripts: <config>/projects/<folder>/<session id>.jsonl.

import path from "node:path";
import { getOrMake } from "../../base/group.ts";
import { asString, isObject, type JsonObject } from "../../base/json.ts";
import { findInHead } from "../../sessions/rows.ts";
import type { StoredSession } from "../../sessions/session.ts";
import { describeFile, findTranscripts, orReport, type TranscriptFile } from "../../sessions/transcript-files.ts";
import { asSessionId } from "../arguments.ts";
import { siblingTitlesIn } from "./sibling-titles.ts";

const WORKER_PREFIX = "agent-";
/** A workflow's workers lie in folders of their own. */
const MAX_WORKER_DEPTH = 3;

type SiblingTitles = ReturnType<typeof siblingTitlesIn>;
export type Transcript = StoredSession & { siblingTitles?: SiblingTitles };

// These run for every session of a listing, where `node:path` is slow.
export const isWorkerFile = (file: string) => /(?:^|\/)agent-(?:\w+|a[\w-]*[0-9a-f]{6})\.[^/]*$/.test(file);
const folderOf = (file: string) => file.slice(0, file.lastIndexOf("/"));

export function listTranscripts(dir: string, onProblem: (error: unknown) => void): StoredSession[] {
  const projects = path.basename(dir) === "projects" ? dir : path.join(dir, "projects");
  const byFolder = new Map<string, SiblingTitles>();
  return findTranscripts(projects, 1, onProblem).flatMap((file) => {
    if (isWorkerFile(file.path)) return [];
    return orReport(onProblem, () => toSession(file, dir, getOrMake(byFolder, folderOf(file.path), siblingTitlesIn)));
  });
}

export function sessionAt(file: string, assumedDir: string): StoredSession | undefined {
  const described = describeFile(file);
  const isOwnRow = (row: JsonObject) => isObject(row.message) || ("sessionId" in row && "type" in row);
  const isClaude = findInHead(file, (row) => isOwnRow(row) || undefined);
  // Its own config folder, where that can be told, since the pid files of its client are there.
  const dir = /^(.*)\/projects\/[^/]+\/[^/]+$/.exec(file)?.[1] ?? assumedDir;
  return described && isClaude ? toSession(described, dir, siblingTitlesIn(path.dirname(file))) : undefined;
}

export function findWorkerFile(parent: StoredSession, id: string): StoredSession | undefined {
  const folder = path.dirname(parent.path);
  const name = `${WORKER_PREFIX}${path.basename(id)}.jsonl`;
  const file = describeFile(path.join(folder, parent.id, "subagents", name)) ?? describeFile(path.join(folder, name));
  if (file) return { ...toSession(file, parent.dir), id };
  return id.startsWith("toolu_") ? { ...parent, id, inlineWorker: id } : undefined;
}

export function listWorkerFiles({ id, dir, path: file }: StoredSession): StoredSession[] {
  const files = findTranscripts(`${folderOf(file)}/${id}/subagents`, MAX_WORKER_DEPTH, (error) => {
    throw error;
  });
  return files.filter((worker) => isWorkerFile(worker.path)).map((worker) => toSession(worker, dir));
}

function toSession(file: TranscriptFile, dir: string, siblingTitles?: SiblingTitles): Transcript {
  const { bytes, modifiedMs } = file;
  return { id: idOf(file), dir, path: file.path, files: [file.path], bytes, modifiedMs, siblingTitles };
}

/** The name decides, as it does for the client: a fork's copied rows can carry the earlier session's id. */
function idOf({ path: file, stem }: TranscriptFile): string {
  if (isWorkerFile(file)) return stem.slice(WORKER_PREFIX.length);
  return asSessionId(stem) ?? findInHead(file, (row) => asString(row.sessionId)) ?? stem;
}
