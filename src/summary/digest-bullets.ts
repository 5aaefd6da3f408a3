// The default brief. Every clause quotes or counts something in the transcript; nothing is rephrased or inferred.

import { capitalise, shorten } from "../base/prose.ts";
import { clip, listOf, listSome, oneLine, plural } from "../base/text.ts";
import type { SessionFacts } from "../sessions/session.ts";
import { codeSpan, inertLine } from "../vault/inert.ts";
import type { Request } from "./request.ts";
import type { Work } from "./work.ts";

const MAX_NAMED = 3;
const SENTENCE_CHARS = 300;
const ASIDE_CHARS = 200;
const ITEM_CHARS = 100;
const MINOR_COMMIT = /^.{0,30}\b(?:doc(?:s|ument)?|tests?|cover(?:age)?|chore|wip|simplify|tidy|lint|typo|review)\b/i;
export const RESULT_LABEL = "Result: ";
export const STOPS = {
  error: "stopped on an API error",
  aborted: "the last turn was interrupted",
  unanswered: "the last prompt had no reply",
  unfinished: "the last turn had not finished",
  rewound: "the request was later rewound",
};

/** The bullets are in the order of the story: asked, came of it, changed, checked, left open. */
export function renderDigest(work: Work, facts: SessionFacts): string[] {
  const [first, later] = work.asked;
  const isOnlyError = first?.isError && first.parts.length === 1;
  const names = work.files.slice(0, MAX_NAMED).map((name) => codeSpan(clip(name, ITEM_CHARS)));
  const items = work.open.slice(0, MAX_NAMED).map((item) => quote(item, ASIDE_CHARS));
  const files = listSome(names, work.files.length, "file");
  const open = listSome(items, work.open.length, "item");
  const said = work.outcomes.map(quoteAll).join(" Later: ");
  // Where nothing that was said tells the result, what was committed does.
  const isDelivery = said === "" && work.commits.length > 0;
  const delivered = [describeCommits(work, facts, isDelivery ? MAX_NAMED : 2), describePullRequests(work, facts)];
  const result = isDelivery ? inOneSentence(delivered) : said;
  const stop = work.stop && STOPS[work.stop] + (work.error ? `: ${quote(work.error, ASIDE_CHARS)}` : "");
  const bullets = [
    first && `Asked${isOnlyError ? " about" : ""}: ${quoteRequest(first)}`,
    later && `Then asked: ${quoteRequest(later)}`,
    result && RESULT_LABEL + result,
    inOneSentence([files && `changed ${files}`, ...(isDelivery ? [] : delivered)]),
    inOneSentence([describeChecks(work), stop, open && `left open: ${open}`]),
  ].flatMap((text) => (text ? inertLine(text) : []));
  return bullets.length > 0 ? bullets : ["Nothing was asked or changed."];
}

/** Names the commits that open the largest pieces of work. The title of the only pull request stands for them all. */
function describeCommits({ commits, mainCommits, pullRequest }: Work, facts: SessionFacts, limit: number): string {
  if (commits.length === 0) return "";
  const all = commits.map(({ subject }) => subject);
  const telling = all.filter((subject) => subject && (all.length <= limit || !MINOR_COMMIT.test(subject)));
  const leading = mainCommits.flatMap((start) => all.slice(start).find((one) => telling.includes(one)) ?? []);
  const best = [...new Set(telling.length > 0 ? [...leading, ...telling] : all.filter(Boolean))].slice(0, limit);
  best.sort((a, b) => all.indexOf(a) - all.indexOf(b));
  const named = pullRequest?.title && !facts.pullRequests?.[1] ? [] : best.map((one) => quote(one, ITEM_CHARS));
  if (named.length === commits.length) return `committed ${listOf(named)}`;
  return `made ${plural(commits.length, "commit")}${named.length > 0 ? `, among them ${listOf(named)}` : ""}`;
}

function describePullRequests({ pullRequest }: Work, { pullRequests = [] }: SessionFacts): string | undefined {
  const known = pullRequests.length === 0 && pullRequest?.number ? [pullRequest.number] : pullRequests;
  const numbered = `pull request${known.length > 1 ? "s" : ""} ${listOf(known.map((number) => `#${number}`))}`;
  const named = known.length > MAX_NAMED ? plural(known.length, "pull request") : numbered;
  if (!pullRequest) return known.length > 0 ? `worked on ${named}` : undefined;
  const title = pullRequest.title && `, ${known.length > 1 ? "the last " : ""}${quote(pullRequest.title, ITEM_CHARS)}`;
  return `opened ${known.length > 0 ? named : "a pull request"}${title}`;
}

function describeChecks({ checks }: Work): string {
  const clauses = [true, false].flatMap((result) => {
    const names = checks.filter(({ passed }) => passed === result).map(({ name }) => codeSpan(name));
    const runs = `${listOf(names)} ${names.length > 1 ? "runs" : "run"}`;
    return names.length > 0 ? `the last ${runs} ${result ? "passed" : "failed"}` : [];
  });
  const failures = checks.filter(({ passed }) => passed === false);
  const isStale = failures.length > 0 && failures.every((check) => check.isStale);
  return clauses.join(", but ") + (isStale ? ", before further edits" : "");
}

function inOneSentence(clauses: (string | undefined)[]): string {
  const text = capitalise(clauses.filter(Boolean).join("; "));
  return text === "" || /[.?!…。？！]”$/.test(text) ? text : `${text}.`;
}

function quoteRequest({ parts: [sentence = "", ...items], isCommand, isGoal }: Request): string {
  return quoteAll([isCommand ? sentence : capitalise(sentence), ...items]) + (isGoal ? " (as a goal)" : "");
}

/** One whole item says more than several that are cut. */
function quoteAll([sentence = "", ...items]: string[]): string {
  const shown = items.some((item) => item.length > ITEM_CHARS) ? items.slice(0, 1) : items;
  return `${quote(sentence)} ${shown.map((item) => quote(item)).join(", ")}`.trim();
}

/** A cut always shows. A code span that it left open would pair up with the next one in the bullet. */
function quote(said: string, limit = SENTENCE_CHARS): string {
  const whole = oneLine(said);
  const cut = whole.length > limit ? shorten(whole, limit).replace(/…?$/, "…") : whole;
  const isPaired = !cut.includes("``") && !cut.includes("\\`") && cut.split("`").length % 2 === 1;
  return `“${isPaired ? cut : cut.replaceAll("`", "")}”`;
}
