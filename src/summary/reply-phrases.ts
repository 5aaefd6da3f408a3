// The stock phrases of agents' replies in English. Each is tested on one sentence.

import { anyOf } from "../base/patterns.ts";

const opening = (...patterns: RegExp[]) => new RegExp(`^${anyOf(...patterns)}`, "i");

const INTERJECTION = anyOf(
  /perfect|excellent|great|good|awesome|wonderful|fantastic|nice|success/,
  /done|all done|all set|task complete|that's it|(?:I(?:'ve)? )?found (?:it|the (?:issue|problem|bug|cause))|looking at the \w+/,
  /ok(?:ay)?|sure|got it|understood|noted|certainly|absolutely|of course|alright|thanks?(?: you)?|my (?:mistake|bad)/,
  /(?:good|great) (?:news|catch|point|question|idea|call)/,
  /you(?:'re| are) (?:absolutely |completely |totally )?(?:right|correct|welcome)/,
);
/** Interjections and labels that come before what a sentence says. */
export const PREAMBLE = new RegExp(
  `^(?:${INTERJECTION}(?:[.!,:]+(?: |$)| [-–—] |—|$)|(?:summary|tl;dr|result): )+`,
  "i",
);

/** One word that is an answer or a result, and no interjection. */
export const ANSWER = /^(?:yes|no|\w+ed)\b/i;

/** Announces what follows. */
export const LEAD_IN = opening(
  /(?:based on [^,]+, )?(?:here(?:'s| is| are)|below (?:is|are))/,
  /(?:the )?(?:summary|changes)\b[^.]*:$|to summari[sz]e|in summary:$/,
  /this (?:provides|includes):|what (?:I )?(?:changed|did):$|I(?:'ve| have)? made (?:the following|these) changes:$/,
);

/** Announces the thing that was asked for, which it captures. */
export const DELIVERED = /^here(?:'s| is| are) (?!.*\b(?:summary|what)\b)((?:an?|the|\d+|some) .{12,}):$/i;

/** Intentions, apologies and offers. */
export const CHATTER = opening(
  /(?:now,? )?(?:let me|let's|starting (?:on|with)|I'll|I will|I'm going|I need to)/,
  /(?:now,? )?(?:I (?:can |now )?(?:see|understand)\b|I (?:now )?have (?:a clear|the full|enough))/,
  /I apologi[sz]e|sorry/,
  /(?:now,? )?(?:would you|do you want|want me|should I|shall I|feel free|if you|you can now|is there anything)/,
  /everything (?:is|looks|works)[\w ]{0,22}[.!]$/,
);
export const OFFER = /anything else|help you|^(?:what|how) (?:would you like|can I)/i;

/** The "I've" before a verb in the past. */
export const DID =
  /^(?:I|we)(?:'ve| have)?(?: (?:now|also|just|successfully))* (?=(?:\w+ed|made|built|wrote|written|rewrote|found|ran|set|put|split|kept|left|sent|read)\b)(?!need|used to)/i;
export const LOOKED = /^I(?:'ve| have)? (?:read|ran|looked|checked|examined|inspected|searched|tried)\b/i;
export const SETBACK = opening(
  /I(?: couldn['’]t| could not| wasn['’]t able| was not able| was unable|['’]m unable)/,
  /.{0,40}\bstill (?:fail|broken)/,
);
const CHECKS_PASS = /(?:all|everything|the|both)\b.{0,24}\b(?:pass(?:es|ed)?|green|compiles|builds)\b/;
/** However long it is, it does not say what was changed or found. */
export const NEEDS_MORE = opening(LOOKED, SETBACK, CHECKS_PASS);
/** "Fixed it" needs the sentence that says what. */
export const POINTS_BACK = /^\w+ (?:it|that|them|this(?= by| with| and|$))\b/;
/** In a heading, after which a reply no longer tells of the work. */
export const OTHER_TOPIC = /next|usage|how to|note|remain|to-?do|follow/i;
export const SENTENCE_TAIL = /(?:,? (?:because|including|by|as follows|with the following \w+))?[:：]$|[.!]{1,5}$/;
