// What makes text worth a closer look. A first save spends much of its time in these searches.
import { SPEAKERS } from "./line-start.ts";

const CONTROLS = "\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f";
const HAZARDS = [
  `[<${CONTROLS}]`,
  /\[[[^]|(?<=[!^])\[|\][(:]|#[^\s#]|%%|\$[$=]|```|~~~|`[\s>]*=|Transcript|Brief/.source,
  /\^[\w-]+[^\S\n]*(?:[|#\n]|$)/.source,
  `(?<=[*_])(?:${SPEAKERS.join("|")})`,
].join("|");
const HAZARD_STARTS = `<${CONTROLS}[\\]#%$\`~^TB${SPEAKERS.map((name) => name[0]).join("")}`;
/** Hashes with only markers before them, or the end of an underline with text above it. */
const HEADINGS = [
  /(?<!#)#{1,6}(?![^ \t\n])(?<=(?:^|\n)[-+*>\d.) \t]*#+)/.source,
  /[-=][ \t]*(?![^\n])(?<=[^\n]\n[> \t]*[-=]+[ \t]*)/.source,
].join("|");

/** Matches only a pattern's first character. Looking for that before the rest halves the cost of the search. */
const startOf = (starts: string, pattern: string) => `[${starts}](?<=(?=${pattern})[^])`;

/** Text with no match is safe as it stands, however it is parsed. */
export const HAZARD = new RegExp(startOf(HAZARD_STARTS, HAZARDS));
export const HAZARD_OR_HEADING = new RegExp(startOf(`${HAZARD_STARTS}=-`, `${HAZARDS}|${HEADINGS}`));
/** All that is changed inside a fence. */
export const HAZARD_IN_CODE = new RegExp(`[${CONTROLS}]|<%|\\$=`);
