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

const MAX_LATER_REQUESTS = 2;
/** Agents leave a list behind when the work moves on, without ticking it off. */
const MAX_TODO_AGE_TURNS = 3;
/** Beside the main piece of work, another is told only if it was at least this share of it. */
const WORTH_TELLING = 1 / 3;

/** A sentence as it was said, and then any list items that complete it. Join them with spaces for one line. */
export type Quote = string[];

/** Plain JSON, all of it redacted. The texts are single lines of Markdown, neither cut nor escaped. */
export interface Work extends Pick<Changes, "commits" | "pullRequest"> {
  /** The first request, and then the later ones that led to the most work. */
  asked: Request[];
  /** What came of it: the client's recap, else the agent's report, else a commit's subject. */
  outcome?: Quote;
  /** What came of a second piece of work that followed. */
  laterOutcome?: Quote;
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
  const exchanges = digest.exchanges.map((one, at, all) =>
    stop && at === all.length - 1 ? { ...one, reply: undefined } : one,
  );
  const told = mainRequestsOf(exchanges, redact);
  const recap = digest.recap && { ...digest.recap, ...splitRecap(oneLine(redact(digest.recap.text))) };
  const [outcome, laterOutcome] = outcomesOf(
    exchanges,
    { asked: told.map(({ prompt }) => prompt), recap, commits },
    redact,
  );
  const next = recap && recap.turn >= facts.turns ? recap.next : questionOf(digest, exchanges.at(-1)?.reply, redact);
  const isTodoCurrent = facts.turns - (digest.todoTurn ?? 0) <= MAX_TODO_AGE_TURNS;
  const todo = (isTodoCurrent ? digest.todo : []).map(redact).filter((item) => !/^task \d+$/.test(item));
  return {
    asked: told.map(({ request }) => request),
    outcome,
    laterOutcome,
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
  return facts.turnOpen && !question && ending !== "thanked" ? "unfinished" : undefined;
}

function questionOf({ question }: DigestState, reply: string | undefined, redact: Redact): string | undefined {
  if (question) return redact(question).split("\n", 1)[0];
  return reply && /[?？]/.test(reply.slice(-8)) ? closingQuestionIn(redact(reply)) : undefined;
}

type Told = Exchange & { request: Request };

function mainRequestsOf(exchanges: Exchange[], redact: Redact): Told[] {
  let first: Told | undefined;
  for (const exchange of exchanges) {
    const request = requestIn(redact(exchange.prompt));
    // A command that set nothing going, such as a test run by hand, only prepares the request.
    const isPreparation = request?.isCommand && exchange.weight === 0;
    if (request && !(isPreparation && first)) first = { ...exchange, request };
    if (request && !isPreparation) break;
  }
  if (!first) return [];
  const told = [first];
  const hasEdits = exchanges.some(({ edits }) => edits > 0);
  for (const exchange of byWeight(exchanges)) {
    const { prompt, turn, weight, edits } = exchange;
    if (told.length > MAX_LATER_REQUESTS || (told[1] && weight <= told[1].weight * WORTH_TELLING)) break;
    if (turn < first.turn || (hasEdits && edits === 0) || told.some((one) => one.prompt === prompt)) continue;
    const request = requestIn(redact(prompt));
    const isNew = told.every((one) => one.request.parts[0] !== request?.parts[0]);
    if (request?.standsAlone && isNew) told.push({ ...exchange, request });
  }
  return told.sort((a, b) => a.turn - b.turn);
}

/** The most work first, and of equals the later. */
const byWeight = (exchanges: Exchange[]) => exchanges.toSorted((a, b) => b.weight - a.weight || b.turn - a.turn);

/** At most two, in order. An answer makes sense only beside its question, while a report of changes stands alone. */
function outcomesOf(
  exchanges: Exchange[],
  { asked, recap, commits }: { asked: string[]; recap?: { turn: number; outcome: string }; commits: Work["commits"] },
  redact: Redact,
): Quote[] {
  let vague: Quote | undefined;
  const firstTelling = (candidates: Exchange[]) => {
    for (const { reply, plan, edits, weight, commit = -1 } of byWeight(candidates)) {
      const outcome = reply ? outcomeIn(redact(reply), edits > 0) : undefined;
      const heading = plan && headingIn(redact(plan));
      const subject = commits[commit]?.subject;
      const isBest = outcome && !outcome.isVague && !(outcome.isPartial && subject);
      const parts = isBest ? outcome.parts : subject ? [subject] : heading && [heading];
      if (parts) return { parts, weight };
      vague ??= outcome?.parts;
    }
    return undefined;
  };
  const isEarly = ({ prompt, turn }: Exchange) => (recap ? turn <= recap.turn : prompt === asked[0]);
  const [before, after] = [exchanges.filter(isEarly), exchanges.filter((one) => !isEarly(one))];
  const early = recap ? { parts: [recap.outcome], weight: byWeight(before)[0]?.weight ?? 0 } : firstTelling(before);
  const most = Math.max(early?.weight ?? 0, ...after.map(({ weight, edits }) => (edits > 0 ? weight : 0)));
  const work = after.filter(({ edits, weight }) => edits > 0 && weight >= most * WORTH_TELLING);
  const late = firstTelling(work.filter(({ prompt }) => asked.includes(prompt))) ?? firstTelling(work);
  const isDwarfed = early && late && early.weight < late.weight * WORTH_TELLING ** 2;
  const told = [isDwarfed ? undefined : early, late].flatMap((one) => (one ? [one.parts] : []));
  if (told.length > 0) return told[0]?.[0] === told[1]?.[0] ? told.slice(1) : told;
  const last = firstTelling(after)?.parts ?? vague;
  return last ? [last] : [];
}

/** Files outside the project are mostly the agent's own notes, so they are told only if there are no others. */
function nameFiles(files: Changes["files"], nameOf: (file: string) => string): string[] {
  const names = [...new Set(files.toSorted((a, b) => b[1] - a[1]).map(([file]) => nameOf(file)))];
  const inside = names.filter((name) => !path.isAbsolute(name));
  return inside.length > 0 ? inside : names;
}
