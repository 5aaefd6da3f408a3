// Chooses the sentence of an agent's reply that says what came of the work.

import { anyOf } from "../base/patterns.ts";
import { capitalise, isOneWord, type Sentence, sentencesIn, withItems } from "../base/prose.ts";
import { clip } from "../base/text.ts";
import { substanceOf } from "./substance.ts";

/** An agent says what it did this early. The rest is detail. */
const MAX_LINES = 10;
const HEAD_CHARS = 3000;
const TELLING = 3;
const DECISIVE = 7;

/** Tags around a reply, and the boxes in which a teaching style explains things. */
const ASIDES = /^<\w{1,20}>|<\/\w{1,20}>|★ Insight ─{1,100}[^─]{1,3000}─+/g;
const ONE_LINE_OF_CODE = /^\s*```\w*\n(.+)\n```/;
const INTERJECTION = anyOf(
  /perfect|excellent|great|good|awesome|nice|(?:all )?done|all set|ok(?:ay)?|sure|got it|found it|agreed|thanks|yep|yeah/,
  /(?:good|great) (?:news|catch|point|question|call)|you(?:'re| are) (?:\w+ly )?(?:right|correct|welcome)/,
  /summary|tl;dr|result|short answer/,
);
const PREAMBLE = new RegExp(`^(?:${INTERJECTION}(?:[.!,:]+(?: |$)| ?[-–—] |—|$))+`, "i");
/** Intentions, apologies, offers, and announcements of what follows. */
const CHATTER = new RegExp(
  `^(?:(?:now|next|first),? )?${anyOf(
    /let me|let's|I['’]ll|I will|I['’]m \w+ing|I need to|I (?:can |now )?(?:see|understand|have (?:a|the|enough))\b/,
    /I apologi[sz]e|sorry|would you|want me|feel free|if you|you can now/,
    /(?:based on [^,]+, )?(?:here(?:['’]s| is| are)|below (?:is|are))|.{0,24}\bsummary\b.{0,40}:$|.*\b(?:like|like this|for example):$/,
  )}|[?？]$`,
  "i",
);
const PAST = /(?:[a-z]{2,}ed|made|built|wrote|written|rewrote|split|set|put|found)\b/.source;
const REPORT = new RegExp(
  `^(?:(?:I|we)(?:['’]ve| have)? )?(?:\\w+ly |now |also )?${PAST}|\\b(?:now|no longer|(?:ha(?:s|ve) been|is|are) ${PAST})`,
  "i",
);
const LOOKED =
  /^(?:I(?:['’]ve| have)? )?(?:read|ran|looked|checked|examined|inspected|reviewed|dug|took a look|verified|committed|pushed)\b/i;
/** What the agent failed to do counts for more than what it did. */
const SETBACK =
  /^I(?: couldn['’]t| could not| can['’]t| cannot| was(?:n['’]t| not) able|(?: was|['’]m) unable)|\bstill (?:fail|broken)/i;
const VERDICT = /^(?:yes|no|not)\b/i;
const ROUTINE =
  /\b(?:tests?|lint|build|suite|checks?|everything|all)\b.{0,30}\b(?:pass\w*|green|clean|pre-existing)\b/i;
/** A remark on one file or function, or a table's row in words. */
const DETAIL = /^\S+(?: [-–—]|:) /;
const OFFER = /anything else|something else|help you|^(?:what|how) (?:would you like|can I)/i;
const NEXT_STEP = / (?=Next\b[^.]{0,12}(?:[:,]| is ))/;

export interface Outcome {
  /** One sentence, and then the items that it announces if it says little without them. Each as it was said. */
  parts: string[];
  /** It could be said of any work, as "Done." could. */
  isVague: boolean;
  /** It tells of a detail or of the checks, where a commit's subject would tell of the whole change. */
  isPartial?: boolean;
}

/** After edits the best sentence reports a change, and otherwise it answers. Undefined if there are only courtesies. */
export function outcomeIn(reply: string, hasEdits: boolean): Outcome | undefined {
  if (/^\s*(?:\{\s*"|\[\s*\{)/.test(reply)) return undefined;
  const command = ONE_LINE_OF_CODE.exec(reply)?.[1];
  if (command) return { parts: [command], isVague: false };
  const sentences = sentencesIn(clip(reply, HEAD_CHARS).replace(ASIDES, ""), MAX_LINES)
    .map((sentence) => ({ ...sentence, text: sentence.text.replace(PREAMBLE, "") }))
    .filter(({ text }) => text !== "" && !CHATTER.test(text))
    .filter(({ kind, text }) => kind !== "heading" || (hasEdits && REPORT.test(text) && substanceOf(text) > 1));
  const scores = sentences.map(
    (sentence, index) =>
      (index === 0 && !hasEdits && VERDICT.test(sentence.text) ? DECISIVE : scoreOf(sentence, hasEdits)) - index,
  );
  const best = sentences[scores.indexOf(Math.max(...scores))];
  if (!best) return undefined;
  const parts = withItems(
    best,
    sentences,
    substanceOf(best.text) < 2 || (!REPORT.test(best.text) && substanceOf(best.text) <= TELLING),
  );
  const next = sentences[sentences.indexOf(best) + 1];
  // "No." and "I couldn't fix it." need the reason that follows.
  if (parts.length === 1 && next && substanceOf(best.text) < 2 && (VERDICT.test(best.text) || SETBACK.test(best.text)))
    parts.push(next.text);
  const isPartial = hasEdits && scoreOf(best, hasEdits) <= TELLING + 1;
  return { parts: parts.with(0, capitalise(parts[0] ?? "")), isVague: substanceOf(parts.join(" ")) === 0, isPartial };
}

function scoreOf({ kind, text }: Sentence, hasEdits: boolean): number {
  if (SETBACK.test(text)) return DECISIVE;
  const substance = isOneWord(text) ? 0 : Math.min(substanceOf(text), TELLING);
  if (LOOKED.test(text) || (hasEdits && ROUTINE.test(text.slice(0, 60)))) return substance / 4;
  const isReport = substance > 0 && REPORT.test(text);
  return (
    substance + (isReport ? (hasEdits ? 3 : 1) : 0) - (kind === "text" && !DETAIL.test(text) ? 0 : hasEdits ? 2 : 1)
  );
}

/** A client's recap says where the work stands, and then what comes next. */
export function splitRecap(recap: string): { outcome: string; next?: string } {
  const [outcome = "", next] = recap.split(NEXT_STEP, 2);
  return { outcome, next: next && capitalise(next.replace(/^Next[^.:,]{0,12}[:,] /, "")) };
}

/** The question that a reply ends on, unless it is only an offer of more. */
export function closingQuestionIn(reply: string): string | undefined {
  const last = sentencesIn(/\n(.*)$/.exec(`\n${reply.trimEnd()}`.slice(-HEAD_CHARS))?.[1] ?? "").at(-1)?.text;
  return last && /[?？]$/.test(last) && !OFFER.test(last) ? last : undefined;
}
