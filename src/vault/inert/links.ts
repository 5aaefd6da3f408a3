// Rewrites each link in the one form that `escapeInline` lets through, or as plain text. Safety does not rest on this
// file: a link that it misses is escaped.
import { findTarget, SAFE_SCHEME } from "./destination.ts";
import { asEntities, createCloserFinder, escapeLiteral, PLAIN_AUTOLINK, PLAIN_TAIL } from "./inline.ts";
import { NOTE_HEADING } from "./line-start.ts";

/** Stands where a line break was taken out of a link. No text has one, since control characters are removed first. */
export const JOINED_LINE = "\0";
/** Links may add this much to a message, beyond its own length. Each use of a definition repeats its URL. */
const SPARE_CHARS = 100_000;

const inParentheses = (inner: string) => String.raw`(?:[^ \t\n()\\]|\\[^ \t\n]${inner && String.raw`|\(${inner}?\)`})`;
const BARE = [1, 2, 3, 4].reduce((inner) => `(?:${inParentheses(inner)}{1,4000})`, "");
const DESTINATION = String.raw`(<(?:[^<>\n\\]|\\.){0,4000}>|(?!<)${BARE})`;
const TITLE = String.raw`("(?:[^"\\]|\\[^]){0,200}"|'(?:[^'\\]|\\[^]){0,200}'|\((?:[^()\\]|\\[^]){0,200}\))`;
const LABEL = String.raw`\[((?:[^[\]\\]|\\[^]){0,999})\]`;
const AUTOLINK = `<${SAFE_SCHEME.source}[^ \\t\\n<>]*>`;

const TAIL = new RegExp(String.raw`\([ \t\n]*(?:${DESTINATION}(?:[ \t\n]+${TITLE})?[ \t\n]*)?\)`, "y");
const REFERENCE = new RegExp(LABEL, "y");
const DEFINITION = new RegExp(String.raw`${LABEL}:[ \t\n]*${DESTINATION}(?:[ \t\n]+${TITLE})?[ \t]*(?:\n|$)`, "gy");
const TOKEN = new RegExp(String.raw`\\[!-~]|\x60+|!?\[|\]|${AUTOLINK}`, "gi");
const IS_PLAIN = new RegExp(`^(?:${PLAIN_TAIL.source}|${PLAIN_AUTOLINK.source})$`);

/** What follows a link's closing bracket, and the inline form that it stands for. */
interface Tail {
  typed: string;
  destination: string;
  /** With its quotes. */
  title: string | undefined;
}

/** The links of one message. */
export class Links {
  readonly #cwd: string | undefined;
  readonly #definitions = new Map<string, Tail>();
  #spareChars: number;

  constructor(messageLength: number, cwd?: string) {
    this.#cwd = cwd;
    this.#spareChars = messageLength + SPARE_CHARS;
  }

  /** Learns the definitions that a paragraph starts with. They stay as text, or they would reach other messages. */
  define(paragraph: string): void {
    for (const [, label = "", destination = "", title] of paragraph.matchAll(DEFINITION)) {
      const key = keyOf(label);
      // `[^1]: See.` is a footnote, and `[error]: timeout` a line of a log.
      const isLink = /^[^^]/.test(key) && /[/:]|\.\w/.test(destination);
      if (isLink && !this.#definitions.has(key)) this.#definitions.set(key, { typed: "", destination, title });
    }
  }

  mayBeIn(text: string): boolean {
    return text.includes(this.#definitions.size > 0 ? "]" : "](") || (text.includes("<") && text.includes(":"));
  }

  rewrite(text: string): string {
    if (!this.mayBeIn(text)) return text;
    const findCloser = createCloserFinder(text);
    const parts: string[] = [];
    let openers: { part: number; end: number }[] = [];
    let copied = 0;

    TOKEN.lastIndex = definitionsLength(text);
    for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
      const { 0: token, index } = match;
      const end = index + token.length;
      if (token.startsWith("\\")) continue;
      if (token.startsWith("`")) {
        TOKEN.lastIndex = (findCloser(end, token.length) ?? index) + token.length;
        continue;
      }
      if (index > copied) parts.push(text.slice(copied, index));
      copied = end;
      if (token.endsWith("[")) openers.push({ part: parts.length, end });
      parts.push(token.startsWith("<") ? rewriteAutolink(token) : token);

      const opener = token === "]" ? openers.pop() : undefined;
      const tail = opener && this.#readTail(text, opener.end, end);
      if (!opener || !tail) continue;
      TOKEN.lastIndex = end + tail.typed.length;
      if (parts[opener.part] === "![") continue;

      const label = parts.splice(opener.part).slice(1, -1);
      // `handlers[name](event)` is pasted code.
      const isCall = /[A-Za-z\d)\]]/.test(text.charAt(opener.end - 2)) && /^\([^/:]*$/.test(tail.typed);
      const link = isCall ? undefined : this.#writeLink(label, tail);
      // After one of these, its bracket would start a wikilink, an image or a footnote.
      if (link) parts.push((parts.pop() ?? "").replace(/\\?([[!^])$/, (_, mark) => asEntities(mark)));
      parts.push(link ?? text.slice(opener.end - 1, TOKEN.lastIndex));
      copied = TOKEN.lastIndex;
      // A link holds no other link.
      openers = [];
    }
    const rewritten = parts.join("") + text.slice(copied);
    return NOTE_HEADING.test(rewritten) ? text : rewritten;
  }

  #readTail(text: string, labelStart: number, from: number): Tail | undefined {
    TAIL.lastIndex = REFERENCE.lastIndex = from;
    const [typed, destination = "", title] = TAIL.exec(text) ?? [];
    if (typed) return { typed, destination, title };
    if (this.#definitions.size === 0) return undefined;

    const [reference = "", name] = REFERENCE.exec(text) ?? [];
    REFERENCE.lastIndex = labelStart - 1;
    const ownName = REFERENCE.exec(text)?.[1];
    const key = name || (REFERENCE.lastIndex === from ? ownName : "");
    const definition = this.#definitions.get(keyOf(key ?? ""));
    return definition && { ...definition, typed: reference };
  }

  /** Gives nothing for a link that is best left as typed. */
  #writeLink(labelParts: readonly string[], { typed, destination, title }: Tail): string | undefined {
    if (this.#spareChars < 0) return undefined;
    // Two brackets together would be a wikilink.
    const label = labelParts.map((part) => part.replace(/^(!?)([[\]])$/, "$1\\$2")).join("");
    const bare = destination.replace(/^<(.*)>$/s, "$1");
    const target = findTarget(withoutEscapes(bare), this.#cwd);
    this.#spareChars -= (target.kind === "url" ? target.url : bare).length + (title?.length ?? 0);

    if (target.kind === "url") {
      const quoted = title ? ` "${withoutEscapes(title.slice(1, -1)).replace(/["\\`|\n]/g, asEntities)}"` : "";
      const tail = IS_PLAIN.test(typed) && !typed.includes("\n") ? typed : `(${target.url}${quoted})`;
      return `[${label.replaceAll("\n", " ")}]${tail}${JOINED_LINE.repeat((label + typed).split("\n").length - 1)}`;
    }
    // Without its brackets, any other label might change what kind of block its line is.
    const isWords = /^\S/.test(label) && /[^\s!-/:-@[-`{-~]/.test(label) && !/[\n\\]/.test(label + typed);
    if (target.kind === "unsafe" || !isWords || !typed.startsWith("(")) return undefined;
    const saysAll = target.kind === "anchor" || label.replaceAll("`", "") === bare;
    return label + (saysAll ? "" : ` (${escapeLiteral(bare)})`) + (title ? ` ${title}` : "");
  }
}

/** How much of a paragraph's start is link definitions. */
export function definitionsLength(paragraph: string): number {
  return paragraph.startsWith("[") ? (paragraph.match(DEFINITION)?.join("").length ?? 0) : 0;
}

/** Nothing can be escaped in an autolink, so one that needs it becomes an ordinary link. */
function rewriteAutolink(typed: string): string {
  const address = typed.slice(1, -1);
  const target = findTarget(address, undefined);
  if (IS_PLAIN.test(typed) || target.kind !== "url") return typed;
  return `[${escapeLiteral(address)}](${target.url})`;
}

const keyOf = (label: string) => label.trim().replace(/\s+/g, " ").toLowerCase().toUpperCase();
const withoutEscapes = (text: string) => text.replace(/\\([!-/:-@[-`{-~])/g, "$1");
