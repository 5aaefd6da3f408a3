// The archive has a folder for each session, `<agent>@<id>`. Its `session.json` is the record of what it holds, and
// beside that lie the gzipped files: transcripts by name, side files at their paths from the agent's folder.
//
// The record is written last, so a kill never leaves it naming bytes that are not there. A change to a copy also waits
// for the disk, since the copy may by then hold rows that nothing else has. A session's first copy does not wait: its
// live files are still there, and what a power cut spoils is found after the restart and copied again.

import fs from "node:fs";
import path from "node:path";
import { type AgentName, isAgentName } from "../agents/registry.ts";
import { sumOf } from "../base/group.ts";
import { asObject, isObject } from "../base/json.ts";
import { listFolder, readIfPresent } from "../os/files.ts";
import { decodeState, encodeState, formatWhere, writeState } from "../os/versioned.ts";
import { DamagedCopy, type Packed, packedBytes } from "./packed.ts";

const RECORD_NAME = "session.json";
const FOLDER_NAME = /^([a-z\d-]+)@(.+)$/;

export interface SessionRecord {
  id: string;
  agent: AgentName;
  /** The agent whose store reads its rows. */
  store: AgentName;
  /** The agent's folder that it was copied from. */
  dir: string;
  /** These two are kept where the client has them outside the session's own files. */
  title?: string;
  cwd?: string;
  /** These two are as its store last listed it. */
  bytes: number;
  modifiedMs: number;
  parents: string[];
  successor?: string;
  /** In the order in which they were first copied. */
  files: Version[];
  /** How each live file looked when it was last copied, and how the session was listed. */
  seen: Record<string, string>;
  stamp: string;
  /** When every file was last known to be sound. */
  verifiedMs: number;
  /** The boot in which this first copy was made, for as long as it is not known to have reached the disk. */
  unflushedIn?: string;
  /** The user removed it. The record stays so that it is not copied again. */
  forgotten?: boolean;
}

/** One file for as long as it only grew. A file that was rewritten has a second version, and keeps the first. */
export interface Version extends Packed {
  /** Where it goes back, from the agent's folder. */
  path: string;
  /** Where it lies, from the session's folder. */
  packedPath: string;
  isTranscript: boolean;
  modifiedMs: number;
  /** The live file's inode and a hash of its ends, by which a large one is known to have only grown. */
  seal: string;
  /** What a check found wrong with it. */
  damage?: string;
  /** The session deleted this side file, so it is not put back. */
  isDeleted?: boolean;
}

type Name = { id: string; agent: string };

export interface ArchivedSession {
  folder: string;
  record: SessionRecord;
}

const isText = (value: unknown) => typeof value === "string";
const isCount = (value: unknown) => Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 31;
/** An archive can come from another machine, and putting back must not write outside the agent's folder. */
export const staysInside = (file: unknown) =>
  isText(file) && file.split("/").every((part) => !["", ".", ".."].includes(part) && !part.includes("\0"));

function isVersion(value: unknown): boolean {
  const { path: file, packedPath, bytes, members } = asObject(value);
  const hasMembers = Array.isArray(members) && members.every(isCount);
  return staysInside(file) && staysInside(packedPath) && Number.isInteger(bytes) && hasMembers;
}

const FORMAT = formatWhere<SessionRecord>(
  ({ id, agent, store, dir, bytes, modifiedMs, parents, files, seen }) =>
    [id, dir].every(isText) &&
    [agent, store].every(isAgentName) &&
    [bytes, modifiedMs].every(Number.isFinite) &&
    isObject(seen) &&
    Array.isArray(parents) &&
    parents.every(isText) &&
    Array.isArray(files) &&
    files.every(isVersion),
);

export function sessionFolder(archiveDir: string, { agent, id }: Name): string {
  return path.join(archiveDir, `${agent}@${id.replaceAll("/", "_")}`);
}

/** From the folders' names alone. Those of agents that this release does not know are left alone. */
export function listEntries(archiveDir: string): (Name & { folder: string })[] {
  return listFolder(archiveDir).flatMap((entry) => {
    const [, agent, id] = FOLDER_NAME.exec(entry.name) ?? [];
    return id && isAgentName(agent) && entry.isDirectory() ? { id, agent, folder: `${archiveDir}/${entry.name}` } : [];
  });
}

/** Throws `DamagedCopy`, or a `Failure` if a newer release wrote it. */
export function readRecord(folder: string): SessionRecord {
  const file = `${folder}/${RECORD_NAME}`;
  const text = readIfPresent(file);
  const record = text === undefined ? undefined : decodeState(text, FORMAT, file);
  if (!record) throw new DamagedCopy(file, text === undefined ? "it is missing" : "it is not a whole record");
  return record;
}

export function writeRecord({ folder, record }: ArchivedSession): void {
  writeState(path.join(folder, RECORD_NAME), FORMAT, record);
}

/** For a folder that is not yet in place. It does not wait for the disk. */
export function writeFirstRecord({ folder, record }: ArchivedSession): void {
  fs.writeFileSync(`${folder}/${RECORD_NAME}`, `${encodeState(FORMAT, record)}\n`, { mode: 0o600 });
}

/** Undefined if the session was never archived, or was forgotten. */
export function findArchived(archiveDir: string, session: Name): ArchivedSession | undefined {
  const folder = sessionFolder(archiveDir, session);
  const record = fs.existsSync(folder) ? readRecord(folder) : undefined;
  return record && !record.forgotten ? { folder, record } : undefined;
}

/** The same for all versions of a file. A client may move a transcript to another folder. */
export function nameOf({ path: file, isTranscript }: Pick<Version, "path" | "isTranscript">): string {
  return isTranscript ? path.basename(file) : `./${file}`;
}

export const sizeOf = (files: readonly Version[] = []) => sumOf(files, packedBytes);
