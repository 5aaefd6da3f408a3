import { type NoteText, RANK } from "./hits.ts";

/** In this much text, one hit earns half of what any number of them can. */
const TYPICAL_BYTES = 2 ** 14;
const MID_WORD_SHARE = 0.1;
const ENOUGH_HITS = 4;

/** What one file has of one term. */
interface Tally {
  bestRank: number;
  count: number;
  bytes: number;
}

/** The notes that hold every term in one of their files, best first. Only one note is in memory at a time. */
export function rankNotes(
  ids: readonly string[],
  terms: readonly RegExp[],
  textsOf: (id: string) => NoteText[],
): string[] {
  const notesWithTerm = terms.map(() => 0);
  const found = ids.flatMap((id) => {
    const texts = textsOf(id);
    const isHeld = terms.map((term) => texts.some((text) => text.mayHold(term)));
    for (const [at, held] of isHeld.entries()) notesWithTerm[at] = (notesWithTerm[at] ?? 0) + Number(held);
    if (isHeld.includes(false)) return [];
    const scores = terms.map((term) => scoreOf(texts.map((text) => tallyOf(text, term))));
    return scores.includes(0) ? [] : { id, scores };
  });
  const rarity = notesWithTerm.map((count) => Math.log(1 + ids.length / count));
  const weigh = (scores: number[]) => scores.reduce((sum, score, at) => sum + score * (rarity[at] ?? 0), 0);
  return found
    .map(({ id, scores }) => ({ id, total: weigh(scores) }))
    .sort((a, b) => b.total - a.total)
    .map(({ id }) => id);
}

function tallyOf(text: NoteText, term: RegExp): Tally {
  const tally: Tally = { bestRank: RANK.reply, count: 0, bytes: text.bytes.length };
  text.eachHit(term, ({ end, rank, isMidWord }) => {
    tally.count += isMidWord ? MID_WORD_SHARE : 1;
    if (!isMidWord && rank > tally.bestRank) tally.bestRank = rank;
    if (tally.count < ENOUGH_HITS || tally.bestRank < RANK.prompt) return true;
    // Only prompts and replies are still to come, so the rest can be estimated.
    tally.count *= tally.bytes / end;
    return false;
  });
  return tally;
}

/** The best place that holds a term decides, so no number of replies outranks a prompt. Then how often it comes. */
function scoreOf(tallies: Tally[]): number {
  const sum = (key: keyof Tally) => tallies.reduce((total, tally) => total + tally[key], 0);
  const bestRank = Math.max(RANK.reply, ...tallies.map((tally) => tally.bestRank));
  const count = sum("count");
  return bestRank - RANK.reply + count / (count + 0.5 + (0.5 * sum("bytes")) / TYPICAL_BYTES);
}
