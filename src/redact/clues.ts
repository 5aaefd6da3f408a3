// Searches a text for many short words at once, in any case.
import { groupBy } from "../base/group.ts";
import { escapeRegExp } from "../base/text.ts";

/** Calls `visit` at each place where clues start, with their owners. It answers with the place to go on from. */
export type ClueSearch<Owner> = (text: string, visit: (start: number, owners: Owner[]) => number) => void;

/** Clues are lower-case. */
export function createClueSearch<Owner extends { clues: readonly string[] }>(
  owners: readonly Owner[],
): ClueSearch<Owner> {
  const clues = owners.flatMap((owner) => owner.clues.map((clue) => ({ clue, owner })));
  const byInitial = groupBy(clues, ({ clue }) => clue.charAt(0));
  const anyClue = new RegExp(clues.map(({ clue }) => escapeRegExp(clue)).join("|"), "gi");

  return (text, visit) => {
    anyClue.lastIndex = 0;
    for (let match = anyClue.exec(text); match; match = anyClue.exec(text)) {
      const start = match.index;
      // The pattern tells of one clue, and others may start at the same place.
      const found = (byInitial.get(text.charAt(start).toLowerCase()) ?? []).filter(
        ({ clue }) => text.slice(start, start + clue.length).toLowerCase() === clue,
      );
      anyClue.lastIndex = visit(start, [...new Set(found.map(({ owner }) => owner))]);
    }
  };
}
