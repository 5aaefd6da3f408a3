// Tokens of providers that we do not know. Most are a short prefix and a long random body, as in `acme_live_…`.
// Ids have that form too, but their bodies are shorter, and their prefixes name a kind of object.
import { lookOf } from "../evidence/look.ts";
import { announcesFact } from "../evidence/name.ts";
import type { RunRule, Span } from "../rule.ts";
import { lineBefore, REACH, wordSet } from "../text.ts";

const PREFIXED = /^((?:[A-Za-z][A-Za-z\d]{0,9}[_.-]){1,4})([A-Za-z\d]{12}[\w-]*)$/;
/** The end of a prefix, and the rest of the word. */
const BODY = /[_.-][A-Za-z\d]{12}[\w-]*/g;
const WORD_SO_FAR = /(?<!\\)[\w.-]*$/;
/** A prefix that says "key", "token" or "secret" in the short ways that providers do. */
const TELLING_PREFIX =
  /(?:(?:^|[_.-])[a-z]{0,2}(?:(?<!ta|di|ma)sk|ak|api|pat)|key(?:sib)?|oauth|tok|token|secret|pw|live)[_.-]/i;
/** Prefixes that say no such thing, but that we know: Pulumi, Buildkite, Render, Resend, LangSmith and others. */
const PROVIDER_PREFIX = /^(?:pul|bkua|rnd|re|fc|lsv2|fw|sq0[a-z]{3}|sgp|wandb)[_.-]/;
const ID_PREFIXES = wordSet(`
  id msg req resp call toolu srvtoolu chatcmpl cmpl run step thread asst file batch rs ws item evt event user org
  acct cus sub price prod pi ch cs in pm txn order sess session trace span job task build tmp cache commit diff
  pk pub public phc sha sha1 sha256 sha384 sha512 md5 h1`);

const MIN_CHARS_AFTER_TELLING_PREFIX = 20;
const MIN_CHARS_AFTER_OTHER_PREFIX = 32;

export const prefixedToken: RunRule = {
  name: "prefixed-token",
  atRun(text, [runStart, runEnd]) {
    const spans: Span[] = [];
    // A full stop can end a prefix, but is no part of a run.
    const offset = Math.max(0, runStart - 1);
    for (const { 0: body, index } of text.slice(offset, runEnd).matchAll(BODY)) {
      if (body.length <= MIN_CHARS_AFTER_TELLING_PREFIX || !/\d/.test(body)) continue;
      const prefixEnd = offset + index;
      const start = prefixEnd - (WORD_SO_FAR.exec(lineBefore(text, prefixEnd).slice(-48))?.[0].length ?? 0);
      const end = prefixEnd + body.length;
      const word = text.slice(start, Math.min(end, start + REACH));
      if (isToken(word) && standsAlone(text, [start, end])) spans.push([start, end]);
    }
    return spans;
  },
};

/** Not part of a path, a file's name or base64 data, and not called an id or a hash. */
function standsAlone(text: string, [start, end]: Span): boolean {
  const before = lineBefore(text, start);
  return !/[/+]$/.test(before) && !/^(?:[/+]|\.\w)/.test(text.slice(end, end + 2)) && !announcesFact(before);
}

function isToken(word: string): boolean {
  const [, prefix, body] = PREFIXED.exec(word) ?? [];
  if (!prefix || !body || isIdentifier(word)) return false;
  // A prefix in mixed case is more likely the start of random data that has a hyphen in it.
  if (/[a-z]/.test(prefix) && /[A-Z]/.test(prefix.replace(/(?<=[_-])\w{8}[_-]$/, ""))) return false;
  const look = lookOf(body);
  if (TELLING_PREFIX.test(prefix) || PROVIDER_PREFIX.test(prefix)) {
    return body.length >= MIN_CHARS_AFTER_TELLING_PREFIX && (look === "random" || look === "hex");
  }
  const isMixedCase = /[a-z]/.test(body) && /[A-Z]/.test(body);
  const isShortPrefix = prefix.search(/[_.-]/) <= 6;
  return isShortPrefix && body.length >= MIN_CHARS_AFTER_OTHER_PREFIX && look === "random" && isMixedCase;
}

/** Whether a word's prefix shows it to be an id, a hash or a public key, as in `req_…` and `sha512-…`. */
export function isIdentifier(word: string): boolean {
  // OpenAI's function calls begin with `fc_`, and Firecrawl's keys with `fc-`.
  return word.startsWith("fc_") || ID_PREFIXES.has(/^([A-Za-z\d]+)[_:-]/.exec(word)?.[1]?.toLowerCase() ?? "");
}
