// Decides whether one session has anything new for the archive, and copies it.

import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { AGENT_NAMES, AGENTS, type AgentName } from "../../src/agents/registry.ts";
import { copyFile, findLiveFiles, type LiveFile, liveFileStamp } from "../../src/archive/copy.ts";
import { flushPacked, packedBytes } from "../../src/archive/packed.ts";
import { type ArchivedSession, type SessionRecord, writeFirstRecord } from "../../src/archive/record.ts";
import { findRedundant, removeVersions } from "../../src/archive/versions.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { sumOf } from "../../src/base/group.ts";
import { shortHash } from "../../src/base/hash.ts";
import { type Catalog, sessionStamp } from "../../src/catalog/catalog.ts";
import type { SessionExcluder } from "../../src/catalog/exclude.ts";
import { copiesOf } from "../../src/catalog/list.ts";
import { removeAbandonedWrites } from "../../src/os/files.ts";
import { bootId } from "../../src/os/process-identity.ts";
import type { SessionRef, Source } from "../../src/sessions/session.ts";
import type { ResumeFiles } from "../../src/sessions/store.ts";
import { createFolder } from "./folders.ts";
import type { Item } from "./survey.ts";

/** Raise it when records gain a fact, so that those of sessions which the client still has are filled in. */
const RECORD_EDITION = 2;

export interface Update {
  /** The session's copies, the one in the earliest source last, so that its paths are the ones that are kept. */
  copies: { ref: SessionRef; needs: ResumeFiles; files: LiveFile[] }[];
  /** Those of all the copies. */
  files: LiveFile[];
  stamp: string;
}

/** Undefined if the archive is up to date with it. */
export function planUpdate({ ref, record }: Item, sources: readonly Source[]): Update | undefined {
  if (!ref || record?.forgotten) return undefined;
  const rank = ({ dir }: SessionRef) => sources.findIndex((source) => source.dir === dir);
  const refs = copiesOf(ref).sort((a, b) => rank(b) - rank(a) || a.modifiedMs - b.modifiedMs);
  const stamp = shortHash([RECORD_EDITION, ...refs.map((copy) => `${copy.files} ${sessionStamp(copy)}`)].join());
  // A worker can write side files for a while after the transcript's last row.
  if (record?.stamp === stamp && Date.now() - ref.modifiedMs > DAY_MS) return undefined;
  const copies = refs.flatMap((copy) => {
    const needs = copy.store.filesToResume?.(copy);
    return needs ? { ref: copy, needs, files: findLiveFiles(copy.dir, needs) } : [];
  });
  const files = copies.flatMap((copy) => copy.files);
  const seen = Object.fromEntries(files.map((live) => [live.file, liveFileStamp(live)]));
  const { title = record?.title, cwd = record?.cwd } = copies.at(-1)?.needs ?? {};
  const isCurrent =
    record?.stamp === stamp &&
    isDeepStrictEqual([record.seen, record.title, record.cwd], [seen, copies.at(-1)?.ref.title ?? title, cwd]);
  return isCurrent || !files.some(({ isTranscript }) => isTranscript) ? undefined : { copies, files, stamp };
}

export function isUpdateExcluded({ copies }: Update, catalog: Catalog, isExcluded: SessionExcluder): boolean {
  return copies.some(({ ref, files }) => {
    // It may have grown since it was listed, and the catalog must not answer for the shorter one.
    const bytes = sumOf(files, ({ isTranscript, stats }) => (isTranscript ? stats.size : 0));
    return isExcluded(ref, catalog.describe({ ...ref, bytes: Math.max(bytes, ref.bytes) }).facts);
  });
}

/** About the most that the update can add. */
export const unpackedSizeOf = ({ files }: Update) => sumOf(files, ({ stats }) => stats.size);

/**
 * Gives the new record. The size of a copy is known only once it is made, and `fits` has the last word then. If that
 * says no, or anything throws, the archive holds what it held before.
 */
export function applyUpdate(
  { folder, record: old }: Item,
  { copies, files, stamp }: Update,
  fits: (made: ArchivedSession) => boolean,
): SessionRecord | undefined {
  const { ref, needs } = copies.at(-1) as Update["copies"][number];
  const record: SessionRecord = {
    id: ref.id,
    agent: ref.agent as AgentName,
    store: AGENT_NAMES.find((name) => AGENTS[name].store === ref.store) as AgentName,
    dir: ref.dir,
    title: ref.title ?? needs.title ?? old?.title,
    cwd: needs.cwd ?? old?.cwd,
    bytes: ref.bytes,
    modifiedMs: ref.modifiedMs,
    // A parent that has gone can no longer be named by the live files.
    parents: [...new Set([...(old?.parents ?? []), ...(needs.parents ?? [])])],
    successor: needs.successor,
    files: old?.files.map((version) => ({ ...version })) ?? [],
    seen: {},
    stamp,
    verifiedMs: old?.verifiedMs ?? Date.now(),
    unflushedIn: old ? undefined : bootId(),
  };
  let isKept = false;
  const fill = (target: string) => {
    const made = { folder: target, record };
    for (const live of files) {
      if (old?.seen[live.file] === liveFileStamp(live)) record.seen[live.file] = liveFileStamp(live);
      else copyFile(made, live);
    }
    if (old) noteDeletions(record, needs, old);
    const redundant = old ? findRedundant(made) : [];
    isKept = fits({ ...made, record: { ...record, files: record.files.filter((one) => !redundant.includes(one)) } });
    if (!old) return isKept && writeFirstRecord(made);
    return isKept ? removeVersions(made, redundant) : takeBack(made, old);
  };
  if (old) {
    removeAbandonedWrites(folder);
    for (const { packedPath } of old.unflushedIn ? old.files : []) flushPacked(`${folder}/${packedPath}`);
    fill(folder);
  } else createFolder(folder, fill);
  return isKept ? record : undefined;
}

/** A list's whole folder that goes while the session is silent was taken by the client's clean-up, and comes back. */
function noteDeletions(record: SessionRecord, { lists = [] }: ResumeFiles, old: SessionRecord): void {
  for (const list of lists.filter((folder) => record.bytes !== old.bytes || fs.existsSync(folder))) {
    for (const version of record.files) {
      const file = path.join(record.dir, version.path);
      if (file.startsWith(`${list}/`)) version.isDeleted = !(file in record.seen) || undefined;
    }
  }
}

function takeBack({ folder, record }: ArchivedSession, old: SessionRecord): void {
  for (const [index, { packedPath }] of record.files.entries()) {
    const before = old.files[index];
    if (!before) fs.rmSync(path.join(folder, packedPath));
    else if (!before.damage) fs.truncateSync(path.join(folder, packedPath), packedBytes(before));
  }
}
