import { capitalise, shorten } from "../base/prose.ts";
import { clip, clipAtWord, oneLine } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import type { SessionEvent } from "../sessions/session.ts";
import { type Gist, gistOf } from "./gist.ts";

const MAX_TITLE_CHARS = 300;
const MAX_FALLBACK_CHARS = 60;
/** A request that comes later than this is no longer what the session was opened for. */
const MAX_OPENING_PROMPTS = 8;
const UNTITLED = "Untitled Session";
const URL = /https?:\/\/([^/\s]+)[^\s,)]*/g;
const TRACKED_ITEM = /\/(pull|issues)\/(\d+)/;
/** Those of a path, but not of a short route such as `/api/orders`. */
const FOLDERS = /(?<=^|\s)(?!\/[\w-]+\/[\w:-]+(?:\s|$))(?:[\w.~-]*\/[\w./-]*\/|[\w-]+\/(?=[\w-]+\.\w))(?=\S)/g;
const LONG_ASIDE = / \([^()]{12,}\)/g;
const COMMAND_NAME = /^[/$](?:[\w-]+:)*([\w-]+)/;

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
    else if (gist) return fit(inWords(gist));
  }
  if (command) return fit(/^[/$][\w:-]+$/.test(command) ? `${spellOut(command)} command` : `Run ${command}`);
  const [first = ""] = opening.filter((prompt) => !/^\[(?:Image|Document)[^\]]*\]$/.test(prompt));
  return clipAtWord(oneLine(redact(first)), MAX_FALLBACK_CHARS) || UNTITLED;
}

function inWords({ form, text }: Gist): string {
  if (form === "goal") return `Goal: ${text}`;
  return form === "workflow" ? spellOut(text) : text.replace(/^help with /i, "").replace(/^not /, "do not ");
}

/** `/tools:review-pr 12` is "review PR 12". */
function spellOut(command: string): string {
  return command.replace(COMMAND_NAME, (_, name: string) => name.replace(/[-_]/g, " ").replace(/\bpr\b/, "PR"));
}

function fit(text: string): string {
  const plain = text.replaceAll("`", "").replace(URL, nameUrl);
  const compact = plain.length <= MAX_FALLBACK_CHARS ? plain : plain.replace(FOLDERS, "").replace(LONG_ASIDE, "");
  return capitalise(shorten(compact, MAX_FALLBACK_CHARS));
}

function nameUrl(url: string, host: string): string {
  const [, kind, number] = TRACKED_ITEM.exec(url) ?? [];
  return kind ? `${kind === "pull" ? "PR" : "issue"} ${number}` : host;
}

/** Whether the session had this title at some earlier prompt, or in the first release, which took the first words. */
export function isFallbackOf(title: string, opening: readonly string[]): boolean {
  const earlier = opening.map((_, index) => titleOf(undefined, opening.slice(0, index + 1), (text) => text).title);
  return [UNTITLED, ...earlier, clipAtWord(oneLine(opening[0] ?? ""), MAX_FALLBACK_CHARS)].includes(title);
}
