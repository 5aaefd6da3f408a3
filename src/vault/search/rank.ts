// Ranks notes by reading them all. Word indexes were slower to load, and missed parts of identifiers and Chinese.
import fs from "node:fs";
import { describeError, Failure, isExpected } from "../../base/errors.ts";
import { NoteText, RANK } from "./hits.ts";
import { toBytes } from "./terms.ts";

/** Ours go on in parts past 2 MB. */
const MAX_FILE_BYTES = 64 * 2 ** 20;
/** In this much text, one hit earns half of what any number of them can. */
const TYPICAL_BYTES = 2 ** 14;
const MID_WORD_SHARE = 0.1;
const ENOUGH_HITS = 8;

/** The notes that hold every term in one of their files, best first. */
export function rankNotes<Note>(
  notes: readonly Note[],
  terms: readonly RegExp[],
  textsOf: (note: Note) => NoteText[],
): Note[] {
  const notesWithTerm = terms.map(() => 0);
  const found = notes.flatMap((note) => {
    const texts = textsOf(note);
    const isHeld = terms.map((term) => texts.some((text) => text.mayHold(term)));
    for (const [at, held] of isHeld.entries()) notesWithTerm[at] = (notesWithTerm[at] ?? 0) + Number(held);
    const scores = isHeld.includes(false) ? [0] : terms.map((term) => scoreTerm(texts, term));
    return scores.includes(0) ? [] : { note, scores };
  });
  const rarity = notesWithTerm.map((count) => Math.log(1 + notes.length / count));
  return found
    .map(({ note, scores }) => ({ note, total: scores.reduce((sum, score, at) => sum + score * (rarity[at] ?? 0), 0) }))
    .sort((a, b) => b.total - a.total)
    .map(({ note }) => note);
}

/** The best place that holds a term decides, so no number of replies outranks a prompt. Then how often it comes. */
function scoreTerm(texts: readonly NoteText[], term: RegExp): number {
  let best: number = RANK.reply;
  let count = 0;
  let bytes = 0;
  for (const text of texts) {
    let own = 0;
    text.eachHit(term, ({ end, rank, isMidWord }) => {
      own += isMidWord ? MID_WORD_SHARE : 1;
      if (!isMidWord && rank > best) best = rank;
      // Only prompts and replies are still to come, so the rest can be estimated.
      if (own < ENOUGH_HITS || best < RANK.prompt) return true;
      own *= text.bytes.length / end;
      return false;
    });
    count += own;
    bytes += text.bytes.length;
  }
  return best - RANK.reply + count / (count + 0.5 + (0.5 * bytes) / TYPICAL_BYTES);
}

export function readTexts(files: readonly string[], onProblem: (message: string) => void): NoteText[] {
  return files.flatMap((file) => {
    try {
      return new NoteText(readBytes(file));
    } catch (error) {
      if (!isExpected(error)) throw error;
      onProblem(describeError(error));
      return [];
    }
  });
}

let buffer = Buffer.alloc(0);

/** One buffer serves every file, and only a file that fills it is asked for its size. */
function readBytes(file: string): string {
  const descriptor = fs.openSync(file, "r");
  try {
    let length = fs.readSync(descriptor, buffer, 0, buffer.length, 0);
    if (length === buffer.length) {
      const { size } = fs.fstatSync(descriptor);
      if (size > MAX_FILE_BYTES) throw new Failure(`${file} is over the limit of 64 MB, so it was not searched.`);
      buffer = Buffer.allocUnsafe(2 * size);
      length = fs.readSync(descriptor, buffer, 0, buffer.length, 0);
    }
    // Editors on Windows can re-save a note as UTF-16.
    const isUtf16 = length > 1 && buffer[0] === 0xff && buffer[1] === 0xfe;
    return isUtf16 ? toBytes(buffer.toString("utf16le", 2, length)) : buffer.toString("latin1", 0, length);
  } finally {
    fs.closeSync(descriptor);
  }
}
