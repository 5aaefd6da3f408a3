// The words around a request that say nothing about it.

import { anyOf } from "../../base/patterns.ts";
import { VERBS } from "./verbs.ts";

/** A full stop counts only before a space, or "Next.js" would lose its start. */
const PAUSE = /[,!.:]+(?: +|$)|$/;
const CLAUSE_AHEAD = new RegExp(
  ` (?=(?:I|we|you|it|the|this|that|there|an?|my|our|in|for|if|is|are|do|does|can|could|would|please|let's|lets|how|wh(?:at|y|en|ere|ich)|now|so|also|basically|${VERBS.join("|")})\\b)`,
);
const GREETING =
  /(?:hey|hi|hello|yo|good (?:morning|afternoon|evening))(?: there| again| \w+(?=[,!.:]|$| (?:can|could|please|I)\b))?/;
/** These mean nothing wherever they open a sentence. */
const FILLER =
  /ok(?:ay)?|oh(?: no)?|hm+|and|but|actually|basically|alright|finally|sorry|yes|yeah|yep|(?:no )?thanks(?: a lot)?|thank you|to be fair|maybe|btw|quick question|I was thinking|I(?: just)? noticed(?: that)?|the thing is(?: that)?|ultrathink(?! about)/;
/** These can be part of a subject, as in "First name is not saved", or words of another language. */
const CONNECTIVE = /so|now|next|also|well|um+|wait|then|first|sure|today/;
const VERDICT =
  /(?:no|nope|right|great|good|nice|cool|perfect|awesome|excellent|fair enough|looks good|sounds good|lgtm|that works)(?: work| job)?/;
const LABEL = /(?:task|goal|request|question): /;
const OPENER = anyOf(
  LABEL,
  `${anyOf(FILLER)}${anyOf(PAUSE, " +")}`,
  `${anyOf(GREETING, CONNECTIVE)}${anyOf(PAUSE, CLAUSE_AHEAD)}`,
  `${anyOf(VERDICT)}${anyOf(PAUSE)}`,
);
const OPENERS = new RegExp(`^${OPENER}+`, "i");
const CLOSERS = /(?:,? (?:please|pls|for me|thanks|thank you|if possible|if you can)| :-?[()DP]){1,4}(?=[.?!]*$)/i;
const MENTION_MARK = /(?<=^|[\s(])@(?=[\w.~-]*[./]\w)/g;

/** Goes on with what was asked before. */
const ASSENT =
  /y|go(?: on| ahead| for it)?|continue|proceed|carry on|keep going|do (?:it|that|so)|try again|retry|again|done|implement (?:it|the plan)/;
const SMALL_TALK =
  /test(?:ing)?|ping|how are you|(?:can|could) you help(?: me)?(?: out)?|I need (?:your |some )?help|I have a question|let's (?:get started|start|begin)|let me explain[\w ]{0,20}/;
const EMPTY = new RegExp(`^${anyOf(ASSENT, SMALL_TALK)}?[.?!: ]*$`, "i");
const GROUND_RULE = new RegExp(
  `^${anyOf(
    /you(?: are|'re) (?:an?|the|working|running|in) /,
    /(?:do not|don't|never) (?:change|edit|modify|write|touch|push|commit|make|implement|run|start|do|ask)\b/,
    /(?:context|background|constraints?): /,
    /(?:make|be) sure (?:to|you) /,
    /think (?:\w+ ?){1,3}\W*$/,
    /use (?:\S+ ){0,3}(?:mcp|skill|tool|(?:sub-?)?agent)s?\W*$/,
  )}`,
  "i",
);

export function withoutCourtesies(sentence: string): string {
  return sentence.replace(OPENERS, "").replace(CLOSERS, "").replace(MENTION_MARK, "");
}

export const saysNothing = (sentence: string) => EMPTY.test(sentence);

/** Says how to work, and not on what. */
export const isGroundRule = (sentence: string) => GROUND_RULE.test(sentence);
