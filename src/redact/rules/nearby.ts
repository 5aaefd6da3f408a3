// A value near a telling word, in a sentence, a table, a call or the next line: "my API key is …", `login("me", "…")`.
// A nearby word is weak evidence, so the value itself has to look like a secret.
import { matchAny } from "../../base/patterns.ts";
import { isLabel } from "../evidence/harmless.ts";
import { type Look, lookOf, looksFrom, UUID } from "../evidence/look.ts";
import { announcesFact, type Meaning, type Name } from "../evidence/name.ts";
import { readValue, spanOf, type Value } from "../evidence/value.ts";
import type { NameRule, Span } from "../rule.ts";
import { lineBefore, matchEnd } from "../text.ts";
import { isIdentifier } from "./prefixed-token.ts";

/** How a value is tied to the word: right after it, pointed at as in "… is", "…:" or `, "…"`, or merely close. */
type Tie = "next" | "pointed" | "close";

const SECRET_LOOKS: Record<Meaning, Record<Tie, readonly Look[]>> = {
  password: { next: looksFrom("odd word"), pointed: looksFrom("numbered"), close: looksFrom("typed") },
  secret: { next: looksFrom("numbered"), pointed: looksFrom("hex"), close: looksFrom("typed") },
  token: { next: ["hex", "typed", "random"], pointed: ["hex", "typed", "random"], close: ["random"] },
  key: { next: ["hex", "typed", "random"], pointed: ["random"], close: ["random"] },
  login: { next: ["numbered", ...looksFrom("cryptic")], pointed: looksFrom("cryptic"), close: looksFrom("typed") },
  hint: { next: ["hex", "random"], pointed: ["random"], close: [] },
};

const NEAR_CHARS = 100;
/** Every secret that this rule takes has one of these in it, and most sentences have none. */
const UNLIKE_A_WORD = /[A-Za-z][\d@$]|\d[A-Za-z]|[a-z][!-/_]\d\d|[A-Za-z]{20}/;
/** The start of a word that has a digit or a password's sign in it, or is long. */
const CANDIDATE =
  /(?<=^|[\s"'`“‘«=:(>|]|\\[nrt]|[^\0-\u2fff])(?=[!#-&*+\--9;?-Z^-z|~]*?(?:[\d@$]|[A-Za-z]{20}))(?=\S{6})[^\s"'`=:()[\]{}|\\\u3000-\uffff]/g;

const ONLY_LINK = /^["'`*]{0,2},?\s*(?:(?:s|(?:is|was)(?: now| still| just)?|ist|es|est|[:=：|]|[是为はが])[\s:*]*)?$/;
const POINTER = matchAny([
  /\s(?:is|was|to|as|be|or|ist|lautet|es|est|é|è|\/)\s+$/,
  /(?:[:=：|—→是为は]|->|=>|:-|\?\?|--(?:value|body))[\s*]*$/,
]);
const OPENS_ARGUMENT = /[,([{]\s*$/;
/** The second of two strings, as in `login("me", "…")`. */
const AFTER_USER = /^\.?\w* ?[:=]? ?[([]["'][\w.@+-]+["'], ?$/;
/** As in "the credentials are admin:…". */
const USER_AND_COLON = /^(?::| is| are) [`"']?[a-z]\w+:$/;
const VALUE_LABEL = /(?:value|default)\\?["']?\s*[:=]\s*$|<string>$/i;
/** In code, a value that has a name of its own has little to do with an earlier word. */
const OWN_NAME = /[\w\]]=$|["'][\w:-]+["'] ?: ?$/;
const LINE_END = /\r?\n|\\n/;
/** What may stand between a line that ends in a colon and the value below it. */
const ONLY_LAYOUT = /^(?:[\s>*-]|\\[nr]|```\w*)*$/;
/** A line that has no value of its own may be about one that stands alone below it. */
const ONLY_WORDS = /^[A-Za-z ,.=]*(?:"""|\\)?$/;
const ENDS_LINE = /^["'`]?[ \t]*(?:$|[\r\n]|\\[nr])/;
const LEADS_ON = /(?:^|[:=：([{]|[|>]-?|\bis)[\s*]*$/;
/** A new sentence or record, or a secret that has been dealt with. */
const END_OF_SUBJECT = /[.!?] +[A-Z][a-z]* |redacted\\?\]|[\n{]\W{0,12}name\W/;
const QUOTED_WORDS = / is (?=["“'][a-z -]{8})/y;
const SAID_BEFORE = /(\S{8,})(?: is| as) (?:the|my|your|our|an?) (?:[\w-]+ ){0,2}$/;

export const nearby: NameRule = {
  name: "nearby",
  atName(text, name) {
    if (name.text === "PASS") return [];
    return [...findBefore(text, name), ...findAfter(text, name), ...findQuotedWords(text, name)];
  },
};

/** As in "use … as the password". */
function findBefore(text: string, name: Name): Span[] {
  const before = lineBefore(text, name.start);
  const match = / (?:is|as) /.test(before.slice(-40)) ? SAID_BEFORE.exec(before) : null;
  if (!match) return [];
  const value = readValue(text, name.start - before.length + match.index);
  return isSecret(value, SECRET_LOOKS[name.meaning].pointed) ? [spanOf(text, value)] : [];
}

/** As in `the passphrase is "…"`, where the quotes make a password even of plain words. */
function findQuotedWords(text: string, name: Name): Span[] {
  const start = name.meaning === "password" && matchEnd(QUOTED_WORDS, text, name.end);
  if (!start) return [];
  const value = readValue(text, start);
  return lookOf(value.text) === "harmless" || isLabel(value.text) ? [] : [spanOf(text, value)];
}

function findAfter(text: string, name: Name): Span[] {
  const near = text.slice(name.end, name.end + NEAR_CHARS + 20);
  if (!UNLIKE_A_WORD.test(near)) return [];
  const subjectEnd = END_OF_SUBJECT.exec(near)?.index ?? NEAR_CHARS;
  const spans: Span[] = [];
  for (const { index } of near.matchAll(CANDIDATE)) {
    if (index >= subjectEnd) break;
    const quote = /(?:\b[bruN]|@)?\\?["'`“‘«]$/.exec(near.slice(0, index))?.[0] ?? "";
    const between = near.slice(0, index - quote.length);
    const tie = tieOf(between, quote !== "");
    // "Pass" is usually a verb.
    if (!tie || (tie !== "next" && /^pass$/i.test(name.text))) continue;
    const value = readValue(text, name.end + between.length);
    // A typed password is no id or hash, whatever call it is passed to.
    const isTypedArgument = quote !== "" && OPENS_ARGUMENT.test(between) && lookOf(value.text) === "typed";
    if (!isTypedArgument && tie !== "next" && (UUID.test(value.text) || announcesFact(between))) continue;
    if (tie === "close" && LINE_END.test(between) && !ENDS_LINE.test(value.after)) continue;
    if (isTypedArgument || isSecret(value, SECRET_LOOKS[name.meaning][tie])) spans.push(spanOf(text, value));
  }
  return spans;
}

function tieOf(between: string, quoted: boolean): Tie | undefined {
  if (VALUE_LABEL.test(between)) return "pointed";
  if (quoted && AFTER_USER.test(between)) return "next";
  const [firstLine = "", ...laterLines] = between.split(LINE_END);
  if (laterLines.length > 0) {
    if (!ONLY_LAYOUT.test(laterLines.join(""))) return undefined;
    if (LEADS_ON.test(firstLine)) return "pointed";
    return ONLY_WORDS.test(firstLine) ? "close" : undefined;
  }
  // Part of a longer word, such as a URL or `file.ts:12`.
  if (!quoted && /(?:(?:^|\S):|\()$/.test(between)) return USER_AND_COLON.test(between) ? "pointed" : undefined;
  // The word is part of a file's name or of a path.
  if (/^[./]\w[^\s(]*\s/.test(between)) return undefined;
  if (ONLY_LINK.test(between) && /\s|[^ -~]/.test(between)) return /\bis|was|[^ -~]/.test(between) ? "next" : "pointed";
  if (OWN_NAME.test(between)) return quoted ? "close" : undefined;
  if (POINTER.test(between) || (quoted && OPENS_ARGUMENT.test(between))) return "pointed";
  return between === "" ? undefined : "close";
}

function isSecret({ text, quote }: Value, looks: readonly Look[]): boolean {
  if (!quote && /^[\w$@.:]+[([{]|^-|,.*,/.test(text)) return false;
  const look = lookOf(text);
  return looks.includes(look) && (look !== "odd word" || /\d/.test(text)) && !isIdentifier(text);
}
