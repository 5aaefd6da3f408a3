// The one place that decides what a secret is. Every built-in rule runs in time linear in the text.

import { stripControls } from "../base/text.ts";
import { findAssignedSecrets } from "./assignments.ts";
import { mayHoldSecret } from "./hint.ts";
import { findNearbySecrets } from "./nearby.ts";
import { findShapedSecrets, type Span } from "./shapes.ts";

export type Redact = (text: string) => string;

const REDACTED = "[redacted]";
const FINDERS = [findShapedSecrets, findAssignedSecrets, findNearbySecrets];

/** Removing one secret can uncover the edge of the next. Real text settles in the first pass. */
const MAX_PASSES = 4;

const redactors = new WeakMap<object, Redact>();

/** The one redactor of a config. Jobs and commands get it as their context's `redact`. */
export function redactorOf({ redact: patterns }: { redact: readonly { source: string; flags: string }[] }): Redact {
  const redact = redactors.get(patterns) ?? createRedactor(patterns);
  redactors.set(patterns, redact);
  return redact;
}

/** Replaces secrets, and whatever the user's patterns match, with `[redacted]`. Redacting twice changes nothing. */
export function createRedactor(patterns: readonly { source: string; flags: string }[] = []): Redact {
  const own = patterns.map(({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, "")}g`));

  function redactAsWritten(original: string): string {
    let text = original;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      // All rules see the same text, so that none breaks up a secret that another would have taken whole.
      const spans = [...FINDERS.flatMap((find) => [...find(text)]), ...findMatches(text, own)];
      if (spans.length === 0) break;
      text = replaceSpans(text, spans);
    }
    return text;
  }

  return (text) => {
    if (!mayHoldSecret(text) && !own.some((pattern) => text.search(pattern) >= 0)) return text;
    // Writers drop colour codes later, which would join the halves of a secret that one had split.
    const visible = stripControls(text);
    const redacted = redactAsWritten(visible);
    if (redacted !== visible) return redacted;
    return visible === text ? text : redactAsWritten(text);
  };
}

function* findMatches(text: string, patterns: readonly RegExp[]): Iterable<Span> {
  for (const pattern of patterns) {
    for (const { 0: match, index } of text.matchAll(pattern)) {
      const end = index + match.length;
      const surroundings = text.slice(Math.max(0, end - REDACTED.length), index + REDACTED.length);
      if (match !== "" && !surroundings.includes(REDACTED)) yield [index, end];
    }
  }
}

function replaceSpans(text: string, spans: Span[]): string {
  let result = "";
  let done = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= done) result += text.slice(done, start) + REDACTED;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

export const RULES_VERSION = 2;
