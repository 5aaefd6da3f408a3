// What a note remembers about itself, so that nothing outside the vault is needed to go on with it.
import { hash } from "node:crypto";
import { migrate, versionOf } from "../../os/versioned.ts";
import { keyOf, type Place } from "../../sessions/cursor.ts";
import type { SessionEvent } from "../../sessions/session.ts";
import { asVersion, RECORD_FORMAT } from "../migrations.ts";

const MARK_CHARS = 4;
export const MAX_MARKS = 32;

/** In rising rank: a lower one never replaces a higher. */
export const BRIEF_SOURCES = ["digest", "model", "caller", "user"] as const;
export type BriefSource = (typeof BRIEF_SOURCES)[number];

/** How the transcript ends: in a prompt, in the agent's text, or in tool lines with or without text above them. */
const ENDINGS = ["none", "prompt", "reply", "calls", "reply+calls"] as const;

/** How far the transcript has been saved. */
export interface Progress extends Place {
  /** Pieces already saved of the next entry, when that is too long for one part. */
  pieces: number;
  /** Speaker blocks in all parts. */
  blocks: number;
  /** The part that the next text goes into. The note itself is part 1. */
  part: number;
  ending: (typeof ENDINGS)[number];
  /** Hash of the last lines written, to find them above anything that the user has added. */
  tail: string;
  /** The date of the last heading. Empty if there has been none. */
  day: string;
  /** Stand for the last prompts saved. They tell where a copy of the transcript that went another way left off. */
  marks: string[];
}

/** What we last generated. Each thing is replaced only while it still hashes the same. */
interface Generated {
  briefSource: BriefSource;
  briefHash: string;
  /** The key of the last entry that the brief covers. */
  briefKey: string;
  /** One for each of LIVE_PROPERTIES. */
  propertyHashes: string[];
}

export interface NoteRecord {
  progress: Progress;
  /** Absent from parts, and from notes that something else wrote. */
  generated?: Generated;
  /** The format that it was read in. Absent from a new record. */
  version?: number;
}

export const NOTHING_SAVED: Progress = {
  count: 0,
  key: "",
  timeMs: 0,
  pieces: 0,
  blocks: 0,
  part: 1,
  ending: "none",
  tail: "",
  day: "",
  marks: [],
};

const markOf = (text: string) => hash("sha256", text, "base64url").slice(0, MARK_CHARS);
export const promptMark = (prompt: SessionEvent) => markOf(`prompt${keyOf(prompt)}`);
/** For the last entry saved from one copy before another took over. */
export const endMark = (key: string) => markOf(`end${key}`);

export const withMarks = (marks: string[], ...added: string[]) => [...marks, ...added].slice(-MAX_MARKS);

/** One word, so that no YAML formatter folds it or needs to quote it. */
export function encodeRecord({ progress, generated, version = versionOf(RECORD_FORMAT) }: NoteRecord): string {
  const { count, key, timeMs, pieces, blocks, part, ending, tail, day, marks } = progress;
  const fields = [count, key, timeMs, pieces, blocks, part, ending, tail, day, marks.join("")];
  if (generated) {
    fields.push(generated.briefSource, generated.briefHash, generated.briefKey, generated.propertyHashes.join("."));
  }
  return [`v${version}`, ...asVersion(version, fields)].join(";");
}

/** Undefined if it is damaged. */
export function decodeRecord(text: string, file: string): NoteRecord | undefined {
  const [tag = "", ...stored] = text.split(";");
  const version = Number(/^v(\d+)$/.exec(tag)?.[1]);
  const fields = migrate(stored, RECORD_FORMAT, { version, owner: file }) ?? [];
  const [count, key = "", timeMs, pieces, blocks, part, storedEnding, tail, day = "", joinedMarks = "", ...rest] =
    fields;
  const numbers = { count: Number(count), pieces: Number(pieces), blocks: Number(blocks), part: Number(part) };
  const ending = ENDINGS.find((known) => known === storedEnding);
  const isWhole = Object.values(numbers).every((value) => Number.isSafeInteger(value) && value >= 0);
  if (!isWhole || numbers.part < 1 || !ending || tail === undefined) return undefined;

  const marks = joinedMarks.match(new RegExp(`.{${MARK_CHARS}}`, "g")) ?? [];
  const progress = { ...numbers, key, timeMs: Number(timeMs) || 0, ending, tail, day, marks };
  const [source, briefHash = "", briefKey = "", hashes = ""] = rest;
  const briefSource = BRIEF_SOURCES.find((known) => known === source);
  const generated = briefSource && { briefSource, briefHash, briefKey, propertyHashes: hashes.split(".") };
  return { progress, version, generated };
}
