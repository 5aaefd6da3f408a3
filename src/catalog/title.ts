import { capitalise, shorten } from "../base/prose.ts";
import { clip, clipAtWord, oneLine } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import type { SessionEvent } from "../sessions/session.ts";
import { commandInWords, gistOf } from "./gist.ts";

const MAX_TITLE_CHARS = 300;
const MAX_FALLBACK_CHARS = 60;
/** A request that comes later than this is no longer what the session was opened for. */
const MAX_OPENING_PROMPTS = 8;
const UNTITLED = "Untitled Session";

export interface Title {
  title: string;
  /** Neither the user nor the client gave it one. */
  isFallbackTitle: boolean;
}

/** The title that a session has in its note and in every command. `opening` is what `noteOpening` gathered. */
export function titleOf(given: string | undefined, opening: readonly string[], redact: Redact): Title {
  const own = clip(oneLine(redact(given ?? "")), MAX_TITLE_CHARS);
  // Through UTF-8 and back, as the file will go: half an emoji does not survive that.
  return { title: Buffer.from(own || fallbackTitle(opening, redact)).toString(), isFallbackTitle: own === "" };
}

/** Gathers the prompts that a title can be made from. */
export function noteOpening(opening: string[], event: SessionEvent): void {
  if (event.kind === "prompt" && !event.isAnswer && opening.length < MAX_OPENING_PROMPTS) opening.push(event.text);
}

/** The gist of the first real request, else the first command in words, else the first words. */
function fallbackTitle(opening: readonly string[], redact: Redact): string {
  let command: string | undefined;
  for (const prompt of opening) {
    const gist = gistOf(redact(prompt));
    if (gist?.form === "command") command ??= gist.text;
    else if (gist) return fit(gist.text.replace(/^help with /i, ""));
  }
  if (command) return fit(command.startsWith("/") ? `${commandInWords(command)} command` : `Run ${command}`);
  const [first = ""] = opening.filter((prompt) => !/^\[Image[^\]]*\]$/.test(prompt));
  return clipAtWord(oneLine(redact(first)), MAX_FALLBACK_CHARS) || UNTITLED;
}

function fit(text: string): string {
  const plain = text
    .replaceAll("`", "")
    .replace(/https?:\/\/([^/\s]+)\S*?(\/(?:pull|issues)\/\d+)?(?=[\s,)]|$)/g, (_, host: string, item?: string) =>
      item ? item.replace("/pull/", "PR ").replace("/issues/", "issue ") : host,
    );
  if (plain.length <= MAX_FALLBACK_CHARS) return capitalise(plain);
  const compact = plain
    .replace(/(?<=^|\s)(?:[\w.~-]*\/[\w./-]*\/|[\w-]+\/(?=[\w-]+\.\w))(?=\S)/g, "")
    .replace(/ \([^()]{12,}\)/g, "");
  return capitalise(shorten(compact, MAX_FALLBACK_CHARS));
}

/** Whether the session had this title at some earlier prompt, or in the first release, which took the first words. */
export function isFallbackOf(title: string, opening: readonly string[]): boolean {
  const earlier = opening.map((_, index) => titleOf(undefined, opening.slice(0, index + 1), (text) => text).title);
  return [UNTITLED, ...earlier, clipAtWord(oneLine(opening[0] ?? ""), MAX_FALLBACK_CHARS)].includes(title);
}
