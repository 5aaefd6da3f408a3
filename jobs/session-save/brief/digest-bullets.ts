// The default brief. Every clause counts or quotes something in the transcript; nothing is inferred.

import path from "node:path";
import { isWithin } from "../../../src/base/paths.ts";
import { clipAtWord, listOf, oneLine, plural } from "../../../src/base/text.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import type { SessionFacts } from "../../../src/sessions/session.ts";
import { codeSpan, inertLine } from "../../../src/vault/inert.ts";
import { MAX_BULLETS } from "./bullets.ts";
import { commitSubjectIn } from "./commands.ts";
import type { DigestState } from "./digest.ts";

/** `digest` is settled. */
export function renderDigest(digest: DigestState, facts: SessionFacts, redact: Redact): string[] {
  const [first, ...later] = digest.requests.map(({ text }) => text);
  const opening = first && `Started with ${quote(first, 160)}`;
  const sequel = later.length > 0 && `on to ${listOf(later.slice(-2).map((text) => quote(text, 100)))}`;
  const cwd = facts.cwd && redact(facts.cwd);
  const work = [describeFiles(digest, cwd), describeCommands(digest)].filter(Boolean);
  const close = [describeEnding(digest, facts), describeOpenItems(digest)].filter(Boolean);

  const room = MAX_BULLETS - work.length - close.length;
  const asked =
    room > 1 ? [opening, sequel && `Went ${sequel}`] : [sequel ? `${opening}, and went ${sequel}` : opening];
  const research = room > asked.filter(Boolean).length && describeResearch(digest);
  return [...asked, research, ...work, ...close].flatMap((sentence) =>
    sentence ? (/[.?!…]”$/.test(sentence) ? sentence : `${sentence}.`) : [],
  );
}

function describeFiles({ files }: DigestState, cwd: string | undefined): string | undefined {
  if (files.length === 0) return undefined;
  const shorten = (file: string) =>
    cwd && path.isAbsolute(file) && isWithin(cwd, file) ? path.relative(cwd, file) : file;
  const names = mostUsed(files, 4).map((file) => code(shorten(file), 100));
  const rest = files.length - names.length;
  return `Changed ${listOf(rest > 0 ? [...names, plural(rest, "more file")] : names)}`;
}

function describeCommands({ counts, firstCommands, programs, commits }: DigestState): string | undefined {
  if (counts.commands === 0) return undefined;
  const isFew = counts.commands <= 3 && counts.commits === 0;
  const names = mostUsed(programs, 3).map((name) => code(name, 24));
  const kinds = names.length === 0 ? "" : ` with ${listOf(programs.length > 3 ? [...names, "others"] : names)}`;
  const ran = isFew
    ? listOf([...new Set(firstCommands)].map((command) => code(command, 60)))
    : plural(counts.commands, "command") + kinds;
  const failed = counts.failed === 0 ? "" : counts.commands === 1 ? ", which failed" : ` (${counts.failed} failed)`;
  if (counts.commits === 0) return `Ran ${ran}${failed}`;

  const subjects = commits.flatMap((command) => commitSubjectIn(command) || []).slice(-2);
  const quoted = listOf(subjects.map((subject) => quote(subject, 80)));
  const all = plural(counts.commits, "commit");
  const made =
    subjects.length === counts.commits ? `committed ${quoted}` : `made ${all}${quoted && `, among them ${quoted}`}`;
  return `Ran ${ran}${failed}, and ${made}`;
}

function describeResearch({ counts, skills }: DigestState): string | undefined {
  const clauses = [
    counts.reads > 0 && `read or searched files ${times(counts.reads)}`,
    counts.web > 0 && `went to the web ${times(counts.web)}`,
    counts.workers > 0 && `delegated to ${plural(counts.workers, "worker")}`,
    skills.length > 0 &&
      `used ${skills.length === 1 ? "the skill" : "the skills"} ${listOf(mostUsed(skills, 3).map((name) => code(name, 40)))}`,
  ];
  return (
    listOf(clauses.filter((clause) => clause !== false)).replace(/^./, (letter) => letter.toUpperCase()) || undefined
  );
}

function describeEnding({ outcome, error, reply, pending }: DigestState, facts: SessionFacts): string {
  if (outcome === "error") return `Stopped on an API error${error ? `: ${quote(firstSentences(error, 0), 140)}` : ""}`;
  if (outcome === "aborted") return "Was interrupted during the last turn";
  const call = facts.turnOpen ? pending.at(-1) : undefined;
  if (call) return `Was last waiting on ${code(call.command ?? call.name, 60)}, which had given no result`;
  if (reply === undefined) return "Had no reply to the last prompt";
  return `${facts.turnOpen ? "Was still at work after" : "Ended with"} ${quote(firstSentences(reply, 60) || reply, 200)}`;
}

function describeOpenItems({ todo, failingChecks, reply = "", outcome }: DigestState): string | undefined {
  const closing = outcome === "aborted" ? undefined : sentencesOf(reply).at(-1);
  const question = closing?.endsWith("?") && !firstSentences(reply, 60).includes(closing) ? closing : undefined;
  const items = [
    ...todo.slice(0, 2).map((item) => quote(item, 80)),
    ...(todo.length > 2 ? [plural(todo.length - 2, "more to-do item")] : []),
    ...failingChecks.slice(-2).map((command) => `${code(command, 60)} failing`),
    ...(question ? [`the question ${quote(question, 140)}`] : []),
  ];
  return items.length > 0 ? `Left open: ${listOf(items)}` : undefined;
}

/** The prose of a message, without its code, tables and headings. */
function sentencesOf(markdown: string): string[] {
  const prose = markdown.split(/^ *(?:```|~~~).*$/m).filter((_, index) => index % 2 === 0);
  const lines = prose
    .flatMap((part) => part.split("\n"))
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^ *[#|]/.test(line));
  return lines.flatMap((line) =>
    line
      .replace(/^ *([-*>]|\d+\.) +|\*\*/g, "")
      .trim()
      .split(/(?<=[.?!]) +/),
  );
}

/** As many as reach `minChars`, so that "Done!" does not stand alone. */
function firstSentences(markdown: string, minChars: number): string {
  let text = "";
  for (const sentence of sentencesOf(markdown)) {
    if (text.length > minChars) break;
    text = text ? `${text}${/[.?!:。]$/.test(text) ? "" : ";"} ${sentence}` : sentence;
  }
  return text.replace(/:$/, "");
}

function mostUsed(tallies: [string, number][], count: number): string[] {
  return tallies
    .toSorted(([, a], [, b]) => b - a)
    .slice(0, count)
    .map(([name]) => name);
}

/** A code span that the cut left open would pair up with the next one in the bullet. */
function quote(text: string, limit: number): string {
  const cut = clipAtWord(oneLine(text), limit);
  const isPaired = !cut.includes("``") && !cut.includes("\\`") && cut.split("`").length % 2 === 1;
  return inertLine(`“${isPaired ? cut : cut.replaceAll("`", "")}”`);
}

const code = (text: string, limit: number) => codeSpan(clipAtWord(oneLine(text), limit));
const times = (count: number) => (count === 1 ? "once" : `${count} times`);
