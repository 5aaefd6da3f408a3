// Claude Code 1 and 2.0 title a conversation when they next start, at the top of another file in its folder.

import path from "node:path";
import { ifReadable } from "../../base/errors.ts";
import { readRows } from "../../sessions/rows.ts";
import { findTranscripts, type TranscriptFile } from "../../sessions/transcript-files.ts";

/** The summaries in one project's folder. The sessions listed from it share one, so that it is read once. */
export class SiblingTitles {
  readonly #folder: string;
  #byLeaf: Map<string, string> | undefined;

  constructor(transcript: string) {
    this.#folder = path.dirname(transcript);
  }

  /** The title of the conversation that ends at this row. */
  of(uuid: string): string | undefined {
    this.#byLeaf ??= this.#read();
    return this.#byLeaf.get(uuid);
  }

  get hasAny(): boolean {
    this.#byLeaf ??= this.#read();
    return this.#byLeaf.size > 0;
  }

  #read(): Map<string, string> {
    const titles = new Map<string, string>();
    const visit = (file: TranscriptFile) => {
      for (const { type, leafUuid, summary } of readRows(file.path)) {
        if (type === "user" || type === "assistant") break;
        if (type === "summary" && typeof leafUuid === "string" && isUsable(summary)) titles.set(leafUuid, summary);
      }
    };
    for (const file of findTranscripts(this.#folder, 0)) ifReadable(() => visit(file));
    return titles;
  }
}

/** When the request for a title fails, its error is stored in its place. */
export function isUsable(summary: unknown): summary is string {
  return (
    typeof summary === "string" &&
    !/^(?:API Error|Invalid API key|Credit balance|No prompt|Prompt is too long|Claude AI usage limit)/.test(summary)
  );
}
