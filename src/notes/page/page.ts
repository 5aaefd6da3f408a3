// One file of a note, the note itself or a later part, and the edits that we make to its text.

import { Failure } from "../../base/errors.ts";
import { shortHash } from "../../base/hash.ts";
import { asString, type JsonObject } from "../../base/json.ts";
import {
  editFrontmatter,
  frontmatterOf,
  parseProperties,
  renderFrontmatter,
  setProperty,
} from "../../vault/frontmatter.ts";
import { SPEAKERS } from "../../vault/inert/line-start.ts";
import type { NoteFile } from "../../vault/note-store.ts";
import { isOld } from "../migrations.ts";
import { type Fence, fenceAfter } from "./pieces.ts";
import { decodeRecord, encodeRecord, type NoteRecord } from "./record.ts";

export const RECORD_PROPERTY = "agentcron";
/** Where the record goes in a note that may only be appended to. The last one counts. */
const RECORD_COMMENT = /^%% agentcron (\S+) %%[ \t]*\r?$/gm;
const OUR_LINE = new RegExp(`^(> )?(\\*\\*(${SPEAKERS.join("|")})\\*\\*$|\\[→ |\\[!quote\\]- Rewound)`);
export const PROMPT_HEADING = /^### (?:[\d-]{10} )?\d\d:\d\d /;
const TAIL_LINES = 3;
/** How far up from the end we look for our last lines. */
const MAX_TRAILING_CHARS = 200_000;

export interface Page {
  file: NoteFile;
  properties: JsonObject;
  record: NoteRecord | undefined;
  /** The record as it stands in the frontmatter. Absent if something else wrote the file. */
  recordText: string | undefined;
}

/** A page that is yet to be written. */
export type Draft = Omit<Page, "file"> & { text: string };

export function composePage(own: JsonObject, record: NoteRecord, body: string): Draft {
  const recordText = encodeRecord(record);
  const properties = { ...own, [RECORD_PROPERTY]: recordText };
  return { text: `${renderFrontmatter(properties)}\n${body}`, properties, record, recordText };
}

export function readPage(file: NoteFile, location: string): Page {
  const yaml = frontmatterOf(file.text);
  const properties = yaml === undefined ? undefined : parseProperties(yaml);
  if (yaml === undefined || (!properties && yaml.includes(RECORD_PROPERTY))) {
    throw new Failure(`The properties of ${location} are not valid YAML, so it was left alone. Repair them to go on.`);
  }
  const recordText = asString(properties?.[RECORD_PROPERTY]);
  const record = recordText ? decodeRecord(recordText, location) : undefined;
  if (properties && recordText && record && replaceRecord(yaml, recordText, recordText))
    return { file, properties, record, recordText };

  const comment = [...file.text.matchAll(RECORD_COMMENT)].at(-1)?.[1];
  const commented = comment === undefined ? undefined : decodeRecord(comment, location);
  return { file, properties: properties ?? {}, record: commented, recordText: undefined };
}

/** Gives `text`, an edited copy of the page's, the new record. */
export function withRecord(page: Page, text: string, record: NoteRecord): string {
  const encoded = encodeRecord(record);
  const { recordText } = page;
  if (!recordText) return append(text, undefined, `\n%% agentcron ${encoded} %%\n`);
  return encoded === recordText
    ? text
    : editFrontmatter(text, (yaml) => replaceRecord(yaml, recordText, encoded) ?? yaml);
}

/** In place where it can be, which keeps any quotes and comment. A formatter may have folded it over lines. */
function replaceRecord(yaml: string, before: string, after: string): string | undefined {
  return yaml.includes(before) ? yaml.replaceAll(before, () => after) : setProperty(yaml, RECORD_PROPERTY, after);
}

export function lineEndingOf(text: string): string {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

export interface TranscriptEnd {
  index: number;
  /** Our own last lines stand right above, so their block can go on. */
  isOurs?: boolean;
  /** Our last lines are not as we wrote them. */
  isEdited?: boolean;
  /** A fence that the user left open, which would swallow what follows. */
  openFence?: string;
}

/** Where new text goes: at the end, but above any section that the user has put below the transcript. */
export function findTranscriptEnd(page: Page): TranscriptEnd {
  const { record, recordText } = page;
  const { text } = page.file;
  const atEnd = () => ({ index: text.length, openFence: walkLines(trailingLines(text, text.length)).openFence });
  // In a note that we may only append to, nothing goes above anything.
  if (!record || !recordText) return atEnd();
  const lines = trailingLines(text, MAX_TRAILING_CHARS);
  const above = aboveUsersSection(lines);
  const tail = (above && findTail(above, record.progress.tail)) ?? findTail(lines, record.progress.tail);
  const isFound = tail !== undefined;
  const last = tail ?? lastOurLine(lines);
  // Without its last lines, the transcript ends at the first heading that ranks above those of messages.
  if (!isFound && (isOld(page) || last < 0)) return atEnd();
  const below = lines.slice(last + 1);
  const { taken, openFence } = walkLines(below, isFound ? /^#{1,6} / : /^#{1,3} /);
  const lastAbove = below[taken - 1] ?? lines[last];
  return {
    index: taken === below.length && taken > 0 ? text.length : (lastAbove?.end ?? 0),
    isOurs: isFound && taken === 0,
    isEdited: !isFound,
    openFence,
  };
}

const lastOurLine = (lines: TextLine[]) => lines.findLastIndex((line) => OUR_LINE.test(line.text));

/** The index of the last line that we wrote, highlighted or not. */
function findTail(lines: TextLine[], tail: string): number | undefined {
  const search = (among: TextLine[]) => {
    const index = among.findLastIndex((_, at) => hashLines(among, at) === tail);
    // A match with messages below it is an earlier, identical ending: the real one has been edited.
    return index >= Math.max(0, lastOurLine(lines)) ? index : undefined;
  };
  return search(lines) ?? search(lines.map((line) => ({ ...line, text: line.text.replaceAll("==", "") })));
}

/** A section below the last prompt may quote our lines, as when it holds a favourite reply. Undefined if there is none. */
function aboveUsersSection(lines: TextLine[]): TextLine[] | undefined {
  const prompt = lines.findLastIndex(({ text }) => PROMPT_HEADING.test(text));
  const end = prompt < 0 ? lines.length : prompt + walkLines(lines.slice(prompt), /^#{1,2} /).taken;
  return end < lines.length ? lines.slice(0, end) : undefined;
}

/** Adds to the end of one of the lines that read `line`, highlighted or not, counted from the last. */
export function amendLine(
  text: string,
  line: string,
  { fromEnd, addition }: { fromEnd: number; addition: string },
): string {
  let start = text.length;
  for (let skipped = 0; skipped <= fromEnd; skipped++) {
    start = Math.max(...["\n", "\n=="].map((before) => text.lastIndexOf(before + line, start - 1)));
    if (start <= 0) return text;
  }
  const end = text.indexOf(line, start) + line.length;
  const highlight = /^(?:==)?(?=\r?\n|$)/.exec(text.slice(end, end + 4))?.[0];
  if (highlight === undefined) return text;
  return text.slice(0, end + highlight.length) + addition + text.slice(end + highlight.length);
}

export function tailHash(text: string): string {
  const lines = trailingLines(text, 0);
  return hashLines(lines, lines.length - 1);
}

export function append(text: string, openFence: string | undefined, addition: string): string {
  const added = `${text.endsWith("\n") ? "" : "\n"}${openFence ? `${openFence}\n` : ""}${addition}`;
  return text + (lineEndingOf(text) === "\n" ? added : added.replace(/\r?\n/g, "\r\n"));
}

interface TextLine {
  text: string;
  /** Where the next line starts. */
  end: number;
}

/** The last lines that are not blank: `chars` worth, and at least as many as a tail has. */
function trailingLines(text: string, chars: number): TextLine[] {
  const lines: TextLine[] = [];
  for (let end = text.length; end > 0 && (lines.length < TAIL_LINES || text.length - end < chars); ) {
    const start = end < 2 ? 0 : text.lastIndexOf("\n", end - 2) + 1;
    const line = text.slice(start, end).trimEnd();
    if (line !== "") lines.push({ text: line, end });
    end = start;
  }
  return lines.reverse();
}

function hashLines(lines: TextLine[], lastIndex: number): string {
  const run = lines.slice(Math.max(0, lastIndex + 1 - TAIL_LINES), lastIndex + 1);
  return shortHash(run.map(({ text }) => text).join("\n"), 6);
}

function walkLines(lines: TextLine[], stopAt?: RegExp): { taken: number; openFence?: string } {
  let open: Fence | undefined;
  for (const [taken, { text }] of lines.entries()) {
    if (!open && stopAt?.test(text)) return { taken };
    open = fenceAfter(open, text);
  }
  return { taken: lines.length, openFence: open?.marks };
}
