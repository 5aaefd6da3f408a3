// The request in one English sentence.

import { anyOf } from "../../base/patterns.ts";
import { withoutStop } from "../../base/prose.ts";
import type { Gist } from "../gist.ts";
import { isOrder } from "./verbs.ts";

const ASKING = anyOf(
  /(?:can|could|would|will) (?:you|we|u)(?! tell me (?:if|whether))|would you mind|please|pls|kindly|let'?s/,
  /(?:I|we)(?:'d| would)?(?: \w+ly| also| just)? (?:like|love|want|need)(?: you| us)? to|would like to/,
  /(?:I think )?(?:we|you) (?:should|must|have to)|(?:I was wondering if (?:you|we)|we) could|your (?:task|job|goal)(?: is to|:)|help me(?: to)?/,
);
const SOFTENER = /also|just|now|maybe|probably|first|quickly|go ahead and|try to|help(?: me)?(?: to)?(?! with| me)/;
const CLAUSE_START = /^|[,;:] | [-–—] | (?:so|and|but|then|now) | (?=please|c(?:an|ould) you)/;
/** Where a clause turns to asking. */
const REQUEST = new RegExp(`${anyOf(CLAUSE_START)}(?:${ASKING}(?:,? ${anyOf(SOFTENER)}){0,4},? ){1,4}`, "gi");
/** "I need a way to export them". */
const WISH =
  /^(?:I|we)(?:'d| would)?(?: \w+ly)? (?:like|love|want|need) (?!to |you |us |that )(?:your |some (?=help))?(.+)/i;
const CURIOSITY = /^(?:know|understand|learn) (?=(?:how|why|what|whether|where|which) )/;
const LOOKING = /^(?:(?:have|take) a (?:\w+ )?look|look|read|check out|see)\b/i;
/** "Help with the build" and "moving the queue" do not read on from "asked to". */
const TOPIC = /^(?:help with|(?!bring|ping|string)\w+ing) /i;
const QUESTION_WORD = /^(?:who|what|when|where|why|how|which|is|are|does|did|should)\b/i;
const QUESTION_WITHOUT_MARK = /^(?:why|how (?:do|does|can|to)|(?:what|where)(?:'s| is| are| does| do)|is there)\b/i;
/** Opens a sentence that may come to its order after a comma. */
const SCENE = /^(?:I|we|it|there|in|on|for|using|with|from|inside|under|before|after)\b/i;
const POSSESSION = /\b(?:have|got|there(?:'s| is| are)) ([^,]{3,40}), $/;
/** A shorter clause, as in "read the issue and fix it", needs the one before it. */
const MIN_CLAUSE_WORDS = 4;

export function requestIn(sentence: string): Gist | undefined {
  const wished = WISH.exec(sentence)?.[1];
  if (wished) return { form: "topic", text: withoutStop(wished) };
  const hasMark = /[?？]$/.test(sentence);
  const task = hasMark && QUESTION_WORD.test(sentence) ? undefined : taskIn(sentence);
  if (task && CURIOSITY.test(task)) return { form: "inquiry", text: withoutStop(task.replace(CURIOSITY, "")) };
  if (task) return { form: TOPIC.test(task) ? "topic" : "task", text: inLowerCase(withoutStop(task)) };
  if (hasMark || QUESTION_WITHOUT_MARK.test(sentence)) return { form: "question", text: sentence };
  const order = SCENE.test(sentence) ? laterClauses(sentence, /, | [-–—] |: /g).find(isOrder) : undefined;
  return order && !isLooking(order) ? { form: "task", text: withoutStop(withObject(order, sentence)) } : undefined;
}

/** "Look at this" only leads up to what is wanted. */
export const isLooking = (task: string) => LOOKING.test(task);

/** What the sentence says before it turns to asking. */
export const beforeRequest = (sentence: string) => sentence.slice(0, Math.max(0, sentence.search(REQUEST)));

/** The rest of the sentence after each joint. */
export function laterClauses(sentence: string, joint: RegExp): string[] {
  return [...sentence.matchAll(joint)].map((match) => sentence.slice(match.index + match[0].length));
}

function taskIn(sentence: string): string | undefined {
  const tasks = [...(isOrder(sentence) ? [sentence] : []), ...laterClauses(sentence, REQUEST)];
  const afterLooking = tasks
    .filter(isLooking)
    .flatMap((task) => laterClauses(task, /,? (?:and then|and|then) /g))
    .filter((clause) => isOrder(clause) && clause.split(" ").length >= MIN_CLAUSE_WORDS);
  return [...tasks, ...afterLooking].find((task) => !isLooking(task)) ?? tasks[0];
}

/** "I have some changes, commit them" asks to commit some changes. */
function withObject(task: string, sentence: string): string {
  const object = POSSESSION.exec(sentence.slice(0, -task.length))?.[1];
  return object ? task.replace(/(?<=^\w+ )(?:it|them)\b/, () => object) : task;
}

export const inLowerCase = (task: string) => task.replace(/^[A-Z](?=[a-z]+\b)/, (letter) => letter.toLowerCase());
