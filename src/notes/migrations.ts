// All that is special about notes that an earlier release saved. Such a note becomes a current one when it is next written.

import path from "node:path";
import { shortHash } from "../base/hash.ts";
import type { Versioned } from "../os/versioned.ts";
import { readRows } from "../sessions/rows.ts";
import type { SessionRef } from "../sessions/session.ts";
import type { Entry } from "./feed.ts";
import type { Page } from "./page/page.ts";

/** Version 2 has `day` and `marks` after the tail. */
export const RECORD_FORMAT: Versioned<string[]> = {
  migrations: [(fields) => (fields.length < 8 ? [] : fields.toSpliced(8, 0, "", ""))],
};

/** A scrub keeps the record's version, since the note has yet to find its place with today's readers. */
export const asVersion = (version: number, fields: unknown[]) => (version === 1 ? fields.toSpliced(8, 2) : fields);

/** Its readers found fewer entries than today's, and its messages kept their own headings. */
export const isOld = (page: Page | undefined) => page?.record?.version === 1;

/** A note of any version may end at a row that now reads differently, or not as an entry at all. Its time is still there. */
export function endsAtOldRow({ files }: SessionRef, timeMs: number): boolean {
  for (const file of files) {
    for (const { timestamp } of readRows(file)) if (Date.parse(String(timestamp)) === timeMs) return true;
  }
  return false;
}

/** What only today's readers see in an old note's last rows is no reason to touch it. */
export const wasUnseen = (entry: Entry) =>
  entry.kind === "tool-result" || entry.kind === "turn-end" || (entry.kind === "reply" && entry.form === "recap");

/** Version 1 named the project after the directory, and kept no hash of it. Undefined for a later note. */
export const oldProjectOf = (page: Page) =>
  isOld(page) ? path.basename(String(page.properties.cwd ?? "")) : undefined;

/** Version 1 hashed the brief exactly as it stood. The hash outlives the record's upgrade if the brief does. */
export const oldHashOfBrief = (brief: string) => shortHash(brief.replace(/\r\n/g, "\n").trim(), 8);
