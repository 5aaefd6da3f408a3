// Chooses the sentence of an agent's reply that says what came of the work.

import { anyOf } from "../base/patterns.ts";
import { capitalise, isOneWord, type Sentence, sentencesIn, withItems } from "../base/prose.ts";
import { clip, oneLine } from "../base/text.ts";
import { countShared, leansOnContext, substanceOf } from "./substance.ts";

/** An agent says what it did this early. The rest is detail. */
const MAX_LINES = 12;
const HEAD_CHARS = 3000;
const TELLING = 3;
const DECISIVE = 9;

/** Tags around a reply, and the boxes in which a teaching style explains things. */
const ASIDES = /^<\w{1,20}>|<\/\w{1,20}>|★ Insight ─{1,100}[^─]{1,3000}─+/g;
const ONE_LINE_OF_CODE = /^\s*```\w*\n(.+)\n```/;
const INTERJECTION = anyOf(
  /perfect|excellent|great|good|awesome|nice|(?:all )?done|all set|ok(?:ay)?|sure|got it|found it|agreed|thanks|yep|yeah/,
  /(?:good|great) (?:news|catch|point|question|call)|you(?:'re| are) (?:\w+ly )?(?:right|correct|welcome)/,
  /summary|tl;dr|result|(?:short|honest) (?:answer|version)/,
);
const PREAMBLE = new RegExp(`^(?:${INTERJECTION}(?:[.!,:]+(?: |$)| ?[-–—] |—|$))+`, "i");
/** Intentions, apologies, offers, and announcements of what follows. */
const CHATTER = new RegExp(
  `^(?:(?:now|next|first),? )?${anyOf(
    /let me|let's|I['’]ll|I will|I['’]m \w+ing|I need to|I (?:can |now )?(?:see|understand|have (?:a|the|enough))\b/,
    /I apologi[sz]e|sorry|would you|want me|feel free|if you|you can now|I can answer|re-?run|try |(?:before|after|note):|.{0,12}caveat/,
    /(?:\w+ ){1,2}(?:question|instinct)\b.{0,30}$|found (?:it|the)\b/,
    /(?:based on [^,]+, )?(?:here(?:['’]s| is| are)|below (?:is|are))|.{0,24}\bsummary\b.{0,40}:$|.*\b(?:like|like this|for example):$/,
  )}|[?？]$`,
  "i",
);
const PAST = /(?:[a-z]{2,}ed|made|built|wrote|written|rewrote|split|set|put|found)\b/.source;
const DEED = new RegExp(`^(?:(?:I|we)(?:['’]ve| have)? )?(?:\\w+ly |now |also )?${PAST}`, "i");
const REPORT = new RegExp(`${DEED.source}|(?: now |no longer|\\b(?:ha(?:s|ve) been|is|are) (?!un)${PAST})`, "i");
const NOT_ENGLISH = /[\u00df-\u1fff\u3040-\ud7af]/;
const LOOKED =
  /^(?:I(?:['’]ve| have)? )?(?:read|ran|looked|checked|examined|inspected|reviewed|researched|dug|took a look|verified|committed|pushed)\b/i;
/** What the agent failed to do counts for more than what it did. */
const SETBACK =
  /^I(?: couldn['’]t| could not| can['’]t| cannot| was(?:n['’]t| not) able|(?: was|['’]m) unable)|\bstill (?:fail|broken)/i;
const NEEDS_REASON =
  /^(?:(?:yes|no|not)\b(?! \w+s\b)[^.]{0,12}|I (?:could|can)(?:n?['’]t| ?not) \w+ (?:it|this|that))[.!]$/i;
/** The agent's own mark on the sentence that matters. */
const SUMMING_UP = /^(?:verdict|conclusion|(?:the )?fix): \S+ \S/i;
/** The state of the checks or of git, which other bullets tell. */
const ROUTINE =
  /\b(?:tests?|lint|build|suite|checks?|everything|all)\b.{0,30}\b(?:pass\w*|green|clean|pre-existing)\b|^.{0,40}\b(?:commits?|branch)\b/i;
/** A remark on one file or function, or a table's row in words. */
const DETAIL = /^\S+(?: [-–—]|:) /;
/** It has no subject but one in the sentence before, or no end but the list that follows. */
const FRAGMENT =
  /^(?:(?:this|that|these|those)(?:['’]s| (?:is|was|are|will|\w+s|way|should|now))|it|they|both|but|so|and|also|however|then|because|otherwise)\b|\b(?:because|so|that|now|by|to|with|including|are|is|as|follows|following \w+):$/i;
const OFFER = /anything else|something else|help you|^(?:what|how) (?:would you like|can I)/i;
const NEXT_STEP = /(?<=[.;]) (?=next\b[^.]{0,12}(?:[:,]| is )|ready (?:to|for)\b|waiting (?:on|for)\b|need your\b)/i;

/**
 * After edits the best sentence reports a change, and otherwise it answers. `parts` adds the items that it needs.
 * It is not whole if it tells only of a detail or of the checks. Undefined if nothing is worth quoting.
 */
export function outcomeIn(reply: string, prompt: string, hasEdits: boolean) {
  if (/^\s*(?:\{\s*"|\[\s*\{)/.test(reply)) return undefined;
  const command = ONE_LINE_OF_CODE.exec(reply)?.[1];
  if (command) return { parts: [command], isWhole: !hasEdits };
  const sentences = sentencesIn(clip(reply, HEAD_CHARS).replace(ASIDES, ""), MAX_LINES)
    .map((sentence) => ({ ...sentence, text: sentence.text.replace(PREAMBLE, "") }))
    .filter(({ text }) => text !== "" && !CHATTER.test(text))
    .filter(({ kind, text }) => kind !== "heading" || SUMMING_UP.test(text) || (hasEdits && REPORT.test(text)))
    .slice(0, DECISIVE);
  const scores = sentences.map((one, index) => (hasEdits ? scoreReport(one, prompt) : scoreAnswer(one, index)) - index);
  const score = Math.max(...scores);
  const [best, next] = sentences.slice(scores.indexOf(score));
  if (!best || (hasEdits && score < 1)) return undefined;
  const isShort = substanceOf(best.text) < TELLING;
  const parts = withItems(best, sentences, isShort && best.text.endsWith(":") && next?.kind === "item");
  if (next && NEEDS_REASON.test(best.text)) parts.push(...withItems(next, sentences, true));
  // An item often opens with its gist, before a dash.
  const gists = parts.map((part, at) => (at === 0 ? capitalise(part) : part.replace(/(?<=\S+ \S+) [-–—] .*/, "")));
  return { parts: gists, isWhole: score >= (hasEdits ? TELLING + 2 : 2) };
}

const tellingOf = (text: string) => (isOneWord(text) ? 0 : Math.min(substanceOf(text), TELLING));

function scoreAnswer({ text }: Sentence, index: number): number {
  if (SETBACK.test(text) || SUMMING_UP.test(text) || (index === 0 && /^(?:yes|no|not)\b/i.test(text))) return DECISIVE;
  if (LOOKED.test(text)) return tellingOf(text) / 4;
  return tellingOf(text) * (FRAGMENT.test(text) ? 0.5 : index === 0 && DEED.test(text) ? 2 : 1);
}

/** A report in the words of the request is likely to be about all of it. */
function scoreReport({ kind, text }: Sentence, prompt: string): number {
  if (SETBACK.test(text) || SUMMING_UP.test(text)) return DECISIVE;
  const [telling, shared, isDeed] = [tellingOf(text), Math.min(countShared(text, prompt), 2), DEED.test(text)];
  if (LOOKED.test(text) || (shared === 0 && !isDeed && ROUTINE.test(text.slice(0, 60)))) return telling / 4;
  const isReport = (telling > 0 || text.endsWith(":")) && (REPORT.test(text) || NOT_ENGLISH.test(text));
  const flaw = FRAGMENT.test(text) && !isDeed ? 3 : kind !== "text" || DETAIL.test(text) ? 2 : 0;
  return telling + (isReport ? 3 + shared : shared / 2) - flaw;
}

/** A client's recap says where the work stands, and then what comes next or what it waits for. */
export function splitRecap(recap: string): { outcome: string; next?: string } {
  const [outcome = "", next] = oneLine(recap).split(NEXT_STEP, 2);
  return { outcome: outcome.replace(/;$/, "."), next: next && capitalise(next.replace(/^Next[^.:,]{0,12}[:,] /i, "")) };
}

/** The question that a reply ends on, unless it is only an offer of more. */
export function closingQuestionIn(reply: string): string | undefined {
  const last = sentencesIn(/\n(.*)$/.exec(`\n${reply.trimEnd()}`.slice(-HEAD_CHARS))?.[1] ?? "").at(-1)?.text;
  return last && /[?？]$/.test(last) && !OFFER.test(last) && !leansOnContext(last) ? last : undefined;
}
