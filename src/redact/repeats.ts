// A secret is usually known by what stands beside it, as in `DB_PASSWORD=…`. This finds it again where it stands alone.
import { escape as escapeUrl, unescape as unescapeUrl } from "node:querystring";
import { fingerprint } from "../base/hash.ts";
import { lookOf } from "./evidence/look.ts";
import type { Span } from "./rule.ts";
import { REACH } from "./text.ts";

/** Enough to recognise a secret, and not to read it: a hash of its start, its length, and a hash of it. */
export type Trace = [start: number, length: number, print: number];

const MIN_CHARS = 6;
/** A shorter secret can be part of another word or number by chance. */
const MIN_EMBEDDED_CHARS = 10;
const MIN_PHRASE_CHARS = 20;
const HASHED_END_CHARS = 64;
const ALPHANUMERIC = /[A-Za-z\d]/;

export class Repeats {
  readonly #lengthsByStart = new Map<number, Set<number>>();
  readonly #traces = new Map<number, Trace>();

  /** Oldest first. */
  get traces(): Trace[] {
    return [...this.#traces.values()];
  }

  add(trace: Trace): void {
    const [start, length, print] = trace;
    this.#traces.set(print, trace);
    this.#lengthsByStart.set(start, (this.#lengthsByStart.get(start) ?? new Set<number>()).add(length));
  }

  learn(secret: string): void {
    if (secret.length < MIN_CHARS || isOrdinary(secret.slice(0, REACH))) return;
    // A password is percent-encoded in a URL, and plain elsewhere.
    for (const form of new Set([secret, escapeUrl(Buffer.from(secret).toString()), unescapeUrl(secret)])) {
      if (form.length >= MIN_CHARS) this.add([hashOfStart(form, 0), form.length, printOf(form)]);
    }
  }

  find(text: string): Span[] {
    const spans: Span[] = [];
    for (let start = 0; this.#traces.size > 0 && start + MIN_CHARS <= text.length; start++) {
      const lengths = this.#lengthsByStart.get(hashOfStart(text, start));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (length < MIN_EMBEDDED_CHARS && ALPHANUMERIC.test(text.charAt(start - 1) + text.charAt(end))) continue;
        if (end <= text.length && this.#traces.has(printOf(text.slice(start, end)))) spans.push([start, end]);
      }
    }
    return spans;
  }
}

/** To hide every "postgres" because it was once a password would ruin the note, and give the password away. */
function isOrdinary(value: string): boolean {
  const look = lookOf(value);
  return (
    look === "harmless" || (look === "words" && value.length < MIN_PHRASE_CHARS && !/\d{3}|[!@#$%^&*]./.test(value))
  );
}

/** Sixteen bits, which very many starts share. */
function hashOfStart(text: string, start: number): number {
  let hash = 0;
  for (let index = start; index < start + MIN_CHARS; index++)
    hash = Math.imul(hash + text.charCodeAt(index), 0x9e3779b1);
  return hash >>> 16;
}

/** Only its ends count, so that trying a long secret costs no more than a short one. */
function printOf(secret: string): number {
  return fingerprint(`${secret.length} ${secret.slice(0, HASHED_END_CHARS)}${secret.slice(-HASHED_END_CHARS)}`);
}
