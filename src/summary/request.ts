// Chooses the sentence of a prompt that holds its request. Words are dropped from its ends, and never changed.

import { anyOf } from "../base/patterns.ts";
import { isOneWord, proseLines, type Sentence, sentencesIn, withItems } from "../base/prose.ts";
import { oneLine } from "../base/text.ts";
import { leansOnContext, substanceOf } from "./substance.ts";

/** The request is nearly always at the start, or else right after something pasted. */
const HEAD_CHARS = 1500;
const TAIL_CHARS = 400;
/** A longer prompt may be somebody else's text, such as a review. */
const TYPED_CHARS = 400;

/** Also the line that stands for a record from `resume --in`. */
const ATTACHMENT =
  /\[(?:Image|Document|Pasted text|Screenshot)(?: #\d+[^\]\n]{0,20})?\]|!\[[^\]\n]{0,100}\]\([^)\n]{1,500}\)|^['"]?[/~].{0,200}?\.(?:png|jpe?g|gif|webp)['"]?\s|^Handed over from \w+(?=\n|$)/g;
/** Codex names a skill with `$`, and its desktop app makes that a link. */
const COMMAND =
  /^\[?(\/(?!(?:tmp|usr|var|etc|opt|home|bin)\b(?![:-]))[\w:-]+|\$[a-z][a-z\d:-]*)(?:\]\(\S*\))?(?:\s+|$)(.*)/s;
/** Code, stack frames, diffs, shell prompts and logs. */
const PASTED_LINE = new RegExp(
  `^${anyOf(
    /[ \t]{2,40}(?:at |File "|import |.*[;{}()]$)|Traceback |diff --git [\s\S]*|.*[{};]$/,
    /[$%❯➜] (?:.*\\\n)*|(?:\(\w+\) )?\w+@[\w.-]+[: ]\S* ?[$%#] |.* on .* via \W|exit (?:status|code) \d|\s{0,40}@[\w.]+$/,
    /(?:\[|\w+=)?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d|\[(?:\w+:[\w:.-]+|INFO|WARN\w*|DEBUG)\]|[=_-]{3}|\S+:\d+:|\S+ {3,}\S/,
  )}.*`,
  "gm",
);
const SHELL_PROMPT = /^[$❯➜] /m;
/** A program's output rarely opens with plain words. */
const PROSE = /^(?:[\p{L}'’]+,?(?: |\W?$)){3}|^[\u3040-\ud7af]/u;
const PASTE_IN_LINE = /(?<=[a-z]:) (?=[$❯➜] |\d{4}[-/]\d\d[-/]\d\d[T ]\d|\w{0,40}[Ee]rror: )/;
const PASTE_START = /^(?:```\w{0,20}\n{1,3}|> )\*?(?:\d+\. )?(?:[[(]\w+[\])] )?(.+?)\*?$/m;
const HARD_WRAP = / ?\n *(?=[a-z]+ )(?<=.{60}[\w,] ?\n *)/g;
const ERROR_LINE =
  /^(?:\S{0,200}\d\S{0,3} (?:- )?){0,2}[^\w\n]{0,4}((?:[\w.]{0,80}(?:Error|Exception)|error(?:\[\w+\]| TS\d+)?|panic|fatal): .{6,}|npm (?:ERR!|error) (?!code).{6,}|(?:FAIL(?:ED)?|ERROR|FATAL)\]?:? .+)/m;

const GREETING = /(?:hey|hi|hello|good morning)(?: \w+(?=[,!.]|$| (?:can|could|please|I)\b))?/;
const FILLER =
  /ok(?:ay)?(?: so| cool)?|oh(?: no)?|hm+|u[hm]+(?: so)?|ugh|basically|and|but|actually|then|alright|sorry|yes|yeah|yep|thanks|thank you|btw/;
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
const WISH = /(?:can|could|should) we|let'?s|(?:I|we)(?:'d| would)? (?:like (?:to|your)|love|suggest|want|need|should)/;
const ASKING = new RegExp(`\\b${anyOf(POLITE, WISH)}\\b|[?？]$`, "i");
/** It asks for an answer, and proposes no change. */
const QUESTION = /^(?!.*\b(?:(?:can|could|should|would) (?:we|you)|let'?s)\b)(?:(?:how|what|why|is|does) |.*[?？]$)/i;
/** A sentence that opens so describes something. Any other that goes on with an object is an order. */
const DESCRIBING =
  /^(?:i|we|you|it|the|this|that|there|here|my|our|an?|in|on|at|for|with|when|if|after|before|since|as|to|because|not|what|\S+(?: \S+)? (?:is|are|was)|\w+(?: \w+)?:.\W*\w+)\b/i;
const OBJECT_AHEAD = /^\S+ (?:the|an?|all|any|this|these|it|them|me|my|our)\b/i;
/** Says how to work, or only where to look, and not what is wanted. */
const PRELIMINARY =
  /^(?:you(?: are|'re) |do not |don't |never |(?:first,? )?read \S+(?: first)?\W*$|ignore (?:the|my) (?:last|previous) |(?:context|background|note|important): |(?:make|be) sure |(?:ultra)?think\b|(?:have a |take a )?look at (?!.*(?:\band|,) )|if you |not \w+\W*$)/i;
const SMALL_TALK =
  /^(?:y|go(?: on| ahead)?|continue|proceed|keep going|do it|try again|test(?:ing)?|ping|how are you|\w+ severity|help(?: me)?|I (?:need help|have a question))?[.?!: ]*$|\b(?:want|like) me to\b/i;

const PLAN_LEAD_IN = /\b(?:plan|following|this|below|spec)\b.*:$|\bplan below\b/i;
const PLAN_LABEL = /^(?:\w+ )?(?:plan|task|goal)(?::| [–—-]) |(?: ?[:–—-])? (?:implementation )?plan$/gi;
/** In a prompt of several sections, what stands before this one is background. */
const TASK_SECTION = /^#{1,4} (?:my |your |the )?(?:task|request|goal|objective|requirements)\b(?: for \w+)?:?\n/im;
const SECTION_NAME = /^(?:[a-z]*|bug report|feature request|implementation plan):?$/i;

export interface Request {
  /** One sentence, and then whatever it cannot do without, such as the items that it announces. Each as it was said. */
  parts: string[];
  /** Its last part is a pasted error, and any words of the user's say nothing more. */
  isError?: boolean;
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
  const head = text.slice(0, HEAD_CHARS).replace(PASTE_IN_LINE, "\n");
  const error = ERROR_LINE.exec(head)?.[1];
  const lastLine = text.length > HEAD_CHARS ? /\n.+$/.exec(text.slice(-TAIL_CHARS))?.[0] : undefined;
  const all = typedSentencesOf((lastLine ? `${head}…\n${lastLine}` : head).replace(ERROR_LINE, ""));
  const sentences = error || SHELL_PROMPT.test(head) ? all.filter((one) => one.asks || PROSE.test(one.text)) : all;
  const isLong = text.length > TYPED_CHARS;
  const [first, last] = [sentences[0], sentences.at(-1)];
  // A last line such as "Is this right?" makes all above it a quotation, whose own questions and orders do not count.
  const isRemark = isLong && first && !isOrder(first) && last?.asks && last.line !== sentences.at(-2)?.line;
  const subject = isRemark && isVague(last.text) && sentences.find((one) => substanceOf(one.text) >= 3);
  if (subject && !error) return { parts: [last.text, subject.text.replace(/:$/, "")] };
  const chosen = choose(sentences);
  if (!chosen) return error ? { parts: [causeOf(error)], isError: true } : undefined;
  if (error && !(chosen.asks && isClear(chosen.text)))
    return { parts: [chosen.text.replace(/:$/, ""), causeOf(error)], isError: isVague(chosen.text) };
  const parts = withItems(chosen, sentences, substanceOf(chosen.text) < 2);
  // A description does not say what to do with it, as "Review the changes." before it does.
  if (first?.asks && !chosen.asks && isVague(first.text) && !leansOnContext(first.text)) parts.unshift(first.text);
  if (isVague(parts.join(" "))) parts.push(...subjectOfPaste(head));
  const isOwn = chosen.asks ? !isLong || chosen.line === 0 : isOrder(chosen) && !text.includes("\n");
  const standsAlone = isOwn && isClear(chosen.text) && !QUESTION.test(chosen.text) && /^\p{L}/u.test(chosen.text);
  return { parts, isVague: isVague(parts.join(" ")), standsAlone };
}

/** An error that was wrapped on its way up has its cause at the end. */
function causeOf(error: string): string {
  const links = oneLine(error).split(": ");
  const start = links.findLastIndex((_, at) => substanceOf(links.slice(at).join(" ")) >= 3);
  return links.slice(links.length > 3 ? Math.max(0, start) : 0).join(": ");
}

/** What "fix these" points at: the first words of the block or quotation below it, if they are prose. */
function subjectOfPaste(text: string): string[] {
  const line = PASTE_START.exec(text)?.[1]?.replace(PASTED_LINE, "") ?? "";
  const sentence = sentencesIn(line)[0]?.text ?? "";
  return substanceOf(sentence) >= 3 && PROSE.test(sentence) ? [sentence] : [];
}

type Typed = Sentence & { asks: boolean };

function typedSentencesOf(text: string): Typed[] {
  const sentences = sentencesIn(text.replace(PASTED_LINE, "").replace(HARD_WRAP, " ")).flatMap((sentence) => {
    const words = withoutCourtesies(sentence.text);
    if (sentence.kind === "heading" || SMALL_TALK.test(words)) return [];
    const asks = ASKING.test(sentence.text) || (!DESCRIBING.test(words) && OBJECT_AHEAD.test(words));
    return { ...sentence, text: words, asks };
  });
  // One word before the rest is a greeting, in any language.
  return sentences.length > 1 && isOneWord(sentences[0]?.text ?? "") ? sentences.slice(1) : sentences;
}

/** An opening order, else a sentence that asks and is clear alone, else the first that tells, such as a symptom. */
function choose(sentences: Typed[]): Typed | undefined {
  const main = sentences.filter(({ text }) => !PRELIMINARY.test(text));
  const [first] = main;
  const announcesList = first?.kind === "text" && main[1]?.kind === "item" && !/[.?!]$/.test(first.text);
  if (first && isOrder(first) && (announcesList || !isVague(first.text))) return first;
  const asking = main.filter(({ kind, asks }) => kind === "text" && asks);
  const clear = asking.find(({ text }) => isClear(text)) ?? (announcesList ? first : undefined);
  const telling = [...main.filter(({ text }) => !text.endsWith(":")), ...sentences];
  return clear ?? telling.find(({ text }) => !isVague(text)) ?? asking[0] ?? sentences[0];
}

const isClear = (words: string) => substanceOf(words) >= 2 && !leansOnContext(words);
const isOrder = ({ asks, text }: Typed) => asks || !(DESCRIBING.test(text) || text.endsWith(":"));
const isVague = (words: string) => substanceOf(words) < (leansOnContext(words) ? 2 : 1);

/** Without its "can you", a request is no longer a question. */
function withoutCourtesies(sentence: string): string {
  const opened = sentence.replace(OPENERS, "");
  const plain = opened.replace(POLITE_OPENING, "");
  const isQuestion = plain === opened || /\b(?:can|could) (?:we|you)\b/.test(plain);
  return (isQuestion ? plain : plain.replace(/(?<=\S) ?\?$/, ".")).replace(CLOSERS, "");
}
