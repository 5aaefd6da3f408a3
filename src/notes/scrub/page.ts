// Scrubs what we wrote in one file, and brings its record along so that the note goes on updating.

import { replaceSpans } from "../../redact/redactor.ts";
import { editFrontmatter, frontmatterOf, setProperty } from "../../vault/frontmatter.ts";
import { SPEAKERS } from "../../vault/inert/line-start.ts";
import { firstWords } from "../page/blocks.ts";
import { BRIEF_SECTION, briefIn, currentBriefSource, hashBrief } from "../page/header.ts";
import { findTranscriptEnd, type Page, PROMPT_HEADING, readPage, tailHash, withRecord } from "../page/page.ts";
import { rehashProperties } from "../page/properties.ts";
import { alsoQuotesOf, type Finders } from "./finders.ts";
import { asSaid, scrubMarkdown } from "./saved-text.ts";

/** Those that hold text from the session. The others are ids, numbers, links or the user's own. */
const TEXT_PROPERTIES = ["session", "hostname", "cwd", "branch", "model", "project", "aliases"];
const TRANSCRIPT_HEADING = /^## Session Transcript[ \t]*\r?\n/m;
/** For a note whose heading the user has renamed or deleted. */
const FIRST_PROMPT = new RegExp(`(?=${PROMPT_HEADING.source}|^\\*\\*User\\*\\*$)`, "m");
/** The lines that a note is held together by. No rule may change one, or match across one. */
const FRAME = new RegExp(
  `^((?:> )?\\*\\*(?:${SPEAKERS.join("|")})\\*\\*$|---(?=(?:\\r?\\n){2}(?:### |\\*\\*|> \\[!quote|Continued in ))|> \\[!quote\\]- Rewound$|(?:Continued in|Session note:) \\[\\[.*)`,
  "m",
);
const HEADING_PARTS = /^(\s*### (?:[\d-]{10} )?\d\d:\d\d )(.*)(\s*)$/;

export function scrubPage(page: Page, finders: Finders): string {
  const { text } = page.file;
  const heading = TRANSCRIPT_HEADING.exec(text) ?? FIRST_PROMPT.exec(text);
  const start = heading ? heading.index + heading[0].length : text.length;
  const end = findTranscriptEnd(page);
  const saved = text.slice(start, end.index);
  const transcript = scrubMessages(saved, finders);
  const messages = saved.split(FRAME).map((message) => asSaid(message).said);
  const headFinders = alsoQuotesOf(messages, finders);
  const head = editFrontmatter(text.slice(0, start), (yaml) => scrubProperties(yaml, page, headFinders)).replace(
    BRIEF_SECTION,
    (_, title: string, brief: string) => title + scrubMarkdown(brief, headFinders),
  );
  const scrubbed = head + transcript + text.slice(Math.max(start, end.index));
  const { record } = page;
  if (scrubbed === text || !record || !page.recordText) return scrubbed;

  const { properties } = readPage({ ...page.file, text: scrubbed }, page.file.path);
  const { generated, progress } = record;
  return withRecord(page, scrubbed, {
    ...record,
    progress: end.isOurs ? { ...progress, tail: tailHash(head + transcript) } : progress,
    generated: generated && {
      ...generated,
      briefHash: currentBriefSource(page) === "user" ? generated.briefHash : hashBrief(briefIn(head)),
      propertyHashes: rehashProperties(generated.propertyHashes, page.properties, properties),
    },
  });
}

/** For a note of ours that has no transcript, such as a shadow report. */
export function scrubBody(text: string, finders: Finders): string {
  const yaml = frontmatterOf(text) ?? "";
  const start = text.indexOf(yaml) + yaml.length;
  return text.slice(0, start) + scrubMessages(text.slice(start), finders);
}

function scrubProperties(yaml: string, { properties }: Page, { redact, findSecrets }: Finders): string {
  const clean = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(clean);
    return typeof value === "string" ? redact(replaceSpans(value, findSecrets(value))) : value;
  };
  return TEXT_PROPERTIES.reduce((edited, key) => {
    const value = clean(properties[key]);
    return String(value) === String(properties[key]) ? edited : (setProperty(edited, key, value) ?? edited);
  }, yaml);
}

function scrubMessages(transcript: string, finders: Finders): string {
  const pieces = transcript.split(FRAME);
  const scrubbed = pieces.map((piece, index) => (index % 2 === 0 ? scrubMarkdown(piece, finders) : piece));
  // A heading is cut from its prompt, so it can end in the start of a secret, which no rule would know.
  for (const [index, piece] of pieces.entries()) {
    const [, time, words, rest] = (pieces[index + 1] === "**User**" && HEADING_PARTS.exec(piece)) || [];
    const [before = "", after = ""] = [pieces[index + 2], scrubbed[index + 2]];
    if (time && before !== after && words === firstWords(asSaid(before).said))
      scrubbed[index] = time + firstWords(asSaid(after).said) + rest;
  }
  return scrubbed.join("");
}
