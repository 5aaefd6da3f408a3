// The sentence in an agent's reply that says what came of the work.
import { capitalise, isOneWord, type ProseLine, proseLines, sentencesOf, shorten } from "../base/prose.ts";
import * as phrase from "./reply-phrases.ts";

const MAX_SENTENCES = 8;
/** An agent that has done something says so this early. */
const OPENING_SENTENCES = 3;
const MAX_ITEMS = 3;
/** A shorter sentence, such as "Both fixes are complete", is followed by what it announces. */
const TELLING_CHARS = 45;
const ITEM_CHARS = 60;
const FIRST_ITEM_CHARS = 110;

/** Tags around a reply, and the boxes in which a teaching style explains things. */
const ASIDES = /<\/?[a-z_]{1,20}>(?<=^<\w+>|<\/\w+>)|★ Insight ─{1,100}[^─]{1,3000}─+/g;
const TABLE_HEAD = /^\|.*\n\|[-:| ]+$/gm;
const TABLE_ROW = /^\|([^|\n]+)\|([^|\n]+)\|.*/gm;
const CODE_OR_DATA = /^\s*(?:```|~~~|\{\s*"|\[\s*\{)/;

interface Sentence extends ProseLine {
  /** The index of its line. */
  at: number;
}

/** Undefined if the reply holds nothing but courtesies. */
export function outcomeIn(reply: string): string | undefined {
  const text = reply.replace(ASIDES, "");
  const isCode = CODE_OR_DATA.test(text);
  const told = isCode && /^\s*[{[]/.test(text) ? undefined : (tell(proseLines(text)) ?? tell(tableRowsIn(text)));
  return told ?? (isCode ? "Replied with code" : undefined);
}

/** The question that a reply ends on, unless it is only an offer of more. */
export function closingQuestionIn(reply: string): string | undefined {
  if (!/[?？]/.test(reply)) return undefined;
  const last = sentencesOf(proseLines(reply).at(-1)?.text ?? "").at(-1);
  return last && /[?？]$/.test(last) && !phrase.OFFER.test(last) ? last : undefined;
}

function tableRowsIn(text: string): ProseLine[] {
  return proseLines(text.replace(TABLE_HEAD, "").replace(TABLE_ROW, (_, a, b) => `- ${a.trim()}: ${b.trim()}`));
}

function tell(lines: ProseLine[]): string | undefined {
  const sentences = openingSentencesOf(lines);
  const delivered = phrase.DELIVERED.exec(sentences[0]?.text ?? "")?.[1];
  if (delivered) return `Gave ${delivered}`;
  const telling = sentences.filter(isTelling);
  const best = telling.slice(0, OPENING_SENTENCES).find(isResult) ?? telling[0];
  if (!best) return undefined;
  if (best.kind === "item") return capitalise(itemsFrom(lines, best.at, FIRST_ITEM_CHARS));

  const sentence = plainly(best.text);
  const before = telling[telling.indexOf(best) - 1];
  if (before && phrase.POINTS_BACK.test(sentence)) return `${plainly(before.text)}; ${lowerFirst(sentence)}`;
  const items = best.text.endsWith(":") ? itemsFrom(lines, best.at + 1) : "";
  if (items && sentence.length < 2 * TELLING_CHARS) return `${sentence}: ${items}`;

  const next = telling[telling.indexOf(best) + 1];
  if (!next) return /^[!-~]{1,12}$/.test(sentence) ? `Replied “${best.text}”` : sentence;
  const isWhole = sentence.length >= TELLING_CHARS && !phrase.NEEDS_MORE.test(best.text);
  const changesTopic = ({ kind, text }: ProseLine) => kind === "heading" && phrase.OTHER_TOPIC.test(text);
  const isLabel = next.text.length < 20 && /[:：]$/.test(next.text);
  if (isWhole || isLabel || lines.slice(best.at, next.at).some(changesTopic)) return sentence;
  const joint = /[。！]$/.test(sentence) ? "" : "; ";
  return `${sentence}${joint}${next.kind === "item" ? itemsFrom(lines, next.at) : lowerFirst(plainly(next.text))}`;
}

function openingSentencesOf(lines: ProseLine[]): Sentence[] {
  const sentences: Sentence[] = [];
  for (const [at, { kind, text: line }] of lines.entries()) {
    if (sentences.length === MAX_SENTENCES) break;
    for (const sentence of kind === "heading" ? [] : sentencesOf(line)) {
      const text = sentence.replace(phrase.PREAMBLE, "");
      if (text !== "" && sentences.length < MAX_SENTENCES) sentences.push({ kind, at, text });
    }
  }
  // One word before the rest is an interjection, in any language.
  const [first, second] = sentences;
  const isInterjection = second && first?.kind === "text" && isOneWord(first.text) && !phrase.ANSWER.test(first.text);
  return isInterjection ? sentences.slice(1) : sentences;
}

function isTelling({ text }: Sentence): boolean {
  return !phrase.LEAD_IN.test(text) && !phrase.CHATTER.test(text) && !/[?？]$/.test(text);
}

/** What the agent failed to do counts as much as what it did. */
function isResult({ kind, text }: Sentence): boolean {
  return kind === "text" && (phrase.SETBACK.test(text) || (phrase.DID.test(text) && !phrase.LOOKED.test(text)));
}

/** The first items of the list that starts at this line, or nothing if none does. */
function itemsFrom(lines: ProseLine[], start: number, firstLimit = ITEM_CHARS): string {
  const following = lines.slice(start, start + MAX_ITEMS);
  const end = following.findIndex(({ kind }) => kind !== "item");
  return following
    .slice(0, end < 0 ? undefined : end)
    .map(({ text }, index) => headOf(text, index === 0 ? firstLimit : ITEM_CHARS))
    .join("; ");
}

/** The label of an item such as "Runs on all pushes: the trigger was widened", if that says enough alone. */
function headOf(item: string, limit: number): string {
  const [label = ""] = item.split(/: | [-–—] /, 1);
  return lowerFirst(shorten((label.split(" ").length >= 3 ? label : item).replace(/[.:。]$/, ""), limit));
}

function plainly(sentence: string): string {
  const told = sentence.replace(phrase.DID, "").replace(/\bsuccessfully | successfully\b/i, "");
  return capitalise(told.replace(phrase.SENTENCE_TAIL, ""));
}

export const lowerFirst = (text: string) =>
  text.replace(/^(?:A(?= )|T(?=he )|[A-Z](?=[a-z]+ [^A-Z]))/, (letter) => letter.toLowerCase());
