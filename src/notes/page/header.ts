// Everything above the transcript: the properties and the brief.

import { shortHash } from "../../base/hash.ts";
import { singleSpaced } from "../../base/text.ts";
import { editFrontmatter } from "../../vault/frontmatter.ts";
import { oldHashOfBrief } from "../migrations.ts";
import { composePage, type Draft, lineEndingOf, type Page } from "./page.ts";
import { hashProperties, propertiesOf, type Subject, updateProperties } from "./properties.ts";
import { BRIEF_SOURCES, type BriefSource, type Progress } from "./record.ts";

/** The heading, and the run of lines below it. */
export const BRIEF_SECTION = /^(## Executive Brief[ \t]*\r?\n(?:[ \t]*\r?\n)*)(.+(?:\r?\n[ \t]*\S.*)*)/m;

export interface Brief {
  source: BriefSource;
  /** Redacted and inert. */
  bullets: string[];
}

/** A new note, from its properties down to the end of `transcript`. */
export function composeNote(subject: Subject, progress: Progress, page: { path: string; transcript: string }): Draft {
  const properties = propertiesOf(subject, progress.blocks, page.path);
  const brief = renderBullets(subject.brief);
  const generated = {
    briefSource: subject.brief.source,
    briefHash: hashBrief(brief),
    briefKey: progress.key,
    propertyHashes: hashProperties(properties),
  };
  return composePage(
    properties,
    { progress, generated },
    `## Executive Brief\n\n${brief}\n\n---\n\n${page.transcript}`,
  );
}

/** Whose brief the note has now. It is the user's once they have changed it, or set `brief: user`. */
export function currentBriefSource(page: Omit<Page, "recordText">): BriefSource {
  const brief = briefIn(page.file.text);
  const hashes = [hashBrief(brief), oldHashOfBrief(brief)];
  const generated = page.record?.generated;
  const isOurs = generated && hashes.includes(generated.briefHash) && page.properties.brief !== "user";
  return isOurs ? generated.briefSource : "user";
}

export const briefIn = (text: string) => BRIEF_SECTION.exec(text)?.[2] ?? "";

/** Brings up to date, in `text`, whatever the user has not made their own. */
export function updateHeader(page: Page, text: string, subject: Subject, progress: Progress) {
  const generated = page.record?.generated;
  if (!generated) return { text, generated };
  const next = { ...generated };
  let edited = text;
  let briefSource = currentBriefSource(page);
  if (BRIEF_SOURCES.indexOf(subject.brief.source) >= BRIEF_SOURCES.indexOf(briefSource)) {
    const brief = renderBullets(subject.brief);
    briefSource = subject.brief.source;
    Object.assign(next, { briefSource, briefHash: hashBrief(brief), briefKey: progress.key });
    if (next.briefHash !== generated.briefHash) {
      const lines = brief.replaceAll("\n", lineEndingOf(text));
      edited = edited.replace(BRIEF_SECTION, (_, heading: string) => heading + lines);
    }
  }
  // A user's brief is worth noting in the properties, but not worth a write of its own.
  const isIdle = briefSource === "user" && text === page.file.text;
  const wanted = { ...propertiesOf(subject, progress.blocks), brief: isIdle ? undefined : briefSource };
  const { yaml, hashes } = updateProperties(page, subject, wanted);
  return { text: editFrontmatter(edited, () => yaml), generated: { ...next, propertyHashes: hashes } };
}

const renderBullets = ({ bullets }: Brief) => bullets.map((bullet) => `- ${bullet}`).join("\n");

/** The same after a formatter has changed its bullets, emphasis marks, escapes, quotes or line breaks. */
export function hashBrief(brief: string): string {
  const plain = brief
    .replace(/^\s*[-*+] +/gm, "- ")
    .replaceAll("\\", "")
    .replaceAll("_", "*")
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replaceAll("…", "...");
  return shortHash(singleSpaced(plain).trim(), 8);
}
