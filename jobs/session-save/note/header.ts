// Everything above the transcript: the properties and the brief.

import os from "node:os";
import path from "node:path";
import { agentOf } from "../../../src/agents/registry.ts";
import { shortHash } from "../../../src/base/hash.ts";
import { asNumber, asObject, isObject } from "../../../src/base/json.ts";
import { quoteCommand } from "../../../src/base/quote.ts";
import { oneLine } from "../../../src/base/text.ts";
import { localDate, localTime } from "../../../src/base/time.ts";
import type { Title } from "../../../src/catalog/title.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import type { SessionFacts, SessionRef } from "../../../src/sessions/session.ts";
import { replaceProperty } from "../../../src/vault/frontmatter.ts";
import { editFrontmatter, frontmatterOf } from "../../../src/vault/frontmatter-bounds.ts";
import { composePage, type Draft, lineEndingOf, type Page } from "./page.ts";
import { BRIEF_SOURCES, type BriefSource, type Generated, type Progress } from "./record.ts";

/** The properties that change as a session goes on. Their order is part of the record's format. */
const LIVE_PROPERTIES = ["session", "branch", "tokens", "messages", "model", "updated", "brief"] as const;
/** The heading, and the run of lines below it. */
const BRIEF_SECTION = /^(## Executive Brief[ \t]*\r?\n(?:[ \t]*\r?\n)*)(.+(?:\r?\n[ \t]*\S.*)*)/m;

export interface Brief {
  source: BriefSource;
  /** Redacted and inert. */
  bullets: string[];
}

/** What a header is made from. */
export interface Subject extends Title {
  ref: SessionRef;
  facts: SessionFacts;
  brief: Brief;
  redact: Redact;
}

export const startOf = ({ ref, facts }: Subject) => facts.startedMs ?? ref.modifiedMs;
const shortHostname = () => os.hostname().split(".")[0] ?? "";

export function propertiesOf(subject: Subject, blocks: number) {
  const { ref, facts, redact } = subject;
  const agent = agentOf(ref);
  const clean = (text: string | undefined) => (text === undefined ? null : oneLine(redact(text)));
  const updatedMs = facts.updatedMs ?? startOf(subject);
  return {
    date: localDate(startOf(subject)),
    time: localTime(startOf(subject)),
    hostname: clean(shortHostname()),
    session: subject.title,
    session_id: ref.id,
    cwd: facts.cwd === undefined ? null : redact(facts.cwd),
    branch: clean(facts.branch),
    tokens: tokensOf(facts.outputTokens, facts.contextTokens),
    messages: blocks,
    tags: [`${agent.label}-session`],
    agent: ref.agent,
    model: clean(facts.model),
    project: facts.cwd === undefined ? null : clean(path.basename(redact(facts.cwd))),
    updated: `${localDate(updatedMs)}T${localTime(updatedMs)}`,
    resume: quoteCommand(agent.resumeCommand(ref.id)),
    brief: subject.brief.source,
  };
}

const tokensOf = (output: number, context: number) => ({ output, context, total: output + context });

/** A new note, from its properties down to the end of `transcript`. */
export function composeNote(subject: Subject, progress: Progress, transcript: string): Draft {
  const properties = propertiesOf(subject, progress.blocks);
  const brief = renderBullets(subject.brief);
  const generated: Generated = {
    briefSource: subject.brief.source,
    briefHash: hashBrief(brief),
    briefKey: progress.key,
    propertyHashes: LIVE_PROPERTIES.map((key) => hashValue(properties[key])),
  };
  return composePage(properties, { progress, generated }, `## Executive Brief\n\n${brief}\n\n---\n\n${transcript}`);
}

/** Whose brief the note has now. It is the user's once they have changed it, or set `brief: user`. */
export function currentBriefSource(page: Page): BriefSource {
  const generated = page.record?.generated;
  const isIntact = hashBrief(BRIEF_SECTION.exec(page.file.text)?.[2] ?? "") === generated?.briefHash;
  return isIntact && page.properties.brief !== "user" ? generated.briefSource : "user";
}

function outranks(source: BriefSource, other: BriefSource): boolean {
  return BRIEF_SOURCES.indexOf(source) > BRIEF_SOURCES.indexOf(other);
}

/** Brings up to date, in `text`, whatever the user has not made their own. */
export function updateHeader(
  page: Page,
  text: string,
  { subject, progress, generated }: { subject: Subject; progress: Progress; generated: Generated },
): { text: string; generated: Generated } {
  const next = { ...generated, propertyHashes: [...generated.propertyHashes] };
  let edited = text;
  let briefSource = currentBriefSource(page);
  if (!outranks(briefSource, subject.brief.source)) {
    const brief = renderBullets(subject.brief);
    briefSource = subject.brief.source;
    Object.assign(next, { briefSource, briefHash: hashBrief(brief), briefKey: progress.key });
    if (next.briefHash !== generated.briefHash) {
      edited = edited.replace(
        BRIEF_SECTION,
        (_, heading: string) => heading + brief.replaceAll("\n", lineEndingOf(text)),
      );
    }
  }

  const wanted = { ...propertiesOf(subject, progress.blocks), brief: briefSource };
  // A transcript that lost its start must not take the title or the tokens with it.
  if (subject.isFallbackTitle) wanted.session = page.properties.session as string;
  const savedOutput = asNumber(asObject(page.properties.tokens).output) ?? 0;
  if (savedOutput > wanted.tokens.output && !subject.facts.forkedFrom) {
    wanted.tokens = tokensOf(savedOutput, wanted.tokens.context);
  }

  let yaml = frontmatterOf(edited) ?? "";
  for (const [index, key] of LIVE_PROPERTIES.entries()) {
    const [found, hash] = [hashValue(page.properties[key]), hashValue(wanted[key])];
    // A user's brief is worth noting in the properties, but not worth a write of its own.
    const isIdle = key === "brief" && briefSource === "user" && text === page.file.text;
    if (found !== generated.propertyHashes[index] || found === hash || isIdle) continue;
    const replaced = replaceProperty(yaml, key, wanted[key]);
    if (replaced === undefined) continue;
    yaml = replaced;
    next.propertyHashes[index] = hash;
  }
  return { text: editFrontmatter(edited, () => yaml), generated: next };
}

function renderBullets({ bullets }: Brief): string {
  return bullets.map((bullet) => `- ${bullet}`).join("\n");
}

function hashBrief(brief: string): string {
  return shortHash(brief.replace(/\r\n/g, "\n").trim(), 8);
}

/** The same however a YAML formatter quotes or orders it. */
function hashValue(value: unknown): string {
  const canonical = isObject(value) ? JSON.stringify(Object.entries(value).sort()) : String(value ?? "");
  return shortHash(canonical, 6);
}
