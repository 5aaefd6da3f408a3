// Escapes one line's inline syntax. Code spans are trusted only within a line, where every parser agrees on them.
import { matchAny } from "../../base/patterns.ts";
import { matchEnd } from "../../redact/text.ts";
import { disarmQuery } from "./code.ts";
import { SAFE_SCHEME } from "./destination.ts";

/** `#123` is not a tag, nor is the `#` of `C#`, a URL or an entity. */
const TAG =
  /(?<![A-Za-z0-9/])#(?<!\/[\w%.-]{1,99}\([\w%.-]{1,99}\)#)(?!(?<=&#)[xX][\da-fA-F]{1,6};)(?=\d*[^\s\d!-,.:-@[-^`{-~\u2000-\u206f])/;
const HTML_OR_AUTOLINK = /<(?=[A-Za-z/!?]|[^\s<>@]*@)/;
/** `^19` at the end of a line, cell or heading. An exponent, as in `x^2`, is left alone. */
const BLOCK_ID = /(?<![\w)}])\^(?=[\w-]+[\s#]*$)/;
const COMMENT = /(?<=%)%/;
const URL_START = /:\/\/|www\./;
const URL_MARK = /:(?=\/\/)|(?<=www)\./g;

/** What follows a link's text: a safe destination, with nothing in it that could take the backtick of a later code span. */
export const PLAIN_TAIL = new RegExp(
  `\\(${SAFE_SCHEME.source}${/(?:[^\s`<\\()]|\([^\s`<\\()]{0,200}\)){0,8000}(?: "[^"`\\]{0,1000}")?\)/.source}`,
);
/** An autolink that would do nothing as text either, or an e-mail address. */
export const PLAIN_AUTOLINK = new RegExp(
  `<(?:${SAFE_SCHEME.source}${/(?:[^\s"$%<>[\\\]`|]|%(?!%)){0,8000}|[\w.+-]{1,64}@[A-Za-z\d.-]{1,255}/.source})>`,
);
const TAIL_HERE = new RegExp(PLAIN_TAIL, "y");
/** A link's text that no parser ends elsewhere. */
const PLAIN_LABEL = /^[^$\\\]|]{0,900}$/;

/** A line with none of these needs no escape. */
const INLINE_MARK = /[#$%<[\]^`]/;
const INLINE_TOKEN = matchAny(
  [/\\[!-/:-@[-`{-~]|`+|\$+|[[\]]|(?<=\])\(/, PLAIN_AUTOLINK, URL_START, TAG, BLOCK_ID, HTML_OR_AUTOLINK, COMMENT],
  "g",
);

const LITERAL_TOKEN = matchAny(
  [
    /[`[\]$]|\\(?![A-Za-z0-9 ])|&(?=#?\w{1,32};)|(?<! )\*|\*(?! )|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/,
    /~(?=~)|(?<=~)~|(?<==)=|(?<![^ ])#(?=#*$)/, // The last would close a heading.
    TAG,
    BLOCK_ID,
    HTML_OR_AUTOLINK,
    COMMENT,
  ],
  "g",
);

export function escapeInline(line: string): string {
  if (!INLINE_MARK.test(line)) return line;
  const escaper = new Escaper(line);
  const findCloser = createCloserFinder(line);
  const keepsMath = hasClosedMath(line);
  const lastDollarInCode = findLastDollarInCode(line);
  let labelStart: number | undefined;

  INLINE_TOKEN.lastIndex = 0;
  for (let match = INLINE_TOKEN.exec(line); match; match = INLINE_TOKEN.exec(line)) {
    const { 0: token, index } = match;
    const end = index + token.length;
    if (token === "[") {
      // Wikilinks, footnotes, embeds and images.
      const acts = /[[^]/.test(line.charAt(end)) || /[[!^]/.test(line.charAt(index - 1));
      if (acts) escaper.escape(index, end);
      labelStart = acts || escaper.isInUrl(index) ? undefined : end;
    } else if (token === "]") {
      const tailEnd = matchEnd(TAIL_HERE, line, end);
      if (tailEnd && labelStart && !escaper.isInUrl(index) && PLAIN_LABEL.test(line.slice(labelStart, index)))
        escaper.noteLink(tailEnd);
      labelStart = undefined;
    } else if (token === "(") {
      if (!matchEnd(TAIL_HERE, line, index)) escaper.escape(index, end);
    } else if (token.startsWith("<") && token.length > 1) {
      if (escaper.isInUrl(index)) {
        escaper.escape(index, index + 1);
        INLINE_TOKEN.lastIndex = index + 1;
      }
    } else if (URL_START.test(token)) {
      escaper.noteUrl(index);
    } else if (token.startsWith("\\")) {
      if (escaper.isInUrl(index)) escaper.replace(index, end, asEntities(token.slice(1)));
    } else if (token.startsWith("`")) {
      const closer = escaper.isInUrl(index) ? undefined : findCloser(end, token.length);
      if (closer === undefined) escaper.escape(index, end);
      else {
        escaper.replace(end, closer, disarmQuery(line.slice(end, closer)));
        INLINE_TOKEN.lastIndex = closer + token.length;
      }
    } else if (token.startsWith("$")) {
      if (token.length > 1 ? !keepsMath : index < lastDollarInCode || line[index - 1] === "$")
        escaper.escape(index, end);
    } else escaper.escape(index, end);
  }
  return escaper.finish();
}

/** A bare URL would swallow a backslash, so one that needs any is kept from becoming a link. */
export function escapeLiteral(line: string): string {
  const escaped = line.replace(LITERAL_TOKEN, "\\$&");
  if (!URL_START.test(escaped)) return escaped;
  return escaped.replace(/[^ ]+/g, (word) => (word.includes("\\") ? word.replace(URL_MARK, "\\$&") : word));
}

/** Obsidian would read `$a `b$` as a formula, and what is left of the code span as Markdown. */
function findLastDollarInCode(line: string): number {
  const last = line.lastIndexOf("$");
  return last >= 0 && line.split("`").some((part, index) => index % 2 === 1 && part.includes("$")) ? last : -1;
}

/** An unclosed `$$` would turn the rest of the note into a formula. */
function hasClosedMath(line: string): boolean {
  return line.includes("$$") && !/`|\\\$|\$\$\$|:\/\/|www\./.test(line) && line.split("$$").length % 2 === 1;
}

/** Finds the next run of exactly so many backticks. Only one search fails, which keeps this linear. */
export function createCloserFinder(line: string): (from: number, length: number) => number | undefined {
  const runs = /`+/g;
  const lastRunOfLength = new Map<number, number>();
  let hasSeenAll = false;
  return (from, length) => {
    if (hasSeenAll && (lastRunOfLength.get(length) ?? -1) < from) return undefined;
    runs.lastIndex = from;
    for (let run = runs.exec(line); run; run = runs.exec(line)) {
      if (run[0].length === length) return run.index;
      if (!hasSeenAll) lastRunOfLength.set(run[0].length, run.index);
    }
    hasSeenAll = true;
    return undefined;
  };
}

export const asEntities = (text: string) => text.replace(/./gs, (character) => `&#${character.charCodeAt(0)};`);

/** Rewrites a line from left to right. A bare URL would swallow a backslash, so what touches one becomes an entity. */
class Escaper {
  readonly #line: string;
  #result = "";
  #copied = 0;
  #urlEnd = 0;
  #linkEnd = 0;

  constructor(line: string) {
    this.#line = line;
  }

  isInUrl(index: number): boolean {
    return index < this.#urlEnd;
  }

  /** A link's destination ends with the link, unlike a bare URL. */
  noteLink(end: number): void {
    this.#linkEnd = Math.max(this.#linkEnd, end);
  }

  noteUrl(index: number): void {
    const limit = index < this.#linkEnd ? this.#linkEnd : this.#line.length;
    this.#urlEnd = Math.max(this.#urlEnd, index);
    while (this.#urlEnd < limit && this.#line[this.#urlEnd] !== " ") this.#urlEnd++;
  }

  escape(start: number, end: number): void {
    const text = this.#line.slice(start, end);
    this.replace(start, end, this.isInUrl(start) ? asEntities(text) : text.replace(/./g, "\\$&"));
  }

  replace(start: number, end: number, text: string): void {
    this.#result += this.#line.slice(this.#copied, start) + text;
    this.#copied = end;
  }

  finish(): string {
    return this.#result + this.#line.slice(this.#copied);
  }
}
