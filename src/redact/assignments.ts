// Secrets known only by the name they are given: `DB_PASSWORD=…`, `"apiKey": "…"`, `token: …`, `--secret …`.
// The hard part is telling a value from the code that fetches one.
import type { Span } from "./shapes.ts";
import { endOfValue, isHarmless, JUDGED_CHARS, looksRandom, readValue, type Value } from "./values.ts";

const KEYWORD = /pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?|auth|(?<=[?&]|amz-)sig(?:nature)?(?==)/;
const SUFFIX = /(?:[_-]?(?:\d{1,2}|base|value|prod|production|staging|dev|test|live|old|new))?/;
const SEPARATOR = /(?:\\{0,3}["'`]\]?|\*\*)?[ \t]{0,32}(?::=|=>|=(?![=~])|:(?!:)(?:\*\*(?= ))?)[ \t]{0,32}| is:? |>| /;
/** A type, or the next line of a name-and-value pair, can stand between a name and its separator. */
const INTERLUDE = /(?:: ?&?str(?:ing)?(?= =)|"?,?(?:\r?\n|\\n)?[ \t]{1,32}"?value(?="?:))?/;
const ASSIGNMENT = new RegExp(`((?:${KEYWORD.source})${SUFFIX.source})${INTERLUDE.source}(${SEPARATOR.source})`, "gi");

const EXPRESSION =
  /^[!&*@(]{0,2}[A-Za-z_$][\w$]{0,59}(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]{0,59})*(?:[?!]?$|(?:!|\?\.)?[(<[]|,\w+:)/;
const PLAIN_CALL = /^[\w.]+[([](?:$|\))|^(?:process|import\.meta)\.env\b|^os\.environ/;

/** How freely a name's values are taken for secrets: anything, anything of some length, or only the random. */
type Strength = "password" | "token" | "key";

interface Assignment extends Value {
  name: string;
  separator: string;
}

export function* findAssignedSecrets(text: string): Iterable<Span> {
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const [, keyword = "", separator = ""] = match;
    const prefix = nameEndingAt(text, match.index);
    const name = prefix + keyword;
    const strength = strengthOf(name);
    if (!strength || !fitsSeparator(name, separator)) continue;
    // As in `isHidden ? "password" : "text"`.
    if (/^["'`] : $/.test(separator) && text.endsWith("? ", match.index - prefix.length - 1)) continue;

    const found = readValue(text, ASSIGNMENT.lastIndex);
    if (!isSecret({ name, separator, ...found }, strength)) continue;
    ASSIGNMENT.lastIndex = endOfValue(text, found);
    yield [found.start, ASSIGNMENT.lastIndex];
  }
}

function nameEndingAt(text: string, end: number): string {
  let start = end;
  while (end - start < 48 && /[\w<-]/.test(text.charAt(start - 1))) start--;
  // The letter of an escaped line end is no part of the name.
  return text.slice(text[start - 1] === "\\" ? start + 1 : start, end);
}

function strengthOf(name: string): Strength | undefined {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  if (/pass(?:word|wd|phrase)|[a-z][_-](?:pass|pwd)(?![a-z])/.test(words) || name === "Pwd") {
    return /(?:first|second|next|last|render|tests?|should|must)[_-]pass$/.test(words) ? undefined : "password";
  }
  if (/(?:public|cache|primary|foreign|sort|partition|idempotency|object|row|s3)[_-]?key|page[_-]?token/.test(words)) {
    return undefined;
  }
  if (/secret|token|(?:api|access|private|signing|encryption|master|account)[_-]?key/.test(words)) return "token";
  return /[_-]key|credential|(?:^|[_-])(?:auth|pass|pwd|sig)/.test(words) ? "key" : undefined;
}

function fitsSeparator(name: string, separator: string): boolean {
  if (separator === " ") return name.startsWith("--") && !name.startsWith("--no-");
  return separator !== ">" || name.startsWith("<");
}

function isSecret(assignment: Assignment, strength: Strength): boolean {
  const { name, separator, value, after } = assignment;
  const quoted = assignment.quote !== "";
  if (isHarmless(value)) return false;
  // With no closing tag, `<password>` is itself a placeholder.
  if (separator === ">" && value.length < JUDGED_CHARS && !after.includes("</")) return false;
  // In `print("Password: " + typed)` the quote closes a string.
  if (quoted && /^(?:[\s),;]|\+\s)/.test(value)) return false;
  if (strength !== "password" && (value.length < 8 || /\s|:\/\//.test(value))) return false;

  const mixed = /\d/.test(value) && /[A-Za-z]/.test(value);
  if (strength === "key" && !(mixed && /[A-Za-z0-9+/]{16}/.test(value))) return false;
  if (separator.startsWith(" is")) return mixed && value.length >= 6 && (quoted || !/[.([]\D/.test(value));
  if (separator === " ") return !value.startsWith("-") && (quoted || !/^[a-z]{0,7}[.:]?$|^[A-Z_]+$/.test(value));

  const inShell = separator === "=" && (name.startsWith("-") || !/[a-z]/.test(name));
  if (inShell) return quoted || !PLAIN_CALL.test(value);
  if (!quoted) return separator === ">" || !isCode(assignment, strength);
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(value) || (/ /.test(value) && /password/i.test(value))) return false;
  return strength === "password" || mixed || value.length >= 16 || name.toLowerCase() !== "token";
}

function isCode({ separator, value, after }: Assignment, strength: Strength): boolean {
  const next = after.charAt(0);
  if (/^[[{(]|^\/\^|^`/.test(value)) return true;
  if (!EXPRESSION.test(value)) return !/\d/.test(value) && next === " " && separator !== "=";
  if (separator.includes(" =") && value.includes("(") && /^.*\)/.test(after)) return true;
  if (/[.,([<]|::|->/.test(value)) return !looksRandom(value);
  if (
    /(?:[a-z\d](?:Password|Token|Secret|Key)|_(?:password|token|secret|key|PASSWORD|TOKEN|SECRET|KEY))$/.test(value)
  ) {
    return true;
  }
  if (/\d/.test(value)) return false;
  // Letters alone: a variable, a type or prose, unless they stand as a config file's value would.
  if (/[,;)}]/.test(next) || (next === " " && separator !== "=")) return true;
  return strength === "password" && !separator.includes(" =") ? /^[A-Z][a-z]+Str/.test(value) : value.length < 20;
}
