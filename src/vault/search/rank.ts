// Ranks in two passes, with no index. The first looks for each word once in every note; the second reads the best closely.
import { sumOf } from "../../base/group.ts";
import { type Hit, type NoteText, RANK } from "./hits.ts";
import { isSentence, type Term, type Word } from "./query.ts";
import type { Matcher } from "./terms.ts";

const SHORTLIST = 50;
/** A word that so many notes hold is no typo. */
const MIN_NOTES_OF_REAL_WORD = 3;
const TYPO_SHARE = 0.7;
const MID_WORD_SHARE = 0.1;
/** A near match holds this share of the words, and earns this share of the best score. */
const MIN_SHARE = { words: 0.4, score: 0.25 };
const TYPICAL_BYTES = 2 ** 14;
const PASSAGE_BYTES = 300;
const MAX_HITS = 300;
/** What the best place that holds a word adds. Prompts can be long pastes, so they count by how often instead. */
const PLACE_WORTH: Record<number, number> = { [RANK.brief]: 0.8, [RANK.title]: 1.2, [RANK.commit]: 4 };
const PROMPT_WORTH = 0.6;

export interface Ranking {
  ids: readonly string[];
  terms: readonly Term[];
  textsOf(id: string): NoteText[];
  /** Asked only about notes that match. */
  isWanted(id: string): boolean;
  limit: number;
  exact?: boolean;
  /** Awaited before each note. */
  pause(): Promise<void> | void;
}

export interface Ranked {
  id: string;
  isFull: boolean;
  score: number;
  /** Those that found something in it. */
  matchers: Matcher[];
  /** The words that it does not hold in any form. */
  lacks: string[];
}

/** How many notes hold what each matcher finds. */
type Counts = Map<Matcher, number>;

/** The best notes, those that hold every term first, and how many of those there are in all. */
export async function rankNotes(ranking: Ranking): Promise<{ best: Ranked[]; fullCount: number }> {
  const { ids, terms, textsOf, isWanted, limit, pause } = ranking;
  const { full, near, counts } = await skimNotes(ranking);
  const weightOf = (word: Word, matcher: Matcher) => {
    const isTypo = matcher === word.typos;
    const notes = (counts.get(word.forms) ?? 0) + (isTypo ? (counts.get(matcher) ?? 0) : 0);
    return Math.log(1 + (ids.length - notes + 0.5) / (notes + 0.5)) * (isTypo ? TYPO_SHARE : 1);
  };
  // A phrase is taken apart only if no note holds it.
  const words = terms.flatMap(({ text, exact, words, isPhrase }) =>
    isPhrase && counts.has(exact) ? { text, exact, forms: exact } : words,
  );
  const readClosely = async (skimmed: Skimmed[], isFull: boolean) => {
    const promiseOf = ({ finds }: Skimmed) => sumOf(finds, (find) => find.worth * weightOf(find.word, find.matcher));
    const ranked: Ranked[] = [];
    for (const { id } of sortBy(skimmed, promiseOf)) {
      if (ranked.length >= Math.max(SHORTLIST, limit)) break;
      await pause();
      if (isFull || isWanted(id)) ranked.push({ id, isFull, ...scoreNote(textsOf(id), words, { counts, weightOf }) });
    }
    return sortBy(ranked, ({ score }) => score);
  };
  const fullOnes = await readClosely(full, true);
  const nearOnes = wantsNear(ranking, full.length) ? await readClosely(near, false) : [];
  const minScore = MIN_SHARE.score * Math.max(fullOnes[0]?.score ?? 0, nearOnes[0]?.score ?? 0);
  const isClose = ({ score, matchers }: Ranked) =>
    score >= minScore && matchers.length >= MIN_SHARE.words * words.length;
  const found = [...fullOnes, ...nearOnes.filter(isClose)];
  // Any long note holds every word of a sentence somewhere, so those must not take all the places.
  const byMerit = isSentence(terms)
    ? sortBy(found, (one) => (one === fullOnes[0] ? Number.MAX_VALUE : one.score))
    : found;
  const chosen = new Set(byMerit.slice(0, limit));
  return { best: found.filter((one) => chosen.has(one)), fullCount: full.length };
}

const wantsNear = ({ exact, limit, terms }: Ranking, fullCount: number) =>
  !exact && (fullCount < limit || isSentence(terms));

type Find = { word: Word; matcher: Matcher; worth: number };
type Skimmed = { id: string; finds: Find[] };

async function skimNotes(ranking: Ranking) {
  const words = ranking.terms.flatMap((term) => term.words);
  const phrases = ranking.exact ? [] : ranking.terms.filter(({ isPhrase }) => isPhrase);
  const full: Skimmed[] = [];
  const near: Skimmed[] = [];
  const counts: Counts = new Map();
  const skim = (id: string, texts: NoteText[], mayBeNear: boolean) => {
    if (!mayBeNear && !mayHoldAll(texts, words, counts)) return;
    const finds = words.flatMap((word) => skimFor(word, texts, counts, mayBeNear) ?? []);
    const holds = (term: Term) => holdsTerm(texts, term, finds);
    for (const phrase of phrases.filter(holds)) count(counts, phrase.exact);
    if (finds.length === words.length && ranking.terms.every(holds)) {
      if (ranking.isWanted(id)) full.push({ id, finds });
    } else if (mayBeNear && finds.length > 0) near.push({ id, finds });
  };
  for (const id of ranking.ids) {
    await ranking.pause();
    skim(id, ranking.textsOf(id), wantsNear(ranking, full.length));
  }
  return { full, near, counts };
}

const count = (counts: Counts, matcher: Matcher) => counts.set(matcher, (counts.get(matcher) ?? 0) + 1);

/** A note that it rules out still counts for the words that it holds. */
function mayHoldAll(texts: NoteText[], words: Word[], counts: Counts): boolean {
  const held = words.filter(({ forms }) => texts.some((text) => text.mayHold(forms)));
  if (held.length < words.length) for (const { forms } of held) count(counts, forms);
  return held.length === words.length;
}

function skimFor(word: Word, texts: NoteText[], counts: Counts, withTypos: boolean): Find | undefined {
  for (const matcher of withTypos ? matchersOf(word, texts, counts) : [word.forms]) {
    const worth = worthOfFirstHit(texts, matcher);
    if (worth === 0) continue;
    count(counts, matcher);
    return { word, matcher, worth };
  }
  return undefined;
}

function holdsTerm(texts: NoteText[], term: Term, finds: Find[]): boolean {
  const isFound = (word: Word) => finds.some(({ matcher }) => matcher === word.forms);
  return term.words.every(isFound) && holdsExactly(texts, term);
}

export const holdsExactly = (texts: NoteText[], { exact }: Pick<Term, "exact">) =>
  texts.some((text) => text.nextHit(exact));

function matchersOf({ forms, typos }: Word, texts: NoteText[], counts: Counts): Matcher[] {
  if (!typos || (counts.get(forms) ?? 0) >= MIN_NOTES_OF_REAL_WORD) return [forms];
  return texts.some((text) => text.mayHold(typos)) ? [forms, typos] : [];
}

/** The title and brief come first, and a frequent word comes early, so the first hit tells much about the rest. */
function worthOfFirstHit(texts: NoteText[], matcher: Matcher): number {
  let worth = 0;
  for (const text of texts) {
    let hit = text.nextHit(matcher);
    if (hit) worth = Math.max(worth, MID_WORD_SHARE);
    while (hit?.isMidWord) hit = text.nextHit(matcher, hit.end);
    if (hit) worth = Math.max(worth, (PLACE_WORTH[hit.rank] ?? 0) + 1 + 1 / (1 + hit.start / TYPICAL_BYTES));
  }
  return worth;
}

/** BM25 with a bonus for the best place of each word, and for the passage that holds the most of the query. */
function scoreNote(
  texts: NoteText[],
  words: Word[],
  { counts, weightOf }: { counts: Counts; weightOf(word: Word, matcher: Matcher): number },
) {
  const bytes = sumOf(texts, (text) => text.bytes.length);
  const saturate = (hits: Hit[]) => {
    const count = sumOf(hits, ({ isMidWord }) => (isMidWord ? MID_WORD_SHARE : 1));
    return count / (count + 0.3 + (0.9 * bytes) / TYPICAL_BYTES);
  };
  const found = words.flatMap((word) => {
    for (const matcher of matchersOf(word, texts, counts)) {
      const hitsByText = texts.map((text) => text.hitsOf(matcher, MAX_HITS));
      if (hitsByText.some((hits) => hits.length > 0))
        return { word, matcher, hitsByText, weight: weightOf(word, matcher) };
    }
    return [];
  });
  const forWords = sumOf(found, ({ hitsByText, weight }) => {
    const hits = hitsByText.flat();
    const place = hits.reduce((best, hit) => Math.max(best, hit.isMidWord ? 0 : (PLACE_WORTH[hit.rank] ?? 0)), 0);
    return weight * (saturate(hits) + PROMPT_WORTH * saturate(hits.filter(({ rank }) => rank === RANK.prompt)) + place);
  });
  const byText = texts.map((_, at) =>
    findPassage(found.map(({ hitsByText, weight }) => ({ hits: hitsByText[at] ?? [], weight }))),
  );
  return {
    score: forWords + Math.max(0, ...byText),
    matchers: found.map(({ matcher }) => matcher),
    lacks: words.filter((word) => !found.some((one) => one.word === word)).map(({ text }) => text),
  };
}

/** The most weight that any one passage holds. A word counts for less the further back it last stood. */
function findPassage(words: { hits: Hit[]; weight: number }[]): number {
  const trails = words.map((word) => ({ ...word, lastStart: Number.NEGATIVE_INFINITY }));
  const steps = trails.flatMap((trail) =>
    trail.hits.filter((hit) => !hit.isMidWord).map(({ start }) => ({ start, trail })),
  );
  let best = 0;
  for (const { start, trail } of steps.sort((a, b) => a.start - b.start)) {
    trail.lastStart = start;
    const held = sumOf(trails, ({ weight, lastStart }) => weight * (1 / (1 + (start - lastStart) / PASSAGE_BYTES)));
    best = Math.max(best, held);
  }
  return best;
}

/** Highest first, and stable. */
function sortBy<Item>(items: Item[], scoreOf: (item: Item) => number): Item[] {
  const scored = items.map((item) => ({ item, score: scoreOf(item) }));
  return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
}
