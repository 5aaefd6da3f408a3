import path from "node:path";
import { capitalise, shorten } from "../base/prose.ts";
import { clip, oneLine } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import { isHandOverTitle } from "../sessions/hand-over.ts";
import { isTrunk } from "../sessions/project.ts";
import type { SessionFacts } from "../sessions/session.ts";
import type { DigestState } from "./digest.ts";
import { type Request, requestIn } from "./request.ts";
import { leansOnContext, substanceOf } from "./substance.ts";

const MAX_TITLE_CHARS = 300;
/** Past this, what was typed without a full stop is several sentences. */
const MAX_SENTENCE_CHARS = 120;
/** Where a long sentence runs on into another, unless it has only led up to the request so far. */
const RUN_ON =
  /^(?=.{80})(?!(?:if|when|after|before|since|as|in|on|for|I|we|it|there|the|this|(?:\w+ a )?look)\b)(.+?), (?:and then|then|also|(?:can|could) (?:you|we)|I|make sure)\b/i;
const UNTITLED = "Untitled Session";
/** Stands between a vague request and what it turned out to be about. */
const ABOUT = " – ";
/** As in "Fix issue 181", which its author will know again. */
const NUMBERED = /\p{L} #?\d/u;
const ONLY_ATTACHMENT = /^\[(?:Image|Document)[^\]]*\]$/;
const URL = /https?:\/\/([^/\s]+)[^\s,)]*/g;
const TRACKED_ITEM = /\/(pull|issues)\/(\d+)/;
const MARKS = /`|(?<=^|[\s(])@(?=[\w.~-]*[./]\w)|[.:!。]+$/g;
const WISH =
  /^(?:let'?s|help me(?: to| with)?|(?:I|we)(?:'d like| would like| want| need) (?:to|(?:your )?help with)) /i;

export interface Title {
  title: string;
  /** Neither the user nor the client gave it one. */
  isFallbackTitle: boolean;
}

type Clues = Pick<DigestState, "opening" | "commits" | "files">;

/** The title that a session has in its note and in every command. */
export function titleOf(facts: Pick<SessionFacts, "title" | "branch">, clues: Clues, redact: Redact): Title {
  const own = isHandOverTitle(facts.title) ? "" : oneLine(redact(facts.title ?? ""));
  const title = clip(own || fallbackTitle(facts.branch, clues, redact), MAX_TITLE_CHARS);
  // Through UTF-8 and back, as the file will go: half an emoji does not survive that.
  return { title: Buffer.from(title).toString(), isFallbackTitle: own === "" };
}

/** The first request. If that says nothing alone, the work says what it meant, or else a later request does. */
function fallbackTitle(branch: string | undefined, clues: Clues, redact: Redact): string {
  let first: Request | undefined;
  let command: Request | undefined;
  for (const prompt of clues.opening) {
    const request = requestIn(redact(prompt));
    if (request?.isCommand && !request.parts[0]?.match(/^[/$]\S+ /)) command ??= request;
    else if (request && !request.isVague && !request.isError) return inWords(request);
    else first ??= request;
    if (first && (first.isError || subjectOf(branch, clues) || NUMBERED.test(first.parts.join(" ")))) break;
  }
  const request = first ?? command;
  const said = request ? "" : (clues.opening.find((prompt) => !ONLY_ATTACHMENT.test(prompt)) ?? "");
  const words = request ? inWords(request) : shorten(oneLine(redact(said)), MAX_SENTENCE_CHARS);
  const subject = oneLine(redact(subjectOf(branch, clues) ?? ""));
  // Beside its subject, a long request that names nothing needs only its first order.
  const lead = subject && request?.isVague ? words.replace(/(?<=.{15})(?=.{40}),? and .*/, "") : words;
  return [lead, subject].filter(Boolean).join(ABOUT) || UNTITLED;
}

function subjectOf(branch: string | undefined, { commits, files }: Clues): string | undefined {
  const [mainFile] = files.toSorted((a, b) => b[1] - a[1])[0] ?? [];
  const commit = commits.find(({ subject }) => substanceOf(subject) > 0);
  return commit?.subject ?? (branch && !isTrunk(branch) ? branch : mainFile && path.basename(mainFile));
}

function inWords({ parts, isCommand, isGoal, isError }: Request): string {
  const plain = (text: string) => text.replace(URL, nameUrl).replace(MARKS, "");
  const [sentence = "", ...items] = (isError ? parts.slice(-1) : parts).map(plain);
  const head = isCommand ? spellOut(sentence).replace("PR PR", "PR") : sentence.replace(WISH, "");
  const clause = RUN_ON.exec(head)?.[1] ?? "";
  const opening = substanceOf(clause) > 0 && !leansOnContext(clause) ? clause : head;
  const whole = items.length > 0 ? `${head.replace(/\?$/, "")}: ${items.join("; ")}` : opening;
  // It may lose its last clauses, but never half of one.
  const clauses = shorten(whole, MAX_SENTENCE_CHARS);
  const title = clauses.endsWith("…") ? shorten(whole, 2 * MAX_SENTENCE_CHARS) : clauses;
  return isGoal ? `Goal: ${title}` : capitalise(title);
}

/** `/tools:review-pr 12` is "review PR 12". */
function spellOut(command: string): string {
  const [, name, args] = /^[/$](?:[\w-]+:)*([\w-]+)(.*)/.exec(command) ?? [];
  return name ? name.replace(/[-_]/g, " ").replace(/\bpr\b/, "PR") + args : `Run ${command}`;
}

function nameUrl(url: string, host: string): string {
  const [, kind, number] = TRACKED_ITEM.exec(url) ?? [];
  return kind ? `${kind === "pull" ? "PR" : "issue"} ${number}` : host;
}

/** Whether some release could have made this title from these prompts: they hold its words, in that order. */
export function isFallbackOf(title: string, opening: readonly string[], redact: Redact): boolean {
  const said = opening.map(redact).join(" ").toLowerCase();
  const [request = ""] = title.toLowerCase().split(ABOUT);
  const words = request.replace(/^(?:run|do) |\bpr\b| command$/g, "").split(/[\s!-/:-@…]+/);
  return title === UNTITLED || words.reduce((at, word) => (at < 0 ? at : said.indexOf(word, at)), 0) >= 0;
}
