// Reads one file of a note, finds a term in it, and says how much each place counts.

import fs from "node:fs";
import { Failure, tolerate } from "../../base/errors.ts";
import { SPEAKERS } from "../inert/line-start.ts";
import { isUtf16, MAX_START_BYTES, readStart } from "../scan.ts";
import { type Matcher, nextMatch, type Range, toBytes } from "./terms.ts";

/** `none` is the note's own scaffolding, which every note has. `commit` is a hash at the end of the tool line that made it. */
export const RANK = { none: 0, reply: 1, prompt: 2, brief: 3, title: 4, commit: 5 } as const;
export type Rank = (typeof RANK)[keyof typeof RANK];

export interface Hit extends Range {
  rank: Rank;
  isProperty: boolean;
  /** It begins inside a word, as `ci` does in `specific`. A part of an identifier does not. */
  isMidWord: boolean;
}

/** Ours go on in parts past 2 MB. */
const MAX_FILE_BYTES = 64 * 2 ** 20;
const FRONTMATTER_END = /\n---[ \t]*\r?\n/g;
const SCAFFOLDING = new RegExp(
  `\\n(?:(?:> )?\\*\\*(${SPEAKERS.join("|")})\\*\\*|## (Executive Brief|Session Transcript)|> \\[!quote\\]- Rewound(?:\\r?\\n> The session went back here.*)?` +
    "|(?:Part \\d+ of|Continued in) \\[\\[.*|%% agentcron .*)(?=[ \\t]*\\r?\\n)",
  "g",
);
const TITLE_KEYS = ["session", "aliases"];
/** Their values are much the same in every note, or mean nothing to a reader. */
const UNSEARCHED_KEYS =
  /^(?:agentcron|agent|model|hostname|cwd|date|time|updated|resume|continues|brief|about|part|messages|minutes|commits|cost_usd|\w*tokens)$/;
const MADE_COMMIT = /(?<=[\])] \()[\da-f]{7,40}\)/y;
/** A shorter part of an id is as likely a word, such as `bad`, or a number. */
const MIN_ID_CHARS = 8;
const OUR_TAG = new RegExp(`^(?:${SPEAKERS.join("|")})-session$`);

/** Undefined if the file cannot be read, which `onProblem` hears of. */
export function readText(file: string, onProblem: (message: string) => void): NoteText | undefined {
  return tolerate(() => {
    const content = readContent(file);
    return new NoteText(isUtf16(content) ? toBytes(content.toString("utf16le", 2)) : content.toString("latin1"));
  }, onProblem);
}

function readContent(file: string): Buffer {
  const start = readStart(file);
  if (start.length < MAX_START_BYTES) return start;
  if (fs.statSync(file).size <= MAX_FILE_BYTES) return fs.readFileSync(file);
  throw new Failure(`${file} is over the limit of 64 MB, so it was not searched.`);
}

/** A file's bytes, one to a character. Its layout is worked out only as far as the hits that are asked for. */
export class NoteText {
  readonly bytes: string;
  /** Where the frontmatter ends, and then each stretch of text and of scaffolding. */
  readonly #ends: number[];
  /** Those of the stretches, and of the next. What the user writes above the transcript counts as the brief does. */
  readonly #ranks: Rank[] = [RANK.none, RANK.brief];
  /** The stretch that was last asked for. The next is seldom far from it. */
  #at = 0;

  constructor(bytes: string) {
    this.bytes = bytes;
    FRONTMATTER_END.lastIndex = 4;
    this.#ends = [FRONTMATTER_END.exec(bytes)?.index ?? 0];
  }

  /** Quick, because it counts the scaffolding too. */
  mayHold({ pattern }: Matcher): boolean {
    pattern.lastIndex = 0;
    return pattern.test(this.bytes);
  }

  /** The first that a reader would see, from `from` on. */
  nextHit(matcher: Matcher, from = 0): Hit | undefined {
    const { bytes } = this;
    for (let match = nextMatch(bytes, matcher, from); match; ) {
      const { start, end } = match;
      const stretch = this.#stretchAt(start);
      const isProperty = stretch === 0;
      MADE_COMMIT.lastIndex = start;
      const place = MADE_COMMIT.test(bytes) ? RANK.commit : (this.#ranks[stretch] ?? RANK.none);
      const rank = isProperty ? rankProperty(bytes, start, end) : place;
      const isMidWord = isLower(bytes.charCodeAt(start)) && isLower(bytes.charCodeAt(start - 1) | 0x20);
      if (rank !== RANK.none) return { start, end, rank, isProperty, isMidWord };
      // A phrase that seems to begin with the stars of a speaker's line must not hide the one that follows.
      match = nextMatch(bytes, matcher, isProperty ? end : Math.min(end, this.#ends[stretch] ?? end));
    }
    return undefined;
  }

  hitsOf(matcher: Matcher, limit: number): Hit[] {
    const hits: Hit[] = [];
    for (let hit = this.nextHit(matcher); hit && hits.push(hit) < limit; ) hit = this.nextHit(matcher, hit.end);
    return hits;
  }

  #stretchAt(offset: number): number {
    const ends = this.#ends;
    for (let laidOut = ends.at(-1) ?? 0; laidOut <= offset; ) {
      SCAFFOLDING.lastIndex = laidOut;
      const match = SCAFFOLDING.exec(this.bytes);
      const next = match?.[1] === "User" ? RANK.prompt : match?.[2] === "Executive Brief" ? RANK.brief : RANK.reply;
      laidOut = match ? SCAFFOLDING.lastIndex : Number.POSITIVE_INFINITY;
      ends.push(match?.index ?? laidOut, laidOut);
      this.#ranks.push(RANK.none, next);
    }
    while (this.#at > 0 && (ends[this.#at - 1] ?? 0) > offset) this.#at--;
    while ((ends[this.#at] ?? Number.POSITIVE_INFINITY) <= offset) this.#at++;
    return this.#at;
  }
}

const isLower = (code: number) => code >= 0x61 && code <= 0x7a;

/** Only values count. */
function rankProperty(bytes: string, start: number, end: number): Rank {
  const lineStart = bytes.lastIndexOf("\n", start) + 1;
  let keyStart = lineStart;
  while (keyStart > 1 && /[\s-]/.test(bytes.charAt(keyStart))) keyStart = bytes.lastIndexOf("\n", keyStart - 2) + 1;
  const keyEnd = bytes.indexOf(":", keyStart);
  const key = bytes.slice(keyStart, keyEnd).replace(/["']/g, "");
  if (start <= keyEnd || UNSEARCHED_KEYS.test(key)) return RANK.none;
  if (key === "session_id" && end - start < MIN_ID_CHARS) return RANK.none;
  if (TITLE_KEYS.includes(key)) return RANK.title;
  if (key !== "tags") return RANK.reply;
  const tag = `${/[\w-]*$/.exec(bytes.slice(Math.max(0, start - 32), start))}${/^[\w-]*/.exec(bytes.slice(start, start + 32))}`;
  return OUR_TAG.test(tag) ? RANK.none : RANK.brief;
}
