// Finds a term in one file of a note, and says how much each place counts.
import { SPEAKERS } from "../inert/line-start.ts";

/** `none` is the note's own scaffolding, which every note has. */
export const RANK = { none: 0, reply: 1, prompt: 2, brief: 3, title: 4 } as const;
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
  /^(?:agentcron|agent|model|hostname|cwd|date|time|updated|resume|brief|about|part|messages|minutes|commits|\w*tokens)$/;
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
  mayHold(term: RegExp): boolean {
    term.lastIndex = 0;
    return term.test(this.bytes);
  }

  /** Calls `visit` for each hit that a reader would see, for as long as it answers true. */
  eachHit(term: RegExp, visit: (hit: Hit) => boolean): void {
    const { bytes } = this;
    let at = 0;
    term.lastIndex = 0;
    for (let match = term.exec(bytes); match; match = term.exec(bytes)) {
      const [start, end] = [match.index, term.lastIndex];
      while (this.#stretch(at).end <= start) at++;
      const place = this.#stretch(at).rank;
      const rank = place === "property" ? rankProperty(bytes, start, end) : place;
      if (rank === RANK.none) continue;
      const isMidWord = isLower(bytes.charCodeAt(start)) && isLower(bytes.charCodeAt(start - 1) | 0x20);
      if (!visit({ start, end, rank, isProperty: place === "property", isMidWord })) return;
    }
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
