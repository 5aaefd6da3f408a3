// The one place that decides what a secret is. Every built-in rule runs in time linear in the text.

import { stripControls } from "../base/text.ts";
import type { Span } from "./rule.ts";
import { RULES } from "./rules.ts";
import { createScanner } from "./scan.ts";

export type { Span };

type Pattern = { source: string; flags: string };
export type Redact = (text: string) => string;

/**
 * Raise this when a release redacts something that the last one let through, so that `doctor` suggests `save --scrub`.
 * A change that only redacts less does not count: scrubbing cannot bring text back.
 */
export const RULES_VERSION = 2;

export const REDACTED = "[redacted]";

/** Removing one secret can uncover the edge of the next. Real text settles in the first pass. */
const MAX_PASSES = 4;

let scanner: ReturnType<typeof createScanner> | undefined;
const redactors = new WeakMap<object, Redact>();

/** The one redactor of a config. Jobs and commands get it as their context's `redact`. */
export function redactorOf({ redact: patterns }: { redact: readonly Pattern[] }): Redact {
  const redact = redactors.get(patterns) ?? createRedactor(patterns);
  redactors.set(patterns, redact);
  return redact;
}

/** Replaces secrets, and whatever the user's patterns match, with `[redacted]`. Redacting twice changes nothing. */
export function createRedactor(patterns: readonly Pattern[] = []): Redact {
  const findSpans = createSecretFinder(patterns);

  function redactAsWritten(original: string): string {
    let text = original;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const spans = findSpans(text);
      if (spans.length === 0) break;
      text = replaceSpans(text, spans);
    }
    return text;
  }

  return (text) => {
    // Writers drop colour codes later, which would join the halves of a secret that one had split.
    const visible = stripControls(text);
    const redacted = redactAsWritten(visible);
    if (redacted !== visible) return redacted;
    return visible === text ? text : redactAsWritten(text);
  };
}

/**
 * Finds what one pass of a redactor replaces, as `[start, end]` spans that are in order and do not overlap.
 * It reads the text as written, so it does not see through colour codes.
 */
export function createSecretFinder(patterns: readonly Pattern[] = []): (text: string) => Span[] {
  const own = patterns.map(({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, "")}g`));
  // All rules see the same text, so that none breaks up a secret that another would have taken whole.
  return (text) => mergeSpans(own.length === 0 ? findSecrets(text) : [...findSecrets(text), ...findMatches(text, own)]);
}

function findSecrets(text: string): Span[] {
  scanner ??= createScanner(RULES);
  return scanner(text);
}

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

export function* findMatches(text: string, patterns: readonly RegExp[]): Iterable<Span> {
  for (const pattern of patterns) {
    for (const { 0: match, index } of text.matchAll(pattern)) {
      const end = index + match.length;
      const surroundings = text.slice(Math.max(0, end - REDACTED.length), index + REDACTED.length);
      if (match !== "" && !surroundings.includes(REDACTED)) yield [index, end];
    }
  }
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
