// A note that something else wrote does not say how far it got, so its text is compared with the session's.

import type { Redact } from "../../redact/redactor.ts";
import type { Entry } from "../feed.ts";
import type { Page } from "./page.ts";

const SPEAKER_LABEL = /^[> ]*\*\*\w+:?\*\*:?/;

/** For a note with no record. If it is one of ours that lost it, what it lacks from before was taken out by the user. */
export function createSavedTest({ properties, file }: Page, savedUntilMs: number | undefined, redact: Redact) {
  const untilMs = savedUntilMs ?? ("resume" in properties ? Date.parse(String(properties.updated)) + 999 : Number.NaN);
  return Number.isNaN(untilMs)
    ? createPresenceTest(file.text, redact)
    : (entry: Entry) => (entry.timeMs ?? 0) <= untilMs;
}

/** Gives a test, to be called on each entry in order, of whether the note has it already. */
export function createPresenceTest(noteText: string, redact: Redact): (entry: Entry) => boolean {
  const unclaimed = new Map<string, number>();
  for (const line of gistLines(redact(noteText))) unclaimed.set(line, (unclaimed.get(line) ?? 0) + 1);
  let wasPresent = true;

  return (entry) => {
    // Tool lines go with the message before them, since every tool writes them differently.
    if (entry.kind !== "prompt" && entry.kind !== "reply") return wasPresent;
    const lines = gistLines(redact(entry.text));
    const found = lines.filter((line) => unclaimed.get(line));
    // A doubled message is better than a lost one, so only stray differences in a long one are forgiven.
    wasPresent = found.length >= lines.length * 0.9;
    if (wasPresent) for (const line of found) unclaimed.set(line, Math.max(0, (unclaimed.get(line) ?? 0) - 1));
    return wasPresent;
  };
}

/** Lines without the marks that escaping, quoting or highlighting would change. */
function gistLines(text: string): string[] {
  const lines = text.split("\n").filter((line) => !/^[> ]*(```|~~~)/.test(line));
  const gists = lines.map((line) => line.replace(SPEAKER_LABEL, "").replace(/&\w+;|[^\p{L}\p{N}\p{So}]/gu, ""));
  return gists.some(Boolean) ? gists.filter(Boolean) : [text.trim()];
}
