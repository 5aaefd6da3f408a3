// Secrets that follow a telling word without being plainly assigned to it. So loose a tie takes only what looks random.
import type { Span } from "./shapes.ts";
import { endOfValue, isHarmless, looksRandom, readValue, type Value } from "./values.ts";

const NAME = /(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)/.source;
const QUOTE = /\\?["']/.source;
const GAP = /(?:\s|\\[nr]){0,32}/.source;
const EQUALS = `(?:${QUOTE})?[ \\t]{0,8}[=:][ \\t]{0,8}`;
/** With such a word in it, a name is that of a fact about a secret. */
const FACT =
  /(?:FILE|PATH|DIR|UR[IL]|HOST|ENDPOINT|NAME|IDS?|ARN|HASH|SHA\d*|ALGO[A-Z]*|TYPE|PREFIX|ADDRESS|VERSION|TTL|EXPIR[A-Z]*|REGEX|PATTERN|CHARS)(?![A-Z])/
    .source;

/** Each ends where the value, or its opening quote, begins. */
const LEAD_INS = [
  new RegExp(`${NAME.toUpperCase()}(?:S|S?(?:_(?!${FACT})[A-Z0-9]{1,16}){1,3})${EQUALS}`, "g"), // DB_PASSWORD_EU=
  new RegExp(
    [
      "(?:api|access|secret|private|licen[cs]e) key(?: is)?[*:=]{0,5} [:= ]{0,2}", // my API key is
      `(?:pass|pwd|authorization|[?&]key)${EQUALS}`,
      `_${NAME}[ \\t]{1,8}(?![ \\t=:])`, // ENV DB_PASSWORD
      `${NAME}${QUOTE},[ \\t]{0,8}(?=${QUOTE}(?!value))`, // define("DB_PASSWORD",
      `${NAME}${QUOTE},?${GAP}(?:${QUOTE})?value${EQUALS}`, // key="ApiKey" value=
      `${NAME}(?:${QUOTE})? ?[=:](?=\\r?\\n|\\\\[nr])${GAP}(?=${QUOTE})`, // a formatter has wrapped the line
    ].join("|"),
    "gi",
  ),
];
const MIN_CHARS = 10;
const PROSE_OR_PLACE = /\s|:\/\/|\.[a-z]{2}/;
const CAMEL_CASE = /^[a-z]+(?:[A-Z][a-z]{2,}|\d{1,2}(?:fa)?(?!\d)){2,}$/;
const MIXED_RUN = /(?=[a-z]{0,7}\d)(?=\d{0,7}[a-z])[a-z\d]{8}/i;

export function* findNearbySecrets(text: string): Iterable<Span> {
  for (const leadIn of LEAD_INS) {
    leadIn.lastIndex = 0;
    while (leadIn.test(text)) {
      const found = readValue(text, leadIn.lastIndex);
      if (!isSecret(found)) continue;
      leadIn.lastIndex = endOfValue(text, found);
      yield [found.start, leadIn.lastIndex];
    }
  }
}

function isSecret({ value, quote }: Value): boolean {
  if (value.length < MIN_CHARS || !/\d/.test(value) || isHarmless(value)) return false;
  if (PROSE_OR_PLACE.test(value) || CAMEL_CASE.test(value) || (!quote && /[([{]/.test(value))) return false;
  return MIXED_RUN.test(value) && looksRandom(value);
}
