// Chooses the sentence of a prompt that holds its request. Words are dropped from its ends, and never changed.

import { anyOf } from "../base/patterns.ts";
import { isOneWord, proseLines, type Sentence, sentencesIn, withItems } from "../base/prose.ts";
import { oneLine } from "../base/text.ts";
import { substanceOf } from "./substance.ts";

/** The request is nearly always at the start, or else right after something pasted. */
const HEAD_CHARS = 1500;
const TAIL_CHARS = 400;

/** Also the line that stands for a record from `resume --in`. */
const ATTACHMENT =
  /\[(?:Image|Document|Pasted text|Screenshot)(?: #\d+[^\]\n]{0,20})?\]|!\[[^\]\n]{0,100}\]\([^)\n]{1,500}\)|^['"]?[/~].{0,200}?\.(?:png|jpe?g|gif|webp)['"]?\s|^Handed over from \w+(?=\n|$)/g;
/** Codex names a skill with `$`, and its desktop app makes that a link. */
const COMMAND =
  /^\[?(\/(?!(?:tmp|usr|var|etc|opt|home|bin)\b(?![:-]))[\w:-]+|\$[a-z][a-z\d:-]*)(?:\]\(\S*\))?(?:\s+|$)(.*)/s;
/** Code, stack frames, diffs, shell prompts and logs. */
const PASTED_LINE = new RegExp(
  `^${anyOf(
    /[ \t]{2,40}(?:at |File "|import |.*[;{}()]$)|Traceback |diff --git [\s\S]*|.*[{};]$|@[\w.]+$/,
    /[$%❯➜] |(?:\(\w+\) )?\w+@[\w.-]+[: ]\S* ?[$%#] |.* on .* via \W/,
    /(?:\[|\w+=)?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d|\[(?:\w+:[\w:.-]+|INFO|WARN\w*|DEBUG)\]|[=_-]{3}|\S+:\d+:|\S+ {3,}\S/,
  )}.*`,
  "gm",
);
const PASTE_START = /^(?:```\w{0,20}\n{1,3}|> )(.+)/m;
const HARD_WRAP = / ?\n *(?=[a-z]+ )(?<=.{60}[\w,] ?\n *)/g;
const ERROR_LINE =
  /^(?:\S{0,200}\d\S{0,3} (?:- )?){0,2}[^\w\n]{0,4}((?:[\w.]{0,80}(?:Error|Exception)|error(?:\[\w+\]| TS\d+)?|panic|fatal): .{6,}|npm (?:ERR!|error) (?!code).{6,}|(?:FAIL(?:ED)?|ERROR|FATAL)\]?:? .+)/m;

const GREETING = /(?:hey|hi|hello|good morning)(?: \w+(?=[,!.]|$| (?:can|could|please|I)\b))?/;
const FILLER =
  /ok(?:ay)?(?: so| cool)?|oh(?: no)?|hm+|and|but|actually|then|alright|sorry|yes|yeah|yep|thanks|thank you|btw/;
/** These can also begin a subject, as in "First name is not saved", or be words of another language. */
const CONNECTIVE = /so|now|next|also|well|wait|first|no|great|good|nice|cool|perfect|(?:looks|sounds) good/;
const LABEL = /(?:task|goal|(?:\w+ )?question|your (?:task|job))(?::| -)|the thing is,|your (?:task|job) is to/;
const OPENERS = new RegExp(
  `^(?:${anyOf(GREETING, FILLER, LABEL)}(?:[,!.:]* +|[,!.:]*$)|${anyOf(CONNECTIVE)}(?:[,!.:]+(?: +|$)|$| (?=(?:I|we|there|can|could|please|let'?s)\\b)))+`,
  "i",
);
const POLITE =
  /(?:can|could|would) (?:you|u)(?! (?:not|be|see|mind|say|\w+ly|recommend|rather)\b)|please|pls|(?:I'd like|I (?:would like|want|need)) you to/;
const POLITE_OPENING = new RegExp(`^(?:${anyOf(POLITE)},? (?:also |just |now |maybe )?)+`, "i");
const CLOSERS = /(?:,? (?:please|pls|thanks|thank you)|, c(?:an|ould) you (?:(?:take|have) a look|help)){1,3}[.?!]*$/i;
const ASKING = new RegExp(
  `\\b${anyOf(POLITE, /(?:can|could|should) we|let'?s|(?:I|we)(?:'d| would)? (?:like to|love|want|need|should)/)}\\b|[?？]$`,
  "i",
);
/** A sentence that opens so describes something. Any other that goes on with an object is an order. */
const DESCRIBING =
  /^(?:i|we|you|it|the|this|that|there|here|my|our|an?|in|on|at|for|with|when|if|after|before|since|as|to|because|not|\S+ (?:is|are|was))\b/i;
const OBJECT_AHEAD = /^\S+ (?:the|an?|all|any|this|these|it|them|me|my|our)\b/i;
/** Says how to work, or only where to look, and not what is wanted. */
const PRELIMINARY =
  /^(?:you(?: are|'re) |do not |don't |never |(?:first,? )?read \S+(?: first)?\W*$|ignore (?:the|my) (?:last|previous) |(?:context|background|note|important): |(?:make|be) sure |(?:ultra)?think\b|(?:have a |take a )?look at (?!.*(?:\band|,) )|if you )/i;
const SMALL_TALK =
  /^(?:y|go(?: on| ahead)?|continue|proceed|keep going|do it|try again|test(?:ing)?|ping|how are you|help(?: me)?|I (?:need help|have a question))?[.?!: ]*$/i;
const POINTING = /\b(?:this|these|those|it|them|again|the following|the above)\b/i;
const POINTS_BACK = /^to |^(?:\S+ ){0,3}(?:it|its|they|them|those|that|\d\W?)(?: |$)|\bdo (?:that|this|it)\W*$/i;
const RETORT = /^not \w+\W*$/i;
const TROUBLE = /n['’]t\b|\b(?:not\b|still|fail|error|broke|bug|miss|wrong|lost|crash|regress)/i;

const PLAN_LEAD_IN = /\b(?:plan|following|this|below|spec)\b.*:$|\bplan below\b/i;
const PLAN_LABEL = /^(?:\w+ )?(?:plan|task|goal)(?::| [–—-]) |(?: ?[:–—-])? (?:implementation )?plan$/gi;
/** In a prompt of several sections, what stands before this one is background. */
const TASK_SECTION = /^#{1,4} (?:my |your |the )?(?:task|request|goal|objective)\b(?: for \w+)?:?\n/im;
const SECTION_NAME = /^(?:[a-z]*|bug report|feature request|implementation plan):?$/i;

export interface Request {
  /** One sentence, and then whatever it cannot do without, such as the items that it announces. Each as it was said. */
  parts: string[];
  /** A shell command, or a slash command without words of its own. */
  isCommand?: boolean;
  /** It describes a state to reach, and would else read as a claim. */
  isGoal?: boolean;
  /** It means nothing without something outside the prompt. */
  isVague?: boolean;
  /** It is a clear request in itself, and no mere step in a conversation. */
  standsAlone?: boolean;
}

/** `prompt` is redacted already. Undefined if it asks for nothing: a greeting, a "go on", a picture, a bare log. */
export function requestIn(prompt: string): Request | undefined {
  const text = prompt.replace(ATTACHMENT, "").trim();
  const asCommand = (typed: string) => ({ parts: [oneLine(typed.slice(0, HEAD_CHARS))], isCommand: true });
  if (text.startsWith("!")) return { ...asCommand(text.slice(1)), isVague: true };
  const [, command, args = ""] = COMMAND.exec(text) ?? [];
  const request = requestInProse(command ? args : text);
  const hasOwnWords = request && !request.isVague && args.split(" ", 4).length > 3;
  if (!command || hasOwnWords) return request && { ...request, isGoal: command === "/goal" };
  return { ...asCommand(`${command} ${args}`), isVague: substanceOf(args) === 0 };
}

/** The heading of a plan or other document that the text consists of, or only introduces. */
export function headingIn(text: string): string | undefined {
  if (!text.includes("# ")) return undefined;
  const lines = proseLines(text.slice(0, HEAD_CHARS), 3);
  const [first] = lines;
  const isIntroduced =
    first?.kind === "text" && (PLAN_LEAD_IN.test(first.text) || (first.text.endsWith(":") && isVague(first.text)));
  const heading = isIntroduced ? lines.find(({ kind }) => kind === "heading") : first;
  const name = heading?.kind === "heading" ? heading.text.replace(PLAN_LABEL, "") : "";
  return SECTION_NAME.test(name) || name.endsWith(":") || substanceOf(name) === 0 ? undefined : name;
}

/** As much of a redacted message as is worth storing: its opening says what it is about, and its close what is open. */
export function keepEnds(text: string): string {
  const kept = 2 * HEAD_CHARS;
  return text.length <= 2 * kept ? text : `${text.slice(0, kept)}…\n\n…${text.slice(-TAIL_CHARS)}`;
}

function requestInProse(prompt: string): Request | undefined {
  const heading = headingIn(prompt);
  if (heading) return { parts: [heading], standsAlone: true };
  const text = prompt.slice(Math.max(0, prompt.slice(0, HEAD_CHARS).search(TASK_SECTION)));
  const head = text.slice(0, HEAD_CHARS);
  const error = ERROR_LINE.exec(head)?.[1];
  const lastLine = text.length > HEAD_CHARS ? /\n.+$/.exec(text.slice(-TAIL_CHARS))?.[0] : undefined;
  const sentences = typedSentencesOf((lastLine ? `${head}…\n${lastLine}` : head).replace(ERROR_LINE, ""));
  const chosen = choose(sentences);
  // An error says more than "why is this failing?", and a line with flags above it is the command that failed.
  if (
    !chosen ||
    (error && (isVague(chosen.text) || (!chosen.asks && (chosen !== sentences[0] || / --?[a-z]/.test(chosen.text)))))
  )
    return error ? { parts: [oneLine(error)] } : undefined;
  const substance = substanceOf(chosen.text);
  const parts = withItems(chosen, sentences, substance < 2);
  const isWanted = chosen.asks || !DESCRIBING.test(chosen.text) || TROUBLE.test(chosen.text);
  const standsAlone = isWanted && substance >= (chosen.asks ? 2 : 3) && !POINTS_BACK.test(chosen.text);
  if (isVague(parts.join(" "))) parts.push(...subjectOfPaste(head));
  return { parts, isVague: isVague(parts.join(" ")), standsAlone };
}

/** What "fix these" points at: the first words of the block or quotation below it, if they are prose. */
function subjectOfPaste(text: string): string[] {
  const pasted = PASTE_START.exec(text)?.[1]
    ?.replace(PASTED_LINE, "")
    .replace(/^\*(.*)\*$/, "$1");
  const [sentence = ""] = sentencesIn(pasted ?? "").map(({ text }) => text);
  return substanceOf(sentence) >= 3 && /(?: [a-z]+){3} /.test(sentence) ? [sentence] : [];
}

type Typed = Sentence & { asks: boolean };

function typedSentencesOf(text: string): Typed[] {
  const sentences = sentencesIn(text.replace(PASTED_LINE, "").replace(HARD_WRAP, " ")).flatMap((sentence) => {
    const words = withoutCourtesies(sentence.text);
    const asks = ASKING.test(sentence.text) || (!DESCRIBING.test(words) && OBJECT_AHEAD.test(words));
    return sentence.kind === "heading" || SMALL_TALK.test(words) ? [] : { ...sentence, text: words, asks };
  });
  // One word before the rest is a greeting, in any language.
  return sentences.length > 1 && isOneWord(sentences[0]?.text ?? "") ? sentences.slice(1) : sentences;
}

/** An opening order, else a sentence that asks and stands alone, else the first that tells, as a bug's description does. */
function choose(sentences: Typed[]): Typed | undefined {
  const main = sentences.filter(({ text }) => !PRELIMINARY.test(text));
  const [first] = main;
  const announcesList = first?.kind === "text" && main[1]?.kind === "item" && !/[.?!]$/.test(first.text);
  const isOrder = first && (first.asks || !(DESCRIBING.test(first.text) || first.text.endsWith(":")));
  if (isOrder && (announcesList || !isVague(first.text))) return first;
  const asking = main.filter(({ kind, asks }) => kind === "text" && asks);
  return (
    asking.find(({ text }) => substanceOf(text) >= 2 && !POINTS_BACK.test(text)) ??
    (announcesList ? first : undefined) ??
    [...main.filter(({ text }) => !text.endsWith(":") && !RETORT.test(text)), ...sentences].find(
      ({ text }) => !isVague(text),
    ) ??
    asking[0] ??
    sentences[0]
  );
}

function isVague(words: string): boolean {
  return substanceOf(words) < (POINTING.test(words) ? 2 : 1);
}

/** Without its "can you", a request is no longer a question. */
function withoutCourtesies(sentence: string): string {
  const opened = sentence.replace(OPENERS, "");
  const plain = opened.replace(POLITE_OPENING, "");
  return (
    plain === opened || /\b(?:can|could) (?:we|you)\b/.test(plain) ? plain : plain.replace(/(?<=\S) ?\?$/, ".")
  ).replace(CLOSERS, "");
}
