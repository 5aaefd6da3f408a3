// A model may quote the transcript that it was shown. This removes the quotations and keeps the model's own words.

import { stripControls } from "../../../src/base/text.ts";
import type { Redact } from "../../../src/redact/redactor.ts";

/** Scripts written without spaces count one word to a character. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}_])+(?:[-./@][\p{L}\p{N}_]+)*/gu;
const PRIVATE_PATH = /(?<![\w.:/~-])(?:~|\/[\w.@+-]+)\/[^\s"'`)\]]*[\w/]/g;
const QUOTED_WORDS = 4;

/** For text that is not ours, such as a command's output: no secrets, and no private paths unless allowed. */
export function sanitise(text: string, redact: Redact, rawExcerpts: boolean): string {
  const redacted = redact(stripControls(text));
  return rawExcerpts ? redacted : redacted.replace(PRIVATE_PATH, "[path]");
}

/**
 * Gives a function that replaces with `[…]` whatever a text shares with the transcript: four words in a row, a
 * shorter line in full, or one word that looks like a name or a value. What `allowed` also says may stay.
 */
export function createUnquoter(transcript: string, allowed: string): (text: string) => string {
  const phrases = new Set(transcript.split("\n").flatMap(phrasesOf));
  const allowedWords = wordsOf(allowed);
  for (const start of allowedWords.keys()) {
    for (let count = 1; count <= QUOTED_WORDS; count++) phrases.delete(phraseAt(allowedWords, start, count));
  }
  return (text) => {
    const words = wordsOf(text);
    let quoteEnd = 0;
    let index = -1;
    const marked = text.replace(WORD, (word) => {
      index++;
      for (let count = 1; count <= QUOTED_WORDS && index + count <= words.length; count++) {
        if (phrases.has(phraseAt(words, index, count))) quoteEnd = Math.max(quoteEnd, index + count);
      }
      return index < quoteEnd ? "\0" : word;
    });
    return marked.replace(/\0(?:[^\p{L}\p{N}\n\0]*\0)*/gu, "[…]");
  };
}

function phrasesOf(line: string): string[] {
  const words = wordsOf(line);
  const runs = words.slice(QUOTED_WORDS - 1).map((_, start) => phraseAt(words, start, QUOTED_WORDS));
  const shortLine = words.length > 1 && words.length < QUOTED_WORDS ? [words.join(" ")] : [];
  const unusual = (line.match(WORD) ?? []).filter(isUnusual).map((word) => word.toLowerCase());
  return [...runs, ...shortLine, ...unusual];
}

function isUnusual(word: string): boolean {
  return word.length >= 16 || (word.length >= 6 && /^.+[\p{Lu}\d_./@]|^\d/u.test(word));
}

function wordsOf(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => word.toLowerCase());
}

function phraseAt(words: string[], start: number, count: number): string {
  return words.slice(start, start + count).join(" ");
}
