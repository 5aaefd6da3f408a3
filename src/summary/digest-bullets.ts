// The default brief. Every clause quotes or counts something in the transcript; nothing is inferred.

import path from "node:path";
import { fromRoot } from "../base/paths.ts";
import { capitalise, proseLines, shorten } from "../base/prose.ts";
import { clip, clipAtWord, listOf, oneLine, plural } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import { projectOf } from "../sessions/project.ts";
import type { SessionFacts } from "../sessions/session.ts";
import { codeSpan, inertLine } from "../vault/inert.ts";
import { MAX_BULLETS } from "./bullets.ts";
import { commitSubjectsOf, type DigestState, type Exchange } from "./digest.ts";
import { planHeading } from "./gist/plan.ts";
import { type Gist, gistOf, tellsOfTrouble } from "./gist.ts";
import { closingQuestionIn, lowerFirst, outcomeIn } from "./outcome.ts";

const MAX_FILES_NAMED = 3;
const MAX_LATER_REQUESTS = 2;

const CHORE = /^\/?(?:commit|push|(?:create|open|make) (?:an? |the )?(?:pr|pull request|(?:\w+ )?commit))\b.{0,30}$/i;

type Asked = Exchange & { gist: Gist };
type Outcome = { text: string; weight: number };

/** `digest` is settled. The bullets are in the order of the story: asked, came of it, changed, checked, left open. */
export function renderDigest(digest: DigestState, facts: SessionFacts, redact: Redact): string[] {
  const main = mainRequestsOf(digest);
  const [first, ...later] = main;
  const opening = first
    ? describeRequest(first.gist) + (first.isRewound ? ", in a turn that was later rewound" : "")
    : describeFirstWords(digest);
  const sequel = describeSequel(later);
  const { earlier, last } = findOutcomes(digest, facts, main);
  const outcome = last?.text;
  const changes = joinClauses([
    describeFiles(digest, facts, redact),
    describeCommits(digest),
    describePullRequests(digest, facts),
  ]);
  const state = joinClauses([describeChecks(digest), describeStop(digest, facts, outcome), describeOpenItems(digest)]);
  const needed = [opening, sequel, outcome, changes, state].filter(Boolean).length;
  const outcomes = needed < MAX_BULLETS ? [earlier?.text, outcome] : [inOneBullet(earlier, last)];
  return [opening, sequel, ...outcomes, changes, state].flatMap((text) =>
    text ? inertLine(/[.?!…。？！]”?$/.test(text) ? text : `${text}.`) : [],
  );
}

/** What came of the session, in one plain sentence. */
export function outcomeOf(digest: DigestState, facts: SessionFacts): string | undefined {
  const outcome = findOutcomes(digest, facts, mainRequestsOf(digest)).last?.text;
  return outcome ?? joinClauses([describeStop(digest, facts, outcome)]);
}

/** The first request, and the later ones that led to the most work, in order. */
function mainRequestsOf(digest: DigestState): Asked[] {
  const asked = digest.requests.flatMap((request) => {
    const gist = gistOf(request.prompt);
    return gist ? { ...request, gist } : [];
  });
  const [first = asked[0], ...later] = asked.filter(({ gist }) => gist.form !== "command");
  // A remark counts only if the agent acted on it, and one quotation is enough.
  const rank = ({ gist, weight, isMidTurn }: Asked) =>
    gist.form === "remark" ? weight / 4 : (isMidTurn ? weight / 4 : weight) + 1;
  const weightiest = later
    .filter((request) => rank(request) >= 1 && !isChore(request, digest))
    .sort((a, b) => rank(b) - rank(a))
    .filter(({ gist }, index) => index === 0 || (gist.form !== "question" && gist.form !== "remark"))
    .slice(0, MAX_LATER_REQUESTS);
  return first ? [first, ...weightiest.sort((a, b) => a.turn - b.turn)] : [];
}

/** A commit or pull request is told among the changes. */
function isChore({ prompt }: Exchange, { commits, pullRequest }: DigestState): boolean {
  return (commits.length > 0 || pullRequest !== undefined) && CHORE.test(gistOf(prompt)?.text ?? "");
}

function describeRequest({ form, text }: Gist, limit = 160): string {
  const words = fit(text, limit);
  if (form === "task") return `Asked to ${fit(withoutAsides(text), limit)}`;
  if (form === "topic") return `Asked for ${/^\w+ing /.test(words) ? "help with " : ""}${words}`;
  if (form === "plan") return `Asked to carry out “${words}”`;
  if (form === "goal") return `Asked to reach the goal “${words}”`;
  if (form === "inquiry") return `Asked ${words}`;
  if (form === "command" || form === "workflow") return `Ran ${codeSpan(clipAtWord(text, 80))}`;
  if (form === "question") return `Asked “${words}”`;
  return `${tellsOfTrouble(text) ? "Reported" : "Said"} “${words}”`;
}

/** "Asked to" cannot go on in the first person. */
function withoutAsides(task: string): string {
  return task.replace(/^(show|give) (?:me|us) /, "$1 ").replace(/(?<=.{25}), I(?:'\w+)? .*/, "");
}

function describeFirstWords({ opening: [first] }: DigestState): string | undefined {
  return first && `Started with “${fit(oneLine(first), 80)}”`;
}

function describeSequel(later: Asked[]): string | undefined {
  const clauses = later.map(({ gist }) => describeRequest(gist, 100).replace(/^./, (letter) => letter.toLowerCase()));
  const joined = clauses.map((clause, index) =>
    index > 0 && clauses[0]?.startsWith("asked") ? clause.replace(/^asked /, "") : clause,
  );
  return joined.length > 0 ? `Then ${joined.join(", and ")}` : undefined;
}

/** The last outcome, and before it that of the weightiest other request. */
function findOutcomes(digest: DigestState, facts: SessionFacts, main: Asked[]): { earlier?: Outcome; last?: Outcome } {
  const { requests, recap } = digest;
  if (recap) return { last: { text: fit(recap, 280), weight: 0 } };
  const firstOutcomeOf = (candidates: Exchange[]) => {
    for (const request of candidates) {
      // While a turn goes on, the agent's last words are only what it is about to do.
      const text = describeAnswer(facts.turnOpen && request === requests.at(-1) ? { plan: request.plan } : request);
      if (text) return { ...request, text: fit(text, 180) };
    }
    return undefined;
  };
  // The answer to a passing question makes no sense without the question.
  const isAside = (request: Exchange) =>
    isChore(request, digest) || (request.weight === 0 && !main.some(({ turn }) => turn === request.turn));
  for (const told of [requests.filter((request) => !isAside(request)), requests]) {
    const last = firstOutcomeOf(told.toReversed());
    if (!last) continue;
    const weighty = told.filter(({ turn, weight }) => turn < last.turn && weight > last.weight / 2);
    return { earlier: firstOutcomeOf(weighty.sort((a, b) => b.weight - a.weight)), last };
  }
  return {};
}

/** Where there is room for one bullet, the earlier outcome gets in only if it was most of the work. */
function inOneBullet(earlier: Outcome | undefined, last: Outcome | undefined): string | undefined {
  if (!earlier || !last || earlier.weight <= 2 * last.weight) return last?.text;
  return `${fit(earlier.text, 110)}; ${lowerFirst(fit(last.text, 130))}`;
}

function describeAnswer({ reply, plan }: Pick<Exchange, "reply" | "plan">): string | undefined {
  const said = reply && outcomeIn(reply);
  if (said || !plan) return said;
  const heading = planHeading(proseLines(plan));
  return heading ? `Planned “${heading}”` : "Proposed a plan";
}

function describeFiles({ files }: DigestState, facts: SessionFacts, redact: Redact): string | undefined {
  const root = redact(projectOf(facts)?.root ?? "/");
  const named = files.map(([file, count]) => ({ name: fromRoot(file, root), count }));
  const inside = named.filter(({ name }) => !path.isAbsolute(name));
  const changed = (inside.length > 0 ? inside : named).sort((a, b) => b.count - a.count);
  const names = changed.slice(0, MAX_FILES_NAMED).map(({ name }) => codeSpan(clip(name, 100)));
  const rest = changed.length - names.length;
  return names.length > 0 ? `changed ${listOf(rest > 0 ? [...names, plural(rest, "more file")] : names)}` : undefined;
}

function describeCommits(digest: DigestState): string | undefined {
  const commitCount = digest.commits.length;
  const subjects = commitSubjectsOf(digest)
    .slice(-2)
    .map((subject) => `“${fit(subject, 72)}”`);
  if (commitCount === 0) return undefined;
  if (subjects.length === commitCount) return `committed ${listOf(subjects)}`;
  return `made ${plural(commitCount, "commit")}${subjects.length > 0 ? `, among them ${subjects.at(-1)}` : ""}`;
}

function describePullRequests({ pullRequest }: DigestState, { pullRequests = [] }: SessionFacts): string | undefined {
  const title = pullRequest?.title;
  const known = pullRequests.length === 0 && pullRequest?.number ? [pullRequest.number] : pullRequests;
  const numbers = listOf(known.map((number) => `#${number}`));
  if (pullRequest === undefined) return numbers ? `worked on pull request ${numbers}` : undefined;
  return [numbers ? `opened pull request ${numbers}` : "opened a pull request", title && `“${fit(title, 72)}”`]
    .filter(Boolean)
    .join(", ");
}

function describeChecks({ checks }: DigestState): string | undefined {
  const clauses = [true, false].flatMap((result) => {
    const names = checks.filter(({ passed }) => passed === result).map(({ name }) => codeSpan(name));
    return names.length > 0
      ? `the last ${listOf(names)} ${names.length > 1 ? "runs" : "run"} ${result ? "passed" : "failed"}`
      : [];
  });
  const failures = checks.filter(({ passed }) => passed === false);
  const isStale = failures.length > 0 && failures.every((check) => check.isStale);
  return clauses.join(", but ") + (isStale ? ", before further edits" : "") || undefined;
}

function describeStop(
  { ending, error, question }: DigestState,
  facts: SessionFacts,
  outcome: string | undefined,
): string | undefined {
  if (ending === "error") return `stopped on an API error${error ? `: “${fit(oneLine(error), 120)}”` : ""}`;
  if (ending === "aborted") return "the last turn was interrupted";
  if (ending === "unanswered") return "the last prompt had no reply";
  if (facts.turnOpen && !question && ending !== "thanked") return "the last turn had not finished";
  return outcome || question ? undefined : "the agent reported no result";
}

function describeOpenItems({ todo, question, requests, ending }: DigestState): string | undefined {
  const reply = ending === "unanswered" || ending === "thanked" ? undefined : requests.at(-1)?.reply;
  const asked = question?.split("\n", 1)[0] ?? (reply && closingQuestionIn(reply));
  const items = [
    ...todo.slice(0, 2).map((item) => `“${fit(item, 70)}”`),
    ...(todo.length > 2 ? [plural(todo.length - 2, "more to-do item")] : []),
    ...(asked ? [`the question “${fit(asked, 120)}”`] : []),
  ];
  return items.length > 0 ? `left open: ${listOf(items)}` : undefined;
}

function joinClauses(clauses: (string | undefined)[]): string | undefined {
  return capitalise(clauses.filter(Boolean).join("; ")) || undefined;
}

/** A code span that the cut left open would pair up with the next one in the bullet. */
function fit(text: string, limit: number): string {
  const cut = shorten(oneLine(text), limit);
  const isPaired = !cut.includes("``") && !cut.includes("\\`") && cut.split("`").length % 2 === 1;
  return isPaired ? cut : cut.replaceAll("`", "");
}
