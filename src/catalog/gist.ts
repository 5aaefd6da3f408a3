// What a prompt asks for, in its own words but without the courtesies. The rules know English; a prompt in another
// language comes through as its first sentence.

import type { ProseLine } from "../base/prose.ts";
import { capitalise, proseLines, sentencesOf } from "../base/prose.ts";
import { oneLine } from "../base/text.ts";

export interface Gist {
  /** A `task` reads on from "asked to", and a `topic` from "asked for". */
  form: "task" | "topic" | "question" | "remark" | "plan" | "command";
  text: string;
}

/** The request is nearly always at the start, or after something pasted. */
const HEAD_CHARS = 1500;
const TAIL_CHARS = 400;

const VERBS = new Set(
  `add address adjust allow analyse analyze answer apply ask audit avoid benchmark brainstorm bring build bump cache
  call center centre change check clean clear clone close combine commit compare complete configure confirm connect
  continue convert copy correct count create cut debug dedupe define delete deploy describe design determine
  diagnose diff dig disable document download draft drop edit enable enforce ensure evaluate examine execute expand
  explain explore export extend extract fetch figure fill find finish fix format generalise generalize generate get
  give go handle harden hide identify implement import improve include increase inline inspect install integrate
  investigate keep let lint list load look make measure merge migrate mock modify move open optimise optimize
  organise organize outline parse patch pick plan polish port prepare prevent print profile propose publish pull
  push put read rebase rebuild redesign redo reduce refactor regenerate release remind remove rename render
  reorganise reorganize replace reproduce rerun research reset resolve restart restore restructure retry return
  reuse revert review revise rework rewrite run save scaffold scan search send set ship show simplify skip sort
  speed split squash start stop store style suggest summarise summarize support swap switch sync tag take tell test
  think tidy trace track translate triage try turn tweak undo unify update upgrade upload use validate verify walk
  wire work wrap write`.split(/\s+/),
);
const MARKERS = /\[(?:Image|Pasted text|Screenshot)(?: #\d+[^\]\n]{0,20})?\]/g;
/** Of a stack trace or code that has no fence. */
const PASTED_LINE = /\n(?: {2,}|\t)(?:at |File "|.*[;{}()]$|import ).*/gm;
const WRAP = /(?<=.{40}[\w,]) ?\n(?=[a-z]+ )/g;
const OPENERS =
  /^(?:(?:(?:hey|hi|hello|yo|good (?:morning|afternoon|evening))(?: (?:there|again)| \w+(?=[,!.:]|$| (?:can|could|please|I)\b))?|ok(?:ay)?|oh(?: no)?|so|now|next|also|and|but|well|hm+|um+|wait|actually|alright|then|first|finally|sorry|yes|yeah|yep|sure|thanks(?: a lot)?|thank you|to be fair|maybe|btw|quick question|today|I was thinking|the thing is(?: that)?|ultrathink(?! about))(?:[,!.: ]+|$)|(?:no|nope|right|great|good|nice|cool|perfect|awesome|excellent|fair enough|looks good|sounds good|lgtm|that works)(?: work| job)?(?:[,!.:]+ *|$))+/i;
const ASKING =
  /(?:can|could|would|will) (?:you|we|u)(?! tell me (?:if|whether))|would you mind|please|pls|kindly|let'?s|(?:I|we)(?:'d| would)?(?: \w+ly| also| just)? (?:like|love|want|need)(?: you| us)? to|would like to|(?:I think )?(?:we|you) (?:should|must|have to)|we could|your (?:task|job|goal) is to|help me(?: to)?/;
/** Where a clause turns to asking. */
const REQUEST = new RegExp(
  `(?:^|[,;:] | [-–—] | (?:so|and|but|then|now) | (?=please|c(?:an|ould) you))(?:(?:${ASKING.source})(?:,? (?:also|just|now|maybe|first|quickly|go ahead and|try to|help(?: me)?(?: to)?(?! with)))*,? )+`,
  "gi",
);
const WISH =
  /^(?:(?:I|we)(?:'d| would)?(?: \w+ly)? (?:like|love|want|need) (?!to |you |us |that )(?:your |some (?=help))?)(.+)/i;
const LOOKING = /^(?:(?:have|take) a (?:\w+ )?look|look|read|check out|see)\b/i;
/** A request that means nothing without what stands around it. */
const VAGUE =
  /^(?:(?:have|take) a (?:\w+ )?look|(?:any )?(?:ideas?|thoughts|clue)(?: why)?|what(?:'s| is) (?:going on|wrong|happening|up)|why|help|fix|check|review|investigate|debug)(?: here| it| this| that)?\W*$/i;
const ERROR_LINE =
  /^\W{0,4}((?:[\w.]*(?:Error|Exception)|error(?:\[\w+\]| TS\d+)?|panic|fatal): .{6,}|npm (?:ERR!|error) (?!code).{6,}|FAIL(?:ED)?:? .+)/m;
/** Says only that something pasted follows. */
const POINTER = /\b(?:this|these|the following|here(?:'s| is))\b|^Traceback|^npm /i;
const FRONTED = /^(?:I|we|it|there|in|on|for|using|with|from|inside|under|before|after)\b/i;
const QUESTION = /^(?:who|what|when|where|why|how|which|is|are|does|did|should)\b/i;
const TROUBLE =
  /\b(?:fail|broke|error|bug|crash|wrong|lost|missing|unhappy|slow|stuck|hang|(?:does|is|ca|wo|do|are)n'?t|not work)/i;
const CLOSERS = /(?:,? (?:please|pls|for me|thanks|thank you|if possible|if you can)| :-?[()DP])+(?=[.?!]*$)/i;
/** Goes on with what was asked before. */
const ASSENT =
  /^(?:y|go(?: on| ahead| for it)?|continue|proceed|carry on|keep going|do (?:it|that|so)|try again|retry|again|test(?:ing)?|ping|done|how are you|implement (?:it|the plan))?[.?! ]*$/i;

/** `prompt` is redacted already. Undefined if it asks for nothing: a greeting, a "go on", a picture. */
export function gistOf(prompt: string): Gist | undefined {
  const text = prompt.replace(MARKERS, "").trim();
  if (text.startsWith("!")) return { form: "command", text: oneLine(text.slice(1, HEAD_CHARS)) };
  const [, command, args] = /^\/([\w:-]+)(?:\s+|$)(.*)/s.exec(text) ?? [];
  if (command) return args ? withCommand(command, args) : { form: "command", text: `/${command}` };
  const lines = proseLines(text.slice(0, HEAD_CHARS).replace(PASTED_LINE, "").replace(WRAP, " "));
  const heading = planHeading(lines);
  if (heading) return { form: "plan", text: heading };
  if (text.length > HEAD_CHARS) lines.push(...proseLines(text.slice(-TAIL_CHARS).replace(/^.*\n?/, "")).slice(-1));
  const sentences = lines
    .flatMap(({ text: line }) => sentencesOf(line))
    .map(tidy)
    .filter((sentence) => !ASSENT.test(sentence));
  return chooseRequest(sentences, ERROR_LINE.exec(text.slice(0, HEAD_CHARS))?.[1]);
}

/** The heading of a plan or other document that the prompt consists of, or only introduces. */
export function planHeading(lines: ProseLine[]): string | undefined {
  const [first, ...rest] = lines;
  const isLeadIn =
    first?.kind === "text" && first.text.length < 80 && /\b(?:plan|following|this|below|spec)\b.*:$/i.test(first.text);
  const [heading, ...body] = isLeadIn ? rest : lines;
  if (heading?.kind !== "heading") return undefined;
  const name = heading.text.replace(
    /^(?:(?:implementation |revised )?plan|task|goal)\b\s*(?:[:–—-]|for|to)?\s*|\s*[:–—-]?\s*(?:implementation )?\bplan$|:$/gi,
    "",
  );
  if (!/^(?:context|overview|summary|background|instructions?|problem|objective|role|description|)$/i.test(name))
    return name;
  return isLeadIn ? sentencesOf(body.find(({ kind }) => kind !== "heading")?.text ?? "")[0] : undefined;
}

function withCommand(command: string, args: string): Gist {
  const gist = /^[/!]/.test(args) ? undefined : gistOf(args);
  if (gist && gist.form !== "remark" && command !== "goal") return gist;
  return { form: "remark", text: `${commandInWords(command)}: ${gist?.text ?? oneLine(args.slice(0, HEAD_CHARS))}` };
}

export function commandInWords(name: string): string {
  return capitalise(name.replace(/^\/|^.*:/, "").replace(/[-_]/g, " "));
}

function tidy(sentence: string): string {
  return sentence
    .replace(OPENERS, "")
    .replace(CLOSERS, "")
    .replace(/(?<=^|[\s(])@(?=[\w.~-]*[./]\w)/g, "");
}

/** `error` is the first line in the prompt that a program wrote about a failure. */
function chooseRequest(sentences: string[], error: string | undefined): Gist | undefined {
  const [first = error] = sentences;
  if (first === undefined) return undefined;
  const requests = sentences.flatMap((sentence, index) => {
    const request = requestIn(sentence);
    return request ? { ...request, index } : [];
  });
  // "Look at this" only leads up to what is wanted.
  const request = requests.find(({ text }) => !LOOKING.test(text)) ?? requests[0];
  const remark = error && POINTER.test(first) ? oneLine(error) : troubleIn(first).replace(/[.:!]+$/, "");
  if (request && VAGUE.test(request.text)) {
    const subject = request.index > 0 ? remark : (error ?? first.slice(0, Math.max(0, first.search(REQUEST))));
    const isOrder = request.form === "task" && !LOOKING.test(request.text);
    if (subject) return { form: "remark", text: isOrder ? `${subject} – ${request.text}` : subject };
  }
  if (!request || (LOOKING.test(request.text) && request.index > 0)) return { form: "remark", text: remark };
  // "What causes this?" means nothing without what came before it.
  const pointsBack =
    request.index > 0 && /^(?:\S+ ){0,4}(?:this|that|it|these|them|help|why)\W*$|^\w+ (?:it|them) /i.test(request.text);
  return pointsBack
    ? { form: "remark", text: `${remark} – ${request.text}` }
    : { form: request.form, text: request.text };
}

function requestIn(sentence: string): Gist | undefined {
  const wished = WISH.exec(sentence)?.[1];
  if (wished) return { form: "topic", text: withoutStop(wished) };
  const asked = [...sentence.matchAll(REQUEST)].map((match) => sentence.slice(match.index + match[0].length));
  const tasks = [...(startsWithVerb(sentence) ? [sentence] : []), ...asked];
  const afterLooking = tasks.flatMap((task) => (LOOKING.test(task) ? laterClauses(task).filter(startsWithVerb) : []));
  const task = [...tasks, ...afterLooking].find((one) => !LOOKING.test(one)) ?? tasks[0];
  const isQuestion = sentence.endsWith("?") || sentence.endsWith("？");
  if (task && !(QUESTION.test(sentence) && isQuestion)) {
    const form = /^(?:help with|(?!bring|ping|string)\w+ing) /i.test(task) ? "topic" : "task";
    return { form, text: withoutStop(task).replace(/^[A-Z](?=[a-z]+\b)/, (letter) => letter.toLowerCase()) };
  }
  if (
    isQuestion ||
    /^(?:why|how (?:do|does|can|to)|(?:what|where)(?:'s| is| are| does| do)|is there)\b/i.test(sentence)
  )
    return { form: "question", text: sentence };
  const listed = laterClauses(sentence, /, | [-–—] |: /g).find(startsWithVerb);
  return listed && !LOOKING.test(listed) && FRONTED.test(sentence)
    ? { form: "task", text: withoutStop(withObject(listed, sentence)) }
    : undefined;
}

/** "I have some changes, commit them" asks to commit some changes. */
function withObject(task: string, sentence: string): string {
  const object = /\b(?:have|got|there(?:'s| is| are)) ([^,]{3,40}), $/.exec(sentence.slice(0, -task.length))?.[1];
  return object ? task.replace(/(?<=^\w+ )(?:it|them)\b/, () => object) : task;
}

export const tellsOfTrouble = (remark: string) => TROUBLE.test(remark);

/** Of a long account, the clause that says what is wrong. */
function troubleIn(sentence: string): string {
  const clauses = laterClauses(sentence, /,? (?:and|but) (?:now )?/g);
  const opening = sentence.slice(0, sentence.length - (clauses[0]?.length ?? 0));
  const trouble = clauses.findLast(
    (clause) => TROUBLE.test(clause) && clause.length > 25 && !/^(?:it|they|that)\b/.test(clause),
  );
  return sentence.length > 80 && trouble && !TROUBLE.test(opening) ? trouble : sentence;
}

function laterClauses(sentence: string, joint = /,? (?:and then|and|then) /g): string[] {
  return [...sentence.matchAll(joint)].map((match) => sentence.slice(match.index + match[0].length));
}

/** "Build fails" and "Test is red" are no orders. */
function startsWithVerb(text: string): boolean {
  const [verb = "", next = ""] = text.toLowerCase().split(" ", 2);
  if (verb === "have" || verb === "do") return /^(?:an?|the)$/.test(next);
  return (
    VERBS.has(verb.replace(/[.!]$/, "")) &&
    !/^(?:is|are|was|has|fails?|failed|seems|looks|does|doesn't|isn't|of)$/.test(next)
  );
}

const withoutStop = (text: string) => text.replace(/[.?!:\s]+$/, "");
