// Claude Code 1 and 2.0 title a conversation when they next start, at the top of another file in its folder.

import { ifReadable } from "../../base/errors.ts";
import { readRows } from "../../sessions/rows.ts";
import { findTranscripts } from "../../sessions/transcript-files.ts";

/** When the request for a title fails, its error is stored in its place. */
const FAILED_TITLE = /^(?:API Error|Invalid API key|Credit balance|No prompt|Prompt is too long|Claude AI usage limit)/;

/** A folder's titles, by the id of the row at which each conversation ends. Its sessions share one reading of them. */
export function siblingTitlesIn(folder: string): () => Map<unknown, string> {
  let byLeaf: Map<unknown, string> | undefined;
  const readAll = () => findTranscripts(folder, 0).flatMap((one) => ifReadable(() => titlesIn(one.path)) ?? []);
  return () => (byLeaf ??= new Map(readAll()));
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
