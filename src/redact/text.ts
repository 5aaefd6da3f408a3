// Small tools for reading text, which all rules share.

/** Rules read only this far from a clue, so text that is full of clues still takes linear time. */
export const REACH = 200;

/** Where a sticky pattern's match at `index` ends. */
export function matchEnd(pattern: RegExp, text: string, index: number): number | undefined {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** The part of the line that comes before `index`, as far as a rule may read. */
export function lineBefore(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - REACH), index);
  return before.slice(before.lastIndexOf("\n") + 1);
}

/** The words of a list that is written with spaces and line ends between them. */
export function wordList(list: string): string[] {
  return list.trim().split(/\s+/);
}

export function wordSet(list: string): ReadonlySet<string> {
  return new Set(wordList(list));
}
