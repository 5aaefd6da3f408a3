// Archived sessions as sessions like any other. One is read by unpacking it into a private temporary folder, where its
// agent's own store finds it, so no store has to know the archive's format.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { Failure, ifReadable } from "../base/errors.ts";
import { listFolder, makePrivateFolder } from "../os/files.ts";
import { identifyProcess, isAlive } from "../os/process-identity.ts";
import type { SessionRef, StoredSession } from "../sessions/session.ts";
import type { Store } from "../sessions/store.ts";
import { filesOf, withLinked } from "./contents.ts";
import { type ArchivedSession, listEntries, readRecord } from "./record.ts";

const UNPACKED_NAME = /^agentcron-unpacked-(.+)\.\w+$/;
/** A save opens its session several times, and a worker is read while its parent is. */
const MAX_UNPACKED = 3;

const unpacked = new Map<ArchivedSession, { root: string; stored: StoredSession }>();
let isPrepared = false;

/** Those whose ids are not `present`. A damaged record is passed over here: the job and `doctor` name it. */
export function listArchived(archiveDir: string, present: ReadonlySet<string>): SessionRef[] {
  return listEntries(archiveDir).flatMap(({ id, folder }) => {
    const record = present.has(id) ? undefined : ifReadable(() => readRecord(folder));
    return record && !record.forgotten ? toRef({ folder, record }) : [];
  });
}

function toRef(session: ArchivedSession): SessionRef {
  const { folder, record } = session;
  const { id, agent, dir, title, bytes, modifiedMs } = record;
  const files = record.files.flatMap(({ isTranscript, packedPath }) => (isTranscript ? `${folder}/${packedPath}` : []));
  const store = unpackingStore(session);
  return { id, agent, dir, title, bytes, modifiedMs, files, path: files.at(-1) ?? folder, store, archivedIn: folder };
}

function unpackingStore(session: ArchivedSession): Store {
  const { store } = AGENTS[session.record.store];
  const locate = ({ id }: StoredSession) => {
    const stored = unpack(session);
    return id === stored.id ? stored : store.findWorker?.(stored, id);
  };
  return {
    list: () => [],
    deletesRewound: store.deletesRewound,
    findWorker(parent, id) {
      const worker = locate({ ...parent, id });
      return worker && { ...parent, id, bytes: worker.bytes, title: undefined };
    },
    open: (wanted, bookmark, options) => store.open(locate(wanted) ?? wanted, bookmark, options),
  };
}

function unpack(session: ArchivedSession): StoredSession {
  const known = unpacked.get(session);
  if (known) return known.stored;
  for (const [old, { root }] of [...unpacked].slice(0, 1 - MAX_UNPACKED)) {
    unpacked.delete(old);
    remove(root);
  }
  const { id, store, title } = session.record;
  const root = makeTemporaryFolder();
  try {
    // Under its old name, since a source may be a subfolder that its store knows by name.
    const dir = path.join(root, path.basename(session.record.dir));
    for (const { path: name, isTranscript, read } of withLinked(session, ({ record }) => record.parents).flatMap(
      filesOf,
    )) {
      const write = () => writeChunks(path.join(dir, name), read());
      if (isTranscript) write();
      else ifReadable(write);
    }
    const listed = AGENTS[store].store.list(dir, () => {}).filter((one) => one.id === id);
    const [found] = listed.sort((a, b) => b.modifiedMs - a.modifiedMs);
    if (!found) throw new Failure(`The archived copy ${session.folder} holds no transcript of that session.`);
    const stored = { ...found, title: title ?? found.title };
    unpacked.set(session, { root, stored });
    return stored;
  } catch (error) {
    remove(root);
    throw error;
  }
}

function writeChunks(file: string, chunks: Iterable<Buffer>): void {
  makePrivateFolder(path.dirname(file));
  fs.writeFileSync(file, "", { mode: 0o600 });
  for (const chunk of chunks) fs.appendFileSync(file, chunk);
}

function makeTemporaryFolder(): string {
  if (!isPrepared) {
    isPrepared = true;
    removeAbandonedUnpacks();
    process.once("exit", () => unpacked.forEach(({ root }) => void remove(root)));
  }
  return fs.mkdtempSync(path.join(os.tmpdir(), `agentcron-unpacked-${identifyProcess(process.pid)}.`));
}

/** What a killed reader left behind is not redacted, so it must not stay. */
export function removeAbandonedUnpacks(): void {
  for (const { name } of ifReadable(() => listFolder(os.tmpdir())) ?? []) {
    const owner = UNPACKED_NAME.exec(name)?.[1];
    if (owner && !isAlive(owner)) ifReadable(() => remove(path.join(os.tmpdir(), name)));
  }
}

const remove = (folder: string) => fs.rmSync(folder, { recursive: true, force: true });
