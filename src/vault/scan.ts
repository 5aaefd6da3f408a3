import fs from "node:fs";
import path from "node:path";
import { ifReadable, tolerate } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { listFolder, readInto, realPath, statIfPresent } from "../os/files.ts";
import { formatWhere, peekState, writeState } from "../os/versioned.ts";
import { frontmatterOf, plainProperty } from "./frontmatter.ts";
import { evictedName, isDataless } from "./icloud.ts";

const HEAD_BYTES = 4096;
export const MAX_START_BYTES = 2 ** 20;
const CLOSING = Buffer.from("\n---\n");
const LAST_ENTRY = /\nagentcron: ["']?v\d+;\d+;[^;\s]*;(\d{1,15});/;

/** Paths are relative to the vault. */
export interface VaultIndex {
  /** By `session_id`. More than one path means that the user made copies. */
  notes: Map<string, string[]>;
  /** By path, the time of the last entry that was saved, where a note's record tells it. */
  lastEntryMs: Map<string, number>;
  /** Continuations of long notes, by the session that they are `about`. */
  parts: Map<string, { path: string; number: number }[]>;
  /** Other notes of ours that are `about` a session. */
  reports: string[];
  /** Files and folders that could not be looked into. */
  unreadable: string[];
}

/** What a file is to us: a session's note, a part of one, a report about one, or with none of these, the user's own. */
export interface NoteIdentity {
  id?: string;
  about?: string;
  part?: number;
  /** That of a session's note, or 0 if it has no record. */
  lastEntryMs?: number;
}

export interface ScanOptions {
  /** Where to remember each file's identity by its size and time, so that it is not read again. */
  cacheFile?: string;
  readOnly?: boolean;
  /** The folders that notes are saved in. Elsewhere, a file that iCloud would have to fetch is not read. */
  ourFolders?: RegExp;
}

type Remembered = Record<string, [stamp: string, identity?: NoteIdentity]>;

const CACHE_FORMAT = formatWhere<{ files: Remembered }>(
  ({ files }) => isObject(files) && Object.values(files).every(Array.isArray),
);

export function emptyIndex(): VaultIndex {
  return { notes: new Map(), lastEntryMs: new Map(), parts: new Map(), reports: [], unreadable: [] };
}

/** Finds session notes wherever they were moved, outside dot-folders. Reads only the head of each note. */
export function scanVault(vault: string, { cacheFile, readOnly, ourFolders }: ScanOptions): VaultIndex {
  const index = emptyIndex();
  const before = (cacheFile && ifReadable(() => peekState(cacheFile, CACHE_FORMAT))?.files) || {};
  // A note that was moved keeps its size and time.
  const ours = new Map(Object.values(before).filter((entry) => entry[1]) as [string, NoteIdentity][]);
  const files: Remembered = {};
  let hasChanged = false;
  walkNotes(vault, index.unreadable, (relative, absolute) => {
    const last = before[relative];
    const stats = fs.statSync(absolute);
    const stamp = `${stats.size}@${stats.mtimeMs}`;
    const isFar = isDataless(stats) && ourFolders?.test(relative.slice(0, relative.lastIndexOf("/") + 1)) === false;
    // Earlier releases kept no time, which is not worth a download.
    const lacksTime = last?.[1]?.id && last[1].lastEntryMs === undefined && !isDataless(stats);
    const known = last?.[0] === stamp && !lacksTime ? last : undefined;
    const identity = known ? known[1] : isFar ? ours.get(stamp) : identifyNote(readHead(absolute));
    if (known || identity || !isFar) files[relative] = identity ? [stamp, identity] : [stamp];
    hasChanged ||= !known && relative in files;
    addToIndex(index, relative, identity);
  });
  if (cacheFile && !readOnly && hasChanged) tolerate(() => writeState(cacheFile, CACHE_FORMAT, { files }));
  return index;
}

/** Calls `visit` for each Markdown file outside dot-folders. What cannot be looked into is added to `unreadable`. */
export function walkNotes(
  vault: string,
  unreadable: string[],
  visit: (relative: string, absolute: string) => void,
  names = /\.md$/i,
): void {
  const visited = new Set<string>();

  function visitEntry(relative: string, entry: fs.Dirent): void {
    const absolute = `${vault}/${relative}`;
    const look = () => {
      const kind = entry.isSymbolicLink() ? statIfPresent(absolute) : entry;
      // A link to nowhere may lead to a disk that is not mounted.
      if (!kind) unreadable.push(relative);
      else if (kind.isDirectory()) visitFolder(`${relative}/`);
      else if (kind.isFile() && names.test(entry.name)) visit(relative, absolute);
    };
    tolerate(look, () => unreadable.push(relative));
  }

  function visitFolder(prefix: string): void {
    const absolute = realPath(path.join(vault, prefix));
    // Symlinked folders can form a loop.
    if (visited.has(absolute)) return;
    visited.add(absolute);
    for (const entry of listFolder(absolute)) {
      const evicted = evictedName(entry.name);
      if (evicted) unreadable.push(prefix + evicted);
      else if (!entry.name.startsWith(".")) visitEntry(prefix + entry.name, entry);
    }
  }

  visitFolder("");
}

/** The session that a note's text belongs to. */
export function sessionIdIn(text: string): string | undefined {
  const yaml = frontmatterOf(text) ?? "";
  const id = plainProperty(yaml, "session_id");
  if (id || plainProperty(yaml, "about")) return id;
  // A note of ours whose frontmatter has come loose must still be found, or the session would get a second one.
  const head = text.slice(0, HEAD_BYTES);
  return /^agentcron: /m.test(head) ? plainProperty(head, "session_id") : undefined;
}

export function identifyNote(head: string): NoteIdentity | undefined {
  if (!head.includes("session_id") && !head.includes("about")) return undefined;
  const id = sessionIdIn(head);
  const yaml = frontmatterOf(head) ?? head;
  // Copied, since V8 would keep the note's whole text alive for the sake of an id that was cut from it.
  if (id) return { id: Buffer.from(id).toString(), lastEntryMs: Number(LAST_ENTRY.exec(yaml)?.[1] ?? 0) };
  const about = plainProperty(yaml, "about");
  const part = Number(plainProperty(yaml, "part"));
  if (about && part > 1 && yaml.includes("agentcron")) return { about, part };
  return about && plainProperty(yaml, "skill") ? { about } : undefined;
}

export function addToIndex(index: VaultIndex, file: string, identity: NoteIdentity | undefined): void {
  const { notes, parts, reports } = index;
  const { id, about, part, lastEntryMs } = identity ?? {};
  if (lastEntryMs) index.lastEntryMs.set(file, lastEntryMs);
  if (id) notes.set(id, [...(notes.get(id) ?? []), file]);
  else if (about && part) parts.set(about, [...(parts.get(about) ?? []), { path: file, number: part }]);
  else if (about) reports.push(file);
}

const buffer = Buffer.allocUnsafeSlow(MAX_START_BYTES);

/** Good until the next call. A buffer of its own for each note would add a fifth to a search. */
export function readStart(file: string, bytes = MAX_START_BYTES): Buffer {
  return readInto(file, buffer, bytes);
}

/** Enough of a file to hold its properties. */
export function readHead(file: string, bytes = HEAD_BYTES): string {
  const start = readStart(file, bytes);
  // Decoding what follows a session's properties would be most of the cost.
  const properties = start.toString("utf8", 0, start.indexOf(CLOSING) + CLOSING.length);
  if (properties.startsWith("---\n") && properties.includes("\nsession_id: ")) return properties;
  const head = start.toString(isUtf16(start) ? "utf16le" : "utf8");
  const isCutShort = bytes === HEAD_BYTES && /^\s*---/.test(head) && frontmatterOf(head) === undefined;
  return isCutShort ? readHead(file, MAX_START_BYTES) : head;
}

/** Editors on Windows can re-save a note so. */
export const isUtf16 = (content: Buffer) => content[0] === 0xff && content[1] === 0xfe;
