// A note's properties. Each is replaced only while it is as we last wrote it.

import os from "node:os";
import path from "node:path";
import { agentOf } from "../../agents/registry.ts";
import { shortHash } from "../../base/hash.ts";
import { asArray, asNumber, asObject, isObject, type JsonObject } from "../../base/json.ts";
import { quoteCommand } from "../../base/quote.ts";
import { oneLine } from "../../base/text.ts";
import { activeMinutes, localDate, localTime } from "../../base/time.ts";
import { type Cost, roundDollars } from "../../catalog/cost.ts";
import type { Redact } from "../../redact/redactor.ts";
import { projectName } from "../../sessions/project.ts";
import type { SessionFacts, SessionRef } from "../../sessions/session.ts";
import type { Title } from "../../summary/title.ts";
import { frontmatterOf, setProperties, setProperty } from "../../vault/frontmatter.ts";
import { comparableName } from "../../vault/names.ts";
import { oldProjectOf } from "../migrations.ts";
import type { Brief } from "./header.ts";
import { type Page, RECORD_PROPERTY } from "./page.ts";

/** The properties that change as a session goes on. Their order is part of the record's format. */
const LIVE_PROPERTIES = [
  ...["session", "branch", "tokens", "messages", "model", "updated", "brief"],
  ...["project", "minutes", "commits", "input_tokens", "cached_tokens", "output_tokens", "continues", "job"],
  ...["aliases", "cost_usd", "unpriced_models", "under_recorded"],
] as const;
/** A transcript that lost its start, or a copy with fewer turns, must not take these down with it. */
const GROWING = ["updated", "minutes", "commits", "input_tokens", "cached_tokens", "output_tokens"];
/** The aliases are the user's too, so their hash is that of the last title that was made one. */
const ALIAS_HASH = LIVE_PROPERTIES.indexOf("aliases");

/** What a header is made from. */
export interface Subject extends Title {
  ref: SessionRef;
  facts: SessionFacts;
  brief: Brief;
  commits: number;
  cost: Cost & { isPartial: boolean };
  /** Whether this is a title that the session had for want of a better one. */
  wasFallback(title: string): boolean;
  /** A link to the note that it was forked or continued from. */
  continues?: string;
  /** The scheduled prompt that started it. */
  job?: string;
  redact: Redact;
}

export const startOf = ({ ref, facts }: Pick<Subject, "ref" | "facts">) => facts.startedMs ?? ref.modifiedMs;

/** The properties that a note can be named after. */
export function originOf(subject: Subject) {
  const { facts, redact } = subject;
  return {
    date: localDate(startOf(subject)),
    hostname: oneLine(redact(os.hostname().split(".")[0] ?? "")),
    project: projectName(facts, redact) ?? null,
  };
}

/** `notePath` is given for a new note, which gets an alias if its name does not hold its title. */
export function propertiesOf(subject: Subject, blocks: number, notePath?: string) {
  const { ref, facts, redact, title, cost } = subject;
  const agent = agentOf(ref);
  const clean = (text: string | undefined) => (text === undefined ? null : oneLine(redact(text)));
  const updatedMs = facts.updatedMs ?? startOf(subject);
  const { date, hostname, project } = originOf(subject);
  return {
    date,
    time: localTime(startOf(subject)),
    hostname,
    session: title,
    session_id: ref.id,
    cwd: facts.cwd === undefined ? null : redact(facts.cwd),
    branch: clean(facts.branch),
    tokens: tokensOf(facts.outputTokens, facts.contextTokens),
    messages: blocks,
    tags: [`${agent.label}-session`],
    agent: ref.agent,
    model: clean(facts.model),
    project,
    updated: `${localDate(updatedMs)}T${localTime(updatedMs)}`,
    resume: ref.unresumable ? null : quoteCommand(agent.resumeCommand(ref.id, ref.dir)),
    brief: subject.brief.source,
    minutes: activeMinutes(facts.spans),
    commits: subject.commits,
    input_tokens: facts.inputTokens,
    cached_tokens: facts.cachedTokens,
    output_tokens: facts.outputTokens,
    cost_usd: cost.dollars === undefined ? null : roundDollars(cost.dollars),
    unpriced_models: clean(cost.unpriced.join(", ")) || undefined,
    under_recorded: cost.isPartial || undefined,
    aliases: notePath === undefined || isInName(title, notePath) ? undefined : [title],
    continues: subject.continues,
    job: subject.job,
  };
}

const tokensOf = (output: number, context: number) => ({ output, context, total: output + context });
const isInName = (title: string, notePath: string) =>
  comparableName(path.basename(notePath)).includes(comparableName(title));

export function hashProperties(properties: JsonObject): string[] {
  const values = LIVE_PROPERTIES.map((key) => (key === "aliases" ? asArray(properties.aliases)[0] : properties[key]));
  return values.map((value, index) =>
    value === undefined && index >= LIVE_PROPERTIES.indexOf("project") ? "" : hashValue(value),
  );
}

/** The page's frontmatter and its hashes, with whatever the user has not made their own brought up to date. */
export function updateProperties(page: Page, subject: Subject, wanted: Record<string, unknown>) {
  const { properties, record } = page;
  const yaml = frontmatterOf(page.file.text) ?? "";
  const next = LIVE_PROPERTIES.map((_, index) => record?.generated?.propertyHashes[index] ?? "");
  const oldProject = oldProjectOf(page);
  const formerCwds: unknown[] = subject.facts.movedFrom?.map((folder) => subject.redact(folder)) ?? [];
  const hasMoved = properties.cwd !== wanted.cwd && formerCwds.includes(properties.cwd);
  if (oldProject !== undefined) next[LIVE_PROPERTIES.indexOf("project")] = hashValue(oldProject);
  else if (!hasMoved) wanted.project = undefined;
  keepWhatWasKnown(wanted, properties, subject);
  if (properties.under_recorded) wanted.under_recorded ??= false;
  if (properties.unpriced_models) wanted.unpriced_models ??= null;

  let edited = (hasMoved && setProperty(yaml, "cwd", wanted.cwd, RECORD_PROPERTY)) || yaml;
  const set = (key: string, value: unknown, index: number, hash = hashValue(value)) => {
    const changed = setProperty(edited, key, value, RECORD_PROPERTY);
    if (changed !== undefined) [edited, next[index]] = [changed, hash];
  };
  const outdated = [...LIVE_PROPERTIES.entries()].filter(([index, key]) => {
    const found = hashValue(properties[key]);
    const isOurs = next[index] === "" ? !(key in properties) : found === next[index];
    return isOurs && wanted[key] !== undefined && found !== hashValue(wanted[key]);
  });
  // Nearly always they can be set together. If not, one that cannot be set must not hold back the others.
  const values = Object.fromEntries(outdated.map(([, key]) => [key, wanted[key]]));
  const together = setProperties(edited, values, RECORD_PROPERTY);
  edited = together ?? edited;
  for (const [index, key] of outdated) {
    if (together) next[index] = hashValue(wanted[key]);
    else set(key, wanted[key], index);
  }
  const title = String(wanted.session ?? "");
  const aliases = [properties.aliases ?? []].flat();
  if (!isInName(title, page.file.path) && next[ALIAS_HASH] !== hashValue(title) && !aliases.includes(title)) {
    const theirs = aliases.filter((alias) => hashValue(alias) !== next[ALIAS_HASH]);
    set("aliases", [...theirs, title], ALIAS_HASH, hashValue(title));
  }
  return { yaml: edited, hashes: next };
}

function keepWhatWasKnown(wanted: Record<string, unknown>, saved: JsonObject, subject: Subject): void {
  // The file that held its title may have been deleted, or its start.
  if (subject.isFallbackTitle && !subject.wasFallback(String(saved.session))) wanted.session = undefined;
  // A cost may fall with a price, but not because part of a transcript or a worker's has gone.
  const hasShrunk = !subject.facts.forkedFrom && Number(saved.input_tokens) > subject.facts.inputTokens;
  if ((hasShrunk || subject.cost.isPartial) && Number(saved.cost_usd) > Number(wanted.cost_usd)) {
    wanted.cost_usd = undefined;
    wanted.under_recorded = saved.under_recorded;
  }
  // A fork's count falls when it turns out that its first rows were copied.
  if (subject.facts.forkedFrom) return;
  for (const key of GROWING)
    if (typeof saved[key] === typeof wanted[key] && (saved[key] as number) > (wanted[key] as number))
      wanted[key] = undefined;
  const output = Math.max(subject.facts.outputTokens, asNumber(asObject(saved.tokens).output) ?? 0);
  wanted.tokens = tokensOf(output, subject.facts.contextTokens);
}

/** For a change that is ours, such as a scrub: what was as we wrote it stays so. */
export function rehashProperties(hashes: string[], before: JsonObject, after: JsonObject): string[] {
  return hashes.map((hash, index) => {
    const key = (index !== ALIAS_HASH && LIVE_PROPERTIES[index]) || "session";
    return hash === hashValue(before[key]) ? hashValue(after[key]) : hash;
  });
}

/** The same however a YAML formatter quotes or orders it. */
function hashValue(value: unknown): string {
  const canonical = isObject(value) ? JSON.stringify(Object.entries(value).sort()) : String(value ?? "");
  return shortHash(canonical, 6);
}
