// The threads of one Codex folder and who holds them, each part read only when matching asks for it.

import path from "node:path";
import { ifReadable } from "../../../base/errors.ts";
import { asObject, asString, parseJson } from "../../../base/json.ts";
import { isWithin } from "../../../base/paths.ts";
import { listPaths, peekModifiedMs, realPath } from "../../../os/files.ts";
import type { ProcessTable } from "../../../os/processes/table.ts";
import { findTranscripts, type TranscriptFile, UUID } from "../../../sessions/transcript-files.ts";
import type { Client } from "../../client.ts";
import { peekRow, readStart } from "../../peek.ts";
import { type Origin, originOf, readTitles } from "../files.ts";

const LOCK_FOLDER = "thread-writer-locks";
const THREAD_FILE = new RegExp(`/(?:${LOCK_FOLDER}/|rollout-[^/]{0,30}?)(${UUID.source})[^/]{0,40}\\.(lock|jsonl)`);

/** Lock files outlive their holders, and taking a lock to test it could make a real client's resume fail. */
export function findLockHolders(dir: string, table: ProcessTable): Map<string, number> {
  const files = ifReadable(() => listPaths(path.join(dir, LOCK_FOLDER))) ?? [];
  return table.backend.lockHolders(files.filter((file) => THREAD_FILE.test(file)));
}

/** The Codex folder of a thread's lock or rollout. Undefined for any other file. */
export function folderOfThreadFile(file: string): string | undefined {
  return THREAD_FILE.test(file) ? /^(.+)\/(?:sessions|thread-writer-locks)\//.exec(file)?.[1] : undefined;
}

export class Threads {
  /** The last opened first. `sinceMs` is when that was, or for clients that take no lock, when it was last written. */
  readonly held: { id: string; client: Client; sinceMs: number }[] = [];
  /** Those that a client holds for itself, or that stronger evidence has given to one. No other may guess at them. */
  readonly taken = new Set<string>();
  readonly #dir: string;
  readonly #openRollouts = new Map<string, string>();
  readonly #origins = new Map<string, Origin | undefined>();
  readonly #directories = new Map<string, string | undefined>();
  #rollouts: Map<string, TranscriptFile> | undefined;
  #names: Map<string, string> | undefined;

  constructor(dir: string) {
    this.#dir = dir;
  }

  /** Notes the threads whose lock or rollout is among a client's files. */
  addHolder(client: Client, files: readonly string[]): void {
    const home = realPath(this.#dir);
    const lockedMs = new Map<string, number>();
    const writtenMs = new Map<string, number>();
    for (const file of files) {
      const [, id, suffix] = THREAD_FILE.exec(file) ?? [];
      if (!id) continue;
      const isLock = suffix === "lock";
      // The sessions folder may be a link to elsewhere, but another home's lock is not ours.
      if (isLock && !isWithin(home, realPath(file))) continue;
      (isLock ? lockedMs : writtenMs).set(id, peekModifiedMs(file));
      if (!isLock) this.#openRollouts.set(id, file);
      if (client.launch.role !== "daemon") this.taken.add(id);
    }
    for (const [id, sinceMs] of new Map([...writtenMs, ...lockedMs])) this.held.push({ id, client, sinceMs });
    this.held.sort((a, b) => b.sinceMs - a.sinceMs || (a.id < b.id ? 1 : -1));
  }

  /** Newest first. Archived threads are left out, since they cannot be resumed. */
  get rollouts(): Map<string, TranscriptFile> {
    if (this.#rollouts) return this.#rollouts;
    const found = new Map<string, TranscriptFile>();
    for (const file of findTranscripts(path.join(this.#dir, "sessions"), 4)) {
      const id = THREAD_FILE.exec(file.path)?.[1];
      if (id && file.modifiedMs >= (found.get(id)?.modifiedMs ?? 0)) found.set(id, file);
    }
    this.#rollouts = new Map([...found].sort(([, a], [, b]) => b.modifiedMs - a.modifiedMs));
    return this.#rollouts;
  }

  get names(): Map<string, string> {
    this.#names ??= ifReadable(() => readTitles(this.#dir)) ?? new Map();
    return this.#names;
  }

  /** Undefined before the first prompt, when a thread has no rollout. */
  origin(id: string): Origin | undefined {
    if (!this.#origins.has(id)) {
      const file = this.fileOf(id);
      this.#origins.set(id, file ? originOf(asObject(peekRow(file, () => true)?.payload)) : undefined);
    }
    return this.#origins.get(id);
  }

  /** Whether a terminal client in this directory could be showing it. */
  isConversationIn(id: string, cwd: string | undefined): boolean {
    if (!this.#directories.has(id)) this.#directories.set(id, peekDirectory(this.fileOf(id)));
    if ((this.#directories.get(id) ?? cwd) !== cwd) return false;
    const origin = this.origin(id);
    return origin !== undefined && !origin.worker && !origin.headless && origin.cwd === cwd;
  }

  /** The thread that it was forked from, then that one's, and so on. */
  ancestorsOf(id: string): string[] {
    const found = new Set([id]);
    for (const child of found) found.add(this.origin(child)?.forkedFrom ?? id);
    return [...found].slice(1);
  }

  fileOf(id: string): string | undefined {
    return this.#openRollouts.get(id) ?? this.rollouts.get(id)?.path;
  }
}

/** The first row holds the whole system prompt, but names the directory early. This rules most rollouts out cheaply. */
function peekDirectory(file: string | undefined): string | undefined {
  const start = file && ifReadable(() => readStart(file));
  const quoted = start && /[{,]"cwd":("(?:[^"\\]|\\.)*")/.exec(start)?.[1];
  return asString(quoted && parseJson(quoted));
}
