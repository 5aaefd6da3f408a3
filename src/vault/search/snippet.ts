// The stretch of a note that best shows why it matched, as plain text.
import { displayWidth } from "../../base/table.ts";
import { clipAtWord, oneLine } from "../../base/text.ts";
import type { Redact } from "../../redact/redactor.ts";
import { unquote } from "../note-facts.ts";
import { type Hit, type NoteText, RANK } from "./hits.ts";
import { fromBytes, type Matcher, nextMatch, type Range, toBytes } from "./terms.ts";

/** Terms this close are shown together. */
const NEAR_BYTES = 60;
/** Enough around a hit to hold any secret that reaches into the snippet. */
const CONTEXT_BYTES = 4000;
const MAX_HITS = 200;
const TITLE_LINE = /^session: +(.+)/;
const LINE_MARKS = /^(?:[\s>]|[-*+] |#{1,6} )+/gm;
const MARKUP = /(`+)(.+?)\1|\\([!-/:-@[-`{-~])|&#(\d{2,3});|(?<=\])\(file:\/\/[^ )]*\)|\*\*|==(?! )|(?<! )==|\u200b/g;

export function findSnippet(texts: NoteText[], terms: Matcher[], options: { redact: Redact; chars: number }): string {
  let best = { worth: -1, passage: "" };
  for (const text of texts) {
    const hitsByTerm = terms.map((term) => text.hitsOf(term, MAX_HITS));
    for (const hit of hitsByTerm.flat()) {
      const isNear = ({ start }: Hit) =>
        Math.abs(start - hit.start) <= NEAR_BYTES && !text.bytes.substring(start, hit.start).includes("\n");
      const near = hitsByTerm.filter((hits) => hits.some(isNear));
      // The title is shown already, so any other place says more.
      const worth = hit.isProperty ? 0 : near.length * RANK.title + (hit.isMidWord ? 0 : hit.rank);
      if (worth > best.worth) best = { worth, passage: linesAround(text.bytes, hit) };
    }
  }
  const passage = options.redact(fromBytes(best.passage));
  const title = best.worth === 0 ? TITLE_LINE.exec(passage)?.[1] : undefined;
  return cutAround(title ? oneLine(unquote(title)) : asRead(passage), terms, options.chars);
}

/** The stretches of `text` that a term matches, in order and apart. */
export function findRanges(text: string, terms: readonly Matcher[]) {
  const bytes = toBytes(text);
  const ranges: [start: number, end: number][] = [];
  let [byte, char] = [0, 0];
  const charAt = (to: number) => {
    char += fromBytes(bytes.slice(byte, to)).length;
    byte = Math.max(byte, to);
    return char;
  };
  for (const found of terms.flatMap((term) => byteRanges(bytes, term)).sort((a, b) => a.start - b.start)) {
    const [start, end] = [charAt(found.start), charAt(found.end)];
    ranges.push([ranges.at(-1)?.[1] === start ? (ranges.pop()?.[0] ?? start) : start, end]);
  }
  return ranges;
}

function byteRanges(bytes: string, term: Matcher): Range[] {
  const ranges: Range[] = [];
  for (let found = nextMatch(bytes, term); found; found = nextMatch(bytes, term, found.end)) ranges.push(found);
  return ranges;
}

function linesAround(bytes: string, { start, end }: Hit): string {
  const lineEnd = bytes.indexOf("\n", end);
  const from = Math.max(bytes.lastIndexOf("\n", start) + 1, start - CONTEXT_BYTES);
  return bytes.slice(from, Math.min(lineEnd < 0 ? bytes.length : lineEnd, end + CONTEXT_BYTES));
}

export function asRead(markdown: string): string {
  const plain = markdown
    .replace(LINE_MARKS, "")
    .replace(MARKUP, (_, _ticks, code?: string, escaped?: string, entity?: string) =>
      entity ? String.fromCharCode(Number(entity)) : (code ?? escaped ?? ""),
    );
  return oneLine(plain);
}

/** Starts a little before the place from which most terms are in sight. */
function cutAround(text: string, terms: readonly Matcher[], chars: number): string {
  const bytes = toBytes(text);
  const startsByTerm = terms.map((term) => byteRanges(bytes, term).map(({ start }) => start));
  const inSight = (from: number) =>
    startsByTerm.filter((starts) => starts.some((start) => start >= from && start <= from + NEAR_BYTES)).length;
  const candidates = startsByTerm.flatMap((starts) =>
    starts.slice(0, MAX_HITS).map((at) => [at, inSight(at)] as const),
  );
  const [first = 0] = candidates.sort((a, b) => b[1] - a[1] || a[0] - b[0])[0] ?? [];
  const at = fromBytes(bytes.slice(0, first)).length;
  // Room that the rest leaves goes to what comes before, where a wide character takes two columns.
  const spare = (chars - 1 - displayWidth(text.slice(at))) / (displayWidth(text.slice(0, at)) > at ? 2 : 1);
  const earliest = at - Math.floor(Math.max(chars / 4, spare));
  if (earliest <= 1) return clipAtWord(text, chars);
  const space = text.indexOf(" ", earliest - 1);
  const rest = text.slice(space >= 0 && space < at ? space + 1 : earliest).replace(/^[\udc00-\udfff]/, "");
  return clipAtWord(`…${rest}`, chars);
}
