// Where a value ends, and what its look says about it.
import { matchEnd } from "./shapes.ts";

/** Values are judged by their start, so that text full of names costs no more than a fixed amount for each. */
export const JUDGED_CHARS = 200;
const OPENING_QUOTE = /[bru]?\\{0,3}["'`]/y;
/** The next parameter of a URL or connection string, an escaped line end or a closing tag also ends a value. */
const BARE_VALUE_END = /[\s"'`]|[&;][\w .-]{1,32}=|&&|\\[nr"']|<\/|$/g;

const PLACEHOLDER =
  /^(?:\$[{(]|\$[A-Z_][A-Z0-9_]*(?![a-z])|\$(?:[a-z_]+|\d)$|\$[a-z_]+(?:->|[:[])|\{[{\w.]*(?:\}|$)|#\{|<[\w-]+(?:>|$| )|%[\w(]+[%)]|%s$|\[redacted\]|(?:your|YOUR)[_ -]|op:\/\/)|^[\W_xX]*$|(?:\.\.\.|…)$/;
const PATH = /^(?:~|\.{1,2}|\/[a-z]{2,12}|\/Users)\/[\w./-]+$/;
const FRACTION = /^-?(?:0\.\d+|\d\.\d+e-?\d+)$/;
const ORDINARY_WORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off|required|optional|string|str|text|number|boolean|bool|any|unknown|bytes|varchar|object|value|input|await|new|include|omit|same-origin|(?:Ui|I)nt\d+Array|(?:new[ -]|current[ -]|confirm[ _]?)?(?:password|secret|token))$/i;

export interface Value {
  /** Inside any quote. */
  start: number;
  quote: string;
  /** At most `JUDGED_CHARS` of it. */
  value: string;
  /** The rest of those characters. */
  after: string;
}

export function readValue(text: string, index: number): Value {
  const start = matchEnd(OPENING_QUOTE, text, index) ?? index;
  const quote = text.slice(index, start).replace(/^[bru]/, "");
  const head = text.slice(start, start + JUDGED_CHARS);
  const length = endOfValue(head, { start: 0, quote });
  return { start, quote, value: head.slice(0, length), after: head.slice(length) };
}

export function endOfValue(text: string, { start, quote }: Pick<Value, "start" | "quote">): number {
  let end = start;
  if (quote) {
    while (end < text.length && text[end] !== "\n" && !text.startsWith(quote, end)) end += text[end] === "\\" ? 2 : 1;
    return Math.min(end, text.length);
  }
  BARE_VALUE_END.lastIndex = start;
  end = BARE_VALUE_END.exec(text)?.index ?? text.length;
  if (text.startsWith("[redacted]", start)) return end;
  // A signature's last parameter is followed by `):`.
  if (end - 2 > start && text.endsWith("):", end)) end--;
  while (end > start && ",;)}]".includes(text.charAt(end - 1))) end--;
  return end;
}

/** No secret, whatever its name. */
export function isHarmless(value: string): boolean {
  return PLACEHOLDER.test(value) || PATH.test(value) || FRACTION.test(value) || ORDINARY_WORD.test(value);
}

/** Names in code seldom have a letter straight after a digit, and a word does not end in a year. */
export function looksRandom(value: string): boolean {
  const withoutTerms = value.replace(/(?:sha|base|utf|auth|md|u?int|[sv])\d+|b64/gi, "");
  return /^[^,]*(?:\d[a-z]|[a-z]\d{3,}!?$)/i.test(withoutTerms);
}
