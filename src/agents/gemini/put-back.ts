// What the archive must know of Gemini's files beyond where they lie.

import path from "node:path";
import { DAY_MS } from "../../base/duration.ts";
import { ifReadable } from "../../base/errors.ts";
import { asArray, asObject, parseObject } from "../../base/json.ts";
import type { ResumeFile } from "../../sessions/store.ts";
import { projectFolders, ROOT_MARKER, registeredProjects, rootOfProject } from "./files.ts";

const LAST_UPDATED = /"lastUpdated":\s*"([^"]+)"/g;

/** A message gains its calls and tokens later, so its words and each of its calls are parts of their own. */
export function partsOf(document: string): string[] | undefined {
  const messages = parseObject(document)?.messages;
  if (!Array.isArray(messages)) return undefined;
  return messages.flatMap((message) => {
    const { id, content, toolCalls } = asObject(message);
    return [content, ...asArray(toolCalls)].map((part) => JSON.stringify([id, part]));
  });
}

export function placeFiles<File extends ResumeFile>(dir: string, files: File[], retentionDays = Infinity): File[] {
  const marker = files.find((file) => path.basename(file.path) === ROOT_MARKER);
  const root = marker && ifReadable(() => textOf(marker).trim());
  const from = path.dirname(marker?.path ?? "");
  const to = root ? path.relative(dir, folderFor(root, path.join(dir, from), dir)) : from;
  return files.map((file) => ({
    ...file,
    path: file.path.startsWith(`${from}/`) ? to + file.path.slice(from.length) : file.path,
    read: file.isTranscript ? () => keepFromExpiring(file, retentionDays) : file.read,
  }));
}

/** Gemini names projects' folders first come, first served, so the old name may be another project's by now. */
function folderFor(root: string, oldFolder: string, dir: string): string {
  const registered = Object.entries(registeredProjects(dir));
  const ownerOf = (folder: string) =>
    rootOfProject(folder) ?? registered.find(([, name]) => name === path.basename(folder))?.[0];
  const named = registered.map(([, name]) => path.join(dir, "tmp", path.basename(String(name))));
  let folder = [...named, ...projectFolders(dir)].find((one) => ownerOf(one) === root) ?? oldFolder;
  for (let count = 1; (ownerOf(folder) ?? root) !== root; count++) folder = `${oldFolder}-${count}`;
  return folder;
}

/** Gemini's clean-up goes by the `lastUpdated` inside a session, and would delete an old one again as it starts. */
function* keepFromExpiring(file: ResumeFile, retentionDays: number): Generator<Buffer, void> {
  const text = textOf(file, "latin1");
  const updatedMs = Date.parse([...text.matchAll(LAST_UPDATED)].at(-1)?.[1] ?? "");
  const lastUpdated = new Date().toISOString();
  if (!(Date.now() - updatedMs > (retentionDays - 1) * DAY_MS)) return yield* file.read();
  const renewed = file.path.endsWith(".json")
    ? text.replace(new RegExp(LAST_UPDATED.source), (field, time) => field.replace(time, lastUpdated))
    : `${text.replace(/(?<!\n)$/, "\n")}${JSON.stringify({ $set: { lastUpdated } })}\n`;
  yield Buffer.from(renewed, "latin1");
}

const textOf = (file: ResumeFile, encoding?: BufferEncoding) => Buffer.concat([...file.read()]).toString(encoding);
