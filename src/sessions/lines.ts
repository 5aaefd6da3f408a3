import fs from "node:fs";
import { describeError, Failure } from "../base/errors.ts";

const MAX_LINE_BYTES = 128 * 2 ** 20;
const CHUNK_BYTES = 2 ** 20;
/** Many callers want only the first rows. */
const FIRST_CHUNK_BYTES = 2 ** 16;
/** Small, because four bytes of zstd can expand to 128 KB. */
const COMPRESSED_CHUNK_BYTES = 2048;
const NEWLINE = 10;

export interface Line {
  /** Valid only until the next line is read. Absent if the line is over the limit. */
  bytes: Buffer | undefined;
  start: number;
  /** Where the next line starts. */
  end: number;
  /** False for a last line with no newline, which may still be being written. */
  finished: boolean;
}

export const isCompressed = (file: string) => file.endsWith(".zst");

/** Streams a plain or zstd file. Offsets count uncompressed bytes. */
export function readLines(file: string, offset = 0): Generator<Line, void> {
  return splitLines(readContent(file, offset), offset);
}

export function* splitLines(chunks: Iterable<Buffer>, offset = 0): Generator<Line, void> {
  let start = offset;
  let carried: Buffer[] = [];
  let carriedBytes = 0;
  const takeLine = (rest: Buffer, finished: boolean): Line => {
    const length = carriedBytes + rest.length;
    const bytes = length > MAX_LINE_BYTES ? undefined : carriedBytes ? Buffer.concat([...carried, rest]) : rest;
    const line = { bytes, start, end: start + length + (finished ? 1 : 0), finished };
    start = line.end;
    if (carriedBytes) carried = [];
    carriedBytes = 0;
    return line;
  };

  for (const chunk of chunks) {
    let from = 0;
    for (let newline = chunk.indexOf(NEWLINE); newline >= 0; newline = chunk.indexOf(NEWLINE, from)) {
      yield takeLine(chunk.subarray(from, newline), true);
      from = newline + 1;
    }
    carriedBytes += chunk.length - from;
    if (carriedBytes > MAX_LINE_BYTES) carried = [];
    else if (from < chunk.length) carried.push(Buffer.from(chunk.subarray(from)));
  }
  if (carriedBytes) yield takeLine(Buffer.alloc(0), false);
}

/** The bytes of a plain or zstd file, uncompressed. Each chunk is valid only until the next is read. */
export function readContent(file: string, offset = 0, { wantsAll = false } = {}): Generator<Buffer, void> {
  if (isCompressed(file)) return expandChunks(file, offset);
  return readChunks(file, offset, CHUNK_BYTES, wantsAll ? CHUNK_BYTES : FIRST_CHUNK_BYTES);
}

// Fresh memory costs more than the read that fills it, so readers hand their buffers on.
const spareBuffers: Buffer[] = [];

function* readChunks(file: string, offset: number, maxBytes: number, firstBytes = maxBytes): Generator<Buffer, void> {
  const descriptor = fs.openSync(file, "r");
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(CHUNK_BYTES);
  try {
    let wanted = firstBytes;
    for (let position = offset; ; wanted = maxBytes) {
      const length = fs.readSync(descriptor, buffer, 0, wanted, position);
      if (length === 0) return;
      // To read the start of a cut line again costs less than to keep a copy of it.
      const end = (length === wanted && buffer.lastIndexOf(NEWLINE, length - 1) + 1) || length;
      position += end;
      yield buffer.subarray(0, end);
    }
  } finally {
    spareBuffers.push(buffer);
    fs.closeSync(descriptor);
  }
}

function* expandChunks(file: string, offset: number): Generator<Buffer, void> {
  // Loaded here, since few machines have a compressed transcript.
  const { Decompress }: typeof import("fzstd") = require("fzstd");
  const expanded: Buffer[] = [];
  const decoder = new Decompress((block) => expanded.push(Buffer.from(block)));
  let toSkip = offset;
  function* push(input: Uint8Array, isLast: boolean): Generator<Buffer, void> {
    try {
      decoder.push(input, isLast);
    } catch (error) {
      throw new Failure(`${file} is not a whole zstd file (${describeError(error)}).`);
    }
    for (const block of expanded.splice(0)) {
      if (toSkip < block.length) yield block.subarray(toSkip);
      toSkip = Math.max(0, toSkip - block.length);
    }
  }
  // The decoder keeps the chunks that it is given, so it gets copies.
  for (const chunk of readChunks(file, 0, COMPRESSED_CHUNK_BYTES)) yield* push(new Uint8Array(chunk), false);
  yield* push(new Uint8Array(0), true);
}
