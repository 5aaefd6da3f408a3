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
const OUR_TAG = new RegExp(`^(?:${SPEAKERS.join("|")})-session$`);

/** A file's bytes, one to a character. Its layout is worked out only once something is found in it. */
export class NoteText {
  readonly bytes: string;
  #layout: { end: number; rank: Rank | "property" }[] | undefined;

  constructor(bytes: string) {
    this.bytes = bytes;
  }

  /** Calls `visit` for each hit that a reader would see. */
  eachHit(term: RegExp, visit: (hit: Hit) => void): void {
    const { bytes } = this;
    let at = 0;
    term.lastIndex = 0;
    for (let match = term.exec(bytes); match; match = term.exec(bytes)) {
      const [start, end] = [match.index, term.lastIndex];
      this.#layout ??= readLayout(bytes);
      while ((this.#layout[at]?.end ?? end) <= start) at++;
      const place = this.#layout[at]?.rank ?? RANK.none;
      const rank = place === "property" ? rankProperty(bytes, start) : place;
      if (rank === RANK.none) continue;
      const isMidWord = isLower(bytes.charCodeAt(start)) && isLower(bytes.charCodeAt(start - 1) | 0x20);
      visit({ start, end, rank, isProperty: place === "property", isMidWord });
    }
  }
}

const isLower = (code: number) => code >= 0x61 && code <= 0x7a;

/** What the user writes above the transcript counts as the brief does. */
function readLayout(bytes: string) {
  FRONTMATTER_END.lastIndex = 4;
  SCAFFOLDING.lastIndex = FRONTMATTER_END.exec(bytes)?.index ?? 0;
  const layout: { end: number; rank: Rank | "property" }[] = [{ end: SCAFFOLDING.lastIndex, rank: "property" }];
  let rank: Rank = RANK.brief;
  for (let match = SCAFFOLDING.exec(bytes); match; match = SCAFFOLDING.exec(bytes)) {
    layout.push({ end: match.index, rank }, { end: SCAFFOLDING.lastIndex, rank: RANK.none });
    if (match[1] === "User") rank = RANK.prompt;
    else rank = match[2] === "Executive Brief" ? RANK.brief : RANK.reply;
  }
  layout.push({ end: bytes.length, rank });
  return layout;
}

/** Only values count. */
function rankProperty(bytes: string, start: number): Rank {
  const lineStart = bytes.lastIndexOf("\n", start) + 1;
  let keyStart = lineStart;
  while (keyStart > 1 && /[\s-]/.test(bytes.charAt(keyStart))) keyStart = bytes.lastIndexOf("\n", keyStart - 2) + 1;
  const keyEnd = bytes.indexOf(":", keyStart);
  const key = bytes.slice(keyStart, keyEnd).replace(/["']/g, "");
  if (start <= keyEnd || UNSEARCHED_KEYS.test(key)) return RANK.none;
  if (TITLE_KEYS.includes(key)) return RANK.title;
  if (key !== "tags") return RANK.reply;
  const tag = `${/[\w-]*$/.exec(bytes.slice(Math.max(0, start - 32), start))}${/^[\w-]*/.exec(bytes.slice(start, start + 32))}`;
  return OUR_TAG.test(tag) ? RANK.none : RANK.brief;
}
