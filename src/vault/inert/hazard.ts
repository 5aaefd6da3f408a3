// What makes text worth a closer look. No pattern starts with a lookbehind, which V8 would try at every character.
import { SPEAKERS } from "./line-start.ts";

const CONTROLS = "\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f";
const HAZARDS = [
  `[<${CONTROLS}]`,
  /\[[[^]|[!^]\[|\][(:]|#[^\s#]|%%|\$[$=]|```|~~~|`[\s>]*=|Transcript|Brief/.source,
  /\^[\w-]+[^\S\n]*(?:[|#\n]|$)/.source,
  `[*_](?:${SPEAKERS.join("|")})`,
].join("|");
/** Hashes with only markers before them, or the end of an underline with text above it. */
const HEADINGS = [
  /#(?<!##)#{0,5}(?![^ \t\n])(?<=(?:^|\n)[-+*>\d.) \t]*#+)/.source,
  /[-=][ \t]*(?![^\n])(?<=[^\n]\n[> \t]*[-=]+[ \t]*)/.source,
].join("|");

/** Text with no match is safe as it stands, however it is parsed. */
export const HAZARD = new RegExp(HAZARDS);
export const HAZARD_OR_HEADING = new RegExp(`${HAZARDS}|${HEADINGS}`);
