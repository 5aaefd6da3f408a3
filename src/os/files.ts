import fs from "node:fs";
import path from "node:path";
import { errorCode, Failure, ifReadable, UsageError } from "../base/errors.ts";
import { isMisdecoded } from "../base/text.ts";

/** The most that we read of a config, snapshot, skill or model reply. */
export const MAX_DOCUMENT_BYTES = 10 * 1024 * 1024;

const TEMPORARY_NAME = /^\.agentcron-(\d+)-\w+\.tmp$/;

/**
 * Replaces a file so that a crash leaves the old content or the new, never a mix. `confirm` is called just before
 * the new content takes the file's place. If it says no, the file stays as it was, and the result is false.
 */
export function writeAtomic(
  file: string,
  content: string | Uint8Array | Generator<Uint8Array>,
  options: { mode?: number; confirm?: () => boolean } = {},
): boolean {
  const name = `.agentcron-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  const temporary = path.join(path.dirname(file), name);
  try {
    withFile(temporary, { flags: "wx", mode: options.mode }, (descriptor) => {
      const chunks = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
      for (const chunk of chunks) fs.writeFileSync(descriptor, chunk);
      // The umask must not change the mode of a file that we only replace.
      if (options.mode !== undefined) fs.fchmodSync(descriptor, options.mode);
      fs.fsyncSync(descriptor);
    });
    if (options.confirm?.() === false) {
      fs.rmSync(temporary);
      return false;
    }
    fs.renameSync(temporary, file);
    return true;
  } catch (error) {
    if (fs.existsSync(temporary)) fs.rmSync(temporary, { force: true });
    throw Object.assign(error as Error, { path: file });
  }
}

/** Deletes what a killed `writeAtomic` left behind. Give `isRunning` unless the folder's writers share a lock that you hold. */
export function removeAbandonedWrites(folder: string, isRunning = (_pid: number) => false): void {
  for (const name of listNames(folder)) {
    const pid = TEMPORARY_NAME.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) fs.rmSync(path.join(folder, name), { force: true });
  }
}

/** With its parents, one at a time: Node's own recursion spins for ever where a file system refuses with ENOENT. */
export function makeFolder(folder: string, mode?: number): void {
  if (fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  const parent = path.dirname(folder);
  if (parent !== folder && !fs.existsSync(parent)) makeFolder(parent, mode);
  try {
    fs.mkdirSync(folder, { mode });
  } catch (error) {
    // Another process may have made it just now.
    if (!statIfPresent(folder)?.isDirectory()) throw error;
  }
}

export function makePrivateFolder(folder: string): void {
  makeFolder(folder, 0o700);
}

export const removeTree = (folder: string) => fs.rmSync(folder, { recursive: true, force: true });

/** `writeAtomic` for files under `llmDir`, which only their owner may read. */
export function writePrivate(file: string, content: string | Uint8Array): void {
  makePrivateFolder(path.dirname(file));
  writeAtomic(file, content, { mode: 0o600 });
}

/** A whole document as text, less any byte order mark. Undefined if there is no such file. */
export function readDocument(file: string, maxBytes = MAX_DOCUMENT_BYTES): string | undefined {
  const stats = statIfPresent(file);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Failure(`${file} is not a regular file.`);
  if (stats.size > maxBytes) throw new Failure(`${file} is over the limit of ${Math.round(maxBytes / 2 ** 20)} MB.`);
  return ifPresent(() => new TextDecoder().decode(fs.readFileSync(file)));
}

/** Text that the user pipes in. `what` names it in errors, as in "brief". */
export async function readTextStream(stream: AsyncIterable<Buffer>, what: string): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > MAX_DOCUMENT_BYTES) throw new UsageError(`The ${what} is over the limit of 10 MB.`);
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  if (isMisdecoded(text)) throw new UsageError(`The ${what} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

export function readIfPresent(file: string): string | undefined {
  // Most that are asked for are absent, and an exception costs more than a look.
  return statIfPresent(file) && ifPresent(() => fs.readFileSync(file, "utf8"));
}

/** 0 if there is no such file. */
export function modifiedMs(file: string): number {
  return statIfPresent(file)?.mtimeMs ?? 0;
}

export function statIfPresent(file: string): fs.Stats | undefined {
  return ifPresent(() => fs.statSync(file, { throwIfNoEntry: false }));
}

/** A folder that does not exist lists as empty. */
export function listFolder(folder: string): fs.Dirent[] {
  return ifPresent(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

export const listNames = (folder: string) => listFolder(folder).map(({ name }) => name);

// Each of these finds nothing in what cannot be read.
export const peekText = (file: string) => ifReadable(() => readDocument(file)) ?? "";
export const peekStats = (file: string) => ifReadable(() => statIfPresent(file));
export const peekModifiedMs = (file: string) => peekStats(file)?.mtimeMs ?? 0;
export const peekNames = (folder: string) => ifReadable(() => listNames(folder)) ?? [];

/** A relative path is none: it would depend on where we were started. */
export const isDirectory = (dir: string) => path.isAbsolute(dir) && peekStats(dir)?.isDirectory() === true;

/** The paths of the entries whose names match. */
export function listPaths(folder: string, pattern = /./s): string[] {
  return listFolder(folder).flatMap(({ name }) => (pattern.test(name) ? path.join(folder, name) : []));
}

/** Resolves symlinks as far as the path exists. */
export function realPath(file: string): string {
  const parent = path.dirname(file);
  if (parent === file) return file;
  try {
    return fs.realpathSync.native(file);
  } catch {
    return path.join(realPath(parent), path.basename(file));
  }
}

export function ifPresent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Gives `/` if the working directory has been deleted. */
export function workingDirectory(): string {
  return ifPresent(process.cwd) ?? "/";
}

/** Reads the start of a file into `buffer`, and gives the part that was filled. */
export function readInto(file: string, buffer: Buffer, bytes = buffer.length): Buffer {
  return withFile(file, {}, (descriptor) => buffer.subarray(0, fs.readSync(descriptor, buffer, 0, bytes, 0)));
}

/** Node's errors about a descriptor name no file, so this adds it. */
export function withFile<T>(file: string, how: { flags?: string; mode?: number }, use: (descriptor: number) => T): T {
  const descriptor = fs.openSync(file, how.flags ?? "r", how.mode);
  try {
    return use(descriptor);
  } catch (error) {
    throw Object.assign(error as Error, { path: (error as NodeJS.ErrnoException).path ?? file });
  } finally {
    fs.closeSync(descriptor);
  }
}
