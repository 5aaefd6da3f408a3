// Parsers remember the recent past in short lists, so that their state stays small however long a session runs.

export function pushBounded<Item>(list: Item[], item: Item, limit = 128): void {
  if (list.push(item) > limit) list.shift();
}

/** Removes and gives the first match. */
export function take<Item>(list: Item[], matches: (item: Item) => boolean): Item | undefined {
  const index = list.findIndex(matches);
  return index < 0 ? undefined : list.splice(index, 1)[0];
}
