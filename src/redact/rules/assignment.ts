// A value that is given to a telling name: `DB_PASSWORD=…`, `"apiKey": "…"`, `token: …`, `--secret …`.
// The hard part is telling a secret from the code that fetches one, and from a label.
import { matchAny } from "../../base/patterns.ts";
import { isLabel } from "../evidence/harmless.ts";
import { type Look, lookOf, looksFrom } from "../evidence/look.ts";
import { type Meaning, type Name, namesSecret } from "../evidence/name.ts";
import { readValue, spanOf, type Value } from "../evidence/value.ts";
import type { NameRule } from "../rule.ts";
import { lineBefore, matchEnd, REACH } from "../text.ts";

/** A literal is surely data. Anything else may be a variable, a type or prose, so it has to look more like a secret. */
const SECRET_LOOKS: Record<Meaning, { literal: readonly Look[]; other: readonly Look[] }> = {
  password: { literal: looksFrom("words"), other: looksFrom("odd word") },
  secret: { literal: looksFrom("odd word"), other: looksFrom("numbered") },
  token: { literal: looksFrom("numbered"), other: looksFrom("hex") },
  key: { literal: ["hex", "typed", "random"], other: ["hex", "random"] },
  login: { literal: looksFrom("hex"), other: looksFrom("hex") },
  hint: { literal: ["random"], other: ["random"] },
};

/** Between a name and its operator: the end of a quote or of bold text, an array's size, or a type. */
const AFTER_NAME = /(?:\\{0,3}["'`]\]?|\*\*|\[\d*\]|:? ?&?(?:'static )?[sS]tr(?:ing)?(?= =))?/;
const OPERATOR = /[ \t]{0,32}(?:[:?]=|=>|<-(?= )|=(?![=~])|:(?!:)(?:\*\*(?= ))?|：)[ \t]{0,32}/;
const SEPARATOR = new RegExp(`${AFTER_NAME.source}${OPERATOR.source}|>| `, "y");

const CODE = matchAny([
  /^[!&*@+-]{0,2}[A-Za-z_$][\w$]*(?:[?!]?(?:\.|::|->)[A-Za-z_$]|[!?]?[([<{])/, // a.b, a(b), a[b], A<B>
  /^(?:[([{]|[!&*]+[A-Za-z_]+$)/,
]);
/** What `John.Smith1985` and `Welcome(2024)` have, and code does not. */
const NOT_CODE = /^[A-Z][^(]*(?:[a-z]\d{2,4}[a-z]?|[([{]\d{4}[)\]}])$|[)\]>]\w+$|\d[)\]]?!$|[^.(][#@%^][\w$]/;
const VARIABLE = /^[A-Za-z][a-z\d]*[A-Z_]\w*$/;

interface Assignment {
  name: Name;
  /** The line up to the name. */
  before: string;
  separator: string;
  value: Value;
}

export const assignment: NameRule = {
  name: "assignment",
  atName(text, name) {
    const valueStart = matchEnd(SEPARATOR, text, name.end);
    if (!valueStart) return [];
    const separator = text.slice(name.end, valueStart);
    const before = lineBefore(text, name.start);
    if (!assigns(name, before, separator)) return [];
    const value = readValue(text, valueStart);
    return isSecret({ name, before, separator, value }) ? [spanOf(text, value)] : [];
  },
};

function assigns({ text: name }: Name, before: string, separator: string): boolean {
  if (separator === " ") return /^--?(?!no-)[A-Za-z]/.test(name);
  if (separator === ">") return before.endsWith("<");
  if (!separator.includes(":") || separator.includes("=")) return true;
  const isTestResult = name === "PASS";
  const isPathOrType = before.endsWith("::") || (separator.startsWith(":") && /\w[/:]$/.test(before));
  const isTernary = /\? ["'`]?$/.test(before) && separator.includes(" :");
  return !isTestResult && !isPathOrType && !isTernary;
}

function isSecret(found: Assignment): boolean {
  const { name, separator, value } = found;
  // In `print("Password: " + typed)` the quote closes a string.
  if (value.quote && /^(?:[\s),;]|\+\s)/.test(value.text)) return false;
  // With no closing tag, `<password>` is itself a placeholder.
  if (separator === ">" && value.text.length < REACH && !/^(?:\s|\\[nr])*\\?<\//.test(value.after)) return false;

  const look = lookOf(value.text);
  const literal = isLiteral(found);
  if (!SECRET_LOOKS[name.meaning][literal ? "literal" : "other"].includes(look)) return false;
  if (!value.quote && readsAsCode(found, look)) return false;
  if (!literal && lookOf(value.text.replace(/\d$/, "")) === "harmless") return false; // a variable, such as `input2`
  if (look !== "words" && look !== "odd word") return true;
  return !namesSecret(value.text) && (isShellVariable(found) || !isLabel(value.text));
}

function isLiteral(found: Assignment): boolean {
  const { before, separator, value } = found;
  // In a template, `@reset-password="onReset"` holds code.
  if (value.quote) return !(separator === "=" && /\s[@:[(]+$|^[@:]$/.test(before));
  if (separator === ">") return true;
  if (separator === " ") return isInCommand(found);
  if (/^[,)]/.test(value.after)) return false;
  if (isShellVariable(found) || (separator === "=" && /[?&;]$/.test(before))) return true;
  // A line of a config file holds nothing but the name and its value.
  const startsLine = /^[\s>-]*(?:[\w-]+\.)*$/.test(before);
  const endsLine = /^[ \t]*(?:$|[\r\n`]|\\[nr]| #)/.test(value.after);
  return startsLine && endsLine && /^(?:=|: +)$/.test(separator) && !VARIABLE.test(value.text);
}

/** A flag is part of a command, and not of a sentence about one, if other flags surround it. */
function isInCommand({ before, value }: Assignment): boolean {
  const followsFlag = / -[\w-]+[ =](?!and |or )[^\s,]+ $/.test(before);
  return followsFlag && /^(?:$|[\r\n`]| -| \\)/.test(value.after) && /[a-z]{4}/.test(value.text);
}

function isShellVariable({ name, separator }: Assignment): boolean {
  return separator === "=" && (name.text.startsWith("-") || !/[a-z]/.test(name.text));
}

function readsAsCode({ name, before, separator, value }: Assignment, look: Look): boolean {
  if (separator === " ") return value.text.startsWith("-");
  // In a connection string, braces are quotes.
  if (separator === "=" && before.endsWith(";") && value.text.startsWith("{")) return false;
  if (!CODE.test(value.text) || NOT_CODE.test(value.text)) return false;
  const isCall = /[([{]/.test(value.text) && (/[)\]}]|[([{]$/.test(value.text) || /^[^\n]*[)\]}]/.test(value.after));
  if (isCall) return true;
  return look === "cryptic" ? name.meaning !== "password" : !looksFrom("hex").includes(look);
}
