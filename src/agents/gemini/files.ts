// Where Gemini CLI keeps sessions: <dir>/tmp/<project>/chats/session-<minute>-<start of id>.jsonl. Older versions wrote
// one .json document instead, and named the project's folder by a hash of its directory.

import fs from "node:fs";
import path from "node:path";
import { groupBy } from "../../base/group.ts";
import { shortHash } from "../../base/hash.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { listPaths, peekText } from "../../os/files.ts";
import type { StoredSession } from "../../sessions/session.ts";
import type { Store } from "../../sessions/store.ts";
import { describeFile, orReport } from "../../sessions/transcript-files.ts";
import { peekObject, readStart } from "../peek.ts";

const CHAT_NAME = /^session-.*\.jsonl?$/;
export const ROOT_MARKER = ".project_root";

export type Chat = StoredSession & { startedMs: number };

export const isDocument = ({ path: file }: StoredSession) => file.endsWith(".json");
export const hashOfProject = (directory: string) => shortHash(directory, 64);

/** Under `--sandbox` on macOS the client keeps its sessions here, and still reads its settings from `dir`. */
export const sandboxStoreOf = (dir: string) => path.join(dir, "../.cache/.gemini");

/** The folder whose sandbox keeps its sessions in `dir`, if `dir` is such a store. */
export function ownerOfSandboxStore(dir: string): string | undefined {
  const owner = path.join(dir, "../../.gemini");
  return sandboxStoreOf(owner) === dir && !fs.existsSync(path.join(dir, "settings.json")) ? owner : undefined;
}

export const layout: Omit<Store, "open"> = {
  list: listChats,
  folders: ["tmp"],
  sessionAt: chatAt,
  findWorker: (parent, id) => chatAt(path.join(workerFolderOf(parent), `${path.basename(id)}.jsonl`), parent.dir),
  listWorkers: (parent) => listPaths(workerFolderOf(parent)).flatMap((file) => chatAt(file, parent.dir) ?? []),
  filesToResume: (session) => ({
    transcripts: [{ file: session.path, restoreAs: session.path }],
    // The marker lets Gemini find the project's folder again if its list of projects is gone too.
    extras: [path.join(projectFolderOf(session), ROOT_MARKER), workerFolderOf(session)],
    cwd: directoryOf(session, /"projectHash":\s*"(\w+)"/.exec(readStart(session.path))?.[1]),
  }),
};

function listChats(dir: string, onProblem: (error: unknown) => void): Chat[] {
  const chats = orReport(onProblem, () => projectFolders(dir))
    .flatMap((project) => orReport(onProblem, () => chatFiles(project)))
    .flatMap((file) => orReport(onProblem, () => chatAt(file, dir)));
  // An upgrade copies a document to the project's new folder, and resuming it there starts a log with all its messages.
  const byName = groupBy(chats, (chat) => `${chat.id} ${path.basename(chat.path).replace(/l$/, "")}`);
  return [...byName.values()].flatMap((copies) => {
    const logs = copies.filter((chat) => !isDocument(chat));
    const isInOldFolder = (chat: Chat) => Number(/^[0-9a-f]{64}$/.test(path.basename(projectFolderOf(chat))));
    const documents = copies.filter(isDocument).sort((a, b) => isInOldFolder(a) - isInOldFolder(b));
    const current = logs.length > 0 ? logs : documents.slice(0, 1);
    // An older client that is still installed goes on writing to the old folder.
    const known = new Set(documents.filter((chat) => !isInOldFolder(chat)).map(({ bytes }) => bytes));
    return [...current, ...documents.filter((chat) => !current.includes(chat) && !known.has(chat.bytes))];
  });
}

export const projectFolders = (dir: string) => listPaths(path.join(dir, "tmp"));
export const chatFiles = (project: string) => listPaths(path.join(project, "chats"), CHAT_NAME);

/** The name has only the start of the id. Both formats begin with the whole of it. */
export function chatAt(file: string, assumedDir: string): Chat | undefined {
  const described = describeFile(file);
  const header = described ? readStart(file) : "";
  const field = (name: string) => new RegExp(`"${name}":\\s*"([^"\\\\]+)"`).exec(header)?.[1];
  // The turns after a damaged header are still worth a note.
  const isDamaged = /\/chats\/session-[^/]*\.jsonl$/.test(file) && /[\n\r]/.test(header);
  const id = (field("projectHash") && field("sessionId")) || (isDamaged && described?.stem);
  if (!described || !id) return undefined;
  const { bytes, modifiedMs } = described;
  const dir = /^(.*)\/tmp\/[^/]+\/chats\//.exec(file)?.[1] ?? assumedDir;
  return { id, dir, path: file, files: [file], bytes, modifiedMs, startedMs: Date.parse(field("startTime") ?? "") };
}

/** Every worker lies in a folder named for the session that started it. */
const workerFolderOf = (parent: StoredSession) => path.join(projectFolderOf(parent), "chats", path.basename(parent.id));

function projectFolderOf({ path: file }: StoredSession): string {
  return file.replace(/\/chats\/(?:[^/]+\/)?[^/]+$/, "");
}

export function rootOfProject(project: string): string | undefined {
  return peekText(path.join(project, ROOT_MARKER)).trim() || undefined;
}

/** A transcript has only the hash of its directory. */
export function directoryOf(session: StoredSession, projectHash: unknown): string | undefined {
  return (
    rootOfProject(projectFolderOf(session)) ??
    session.cwd ??
    Object.keys(registeredProjects(session.dir)).find((directory) => hashOfProject(directory) === projectHash)
  );
}

/** The name of each directory's folder. */
export function registeredProjects(dir: string): JsonObject {
  return asObject(peekObject(path.join(dir, "projects.json")).projects);
}
