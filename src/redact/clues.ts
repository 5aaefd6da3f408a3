// Searches a text for many short words at once, in any case.
// A regular expression with as many alternatives takes three times as long, and all saved text goes through here.

/** Three characters fit in one number, at six bits each. */
const KEY_COUNT = 1 << 18;

/** The same for a letter's two cases, and different for a letter and a sign. */
const bitsOf = (code: number) => (code < 64 ? code & 31 : 32 | (code & 31));

/** Gives the first place at or after `from` where a clue starts, and whose clues start there. */
export type ClueSearch<Owner> = (text: string, from: number) => { start: number; owners: Owner[] } | undefined;

/** Clues are lower-case and at least two characters long. */
export function createClueSearch<Owner extends { clues: readonly string[] }>(
  owners: readonly Owner[],
): ClueSearch<Owner> {
  const startsClue = new Uint8Array(KEY_COUNT);
  const cluesByKey = new Map<number, { clue: string; owner: Owner }[]>();
  for (const owner of owners) {
    for (const clue of owner.clues) {
      for (const key of keysOf(clue)) {
        startsClue[key] = 1;
        cluesByKey.set(key, [...(cluesByKey.get(key) ?? []), { clue, owner }]);
      }
    }
  }

  return (text, from) => {
    for (
      let start = nextCandidate(text, from, startsClue);
      start >= 0;
      start = nextCandidate(text, start + 1, startsClue)
    ) {
      const found: Owner[] = [];
      for (const { clue, owner } of cluesByKey.get(keyAt(text, start)) ?? []) {
        if (text.slice(start, start + clue.length).toLowerCase() === clue && !found.includes(owner)) found.push(owner);
      }
      if (found.length > 0) return { start, owners: found };
    }
    return undefined;
  };
}

/** Where the next three characters stand that might begin a clue, or -1. */
function nextCandidate(text: string, from: number, startsClue: Uint8Array): number {
  if (from + 2 >= text.length) return -1;
  let key = keyAt(text, from) >> 6;
  for (let last = from + 2; last < text.length; last++) {
    key = ((key << 6) | bitsOf(text.charCodeAt(last))) & (KEY_COUNT - 1);
    if (startsClue[key] === 1) return last - 2;
  }
  return -1;
}

function keyAt(text: string, start: number): number {
  const bitsAt = (offset: number) => bitsOf(text.charCodeAt(start + offset));
  return (bitsAt(0) << 12) | (bitsAt(1) << 6) | bitsAt(2);
}

/** A clue of two characters has a key for whatever may follow it. */
function keysOf(clue: string): number[] {
  if (clue.length > 2) return [keyAt(clue, 0)];
  return Array.from({ length: 64 }, (_, code) => keyAt(clue + String.fromCharCode(32 + code), 0));
}
