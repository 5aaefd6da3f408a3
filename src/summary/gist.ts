// What a prompt asks for, in its own words but without the courtesies. The rules know English; a prompt in another
// language comes through as its first full sentence.

import { anyOf } from "../base/patterns.ts";
import { isOneWord, type ProseLine, proseLines, sentencesOf, withoutStop } from "../base/prose.ts";
import { oneLine } from "../base/text.ts";
import { isGroundRule, saysNothing, withoutCourtesies } from "./gist/courtesies.ts";
import { planHeading } from "./gist/plan.ts";
import { beforeRequest, inLowerCase, isLooking, laterClauses, requestIn } from "./gist/request.ts";
import { isOrder } from "./gist/verbs.ts";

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

const withoutAttachments = (prompt: string) => prompt.replace(MARKER, "").trim().replace(DROPPED_PICTURE, "");

const typedPartOf = (text: string) => text.replace(PASTED_LINE, "").replace(HARD_WRAP, " ");

/** The first line that a program wrote about a failure. */
const errorIn = (text: string) => ERROR_LINE.exec(text)?.[1];

export interface Gist {
  /**
   * A `task` reads on from "asked to", a `topic` from "asked for" and an `inquiry` from "asked".
   * A `command` is a shell command or a bare slash command, and a `workflow` is a slash command with arguments.
   */
  form: "task" | "topic" | "inquiry" | "question" | "remark" | "plan" | "goal" | "workflow" | "command";
  text: string;
}

/** The request is nearly always at the start, or after something pasted. */
const HEAD_CHARS = 1500;
const TAIL_CHARS = 400;
const LONG_ACCOUNT_CHARS = 80;
const MIN_CLAUSE_CHARS = 25;

/** Codex names a skill with `$`, and its desktop app makes that a link. */
const SKILL_LINK = /^\[(\$[\w:-]+)\]\([^)\n]*\)/;
const COMMAND = /^(\/(?!(?:tmp|usr|var|etc|opt|home|bin)\b(?![:-]))[\w:-]+|\$[a-z][a-z\d:-]*)(?:\s+|$)(.*)/s;
const LIST_LEAD_IN =
  /\b(?:two|three|few|couple|some|several|\d)\b.{0,20}\b(?:things|tasks|changes|issues|fixes|tweaks)\b.{0,12}:$/i;
/** A request made of these alone means nothing without what stands around it. */
const VAGUE_WORDS = new Set(
  `a and any at check clue debug failing figure find fix going happening have help here idea ideas into investigate is it look me
  on out quick review take that this thoughts up what what's why wrong`.split(/\s+/),
);
/** "What causes this?", "Replace it with a loop". */
const POINTS_BACK = /^(?:\S+ ){0,4}(?:this|that|it|these|them|help|why)\W*$|^\w+ (?:it|them) /i;
/** Says only that something pasted follows. */
const POINTS_AHEAD = /\b(?:this|these|the following|here(?:'s| is))\b|^Traceback|^npm /i;
const TROUBLE =
  /error|exception|\b(?:fail|broke|bug|crash|wrong|lost|missing|unhappy|slow|stuck|hang|not work|(?:does|is|ca|wo|are|(?<=\w\w )do)n'?t)/i;

/** `prompt` is redacted already. Undefined if it asks for nothing: a greeting, a "go on", a picture. */
export function gistOf(prompt: string): Gist | undefined {
  const text = withoutAttachments(prompt);
  if (text.startsWith("!")) return { form: "command", text: oneLine(text.slice(1, HEAD_CHARS)) };
  const [, command, args = ""] = COMMAND.exec(text.replace(SKILL_LINK, "$1")) ?? [];
  return command ? gistOfCommand(command, args) : gistOfProse(text);
}

export const tellsOfTrouble = (remark: string) => TROUBLE.test(remark);

function gistOfCommand(command: string, args: string): Gist {
  if (args === "") return { form: "command", text: command };
  const gist = gistOfProse(args);
  const words = gist?.text ?? oneLine(args.slice(0, HEAD_CHARS));
  if (command === "/goal") return { form: "goal", text: words };
  return gist && gist.form !== "remark" ? gist : { form: "workflow", text: `${command} ${words}` };
}

function gistOfProse(text: string): Gist | undefined {
  const head = text.slice(0, HEAD_CHARS);
  const lines = proseLines(typedPartOf(head));
  const heading = planHeading(lines);
  if (heading) return { form: "plan", text: heading };
  const listed = gistOfList(lines);
  if (listed) return listed;
  if (text.length > HEAD_CHARS) lines.push(...proseLines(text.slice(-TAIL_CHARS).replace(/^.*\n?/, "")).slice(-1));
  const sentences = preferring(lines, ({ kind }) => kind !== "heading")
    .flatMap((line) => sentencesOf(line.text))
    .map(withoutCourtesies)
    .filter((sentence) => !saysNothing(sentence));
  return chooseRequest(
    preferring(sentences, (sentence) => !isGroundRule(sentence)),
    errorIn(head),
  );
}

/** "Two things:" and a list asks for all of its items. */
function gistOfList([leadIn, ...rest]: ProseLine[]): Gist | undefined {
  if (!leadIn || !LIST_LEAD_IN.test(leadIn.text) || rest[0]?.kind !== "item") return undefined;
  const items = rest.flatMap(({ kind, text }) =>
    kind === "item" ? withoutStop(withoutCourtesies(sentencesOf(text)[0] ?? "")) : [],
  );
  return items.every(isOrder)
    ? { form: "task", text: items.map(inLowerCase).join("; ") }
    : { form: "remark", text: items.join("; ") };
}

function chooseRequest(sentences: string[], error: string | undefined): Gist | undefined {
  // One word before the rest is a greeting, in any language.
  const [first = error] = preferring(sentences, (sentence) => !isOneWord(sentence));
  if (first === undefined) return undefined;
  const isAboutError = error !== undefined && (POINTS_AHEAD.test(first) || first.includes(error));
  const remark = isAboutError ? oneLine(error) : troubleIn(first).replace(/[.:!]+$/, "");
  let request: { gist: Gist; isFirst: boolean } | undefined;
  for (const sentence of sentences) {
    const gist = requestIn(sentence);
    if (gist && (!request || !isLooking(gist.text))) request = { gist, isFirst: sentence === first };
    if (request && !isLooking(request.gist.text)) break;
  }
  if (!request || (isLooking(request.gist.text) && !request.isFirst)) return { form: "remark", text: remark };

  const { gist, isFirst } = request;
  const subject = isFirst ? (error ?? beforeRequest(first)) : remark;
  if (subject && isVague(gist.text)) {
    const saysWhatToDo = gist.form === "task" && !isLooking(gist.text);
    return { form: "remark", text: saysWhatToDo ? `${subject} – ${gist.text}` : subject };
  }
  return !isFirst && POINTS_BACK.test(gist.text) ? { form: "remark", text: `${remark} – ${gist.text}` } : gist;
}

function isVague(request: string): boolean {
  return withoutStop(request.toLowerCase())
    .split(/,? /)
    .every((word) => VAGUE_WORDS.has(word));
}

/** Of a long account, the clause that says what is wrong. */
function troubleIn(sentence: string): string {
  const clauses = laterClauses(sentence, /,? (?:and|but) (?:now )?/g);
  const opening = sentence.slice(0, sentence.length - (clauses[0]?.length ?? 0));
  if (sentence.length <= LONG_ACCOUNT_CHARS || TROUBLE.test(opening)) return sentence;
  const standsAlone = (clause: string) => clause.length > MIN_CLAUSE_CHARS && !/^(?:it|they|that)\b/.test(clause);
  return clauses.findLast((clause) => TROUBLE.test(clause) && standsAlone(clause)) ?? sentence;
}

/** The items that pass the test, or all of them if none does. */
function preferring<Item>(items: Item[], test: (item: Item) => boolean): Item[] {
  return items.some(test) ? items.filter(test) : items;
}
