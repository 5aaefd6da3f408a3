// Decides whether one session has anything new for the archive, and copies it.

import { AGENT_NAMES, AGENTS, type AgentName } from "../../src/agents/registry.ts";
import { copyFile, findLiveFiles, type LiveFile, stampOf as stampOfFile } from "../../src/archive/copy.ts";
import { flushPacked } from "../../src/archive/packed.ts";
import { type SessionRecord, writeFirstRecord, writeRecord } from "../../src/archive/record.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { shortHash } from "../../src/base/hash.ts";
import { type Catalog, stampOf } from "../../src/catalog/catalog.ts";
import type { Excluder } from "../../src/catalog/exclude.ts";
import { copiesOf } from "../../src/catalog/list.ts";
import { removeAbandonedWrites } from "../../src/os/files.ts";
import { bootId } from "../../src/os/process-identity.ts";
import type { SessionRef, Source } from "../../src/sessions/session.ts";
import type { ResumeFiles } from "../../src/sessions/store.ts";
import { createFolder } from "./folders.ts";
import type { Item } from "./survey.ts";

export interface Update {
  /** The session's copies, the one in the earliest source last, so that its paths are the ones that are kept. */
  copies: { ref: SessionRef; needs: ResumeFiles; files: LiveFile[] }[];
  stamp: string;
}

/** Undefined if the archive is up to date with it. */
export function planUpdate({ ref, record }: Item, sources: readonly Source[]): Update | undefined {
  if (!ref || record?.forgotten) return undefined;
  const rank = ({ dir }: SessionRef) => sources.findIndex((source) => source.dir === dir);
  const refs = copiesOf(ref).sort((a, b) => rank(b) - rank(a) || a.modifiedMs - b.modifiedMs);
  const stamp = shortHash(refs.map((copy) => `${copy.files} ${stampOf(copy)}`).join());
  // A worker can write side files for a while after the transcript's last row.
  if (record?.stamp === stamp && Date.now() - ref.modifiedMs > DAY_MS) return undefined;
  const copies = refs.flatMap((copy) => {
    const needs = copy.store.filesToResume?.(copy);
    return needs ? { ref: copy, needs, files: findLiveFiles(copy.dir, needs) } : [];
  });
  const files = copies.flatMap((copy) => copy.files);
  const isCurrent = record?.stamp === stamp && files.every((live) => record.seen[live.file] === stampOfFile(live));
  return isCurrent || !files.some(({ isTranscript }) => isTranscript) ? undefined : { copies, stamp };
}

export function isUpdateExcluded({ copies }: Update, catalog: Catalog, isExcluded: Excluder): boolean {
  return copies.some(({ ref, files }) => {
    // It may have grown since it was listed, and the catalog must not answer for the shorter one.
    const bytes = files.reduce((sum, { isTranscript, stats }) => sum + (isTranscript ? stats.size : 0), 0);
    return isExcluded(catalog.describe({ ...ref, bytes: Math.max(bytes, ref.bytes) }).facts.directories);
  });
}

/** Gives the new record. If it throws, the archive holds what it held before. */
export function applyUpdate({ folder, record: old }: Item, { copies, stamp }: Update): SessionRecord {
  const { ref, needs } = copies.at(-1) as Update["copies"][number];
  const record: SessionRecord = {
    id: ref.id,
    agent: ref.agent as AgentName,
    store: AGENT_NAMES.find((name) => AGENTS[name].store === ref.store) as AgentName,
    dir: ref.dir,
    title: ref.title ?? needs.title ?? old?.title,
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
  const fill = (target: string) => {
    for (const live of copies.flatMap(({ files }) => files)) {
      if (old?.seen[live.file] === stampOfFile(live)) record.seen[live.file] = stampOfFile(live);
      else copyFile({ folder: target, record }, live);
    }
    (old ? writeRecord : writeFirstRecord)({ folder: target, record });
  };
  if (old) {
    removeAbandonedWrites(folder);
    for (const { packedPath } of old.unflushedIn ? old.files : []) flushPacked(`${folder}/${packedPath}`);
    fill(folder);
  } else createFolder(folder, fill);
  return record;
}
