// The default brief. Every clause quotes or counts something in the transcript; nothing is inferred.

import path from "node:path";
import { fromRoot } from "../../../src/base/paths.ts";
import { capitalise, proseLines, shorten } from "../../../src/base/prose.ts";
import { clip, clipAtWord, listOf, oneLine, plural } from "../../../src/base/text.ts";
import type { Gist } from "../../../src/catalog/gist.ts";
import { gistOf, planHeading, tellsOfTrouble } from "../../../src/catalog/gist.ts";
import { projectOf } from "../../../src/catalog/project.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import type { SessionFacts } from "../../../src/sessions/session.ts";
import { codeSpan, inertLine } from "../../../src/vault/inert.ts";
import { MAX_BULLETS } from "./bullets.ts";
import { commitSubjectIn, pullRequestIn } from "./commands.ts";
import type { DigestState, Exchange } from "./digest.ts";
import { closingQuestionIn, lowerFirst, outcomeIn } from "./outcome.ts";

const MAX_FILES_NAMED = 3;
const MAX_LATER_REQUESTS = 2;

type Asked = Exchange & { gist: Gist };

/** `digest` is settled. The bullets are in the order of the story: asked, came of it, changed, checked, left open. */
export function renderDigest(digest: DigestState, facts: SessionFacts, redact: Redact): string[] {
  const asked = digest.requests.flatMap((request) => {
    const gist = gistOf(request.prompt);
    return gist ? { ...request, gist } : [];
  });
  const [first = asked[0], ...later] = asked.filter(({ gist }) => gist.form !== "command");
  const opening = first
    ? describeRequest(first.gist) + (first.isRewound ? ", in a turn that was later rewound" : "")
    : describeFirstWords(digest);
  // A commit is told among the changes.
  const sequel = describeSequel(
    later.filter(({ gist }) => digest.commitCount === 0 || !/^commit\b.{0,20}$/.test(gist.text)),
  );
  const [earlier, outcome] = describeOutcomes(digest, facts);
  const changes = joinClauses([
    describeFiles(digest, facts, redact),
    describeCommits(digest),
    describePullRequests(digest, facts),
  ]);
  const state = joinClauses([describeChecks(digest), describeStop(digest, facts, outcome), describeOpenItems(digest)]);
  const needed = [opening, sequel, outcome, changes, state].filter(Boolean).length;
  const outcomes =
    needed < MAX_BULLETS
      ? [earlier, outcome]
      : [joinClauses([earlier && shorten(earlier, 110), outcome && lowerFirst(outcome)])];
  return [opening, sequel, ...outcomes, changes, state].flatMap((text) =>
    text ? inertLine(/[.?!…。？！]”?$/.test(text) ? text : `${text}.`) : [],
  );
}

/** What came of the session, in one plain sentence. */
export function outcomeOf(digest: DigestState, facts: SessionFacts): string | undefined {
  const [, outcome] = describeOutcomes(digest, facts);
  return outcome ?? joinClauses([describeStop(digest, facts, outcome)]);
}

function describeRequest({ form, text }: Gist, limit = 160): string {
  const words = fit(text, limit);
  if (form === "task") return `Asked to ${fit(withoutAsides(text), limit)}`;
  if (form === "topic") return `Asked for ${/^\w+ing /.test(words) ? "help with " : ""}${words}`;
  if (form === "plan") return `Asked to carry out “${words}”`;
  if (form === "command") return `Ran ${codeSpan(clipAtWord(text, 80))}`;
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

/** The later requests that led to the most work. A remark counts only if the agent acted on it, and one quotation is enough. */
function describeSequel(later: Asked[]): string | undefined {
  const rank = ({ gist, weight }: Asked) => (gist.form === "remark" ? weight / 4 : weight + 1);
  const main = later
    .filter((request) => rank(request) >= 1)
    .sort((a, b) => rank(b) - rank(a))
    .filter(({ gist }, index) => index === 0 || !/question|remark/.test(gist.form))
    .slice(0, MAX_LATER_REQUESTS);
  const clauses = main
    .sort((a, b) => a.turn - b.turn)
    .map(({ gist }) => describeRequest(gist, 100).replace(/^./, (letter) => letter.toLowerCase()));
  const joined = clauses.map((clause, index) =>
    index > 0 && clauses[0]?.startsWith("asked") ? clause.replace(/^asked /, "") : clause,
  );
  return joined.length > 0 ? `Then ${joined.join(", and ")}` : undefined;
}

/** The last outcome, and before it that of the weightiest request if that is another. */
function describeOutcomes({ requests, recap }: DigestState, facts: SessionFacts): [earlier?: string, last?: string] {
  if (recap) return [undefined, fit(oneLine(recap), 280)];
  const told = requests.flatMap(({ reply, plan, weight }, index) => {
    // While a turn goes on, the agent's last words are only what it is about to do.
    const said = reply && !(facts.turnOpen && index === requests.length - 1) ? outcomeIn(reply) : undefined;
    const planned = plan && planHeading(proseLines(plan));
    const text = said ?? (plan && (planned ? `Planned “${planned}”` : "Proposed a plan"));
    return text ? { text: fit(text, 180), weight } : [];
  });
  const last = told.pop();
  const [weightiest] = told.sort((a, b) => b.weight - a.weight);
  return [weightiest && weightiest.weight > 2 * (last?.weight ?? 0) ? weightiest.text : undefined, last?.text];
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

function describeCommits({ commits, commitCount }: DigestState): string | undefined {
  const subjects = commits
    .flatMap((command) => commitSubjectIn(command) || [])
    .slice(-2)
    .map((subject) => `“${fit(subject, 72)}”`);
  if (commitCount === 0) return undefined;
  if (subjects.length === commitCount) return `committed ${listOf(subjects)}`;
  return `made ${plural(commitCount, "commit")}${subjects.length > 0 ? `, among them ${subjects.at(-1)}` : ""}`;
}

function describePullRequests({ pullRequest }: DigestState, { pullRequests = [] }: SessionFacts): string | undefined {
  const title = pullRequest && pullRequestIn(pullRequest);
  const numbers = listOf(pullRequests.map((number) => `#${number}`));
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
  return clauses.join(", but ") || undefined;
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
