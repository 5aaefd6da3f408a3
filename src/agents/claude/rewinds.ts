// A rewind leaves no row of its own: the next prompt just hangs from where an earlier prompt hung.
// Watching for that as rows arrive needs no tree of the whole file, and a broken chain abandons nothing.
import { pushBounded } from "../../sessions/recent.ts";

/** Rewinds further back than this go unmarked, which keeps bookmarks small. */
const MAX_TURNS = 300;
const MAX_LOOSE_ROWS = 32;
const MAX_STEPS_BACK = 4;

export interface RewindState {
  /** The live prompts, each with the rows that led up to it, nearest first. */
  prompts: { turn: number; stem: string[] }[];
  /** Recent rows that are no message, as [uuid, parent]: they can stand between a prompt and its stem. */
  loose: [string, string | undefined][];
}

export function rememberLooseRow(state: RewindState, uuid: string, parent: string | undefined): void {
  pushBounded(state.loose, [uuid, parent], MAX_LOOSE_ROWS);
}

/** Records the prompt that starts `turn`, and gives the first turn that it abandons, if any. */
export function followPrompt(state: RewindState, parent: string | undefined, turn: number): number | undefined {
  const stem = stemOf(state, parent);
  const index = state.prompts.findLastIndex((prompt) => prompt.stem.some((uuid) => stem.includes(uuid)));
  const [abandoned] = index < 0 ? [] : state.prompts.splice(index);
  // The far end is kept, since it is the message that both prompts follow.
  const kept = stem.length > MAX_STEPS_BACK ? [...stem.slice(0, MAX_STEPS_BACK - 1), ...stem.slice(-1)] : stem;
  pushBounded(state.prompts, { turn, stem: kept }, MAX_TURNS);
  return abandoned?.turn;
}

function stemOf({ loose }: RewindState, parent: string | undefined): string[] {
  const stem: string[] = [];
  for (let uuid = parent; uuid && !stem.includes(uuid); uuid = loose.findLast(([id]) => id === uuid)?.[1]) {
    stem.push(uuid);
  }
  return stem;
}
