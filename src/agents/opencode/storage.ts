// The store before OpenCode 1.2: a JSON file for each session, message and part.
import path from "node:path";
import { Failure } from "../../base/errors.ts";
import { asNumber, asObject, asString, parseObject } from "../../base/json.ts";
import { listFolder, readDocument, statIfPresent } from "../../os/files.ts";
import type { StoredSession } from "../../sessions/session.ts";
import { type Item, isHeadless, readTitle, type SessionRecords } from "./records.ts";

const SESSION_FILE = /^(.*)\/storage\/session\/[^/]+\/(ses_\w+)\.json$/;
/** A prompt's pictures lie inside its parts. */
const MAX_FILE_BYTES = 128 * 2 ** 20;

export function sessionFilesIn(dir: string): { id: string; file: string }[] {
  const projects = path.join(dir, "storage/session");
  return listFolder(projects)
    .flatMap((project) => (project.isFile() ? [] : jsonFilesIn(path.join(projects, project.name))))
    .map((file) => ({ id: path.basename(file, ".json"), file }));
}

export function sessionInFile(file: string): StoredSession | undefined {
  const [, dir, id] = SESSION_FILE.exec(file) ?? [];
  if (!dir || !id) return undefined;
  const messages = jsonFilesIn(path.join(dir, "storage/message", id));
  const last = messages.slice(-3);
  const parts = last.flatMap((message) => jsonFilesIn(path.join(dir, "storage/part", path.basename(message, ".json"))));
  const stats = [file, ...last, ...parts].flatMap((one) => statIfPresent(one) ?? []);
  const bytes = stats.reduce((sum, { size }) => sum + size, messages.length);
  return { id, dir, path: file, files: [file], bytes, modifiedMs: Math.max(0, ...stats.map(({ mtimeMs }) => mtimeMs)) };
}

export function recordsInFiles({ id, dir, path: file }: StoredSession): SessionRecords {
  const session = readItem(file).data;
  if (!session) throw new Failure(`${file} is not a JSON object.`);
  const itemsIn = (...folder: string[]) => jsonFilesIn(path.join(dir, "storage", ...folder)).map(readItem);
  const createdMs = (data: unknown) => asNumber(asObject(asObject(data).time).created) ?? 0;
  return {
    info: {
      id,
      title: readTitle(session.title),
      directory: asString(session.directory),
      parentId: asString(session.parentID),
      version: asString(session.version),
      createdMs: createdMs(session),
      updatedMs: asNumber(asObject(session.time).updated) ?? 0,
      headless: isHeadless(session.permission),
      undoneFrom: asString(asObject(session.revert).messageID),
    },
    messages: itemsIn("message", id).sort((a, b) => createdMs(a.data) - createdMs(b.data)),
    partsOf: (message) => itemsIn("part", message),
  };
}

function jsonFilesIn(folder: string): string[] {
  const names = listFolder(folder).map(({ name }) => name);
  return names.flatMap((name) => (/^[a-z]{3}_\w+\.json$/.test(name) ? path.join(folder, name) : [])).sort();
}

function readItem(file: string): Item {
  return { id: path.basename(file, ".json"), data: parseObject(readDocument(file, MAX_FILE_BYTES) ?? "") };
}
