// The sentence in an agent's reply that says what came of the work.
import { capitalise, proseLines, sentencesOf, shorten } from "../../../src/base/prose.ts";

const MAX_SENTENCES = 8;
const MAX_ITEMS = 3;
/** A shorter sentence, such as "Both fixes are complete", is followed by what it announces. */
const TELLING_CHARS = 45;

const INTERJECTION =
  /^(?:(?:perfect|excellent|great|good|awesome|wonderful|fantastic|nice|done|all done|all set|task complete|that's it|looking at the \w+|ok(?:ay)?|sure|got it|understood|noted|certainly|absolutely|of course|alright|success|thanks?(?: you)?|(?:good|great) (?:news|catch|point|question|idea|call)|you(?:'re| are) (?:absolutely |completely |totally )?(?:right|correct|welcome))(?:[.!,:]+| [-–—]|—|$)\s*)+/i;
const LEAD_IN =
  /^(?:based on [^,]+, )?(?:here(?:'s| is| are)|below (?:is|are)|(?:the )?(?:summary|changes)\b[^.]*:$|this (?:provides|includes):|what (?:I )?(?:changed|did):$|I(?:'ve| have)? made (?:the following|these) changes:$|to summari[sz]e|in summary:$)/i;
const CHATTER =
  /^(?:now,? )?(?:let me|let's|starting (?:on|with)|I'll|I will|I'm going|I need to|I (?:can |now )?(?:see|understand)\b|I (?:now )?have (?:a clear|the full|enough)|I apologi[sz]e|sorry|would you|do you want|want me|should I|shall I|feel free|if you|you can now|is there anything)|^everything (?:is|looks|works)[\w ]{0,22}[.!]$/i;
const ACCOMPLISHED =
  /^(?:I|we)(?:'ve| have)?(?: (?:now|also|just|successfully))* (?=(?:\w+ed|made|built|wrote|written|rewrote|found|ran|set|put|split|kept|left|sent|read)\b)(?!need)/i;
/** Tags around a reply, and the boxes in which a teaching style explains things. */
const ASIDES = /<\/?[a-z_]{1,20}>(?<=^<\w+>|<\/\w+>)|★ Insight ─+[^─]{0,3000}─+/g;
const OTHER_TOPIC = /next|usage|how to|note|remain|to-?do|follow/i;
const DELIVERED = /^here(?:'s| is| are) (?!.*\b(?:summary|what)\b)((?:an?|the|\d+|some) .{12,}):$/i;

/** Undefined if the reply holds nothing but courtesies. */
export function outcomeIn(reply: string): string | undefined {
  const lines = proseLines(reply.replace(ASIDES, ""));
  const sentences = lines
    .flatMap((line, at) =>
      sentencesOf(line.kind === "heading" ? "" : line.text).map((text) => ({
        text: text.replace(INTERJECTION, ""),
        at,
        kind: line.kind,
      })),
    )
    .filter(({ text }) => text !== "")
    .slice(0, MAX_SENTENCES);
  const delivered = DELIVERED.exec(sentences[0]?.text ?? "")?.[1];
  if (delivered) return `Gave ${delivered}`;
  const telling = sentences.filter(({ text }) => !LEAD_IN.test(text) && !CHATTER.test(text) && !text.endsWith("?"));
  const best = telling.slice(0, 3).find(({ text, kind }) => kind === "text" && ACCOMPLISHED.test(text)) ?? telling[0];
  if (!best) return undefined;
  const sentence = plainly(best.text);
  const before = telling[telling.indexOf(best) - 1];
  // "Fixed it" needs the sentence that says what.
  if (before && /^\w+ (?:it|that|them|this(?= by| with| and|$))\b/.test(sentence))
    return `${plainly(before.text)}; ${lowerFirst(sentence)}`;
  const following = lines.slice(best.at + (best.kind === "item" ? 0 : 1));
  const listEnd = following.findIndex(({ kind }) => kind !== "item");
  const items = following
    .slice(0, listEnd < 0 ? undefined : listEnd)
    .slice(0, MAX_ITEMS)
    .map(({ text }) => headOf(text));
  if (best.kind === "item") return capitalise(items.join("; "));
  if (best.text.endsWith(":") && items.length > 0 && sentence.length < 2 * TELLING_CHARS)
    return `${sentence}: ${items.join("; ")}`;
  const next = telling[telling.indexOf(best) + 1];
  if (!next && /^\S{1,12}$/.test(sentence)) return `Replied “${best.text}”`;
  const isOtherTopic = lines
    .slice(best.at, next?.at)
    .some(({ kind, text }) => kind === "heading" && OTHER_TOPIC.test(text));
  if (!next || isOtherTopic || sentence.length >= TELLING_CHARS) return sentence;
  return `${sentence}; ${lowerFirst(next.kind === "item" ? headOf(next.text) : plainly(next.text))}`;
}

/** The question that a reply ends on, unless it is only an offer of more. */
export function closingQuestionIn(reply: string): string | undefined {
  const last = sentencesOf(proseLines(reply).at(-1)?.text ?? "").at(-1);
  return last && /[?？]$/.test(last) && !/anything else|help you|^(?:what|how) (?:would you like|can I)/i.test(last)
    ? last
    : undefined;
}

function plainly(sentence: string): string {
  const told = sentence.replace(ACCOMPLISHED, "").replace(/\bsuccessfully | successfully\b/i, "");
  return capitalise(told.replace(/(?:,? (?:because|including|by|as follows|with the following \w+))?:$|[.!]+$/, ""));
}

/** The label of an item such as "Trigger: now runs on all pushes", if that says enough alone. */
function headOf(item: string): string {
  const [label = ""] = item.split(/: | [-–—] /, 1);
  return lowerFirst(shorten((label.split(" ").length >= 3 ? label : item).replace(/[.:]$/, ""), 60));
}

export const lowerFirst = (text: string) =>
  text.replace(/^(?:A(?= )|T(?=he )|[A-Z](?=[a-z]+ [^A-Z]))/, (letter) => letter.toLowerCase());
