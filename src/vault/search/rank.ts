// Ranks notes by reading them all. Word indexes were slower to load, and missed parts of identifiers and Chinese.
import { ifReadable } from "../../base/errors.ts";
import { type NoteText, RANK } from "./hits.ts";
import { type OnProblem, readContent, readText, textOf } from "./read.ts";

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

/** All that is kept of a file, since a vault may not fit in memory. */
interface Sighting {
  /** For each term. The note's scaffolding counts here too. */
  mayHold: boolean[];
  /** For each term, if the file may hold them all. */
  tallies?: Tally[];
}

export class Ranking {
  readonly #terms: readonly RegExp[];
  readonly #onProblem: OnProblem;
  readonly #sightings = new Map<string, Sighting>();

  constructor(terms: readonly RegExp[], onProblem: OnProblem) {
    this.#terms = terms;
    this.#onProblem = onProblem;
  }

  /** Searches a file before it is known whose note that is, and lends its content. `order` reports a failure. */
  readAhead(file: string): Buffer | undefined {
    const content = ifReadable(() => readContent(file));
    if (content) this.#sightings.set(file, this.#sight(textOf(content)));
    return content;
  }

  /** The notes that hold every term in one of their files, best first. */
  order<Note>(notes: readonly Note[], filesOf: (note: Note) => string[]): Note[] {
    const notesWithTerm = this.#terms.map(() => 0);
    const found = notes.flatMap((note) => {
      const files = filesOf(note);
      const sightings = files.map((file) => this.#sightings.get(file) ?? this.#read(file, (text) => this.#sight(text)));
      const isHeld = this.#terms.map((_, at) => sightings.some((sighting) => sighting?.mayHold[at]));
      for (const [at, held] of isHeld.entries()) notesWithTerm[at] = (notesWithTerm[at] ?? 0) + Number(held);
      if (isHeld.includes(false)) return [];
      const tallies = files.map((file, at) => sightings[at]?.tallies ?? this.#read(file, (text) => this.#tally(text)));
      const scores = this.#terms.map((_, at) => scoreOf(tallies.flatMap((ofFile) => ofFile?.[at] ?? [])));
      return scores.includes(0) ? [] : { note, scores };
    });
    const rarity = notesWithTerm.map((count) => Math.log(1 + notes.length / count));
    const weigh = (scores: number[]) => scores.reduce((sum, score, at) => sum + score * (rarity[at] ?? 0), 0);
    return found
      .map(({ note, scores }) => ({ note, total: weigh(scores) }))
      .sort((a, b) => b.total - a.total)
      .map(({ note }) => note);
  }

  #read<Result>(file: string, examine: (text: NoteText) => Result): Result | undefined {
    const text = readText(file, this.#onProblem);
    return text && examine(text);
  }

  #sight(text: NoteText): Sighting {
    const mayHold = this.#terms.map((term) => text.mayHold(term));
    return { mayHold, tallies: mayHold.includes(false) ? undefined : this.#tally(text) };
  }

  #tally(text: NoteText): Tally[] {
    return this.#terms.map((term) => tallyOf(text, term));
  }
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
