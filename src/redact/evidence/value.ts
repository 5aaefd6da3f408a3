// Where a value starts and ends.
import { matchAny } from "../../base/patterns.ts";
import type { Span } from "../rule.ts";
import { matchEnd, REACH } from "../text.ts";
import { type Look, lookOf } from "./look.ts";
import { isRandom } from "./randomness.ts";

export interface Value {
  /** Inside any quote. */
  start: number;
  /** The quote that closes it, or "" if it is bare. */
  quote: string;
  /** At most `REACH` characters of it, without the escapes that a note adds. */
  text: string;
  /** What follows it within that reach, from its closing quote on. */
  after: string;
}

/** With a string's prefix, as in `b"…"`, and the backslashes of a string inside a string. */
const OPENING_QUOTE = /(?:[bfruLN@](?=["']))?(\\{0,3}["'`]|[“‘«「])/y;
const CLOSING_QUOTES: Record<string, string> = { "“": "”", "‘": "’", "«": "»", "「": "」" };
const BARE_VALUE_END = matchAny(
  [
    /[\s"'`”’»]|[\u3000-\ud7ff\uff00-\uffef]|$/, // Chinese, Japanese and Korean put no space after it
    /[&;][A-Za-z][A-Za-z_][\w .-]{0,30}=|,[A-Za-z_]\w{0,30}[:=]/, // the next parameter
    /(?<=[)\]}])https?:\/\//, // a link that was pasted straight after code
    /&&|\\[nr"'`]|\\?<\//,
  ],
  "g",
);
/** An app password, which people paste with its spaces. */
const GROUPS_OF_FOUR = /(?:[a-z]{4} ){3}[a-z]{4}\b/y;
const OPENING_BRACKETS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };

export function readValue(text: string, index: number): Value {
  const start = matchEnd(OPENING_QUOTE, text, index) ?? index;
  const opening = text.slice(index, start).replace(/^[\w@]/, "");
  const quote = CLOSING_QUOTES[opening] ?? opening;
  const head = text.slice(start, start + REACH);
  const length = endOfValue(head, 0, quote);
  return { start, quote, text: withoutEscapes(head.slice(0, length)), after: head.slice(length) };
}

/** The whole value, however long. */
export function spanOf(text: string, { start, quote }: Value): Span {
  return [start, endOfValue(text, start, quote)];
}

/** The value at `index`, if it has one of these looks. */
export function secretAt(text: string, index: number | undefined, looks: readonly Look[]): Span[] {
  if (index === undefined) return [];
  const value = readValue(text, index);
  return looks.includes(lookOf(value.text)) ? [spanOf(text, value)] : [];
}

/** Saved notes are redacted again by `save --scrub`, and there `<key>` has become `\<key>` or `&#60;key>`. */
export function withoutEscapes(text: string): string {
  if (!/[\\\u200b&]/.test(text)) return text;
  return text
    .replace(/\\(?=[^\w\s])|\\(?=_)|\u200b/g, "")
    .replace(/&#(\d\d);/g, (_, code) => String.fromCharCode(Number(code)));
}

function endOfValue(text: string, start: number, quote: string): number {
  let end = start;
  if (quote) {
    while (end < text.length && text[end] !== "\n" && !text.startsWith(quote, end)) end += text[end] === "\\" ? 2 : 1;
    return Math.min(end, text.length);
  }
  const groupsEnd = text[start + 4] === " " && matchEnd(GROUPS_OF_FOUR, text, start);
  if (groupsEnd && isRandom(text.slice(start, groupsEnd))) return groupsEnd;
  BARE_VALUE_END.lastIndex = start;
  end = BARE_VALUE_END.exec(text)?.index ?? text.length;
  const head = text.slice(start, Math.min(end, start + REACH));
  while (end > start && belongsToSurroundings(text.charAt(end - 1), head)) end--;
  return end;
}

function belongsToSurroundings(last: string, value: string): boolean {
  const opening = OPENING_BRACKETS[last];
  if (opening) return !value.includes(opening);
  return last === "." ? !value.includes("...") : ",;:\\".includes(last);
}
