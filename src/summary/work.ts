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
import { countShared, substanceOf } from "./substance.ts";

const MAX_LATER_REQUESTS = 2;
/** Agents leave a list behind when the work moves on, without ticking it off. */
const MAX_TODO_AGE_TURNS = 3;
/** Beside the main piece of work, another is told only if it was at least this share of it. */
const WORTH_TELLING = 1 / 3;

/** Plain JSON, all of it redacted. The texts are single lines of Markdown, neither cut nor escaped. */
export interface Work extends Pick<Changes, "commits" | "pullRequest"> {
  /** The first request, and then the later ones that led to the most work. */
  asked: Request[];
  /** What came of the main piece of work. Absent if its commits tell that better than anything that was said. */
  outcome?: string[];
  /** That and at most one other, in the order in which they came. */
  outcomes: string[][];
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
  const asked = mainRequestsOf(exchanges, redact);
  const main = largeAmong(exchanges).find(({ edits }) => edits > 0) ?? asked[0] ?? exchanges[0];
  const told = main ? outcomesOf(main, { exchanges, asked }, redact) : [];
  const next = nextStepOf(digest, exchanges.at(-1), redact);
  const isTodoCurrent = facts.turns - (digest.todoTurn ?? 0) <= MAX_TODO_AGE_TURNS;
  const todo = (isTodoCurrent ? digest.todo : []).map(redact).filter((item) => !/^task \d+$/.test(item));
  return {
    asked: asked.map(({ request }) => request),
    outcome: told[0]?.parts,
    outcomes: told.toSorted((a, b) => a.turn - b.turn).map(({ parts }) => parts),
    files: nameFiles(files, fileNamer(facts, redact)),
    commits,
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
  if (last?.recap) return splitRecap(oneLine(redact(last.recap))).next;
  return last?.reply && /[?？]/.test(last.reply.slice(-8)) ? closingQuestionIn(redact(last.reply)) : undefined;
}

type Asked = Exchange & { request: Request };

/** A later request is told only if it led to much of the work, and the reply shows that the work was about it. */
function mainRequestsOf(exchanges: Exchange[], redact: Redact): Asked[] {
  let first: Asked | undefined;
  for (const exchange of exchanges) {
    const request = requestIn(redact(exchange.prompt));
    // A command that set nothing going, such as a test run by hand, only prepares the request.
    const isPreparation = request?.isCommand && exchange.weight === 0;
    if (request && !(isPreparation && first)) first = { ...exchange, request };
    if (request && !isPreparation) break;
  }
  if (!first) return [];
  const asked = [first];
  for (const exchange of largeAmong(exchanges)) {
    if (asked.length > MAX_LATER_REQUESTS || asked.some(({ prompt }) => prompt === exchange.prompt)) continue;
    const request = requestIn(redact(exchange.prompt));
    const words = request?.standsAlone ? request.parts.join(" ") : "";
    const isTakenUp = countShared(words, exchange.reply ?? words) >= Math.min(2, substanceOf(words) / 2);
    if (request?.standsAlone && isTakenUp) asked.push({ ...exchange, request });
  }
  return asked.sort((a, b) => a.turn - b.turn);
}

/** Those worth telling, the most work first. Edits outweigh any amount of reading. */
function largeAmong(exchanges: Exchange[]): Exchange[] {
  const hasEdits = exchanges.some(({ edits }) => edits > 0);
  const sorted = exchanges.filter(({ edits }) => edits > 0 || !hasEdits).sort((a, b) => b.weight - a.weight);
  return sorted.filter(({ weight }) => weight >= (sorted[0]?.weight ?? 0) * WORTH_TELLING);
}

/** The main outcome, and at most one other. An answer is told only if its question is quoted too. */
function outcomesOf(main: Exchange, { exchanges, asked }: { exchanges: Exchange[]; asked: Asked[] }, redact: Redact) {
  // After edits, a later recap dwells on whatever small thing came last.
  const summedUp = exchanges.filter(({ recap, turn }) => recap && turn >= main.turn).at(main.edits > 0 ? 0 : -1);
  const recap = summedUp?.recap && splitRecap(oneLine(redact(summedUp.recap))).outcome;
  const parts = recap ? [recap] : quoteOf(main, main.commit === undefined, redact);
  const told = parts ? [{ parts, turn: main.turn }] : [];
  const first = asked[0]?.prompt ?? "";
  const isFirstTold = main.prompt === first || (recap && countShared(recap, first) >= 2);
  const later = largeAmong(exchanges).filter(({ turn }) => turn > (summedUp ?? main).turn);
  const others = isFirstTold ? later : exchanges.filter(({ prompt }) => prompt === first);
  // Where commits are to tell the result, nothing smaller may take their place.
  const leastWeight = main.weight * (parts || main.commit === undefined ? WORTH_TELLING ** 2 : 1);
  for (const one of others.sort((a, b) => b.turn - a.turn)) {
    const isWorthIt = one.weight >= leastWeight && (!parts || asked.some(({ prompt }) => prompt === one.prompt));
    const other = isWorthIt && quoteOf(one, false, redact);
    if (other && other[0] !== parts?.[0]) return [...told, { parts: other, turn: one.turn }];
  }
  return told;
}

/** A mere detail is better than nothing, but not than a commit's subject or beside another outcome. */
function quoteOf({ reply, plan, prompt, edits, commit }: Exchange, mayBeDetail: boolean, redact: Redact) {
  const outcome = reply ? outcomeIn(redact(reply), prompt, edits > 0 || commit !== undefined) : undefined;
  if (outcome?.isWhole || !mayBeDetail) return outcome?.isWhole ? outcome.parts : undefined;
  const heading = plan && headingIn(redact(plan));
  return heading ? [heading] : outcome?.parts;
}

/** Files outside the project are mostly the agent's own notes, so they are told only if there are no others. */
function nameFiles(files: Changes["files"], nameOf: (file: string) => string): string[] {
  const names = [...new Set(files.toSorted((a, b) => b[1] - a[1]).map(([file]) => nameOf(file)))];
  const inside = names.filter((name) => !path.isAbsolute(name));
  return inside.length > 0 ? inside : names;
}
