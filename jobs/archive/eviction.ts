// What goes when the archive is past `maxSize`. It is all arithmetic: room.ts weighs the copies and removes them.
import { sumOf } from "../../src/base/group.ts";

export interface Copy {
  id: string;
  /** Zero for a session that has no copy. */
  bytes: number;
  /** The part of `bytes` that lies in superseded versions. */
  supersededBytes: number;
  /** Nothing else holds all of its rows. */
  isOnly: boolean;
  /** The time of its last message. */
  saidMs: number;
  /** The sessions without which it cannot be resumed. */
  parents: readonly string[];
}

export interface Removal {
  id: string;
  what: "superseded" | "copy";
  bytes: number;
}

/**
 * The least that must go for the copies to fit. `wanted` names the one that has just been made or has grown, which only
 * displaces older sessions. Undefined if that one cannot fit, and then nothing goes for it.
 */
export function planEviction(copies: readonly Copy[], maxSize: number, wanted?: string): Removal[] | undefined {
  const ranked = inheritFromForks(copies)
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => Number(a.isOnly) - Number(b.isOnly) || a.saidMs - b.saidMs);
  const newcomer = ranked.find(({ id }) => id === wanted);
  const others = ranked.filter((copy) => copy !== newcomer);
  const end = newcomer ? others.findIndex((copy) => outranks(copy, newcomer)) : -1;
  const candidates: Removal[] = [
    ...ranked.map(({ id, supersededBytes }) => ({ id, what: "superseded" as const, bytes: supersededBytes })),
    ...others
      .slice(0, end < 0 ? undefined : end)
      .map(({ id, bytes, supersededBytes }) => ({ id, what: "copy" as const, bytes: bytes - supersededBytes })),
  ];
  let free = maxSize - sumOf(ranked, ({ bytes }) => bytes) + sumOf(candidates, ({ bytes }) => bytes);
  if (free < 0) return undefined;

  // As if every candidate had gone, and then each came back, the most precious first, for as long as there is room.
  const parentsOf = new Map(ranked.map(({ id, parents }) => [id, parents]));
  const gone = new Set<string>();
  const removals: Removal[] = [];
  for (const candidate of candidates.toReversed()) {
    const { id, what, bytes } = candidate;
    const isUseless = what === "copy" ? parentsOf.get(id)?.some((parent) => gone.has(parent)) : gone.has(id);
    if (bytes <= free && !isUseless) free -= bytes;
    else if (bytes > 0) {
      removals.push(candidate);
      if (what === "copy") gone.add(id);
    }
  }
  return removals.reverse();
}

/** A parent counts as newer than its forks, and as an only copy if one of them is. */
export function inheritFromForks(copies: readonly Copy[]): Copy[] {
  const byId = new Map(copies.map((copy) => [copy.id, { ...copy }]));
  const raiseParents = (fork: Copy, line: string[]) => {
    for (const parent of fork.parents.flatMap((id) => (line.includes(id) ? [] : (byId.get(id) ?? [])))) {
      parent.isOnly ||= fork.isOnly;
      parent.saidMs = Math.max(parent.saidMs, fork.saidMs + 1);
      raiseParents(parent, [...line, parent.id]);
    }
  };
  for (const copy of byId.values()) raiseParents(copy, [copy.id]);
  return [...byId.values()];
}

function outranks(held: Copy, newcomer: Copy): boolean {
  return held.saidMs >= newcomer.saidMs && (held.isOnly || !newcomer.isOnly);
}
