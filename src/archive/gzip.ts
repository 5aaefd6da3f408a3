// Compresses bytes into gzip members as cheaply as zlib allows.

import { constants, gzipSync } from "node:zlib";

const BLOCK_BYTES = 8192;
const SAMPLE_BYTES = 256;
/** A sample of random base64 has nearly all of the 64. */
const MIN_DISTINCT_SYMBOLS = 56;
const SPACE = 32;

const hasSeen = new Uint8Array(128);

/** One member for each stretch of text or noise. Looking for repeats in noise takes most of the time and finds none. */
export function* gzipMembers(bytes: Buffer): Generator<Buffer, void> {
  const isNoiseAt = (offset: number) => isNoise(bytes.subarray(offset, offset + BLOCK_BYTES));
  let start = 0;
  do {
    const inNoise = isNoiseAt(start);
    let end = start + BLOCK_BYTES;
    while (end < bytes.length && isNoiseAt(end) === inNoise) end += BLOCK_BYTES;
    yield gzip(bytes.subarray(start, end), inNoise ? constants.Z_HUFFMAN_ONLY : constants.Z_DEFAULT_STRATEGY);
    start = end;
  } while (start < bytes.length);
}

/** The base64 of something compressed or encrypted, such as a screenshot. */
function isNoise(block: Buffer): boolean {
  if (block.includes(SPACE) || block.includes('"')) return false;
  const sample = block.toString("latin1", 0, SAMPLE_BYTES);
  if (!/^[\w+/-]+$/.test(sample)) return false;
  // A table, since a Set of the symbols is slow for something asked of every block.
  hasSeen.fill(0);
  let distinct = 0;
  for (let index = 0; index < sample.length; index++) {
    const symbol = sample.charCodeAt(index);
    if (!hasSeen[symbol]) distinct++;
    hasSeen[symbol] = 1;
  }
  return distinct >= MIN_DISTINCT_SYMBOLS;
}

function gzip(bytes: Buffer, strategy: number): Buffer {
  // An output buffer that fits at the first try saves a copy, and a small one saves garbage collections.
  const chunkSize = 256 + Math.ceil(bytes.length * (strategy === constants.Z_HUFFMAN_ONLY ? 0.8 : 0.4));
  // Level 6 saves another tenth of the space, for twice the time.
  // The top memory level makes longer blocks, so zlib builds fewer code tables.
  return gzipSync(bytes, { level: 1, memLevel: constants.Z_MAX_MEMLEVEL, strategy, chunkSize });
}
