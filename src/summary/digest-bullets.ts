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
  const [first, ...later] = work.asked;
  const isOnlyError = first?.isError && first.parts.length === 1;
  const names = work.files.slice(0, MAX_NAMED).map((name) => codeSpan(clip(name, ITEM_CHARS)));
  const items = work.open.slice(0, MAX_NAMED).map((item) => quote(item, ASIDE_CHARS));
  const files = listSome(names, work.files.length, "file");
  const open = listSome(items, work.open.length, "item");
  const said = work.outcomes.map((one) => quoteAll(one, SENTENCE_CHARS)).join(" Later: ");
  const delivered = [describeCommits(work), describePullRequests(work, facts)];
  // Where nothing that was said tells the result, what was committed does.
  const isDelivery = said === "" && work.commits.length > 0;
  const result = isDelivery ? inOneSentence(delivered) : said;
  const stop = work.stop && STOPS[work.stop] + (work.error ? `: ${quote(work.error, ASIDE_CHARS)}` : "");
  const bullets = [
    first && `Asked${isOnlyError ? " about" : ""}: ${quoteRequest(first, SENTENCE_CHARS)}`,
    later.length > 0 && `Then asked: ${listOf(later.map((one) => quoteRequest(one, ASIDE_CHARS)))}`,
    result && RESULT_LABEL + result,
    inOneSentence([files && `changed ${files}`, ...(isDelivery ? [] : delivered)]),
    inOneSentence([describeChecks(work), stop, open && `left open: ${open}`]),
  ].flatMap((text) => (text ? inertLine(text) : []));
  return bullets.length > 0 ? bullets : ["Nothing was asked or changed."];
}

/** The first commit is mostly the work itself, and later ones its repairs. A pull request's title stands for all. */
function describeCommits({ commits, pullRequest }: Work): string | undefined {
  if (commits.length === 0) return undefined;
  const named = pullRequest?.title ? [] : commits.slice(0, commits.length > 2 ? 1 : 2);
  const subjects = named.flatMap(({ subject }) => (subject ? quote(subject, ITEM_CHARS) : []));
  if (subjects.length === commits.length) return `committed ${listOf(subjects)}`;
  return `made ${plural(commits.length, "commit")}${subjects.length > 0 ? `, among them ${subjects[0]}` : ""}`;
}

function describePullRequests({ pullRequest }: Work, { pullRequests = [] }: SessionFacts): string | undefined {
  const known = pullRequests.length === 0 && pullRequest?.number ? [pullRequest.number] : pullRequests;
  const isMany = known.length > 1;
  const named = `pull request${isMany ? "s" : ""} ${listOf(known.map((number) => `#${number}`))}`;
  if (!pullRequest) return known.length > 0 ? `worked on ${named}` : undefined;
  const title = pullRequest.title && `, ${isMany ? "among them " : ""}${quote(pullRequest.title, ITEM_CHARS)}`;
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

function quoteRequest({ parts: [sentence = "", ...items], isCommand, isGoal }: Request, limit: number): string {
  return quoteAll([isCommand ? sentence : capitalise(sentence), ...items], limit) + (isGoal ? " (as a goal)" : "");
}

function quoteAll([sentence = "", ...items]: string[], limit: number): string {
  return `${quote(sentence, limit)} ${items.map((item) => quote(item, items.length > 1 ? ITEM_CHARS : limit)).join(", ")}`.trim();
}

/** A cut always shows. A code span that it left open would pair up with the next one in the bullet. */
function quote(said: string, limit: number): string {
  const whole = oneLine(said);
  const cut = whole.length > limit ? shorten(whole, limit).replace(/…?$/, "…") : whole;
  const isPaired = !cut.includes("``") && !cut.includes("\\`") && cut.split("`").length % 2 === 1;
  return `“${isPaired ? cut : cut.replaceAll("`", "")}”`;
}
