// Archived sessions as sessions like any other. One is read by unpacking it into a private temporary folder, where its
// agent's own store finds it, so no store has to know the archive's format.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { errorCode, Failure, ifReadable, tolerate } from "../base/errors.ts";
import { groupBy } from "../base/group.ts";
import { makePrivateFolder, peekNames, removeTree } from "../os/files.ts";
import { identifyProcess, isAlive } from "../os/process-identity.ts";
import type { SessionReader, SessionRef, StoredSession } from "../sessions/session.ts";
import type { Store } from "../sessions/store.ts";
import { filesOf, withLinked } from "./contents.ts";
import { DamagedCopy } from "./packed.ts";
import { type ArchivedSession, listEntries, nameOf, readRecord } from "./record.ts";
import { readArchiveState } from "./state.ts";
import { findUnheld, historiesOf, isDocument } from "./versions.ts";

const UNPACKED_NAME = /^agentcron-unpacked-(.+)\.\w+$/;
/** A save opens its session several times, and a worker is read while its parent is. */
const MAX_UNPACKED = 3;

const unpacked = new Map<ArchivedSession, { root: string; stored: StoredSession }>();
/** A session is unpacked again where it was, since a reader may still hold its paths. */
const roots = new WeakMap<ArchivedSession, string>();
process.once("exit", () => unpacked.forEach(({ root }) => void removeTree(root)));

/**
 * The copies that hold rows which no `live` transcript has. A damaged record is passed over here, since the job and
 * `doctor` name it.
 */
export function listArchived(
  archiveDir: string,
  live: SessionRef[],
  onProblem: (error: unknown) => void,
): SessionRef[] {
  const liveById = groupBy(live, ({ id }) => id);
  const { sweptMs = 0, differing = [] } = ifReadable(() => readArchiveState(archiveDir)) ?? {};
  const suspects = new Set(differing);
  return listEntries(archiveDir).flatMap(({ id, folder }) => {
    const copies = liveById.get(id);
    if (copies?.every(({ modifiedMs }) => modifiedMs < sweptMs) && !suspects.has(id)) return [];
    try {
      const session = { folder, record: readRecord(folder) };
      return session.record.forgotten ? [] : copiesIn(session, copies).map(toRef);
    } catch (error) {
      if (!(error instanceof DamagedCopy)) onProblem(error);
      return [];
    }
  });
}

/** A version of the transcript is a copy of its own, unless a live one holds it or it can be joined to the latest. */
function copiesIn(session: ArchivedSession, live: SessionRef[] | undefined): ArchivedSession[] {
  const { folder, record } = session;
  const unjoined = AGENTS[record.store].store.rowId ? [] : historiesOf(record).flatMap(({ earlier }) => earlier);
  const apart = (live ? findUnheld(session, live) : unjoined)
    // A document that lost turns was rewound.
    .filter((version) => version.isTranscript && !version.damage && !isDocument(version))
    .map((version) => {
      const files = [...record.files.filter((other) => nameOf(other) !== nameOf(version)), version];
      return { folder, record: { ...record, files, bytes: version.bytes, modifiedMs: version.modifiedMs } };
    });
  return live ? apart : [session, ...apart];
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
  const mayHaveWorkers = session.record.files.some((file) => !file.isTranscript && file.path.endsWith(".jsonl"));
  const locate = ({ id }: StoredSession) => {
    const stored = unpack(session);
    return id === stored.id ? stored : store.findWorker?.(stored, id);
  };
  return {
    list: () => [],
    deletesRewound: store.deletesRewound,
    listWorkers: (parent) => (mayHaveWorkers && store.listWorkers?.(locate(parent) ?? parent)) || [],
    findWorker(parent, id) {
      const worker = locate({ ...parent, id });
      return worker && { ...parent, id, bytes: worker.bytes, inlineWorker: worker.inlineWorker, title: undefined };
    },
    open: (wanted, bookmark) => keepUnpacked(session, store.open(locate(wanted) ?? wanted, bookmark)),
  };
}

/** Between any two steps of a reader, its caller may read enough other sessions to displace this one. */
function keepUnpacked(session: ArchivedSession, reader: SessionReader): SessionReader {
  return {
    ...reader,
    *events() {
      unpack(session);
      for (const event of reader.events()) {
        yield event;
        unpack(session);
      }
    },
    bookmark() {
      unpack(session);
      return reader.bookmark();
    },
  };
}

function unpack(session: ArchivedSession): StoredSession {
  const known = unpacked.get(session);
  if (known) return known.stored;
  for (const [old, { root }] of [...unpacked].slice(0, 1 - MAX_UNPACKED)) {
    unpacked.delete(old);
    removeTree(root);
  }
  const { id, store, title, cwd } = session.record;
  if (unpacked.size === 0) removeAbandonedUnpacks();
  const former = roots.get(session);
  if (former) fs.mkdirSync(former, { mode: 0o700 });
  const root = former ?? fs.mkdtempSync(path.join(os.tmpdir(), `agentcron-unpacked-${identifyProcess(process.pid)}.`));
  roots.set(session, root);
  try {
    // Under its old name, since a source may be a subfolder that its store knows by name.
    const dir = path.join(root, path.basename(session.record.dir));
    const files = withLinked(session, ({ record }) => record.parents).flatMap(filesOf);
    for (const { path: name, isTranscript, read } of files) {
      const write = () => writeChunks(path.join(dir, name), read());
      if (isTranscript) write();
      else tolerate(write);
    }
    const listed = AGENTS[store].store.list(dir, () => {}).filter((one) => one.id === id);
    const [found] = listed.sort((a, b) => b.modifiedMs - a.modifiedMs);
    if (!found) throw new Failure(`The archived copy ${session.folder} holds no transcript of that session.`);
    // The client's own folder may still know what an earlier release did not record.
    const stored = { ...found, title: title ?? found.title, cwd, dir: session.record.dir };
    unpacked.set(session, { root, stored });
    return stored;
  } catch (error) {
    removeTree(root);
    // It is not the disk that the caller writes to, and a smaller session may well fit.
    if (!["ENOSPC", "EDQUOT"].includes(errorCode(error) ?? "")) throw error;
    throw new Failure(
      `${os.tmpdir()} has no room to unpack ${session.folder}. Free some, or set TMPDIR to a larger disk.`,
    );
  }
}

function writeChunks(file: string, chunks: Iterable<Buffer>): void {
  makePrivateFolder(path.dirname(file));
  fs.writeFileSync(file, "", { mode: 0o600 });
  for (const chunk of chunks) fs.appendFileSync(file, chunk);
}

/** What a killed reader left behind is not redacted, so it must not stay. */
export function removeAbandonedUnpacks(): void {
  for (const name of peekNames(os.tmpdir())) {
    const owner = UNPACKED_NAME.exec(name)?.[1];
    if (owner && !isAlive(owner)) ifReadable(() => removeTree(path.join(os.tmpdir(), name)));
  }
}
