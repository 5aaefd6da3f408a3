// How an agent's sessions are listed and read. They may lie in appended files (see appended.ts), or in rewritten
// files or a database (see `readWhole`).
import { DAY_MS } from "../base/duration.ts";
import type { JsonObject } from "../base/json.ts";
import { EventLog } from "./event-log.ts";
import type { Bookmark, SessionFacts, SessionReader, SessionRef, Source, StoredSession } from "./session.ts";

export interface Store {
  /** Every copy of every session in a folder. What cannot be listed goes to `onProblem` and stops nothing else. */
  list(dir: string, onProblem: (error: unknown) => void): StoredSession[];
  /** The subfolders that hold the sessions. Users link them to other disks, which may not be mounted. */
  folders?: string[];
  /** Where the folder holds sessions in a format that this store cannot read, and which format that is. */
  unread?(dir: string): { path: string; format: string; fix?: string }[];
  /** The session in a file, or undefined if the file is not of this store. `dir` is the folder to assume. */
  sessionAt?(file: string, dir: string): StoredSession | undefined;
  findWorker?(parent: StoredSession, id: string): StoredSession | undefined;
  /** The workers that lie in a folder of the session's, whether or not its rows name them yet. Throws if it cannot look. */
  listWorkers?(parent: StoredSession): StoredSession[];
  /** The client takes rewound turns out of its store, instead of adding a row that says so. */
  deletesRewound?: boolean;
  open(session: StoredSession, bookmark?: Bookmark): SessionReader;
  /** What the archive copies. A store without it is not archived. It is asked often, so it should read little. */
  filesToResume?(session: StoredSession): ResumeFiles;
  /**
   * For a client that follows the ids in its rows, and not their places in the file: a row's id. With it, versions of
   * a transcript that hold different rows are put back as one file. Without it, the latest version is put back.
   */
  rowId?(row: JsonObject): string | undefined;
  /** For a transcript that is one document: what it says, in parts that stay the same when it is written anew. */
  partsOf?(document: string): string[] | undefined;
  /** Fits the files that go back into `dir` to what the client has done there since they were copied. */
  placeFiles?<File extends ResumeFile>(dir: string, files: File[]): File[];
}

export interface ResumeFile {
  /** From the agent's folder. */
  path: string;
  isTranscript: boolean;
  /** @internal Left out of the published types, which must work without those of Node. */
  read(): Generator<Buffer, void>;
}

/**
 * The files that a client needs to resume a session, as absolute paths under the session's `dir`. An archived session
 * is read by unpacking them into an empty folder, so `list` must find it there.
 */
export interface ResumeFiles {
  /** Oldest first. Those with the same file name in `restoreAs` are versions of one transcript. */
  transcripts: { file: string; restoreAs: string }[];
  /** Side files, or folders of them. Any may be absent. They are put back whenever a transcript is. */
  extras?: string[];
  /** The folders among `extras` in which a file that has gone was deleted on purpose, as a task is. */
  lists?: string[];
  /** The sessions whose files hold part of this one's history, and without which it cannot be resumed. */
  parents?: string[];
  /** The session that the conversation has moved to. */
  successor?: string;
  /** A title that neither these files nor `StoredSession.title` give. */
  title?: string;
  /** The same for the directory that it worked in. */
  cwd?: string;
}

/** For a session that is likely to grow, a transcript of this size is worth a bookmark. */
export const MIN_GROWING_BYTES = 256 * 1024;

export const isLikelyToGrow = (lastActiveMs: number) => Date.now() - lastActiveMs < DAY_MS;

export function toRef(session: StoredSession, { agent }: Pick<Source, "agent">, store: Store): SessionRef {
  return Object.assign(session, { agent, store });
}

/** Streams a session's events, from a bookmark if its store can go on from there. */
export function openSession(ref: SessionRef, bookmark?: Bookmark): SessionReader {
  return ref.store.open(ref, bookmark);
}

export function findWorker(parent: SessionRef, id: string): SessionRef | undefined {
  const worker = parent.store.findWorker?.(parent, id);
  return worker && toRef(worker, parent, parent.store);
}

export function readFacts(ref: SessionRef): SessionFacts {
  const reader = openSession(ref);
  for (const _ of reader.events());
  return reader.facts;
}

/** `open` for a store with no place to go on from. `read` reports the whole session to the log each time. */
export function readWhole(read: (session: StoredSession, log: EventLog) => void): Store["open"] {
  return (session) => {
    const log = new EventLog({ title: session.title });
    function* events() {
      read(session, log);
      yield* log.fresh;
    }
    return { resumed: false, facts: log.facts, events, bookmark: () => ({}) };
  };
}

/** The facts that stand before the first prompt: enough to tell a worker or a headless run, and where it began. */
export function peekSession(ref: SessionRef): SessionFacts {
  const reader = openSession(ref);
  for (const event of reader.events()) if (event.kind === "prompt" || reader.facts.worker) break;
  return reader.facts;
}
