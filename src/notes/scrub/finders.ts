// What a scrub looks for. A note holds text that was cut, so there is more to find than the rules' own matches.

import { escapeRegExp } from "../../base/text.ts";
import { compile, createSecretFinder, findMatches, mergeSpans, type Redact, type Span } from "../../redact/redactor.ts";

export type FindSecrets = (text: string) => Span[];

export interface Finders {
  redact: Redact;
  /** By all rules, and the stumps of known secrets. */
  findSecrets: FindSecrets;
  /** By the user's patterns and known secrets alone, for readings of the text that could mislead the built-in rules. */
  findWords: FindSecrets;
}

/** Less than this tells nothing of a secret, and may well be the start of another word. */
const MIN_STUMP_CHARS = 4;
const MAX_STUMP_CHARS = 300;
const MAX_KNOWN_SECRETS = 200;
const PLAIN_PATTERN = /^(?:[^\\^$.*+?()[\]{}|]|\\\W)+$/;

/** `said` is the whole note. A secret that it holds in full is also known where a title or a tool line cut it short. */
export function createFinders(redact: Redact, said: string): Finders {
  const { patterns = [], repeats } = redact;
  const findByRules = createSecretFinder(patterns, repeats);
  const own = patterns.map(compile);
  const words = patterns.flatMap(({ source }) => (PLAIN_PATTERN.test(source) ? source.replace(/\\(.)/g, "$1") : []));
  const found = findByRules(said).map((span) => said.slice(...span));
  const known = [...new Set([...words, ...found])]
    .filter(({ length }) => length > MIN_STUMP_CHARS)
    .slice(0, MAX_KNOWN_SECRETS);
  return {
    redact,
    findSecrets: withinEdges((text) => mergeSpans([...findByRules(text), ...findStumps(text, known)])),
    findWords: withinEdges((text) => mergeSpans([...findMatches(text, own), ...(repeats?.find(text) ?? [])])),
  };
}

/** A title or a brief quotes the messages out of their context, and may change the case of a first letter. */
export function alsoQuotesOf(messages: string[], finders: Finders): Finders {
  const found = messages.flatMap((message) => finders.findWords(message).map((span) => message.slice(...span)));
  const quotes = [...new Set(found)].slice(0, MAX_KNOWN_SECRETS).flatMap((secret) => {
    const [first, rest] = [secret.charAt(0), secret.slice(1, MAX_STUMP_CHARS)];
    const spellings = [first.toUpperCase() + rest, first.toLowerCase() + rest].map(escapeRegExp);
    return secret.length >= MIN_STUMP_CHARS ? new RegExp(`(?<!\\w)(?:${spellings.join("|")})(?!\\w)`, "g") : [];
  });
  const findSecrets = (text: string) => mergeSpans([...finders.findSecrets(text), ...findMatches(text, quotes)]);
  return { ...finders, findSecrets };
}

/** A message was redacted without the blank lines around it, which a pattern with `^` or `$` can tell. */
function withinEdges(find: FindSecrets): FindSecrets {
  return (text) => {
    const margin = text.length - text.trimStart().length;
    return find(text.trim()).map(([start, end]) => [start + margin, end + margin]);
  };
}

/** The start of a secret before an ellipsis. */
function* findStumps(text: string, secrets: string[]): Iterable<Span> {
  for (const { index: end } of text.matchAll(/…/g)) {
    for (const secret of secrets) {
      const before = text.slice(Math.max(0, end - Math.min(secret.length, MAX_STUMP_CHARS)), end);
      const opening = secret.slice(0, MIN_STUMP_CHARS);
      const stump = before.includes(opening) && before.slice(before.indexOf(opening));
      if (stump && secret.startsWith(stump)) yield [end - stump.length, end];
    }
  }
}
