// The quick look that lets most messages through unread. A first save spends much of its time here.
import { SPEAKERS } from "./line-start.ts";

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: they have to be removed
const HAZARDS =
  /[<\x00-\x08\x0b-\x1f\x7f-\x9f]|\[[[^]|(?<=[!^])\[|\][(:]|#[^\s#]|%%|\$[$=]|```|~~~|`[\s>]*=|Transcript|Brief/;
/** Every character that a hazard can start with. Testing for it first halves the cost of the search. */
const HAZARD_STARTS = `<\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f[\\]#%$\`~TB${SPEAKERS.map((name) => name[0]).join("")}`;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: they have to be removed

/** Text with no match is safe as it stands, however it is parsed. */
export const HAZARD = new RegExp(`(?=[${HAZARD_STARTS}])(?:${HAZARDS.source}|(?<=[*_])(?:${SPEAKERS.join("|")}))`);

const EACH_HAZARD = new RegExp(HAZARD, "g");
const PLAIN_OPENING =
  /(?<=^|\n)```(?:[jt]sx?|json|(?:java|type)script|(?:ba|z)?sh|py(?:thon)?|go|rust|ya?ml|sql|diff|te?xt)?\n/y;
const PLAIN_CLOSING = /(?<=\n)```(?=\n|$)/y;

/**
 * How much of a message's start can stay as it is: all of it, if its only hazards are closed, unindented fences in a
 * common language. Otherwise it ends before an unindented block, so that the rest can be read as a message of its own.
 */
export function harmlessLength(message: string): number {
  let opening: number | undefined;
  let lastClosing = 0;
  EACH_HAZARD.lastIndex = 0;
  for (let hazard = EACH_HAZARD.exec(message); hazard; hazard = EACH_HAZARD.exec(message)) {
    const { index } = hazard;
    const marker = opening === undefined ? PLAIN_OPENING : PLAIN_CLOSING;
    marker.lastIndex = index;
    if (!marker.test(message)) return lastBlockStart(message, lastClosing, opening ?? index);
    if (opening !== undefined) lastClosing = index;
    opening = opening === undefined ? index : undefined;
  }
  return opening === undefined ? message.length : lastBlockStart(message, lastClosing, opening);
}

function lastBlockStart(message: string, after: number, before: number): number {
  const gap = message.slice(0, before).lastIndexOf("\n\n");
  return gap >= after && /\S/.test(message.charAt(gap + 2)) ? gap + 2 : 0;
}
