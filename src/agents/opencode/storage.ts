// The store before OpenCode 1.2: a JSON file for each session, message and part.

import path from "node:path";
import { Failure } from "../../base/errors.ts";
import { sumOf } from "../../base/group.ts";
import { asObject, parseObject } from "../../base/json.ts";
import { listFolder, listPaths, readDocument, statIfPresent } from "../../os/files.ts";
import type { StoredSession } from "../../sessions/session.ts";
import { createdMsOf, type Item, readInfo, type SessionRecords } from "./records.ts";

const SESSION_FILE = /^(.*)\/storage\/session\/[^/]+\/(ses_\w+)\.json$/;
/** A prompt's pictures lie inside its parts. */
const MAX_FILE_BYTES = 128 * 2 ** 20;

export function sessionFilesIn(dir: string): string[] {
  const projects = path.join(dir, "storage/session");
  return listFolder(projects).flatMap((one) => (one.isFile() ? [] : jsonFilesIn(path.join(projects, one.name))));
}

export function sessionInFile(file: string): StoredSession | undefined {
  const [, dir, id] = SESSION_FILE.exec(file) ?? [];
  if (!dir || !id) return undefined;
  const messages = jsonFilesIn(path.join(dir, "storage/message", id));
  const last = messages.slice(-3);
  const parts = last.flatMap((message) => jsonFilesIn(path.join(dir, "storage/part", path.basename(message, ".json"))));
  const stats = [file, ...last, ...parts].flatMap((one) => statIfPresent(one) ?? []);
  const bytes = messages.length + sumOf(stats, ({ size }) => size);
  return { id, dir, path: file, files: [file], bytes, modifiedMs: Math.max(0, ...stats.map(({ mtimeMs }) => mtimeMs)) };
}

export function recordsInFiles({ id, dir, path: file }: StoredSession): SessionRecords {
  const session = readItem(file).data;
  if (!session) throw new Failure(`${file} is not a JSON object.`);
  const itemsIn = (...folder: string[]) => jsonFilesIn(path.join(dir, "storage", ...folder)).map(readItem);
  const { created, updated } = asObject(session.time);
  return {
    info: readInfo({ ...session, id, parent_id: session.parentID, time_created: created, time_updated: updated }),
    messages: itemsIn("message", id).sort((a, b) => (createdMsOf(a.data) ?? 0) - (createdMsOf(b.data) ?? 0)),
    partsOf: (message) => itemsIn("part", message),
  };
}

const jsonFilesIn = (folder: string) => listPaths(folder, /^[a-z]{3}_\w+\.json$/).sort();

function readItem(file: string): Item {
  return { id: path.basename(file, ".json"), data: parseObject(readDocument(file, MAX_FILE_BYTES) ?? "") };
}
