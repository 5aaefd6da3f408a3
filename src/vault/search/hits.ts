// Finds a term in one file of a note, and says how much each place counts.

import { SPEAKERS } from "../inert/line-start.ts";
import { eachMatch, type Matcher } from "./terms.ts";

/** `none` is the note's own scaffolding, which every note has. `commit` is a hash at the end of the tool line that made it. */
export const RANK = { none: 0, reply: 1, prompt: 2, brief: 3, title: 4, commit: 5 } as const;
export type Rank = (typeof RANK)[keyof typeof RANK];

export interface Hit {
  start: number;
  end: number;
  rank: Rank;
  isProperty: boolean;
  /** It begins inside a word, as `ci` does in `specific`. A part of an identifier does not. */
  isMidWord: boolean;
}

const FRONTMATTER_END = /\n---[ \t]*\r?\n/g;
const SCAFFOLDING = new RegExp(
  `\\n(?:(?:> )?\\*\\*(${SPEAKERS.join("|")})\\*\\*|## (Executive Brief|Session Transcript)|> \\[!quote\\]- Rewound(?:\\r?\\n> The session went back here.*)?` +
    "|(?:Part \\d+ of|Continued in) \\[\\[.*|%% agentcron .*)(?=[ \\t]*\\r?\\n)",
  "g",
);
const TITLE_KEYS = ["session", "aliases"];
/** Their values are much the same in every note, or mean nothing to a reader. */
const UNSEARCHED_KEYS =
  /^(?:agentcron|agent|model|hostname|cwd|date|time|updated|resume|continues|brief|about|part|messages|minutes|commits|\w*tokens)$/;
const MADE_COMMIT = /(?<=[\])] \()[\da-f]{7,40}\)/y;
/** A shorter part of an id is as likely a word, such as `bad`, or a number. */
const MIN_ID_CHARS = 8;
const OUR_TAG = new RegExp(`^(?:${SPEAKERS.join("|")})-session$`);

/** A file's bytes, one to a character. Its layout is worked out only as far as the hits that are asked for. */
export class NoteText {
  readonly bytes: string;
  readonly #stretches: { end: number; rank: Rank | "property" }[] = [];
  /** That of the text after the last stretch. What the user writes above the transcript counts as the brief does. */
  #rank: Rank = RANK.brief;

  constructor(bytes: string) {
    this.bytes = bytes;
  }

  /** Quick, because it counts the scaffolding too. */
  mayHold({ pattern }: Matcher): boolean {
    pattern.lastIndex = 0;
    return pattern.test(this.bytes);
  }

  /** Calls `visit` for each hit that a reader would see, for as long as it answers true. */
  eachHit(matcher: Matcher, visit: (hit: Hit) => boolean): void {
    const { bytes } = this;
    let at = 0;
    eachMatch(bytes, matcher, (start, end) => {
      while (this.#stretch(at).end <= start) at++;
      const place = this.#stretch(at).rank;
      // A phrase that seems to begin with the stars of a speaker's line must not hide the one that follows.
      if (place === RANK.none) matcher.pattern.lastIndex = Math.min(end, this.#stretch(at).end);
      MADE_COMMIT.lastIndex = start;
      const rank =
        place === "property" ? rankProperty(bytes, start, end) : MADE_COMMIT.test(bytes) ? RANK.commit : place;
      const isMidWord = isLower(bytes.charCodeAt(start)) && isLower(bytes.charCodeAt(start - 1) | 0x20);
      return rank === RANK.none || visit({ start, end, rank, isProperty: place === "property", isMidWord });
    });
  }

  hitsOf(matcher: Matcher, limit: number): Hit[] {
    const hits: Hit[] = [];
    this.eachHit(matcher, (hit) => hits.push(hit) < limit);
    return hits;
  }

  #stretch(at: number): { end: number; rank: Rank | "property" } {
    const known = this.#stretches[at];
    if (known) return known;
    if (at === 0) {
      FRONTMATTER_END.lastIndex = 4;
      this.#stretches.push({ end: FRONTMATTER_END.exec(this.bytes)?.index ?? 0, rank: "property" });
    } else {
      SCAFFOLDING.lastIndex = this.#stretches[at - 1]?.end ?? 0;
      const match = SCAFFOLDING.exec(this.bytes);
      this.#stretches.push({ end: match?.index ?? this.bytes.length, rank: this.#rank });
      this.#stretches.push({ end: SCAFFOLDING.lastIndex, rank: RANK.none });
      this.#rank = match?.[1] === "User" ? RANK.prompt : match?.[2] === "Executive Brief" ? RANK.brief : RANK.reply;
    }
    return this.#stretch(at);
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
