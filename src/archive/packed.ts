// A packed file is a row of gzip members, which `gunzip` reads as one. Bytes are added as further members. Only the
// members that the record lists count, so whatever a killed writer left after them is ignored and then cut off.

import fs from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { Failure } from "../base/errors.ts";
import { ifPresent, statIfPresent, withFile } from "../os/files.ts";

export interface Packed {
  /** Unpacked. */
  bytes: number;
  /** The packed length of each member. */
  members: number[];
}

export class DamagedCopy extends Failure {
  constructor(file: string, cause: string) {
    super(`The archived copy ${file} is damaged: ${cause}.`);
  }
}

export const packedBytes = ({ members }: Packed) => members.reduce((sum, length) => sum + length, 0);

/** The damage that shows without reading the file. */
export const isCutShort = (file: string, packed: Packed) => (statIfPresent(file)?.size ?? -1) < packedBytes(packed);

/** Gives what the file holds afterwards, once that is on the disk. */
export function appendPacked(file: string, held: Packed, chunks: Iterable<Buffer>): Packed {
  return withFile(file, { flags: "a", mode: 0o600 }, (descriptor) => {
    try {
      fs.ftruncateSync(descriptor, packedBytes(held));
      const packed = writeMembers(descriptor, held, chunks);
      fs.fsyncSync(descriptor);
      return packed;
    } catch (error) {
      // On a full disk, half a copy would hold on to the space that is left.
      fs.ftruncateSync(descriptor, packedBytes(held));
      throw error;
    }
  });
}

/** Makes a new file, and does not wait for the disk. If it throws, the caller removes the file. */
export function createPacked(file: string, chunks: Iterable<Buffer>): Packed {
  return withFile(file, { flags: "w", mode: 0o600 }, (descriptor) =>
    writeMembers(descriptor, { bytes: 0, members: [] }, chunks),
  );
}

/** Waits until a file that `createPacked` made is on the disk. */
export function flushPacked(file: string): void {
  ifPresent(() => withFile(file, { flags: "r+" }, fs.fsyncSync));
}

function writeMembers(descriptor: number, held: Packed, chunks: Iterable<Buffer>): Packed {
  const packed = { bytes: held.bytes, members: [...held.members] };
  const add = (chunk: Buffer) => {
    // Level 6 saves another tenth of the space, for twice the time.
    const member = gzipSync(chunk, { level: 1 });
    fs.writeFileSync(descriptor, member);
    packed.members.push(member.length);
    packed.bytes += chunk.length;
  };
  for (const chunk of chunks) add(chunk);
  // An empty file is no gzip file.
  if (packed.members.length === 0) add(Buffer.alloc(0));
  return packed;
}

/** Each member is checked against its CRC, and the whole against its recorded length. Throws `DamagedCopy`. */
export function* readPacked(file: string, { bytes, members }: Packed): Generator<Buffer, void> {
  const descriptor = ifPresent(() => fs.openSync(file, "r"));
  if (descriptor === undefined) throw new DamagedCopy(file, "it is missing");
  let unpackedBytes = 0;
  try {
    for (const length of members) {
      const member = Buffer.allocUnsafe(length);
      if (fs.readSync(descriptor, member) < length) throw new DamagedCopy(file, "it is cut short");
      const chunk = expand(member, file);
      unpackedBytes += chunk.length;
      yield chunk;
    }
  } finally {
    fs.closeSync(descriptor);
  }
  if (unpackedBytes !== bytes) throw new DamagedCopy(file, "its length is not the recorded one");
}

/** What `read` gives, or the damage that it met. */
export function orDamage<Result>(read: () => Result): Result | DamagedCopy {
  try {
    return read();
  } catch (error) {
    if (error instanceof DamagedCopy) return error;
    throw error;
  }
}

/** Reads a copy through. Undefined if it is sound. */
export function findDamage(chunks: Iterable<Buffer>): DamagedCopy | undefined {
  return orDamage((): undefined => {
    for (const _ of chunks);
  });
}

/** How a file stands to what was kept of it: it has all of that at its start, is a shorter start of it, or differs. */
export function compare(kept: Iterable<Buffer>, live: Generator<Buffer, void>): "extends" | "shorter" | "differs" {
  let ahead: Buffer = Buffer.alloc(0);
  try {
    for (let rest of kept) {
      while (rest.length > 0) {
        if (ahead.length === 0) {
          const { value } = live.next();
          if (!value) return "shorter";
          ahead = value;
        }
        const length = Math.min(rest.length, ahead.length);
        if (rest.compare(ahead, 0, length, 0, length) !== 0) return "differs";
        [rest, ahead] = [rest.subarray(length), ahead.subarray(length)];
      }
    }
    return "extends";
  } finally {
    live.return();
  }
}

function expand(member: Buffer, file: string): Buffer {
  try {
    return gunzipSync(member, { chunkSize: 2 ** 16 });
  } catch (error) {
    throw new DamagedCopy(file, (error as Error).message);
  }
}
