// What a session did, chosen from its digest. Briefs and reports both tell this.

import path from "node:path";
import { oneLine } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import { fileNamer } from "../sessions/project.ts";
import type { SessionFacts } from "../sessions/session.ts";
import { type Changes, redactChanges } from "./changes.ts";
import type { CheckRun } from "./commands.ts";
import type { DigestState, Exchange } from "./digest.ts";
import { closingQuestionIn, outcomeIn, splitRecap } from "./outcome.ts";
import { headingIn, type Request, requestIn } from "./request.ts";
import { isAbout } from "./substance.ts";

/** Agents leave a list behind when the work moves on, without ticking it off. */
const MAX_TODO_AGE_TURNS = 3;
/** The share of the main piece of work that makes another worth telling, and of all work that makes one the main. */
const WORTH_TELLING = 1 / 3;
const UNDOING = /^.{0,30}\b(?:revert|undo|roll(?: \w+)? ?back|(?:put|change|go)(?: \w+)? back)\b/i;
const CHORE = /^(?!.{0,20}\b(?:add|set up|write)\b).{0,40}\b(?:lint\w*|rebase|conflicts?)\b/i;

/** Plain JSON, all of it redacted. The texts are single lines of Markdown, neither cut nor escaped. */
export interface Work extends Pick<Changes, "commits" | "pullRequest"> {
  /** The first request, and at most one later one. */
  asked: Request[];
  /** What came of those, in their order. Empty if the commits tell that better than anything that was said. */
  outcomes: string[][];
  /** What came of the main piece of work, whether or not its request can be quoted. */
  outcome?: string[];
  /** The index of the first commit of each large piece of work, the largest first. */
  mainCommits: number[];
  /** From the project's root, the most changed first. */
  files: string[];
  /** The last run of each kind. */
  checks: CheckRun[];
  /** To-do items that are not done, and the agent's closing question or the recap's next step. */
  open: string[];
  /** Set if the last turn did not end with the agent's reply. */
  stop?: "error" | "aborted" | "unanswered" | "unfinished" | "rewound";
  error?: string;
}

/** Only the messages that it looks at are redacted, each of them whole. */
export function workOf(digest: DigestState, facts: SessionFacts, redact: Redact): Work {
  const { commits, files, pullRequest } = redactChanges({ ...digest, pending: [] }, redact);
  const stop = stopOf(digest, facts);
  // While a turn goes on, the agent's last words are only what it is about to do.
  const last = digest.exchanges.at(-1);
  const exchanges = digest.exchanges.map((one) => (stop && one === last ? { ...one, reply: undefined } : one));
  const next = nextStepOf(digest, exchanges.at(-1), redact);
  const isTodoCurrent = facts.turns - (digest.todoTurn ?? 0) <= MAX_TODO_AGE_TURNS;
  const todo = (isTodoCurrent ? digest.todo : []).map(redact).filter((item) => !/^task \d+$/.test(item));
  return {
    ...storyOf({ exchanges, redact }),
    files: nameFiles(files, fileNamer(facts, redact)),
    commits,
    mainCommits: largeAmong(exchanges).flatMap(({ commit }) => commit ?? []),
    pullRequest,
    checks: digest.checks.map((check) => ({ ...check, name: redact(check.name) })),
    open: [...todo, ...(next ? [next] : [])].map(oneLine),
    stop,
    error: digest.error && oneLine(redact(digest.error)),
  };
}

function stopOf({ ending, exchanges, question }: DigestState, facts: SessionFacts): Work["stop"] {
  if (exchanges[0]?.isRewound) return "rewound";
  if (ending === "error" || ending === "aborted" || ending === "unanswered") return ending;
  // A transcript may lack its very last row. What an agent says on the way is one paragraph, and its report is more.
  const reply = exchanges.at(-1)?.reply?.trim() ?? "";
  const hasReported = reply.includes("\n\n") && !reply.endsWith(":");
  return facts.turnOpen && !question && !hasReported && ending !== "thanked" ? "unfinished" : undefined;
}

function nextStepOf({ question }: DigestState, last: Exchange | undefined, redact: Redact): string | undefined {
  if (question) return redact(question).split("\n", 1)[0];
  if (last?.recap) return splitRecap(redact(last.recap)).next;
  return last?.reply && /[?？]/.test(last.reply.slice(-8)) ? closingQuestionIn(redact(last.reply)) : undefined;
}

type Talk = { exchanges: Exchange[]; redact: Redact };
const isCommitted = ({ commit }: Exchange) => commit !== undefined;

function storyOf(talk: Talk): Pick<Work, "asked" | "outcome" | "outcomes"> {
  const { exchanges, redact } = talk;
  const requestOf = ({ prompt }: Exchange) => requestIn(redact(prompt));
  // A command that set nothing going, such as a test run by hand, only prepares the request.
  const first = exchanges.find((one) => requestOf(one) && (one.weight > 0 || !requestOf(one)?.isCommand));
  const start = first ?? exchanges.find(requestOf) ?? exchanges[0];
  const asked = [start && requestOf(start)].filter((request) => !!request);
  const isOpening = ({ prompt }: Exchange) => prompt === start?.prompt;
  const tries = largeAmong(exchanges.filter(isOpening));
  // An answer that is given again replaces the one before it.
  const opening = exchanges.findLast((one) => tries.includes(one) && one.reply && one.edits === 0) ?? tries[0];
  if (!opening) return { asked, outcomes: [] };
  const large = largeAmong(exchanges.filter((one) => isOpening(one) || !CHORE.test(one.prompt)));
  const main = large.find(({ edits }) => edits > 0) ?? opening;
  const answer = outcomeOf(opening, main === opening, talk);
  const outcome = main === opening ? answer : outcomeOf(main, true, talk);
  const tell = (...told: (string[] | undefined)[]) => ({ asked, outcome, outcomes: told.filter((one) => !!one) });

  const said = outcome?.join(" ") ?? "";
  const answersFirst = main === opening || isAbout(said, opening.prompt, 2) || isAbout(said, opening.reply);
  // The recap of work that the opening talk led to tells of that talk too.
  if (answersFirst && main.recap && opening.edits === 0) return tell(outcome);
  // No piece of a long run of commits can stand for them all.
  const total = large.reduce((sum, { weight }) => sum + weight, 0);
  const isDiffuse = main !== opening && main.weight < total * WORTH_TELLING && large.some(isCommitted);
  const second = main === opening ? large.find((one) => !isOpening(one)) : main;
  const request = second && !isDiffuse && requestOf(second);
  if (request && isTakenUp(request, second, second === main ? said : "")) {
    asked.push(request);
    const later = second === main ? outcome : outcomeOf(second, false, talk);
    // Commits tell of both requests, where words would tell of only one.
    return isCommitted(second) && !(outcome && later) ? tell() : tell(answer, later);
  }
  if (answersFirst) return tell(outcome);
  // Work that no request explains is left to its commits, if it has any.
  if (isDiffuse) return opening.edits > 0 ? tell(answer) : tell();
  return isCommitted(main) ? tell(answer) : tell(answer, outcome);
}

/** Those worth telling, the most work first. Edits outweigh any amount of reading. */
function largeAmong(exchanges: Exchange[]): Exchange[] {
  const hasEdits = exchanges.some(({ edits }) => edits > 0);
  const sorted = exchanges.filter(({ edits }) => edits > 0 || !hasEdits).sort((a, b) => b.weight - a.weight);
  return sorted.filter(({ weight }) => weight >= (sorted[0]?.weight ?? 0) * WORTH_TELLING);
}

/** A request that is unclear alone needs an outcome that explains it. */
function isTakenUp(request: Request, { reply, commit }: Exchange, outcome: string): boolean {
  const words = request.parts.join(" ");
  if (!request.standsAlone) return !request.isVague && /^\p{L}/u.test(words) && isAbout(words, outcome, 2);
  // Commits with no report may as well be the earlier work, which a remark only interrupted.
  return reply ? isAbout(words, reply, 2) : commit === undefined;
}

/** A mere detail is better than nothing, but not than a commit's subject or beside the main outcome. */
function outcomeOf(work: Exchange, isMain: boolean, { exchanges, redact }: Talk): string[] | undefined {
  const { reply, plan, prompt, edits, commit } = work;
  const since = exchanges.filter(({ turn }) => turn >= work.turn);
  const nextWork = since.find((one) => one.edits > 0 && one.prompt !== prompt);
  if (edits > 0 && nextWork && UNDOING.test(nextWork.prompt)) return undefined;
  // A recap dwells on whatever came last.
  const recaps = since.filter(({ recap, turn }) => recap && turn < (nextWork?.turn ?? Infinity));
  const recap = recaps.at(edits > 0 ? 0 : -1)?.recap;
  const told = recap && splitRecap(redact(recap)).outcome;
  const summedUp = told ? (outcomeIn(told, "", true)?.parts ?? [told]) : undefined;
  if (summedUp && isMain) return summedUp;
  const outcome = reply ? outcomeIn(redact(reply), prompt, edits > 0 || commit !== undefined) : undefined;
  if (outcome?.isWhole) return outcome.parts;
  if (!isMain || commit !== undefined) return edits > 0 ? summedUp : undefined;
  const heading = plan && headingIn(redact(plan));
  return heading ? [heading] : outcome?.parts;
}

/** Files outside the project are mostly the agent's own notes, so they are told only if there are no others. */
function nameFiles(files: Changes["files"], nameOf: (file: string) => string): string[] {
  const names = [...new Set(files.toSorted((a, b) => b[1] - a[1]).map(([file]) => nameOf(file)))];
  const inside = names.filter((name) => !path.isAbsolute(name));
  return inside.length > 0 ? inside : names;
}
