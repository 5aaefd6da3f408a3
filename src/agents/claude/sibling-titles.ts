// Claude Code 1 and 2.0 title a conversation when they next start, at the top of another file in its folder.

import path from "node:path";
import { ifReadable } from "../../base/errors.ts";
import { readRows } from "../../sessions/rows.ts";
import { findTranscripts } from "../../sessions/transcript-files.ts";

/** When the request for a title fails, its error is stored in its place. */
const FAILED_TITLE = /^(?:API Error|Invalid API key|Credit balance|No prompt|Prompt is too long|Claude AI usage limit)/;

/** The summaries in one project's folder. The sessions listed from it share one, so that it is read once. */
export class SiblingTitles {
  readonly #folder: string;
  #byLeaf: Map<unknown, string> | undefined;

  constructor(transcript: string) {
    this.#folder = path.dirname(transcript);
  }

  /** Each title by the id of the row at which its conversation ends. */
  get byLeaf(): Map<unknown, string> {
    this.#byLeaf ??= new Map(
      findTranscripts(this.#folder, 0).flatMap((one) => ifReadable(() => titlesIn(one.path)) ?? []),
    );
    return this.#byLeaf;
  }
}

function titlesIn(file: string): [leaf: unknown, title: string][] {
  const titles: [unknown, string][] = [];
  for (const { type, leafUuid, summary } of readRows(file)) {
    if (type === "user" || type === "assistant") break;
    if (type === "summary" && leafUuid && isUsable(summary)) titles.push([leafUuid, summary]);
  }
  return titles;
}

export function isUsable(summary: unknown): summary is string {
  return typeof summary === "string" && !FAILED_TITLE.test(summary);
}
