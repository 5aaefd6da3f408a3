import { clip, clipAtWord, oneLine } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";

const MAX_TITLE_CHARS = 300;
const MAX_FALLBACK_CHARS = 60;

export interface Title {
  title: string;
  /** Neither the user nor the client gave it one. */
  isFallbackTitle: boolean;
}

/** The title that a session has in its note and in every command. */
export function titleOf(given: string | undefined, firstPrompt: string | undefined, redact: Redact): Title {
  const own = clip(oneLine(redact(given ?? "")), MAX_TITLE_CHARS);
  const title = own || clipAtWord(oneLine(redact(firstPrompt ?? "")), MAX_FALLBACK_CHARS) || "Untitled Session";
  // Through UTF-8 and back, as the file will go: half an emoji does not survive that.
  return { title: Buffer.from(title).toString(), isFallbackTitle: own === "" };
}
