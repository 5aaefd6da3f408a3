// Entries wait in memory before they are written, so that a rewind can still fold them and a result mark its call.
import type { Entry, Feed } from "./feed.ts";

const MAX_BATCH_CHARS = 16_000_000;
const ENTRY_OVERHEAD_CHARS = 300;

export function takeBatch(feed: Feed): { entries: Entry[]; isLast: boolean } {
  const entries: Entry[] = [];
  // A batch goes on past a call, whose result is likely to be next.
  for (let chars = 0; chars < MAX_BATCH_CHARS * (entries.at(-1)?.kind === "tool-call" ? 2 : 1); ) {
    const entry = feed.next();
    if (!entry || feed.reader.facts.worker) return { entries, isLast: true };
    if (entry.kind === "rewind") entry.needsNotice = foldSince(entries, entry.fromTurn) < entry.prompts;
    else if (entry.kind === "tool-result" && entries.findLast((earlier) => earlier === entry.call))
      entry.call.marks = entry.marks;
    chars += ENTRY_OVERHEAD_CHARS + ("text" in entry ? entry.text.length : "detail" in entry ? entry.detail.length : 0);
    entries.push(entry);
  }
  return { entries, isLast: false };
}

/** Gives the number of prompts that it folded. */
function foldSince(entries: Entry[], turn: number): number {
  let prompts = 0;
  for (const entry of entries.slice(entries.findLastIndex((earlier) => earlier.turn < turn) + 1)) {
    if (entry.folded || entry.kind === "rewind") continue;
    entry.folded = true;
    if (entry.kind === "prompt") prompts++;
  }
  return prompts;
}
