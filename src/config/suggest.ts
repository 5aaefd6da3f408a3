import { editDistance } from "../base/text.ts";

/** The known word that `word` is probably a misspelling of. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = simplify(word).slice(0, 100);
  const ranked = known.map((candidate) => ({ candidate, distance: editDistance(typed, simplify(candidate)) }));
  const [best] = ranked.sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.max(1, Math.floor(typed.length / 3)) ? best.candidate : undefined;
}

/** The fix for a word that is not one of `known`: the nearest, or else all of them. */
export function suggest(word: string, known: readonly string[]): string {
  const match = nearest(word, known);
  if (match) return `Did you mean "${match}"?`;
  return known.length > 0 ? `Use one of: ${known.join(", ")}.` : "Remove it.";
}

function simplify(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, "");
}
