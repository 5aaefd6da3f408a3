// What was pasted or dropped into a prompt without a fence around it.

import { anyOf } from "../../base/patterns.ts";

const MARKER =
  /\[(?:Image|Document|Pasted text|Screenshot)(?: #\d+[^\]\n]{0,20})?\]|!\[[^\]\n]{0,100}\]\([^)\n]{1,500}\)/g;
const DROPPED_PICTURE = /^['"]?[/~][^\n]{0,200}?\.(?:png|jpe?g|gif|webp)['"]?\s+(?=\S)/i;
const CODE_LINE = /(?: {2}|\t)[ \t]{0,40}(?:at |File "|import |.*[;{}()]$)/;
const SHELL_PROMPT = /[$%❯➜] |(?:\(\w+\) )?\w+@[\w.-]+[: ]\S* ?[$%#] /;
const LOG_LINE = /\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;
const PASTED_LINE = new RegExp(`\\n${CODE_LINE.source}.*|^${anyOf(SHELL_PROMPT, LOG_LINE)}.*`, "gm");
const HARD_WRAP = / ?\n(?=[a-z]+ )(?<=.{40}[\w,] ?\n)/g;
const ERROR_MESSAGE = anyOf(
  /(?:[\w.]{0,80}(?:Error|Exception)|error(?:\[\w+\]| TS\d+)?|panic|fatal): .{6,}/,
  /npm (?:ERR!|error) (?!code).{6,}/,
  /(?:FAIL(?:ED)?|ERROR|FATAL)\]?:? .+/,
);
/** A file and line, or a time, may stand before the message. */
const ERROR_LINE = new RegExp(`^(?:\\S{0,200}\\d\\S{0,3} (?:- )?){0,2}\\W{0,4}(${ERROR_MESSAGE})`, "m");

export const withoutAttachments = (prompt: string) => prompt.replace(MARKER, "").trim().replace(DROPPED_PICTURE, "");

export const typedPartOf = (text: string) => text.replace(PASTED_LINE, "").replace(HARD_WRAP, " ");

/** The first line that a program wrote about a failure. */
export const errorIn = (text: string) => ERROR_LINE.exec(text)?.[1];
