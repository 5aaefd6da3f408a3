import { introduceArchive } from "../../src/archive/location.ts";
import { type ArchiveState, readArchiveState } from "../../src/archive/state.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import { localDate } from "../../src/base/time.ts";
import type { Settings } from "../../src/context.ts";
import { chooseDir } from "./dir.ts";
import type { Options } from "./options.ts";

/** A first run by the timer has no reader, so `status` repeats what it said for this long. */
const INTRODUCE_FOR_MS = 7 * DAY_MS;

export function describeState(settings: Settings, options: Options): string[] {
  const dir = chooseDir(settings, options);
  const state = readArchiveState(dir);
  const isNew = state && Date.now() - state.createdMs < INTRODUCE_FOR_MS;
  const fullness = describeFullness(state, options);
  return [...(isNew ? [introduceArchive(dir, settings.home)] : []), ...(fullness ? [fullness] : [])];
}

export function describeFullness(state: ArchiveState | undefined, { maxSize }: Options): string | undefined {
  if (state?.full?.maxSize !== maxSize) return undefined;
  const { removed, untilMs } = state.full;
  const cost = removed > 0 ? `${plural(removed, "copy was", "copies were")} removed, and sessions` : "Sessions";
  return `The archive has reached its maxSize of ${formatSize(maxSize)}. ${cost} up to ${localDate(untilMs)} may have no copy.`;
}
