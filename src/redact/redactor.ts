// The one place that decides what a secret is. Every built-in rule runs in time linear in the text.

import { shortHash } from "../base/hash.ts";
import { stripControls } from "../base/text.ts";
import { Repeats } from "./repeats.ts";
import type { Span } from "./rule.ts";
import { RULES } from "./rules.ts";
import { createScanner } from "./scan.ts";

export type { Span };

export type Pattern = { source: string; flags: string };
export interface Redact {
  (text: string): string;
  /** The user's own. Absent if it is no real redactor, as for `seq --raw`. */
  readonly patterns?: readonly Pattern[];
  /** The secrets that it has met, if it is a session's. */
  readonly repeats?: Repeats;
}

/**
 * Raise this when a release redacts something that the last one let through, so that `doctor` suggests `save --scrub`.
 * A change that only redacts less does not count: scrubbing cannot bring text back.
 */
export const RULES_VERSION = 3;

export const REDACTED = "[redacted]";

/** Removing one secret can uncover the edge of the next. Real text settles in the first pass. */
const MAX_PASSES = 4;
/** How much clean text a redactor remembers. A shared one lives long, and meets only names again. */
const MAX_CLEAN_CHARS = { session: 4_000_000, shared: 20_000 };
/** A `Set` tells longer texts of one length apart only by comparing them all. */
const MAX_HASHED_CHARS = 16_000;

let scanner: ReturnType<typeof createScanner> | undefined;

/** The redactor of a config. Jobs and commands get it as their context's `redact`. */
export const redactorOf = (settings: { redact: readonly Pattern[] }) => createRedactor(settings.redact);

/** A redactor that also hides each repeat of a secret that it has met. */
export function forSession(redact: Redact): Redact {
  return redact.patterns ? createRedactor(redact.patterns, new Repeats()) : redact;
}

/** Whatever caches redacted text keeps this beside it, and is good only while it stays the same. */
export function rulesKey(patterns: unknown): string {
  return shortHash(JSON.stringify([RULES_VERSION, patterns]));
}

/** Replaces secrets, and whatever the user's patterns match, with `[redacted]`. Redacting twice changes nothing. */
export function createRedactor(patterns: readonly Pattern[] = [], repeats?: Repeats): Redact {
  const findSpans = createSecretFinder(patterns, repeats);

  function redactAsWritten(original: string): string {
    let text = original;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const spans = findSpans(text);
      if (spans.length === 0) break;
      text = replaceSpans(text, spans);
    }
    return text;
  }

  function redactVisible(text: string): string {
    // Writers drop colour codes later, which would join the halves of a secret that one had split.
    const visible = stripControls(text);
    const redacted = redactAsWritten(visible);
    if (redacted !== visible) return redacted;
    return visible === text ? text : redactAsWritten(text);
  }

  return Object.assign(redactVisible, { patterns, repeats });
}

/**
 * Finds what one pass of a redactor replaces, as `[start, end]` spans that are in order and do not overlap.
 * It reads the text as written, so it does not see through colour codes.
 */
export function createSecretFinder(patterns: readonly Pattern[] = [], repeats?: Repeats): (text: string) => Span[] {
  const own = patterns.map(compile);
  // A session's texts come twice, as they are read and as they are written. Between the two, only repeats can change.
  // A list of sessions has the same few directories, branches and models again and again.
  const clean = new Set<string>();
  let room = MAX_CLEAN_CHARS[repeats ? "session" : "shared"];

  function findByRules(text: string): Span[] {
    const isShort = text.length <= MAX_HASHED_CHARS;
    if (isShort && clean.has(text)) return [];
    scanner ??= createScanner(RULES);
    // All rules see the same text, so that none breaks up a secret that another would have taken whole.
    const spans = mergeSpans(scanner(text).concat(findMatches(text, own)));
    if (isShort && spans.length === 0 && text.length <= room) {
      clean.add(text);
      room -= text.length;
    }
    return spans;
  }

  if (!repeats) return findByRules;
  return (text) => {
    const spans = findByRules(text);
    for (const span of spans) repeats.learn(text.slice(...span));
    return mergeSpans(spans.concat(repeats.find(text)));
  };
}

export const compile = ({ source, flags }: Pattern) => new RegExp(source, `${flags.replace(/[gy]/g, "")}g`);

export function mergeSpans(spans: Span[]): Span[] {
  if (spans.length < 2) return spans;
  const merged: Span[] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

export function findMatches(text: string, patterns: readonly RegExp[]): Span[] {
  const spans: Span[] = [];
  for (const pattern of patterns) {
    for (const { 0: match, index } of text.matchAll(pattern)) {
      const end = index + match.length;
      const surroundings = text.slice(Math.max(0, end - REDACTED.length), index + REDACTED.length);
      if (match !== "" && !surroundings.includes(REDACTED)) spans.push([index, end]);
    }
  }
  return spans;
}

export function replaceSpans(text: string, spans: Span[]): string {
  let result = "";
  let done = 0;
  for (const [start, end] of spans) {
    result += text.slice(done, start) + REDACTED;
    done = end;
  }
  return result + text.slice(done);
}
