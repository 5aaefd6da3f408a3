import { type ArchiveState, readArchiveState } from "../../src/archive/state.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import { localDate } from "../../src/base/time.ts";
import type { Settings } from "../../src/context.ts";
import { chooseDir } from "./dir.ts";
import type { Options } from "./options.ts";

/** The share of `maxSize` from which `status` warns. */
const NEARLY_FULL = 0.8;

export function describeState(settings: Settings, options: Options): string[] {
  const fullness = describeFullness(readArchiveState(chooseDir(settings, options)), options);
  return fullness ? [fullness] : [];
}

export function describeFullness(state: ArchiveState | undefined, { maxSize }: Options): string | undefined {
  const { bytes = 0, full } = state ?? {};
  const outlook = "Sessions that their clients have deleted may soon lose their only copy.";
  if (full?.maxSize !== maxSize) {
    const room = `${formatSize(bytes)} of its maxSize of ${formatSize(maxSize)}`;
    return bytes >= maxSize * NEARLY_FULL ? `The archive holds ${room}. ${outlook}` : undefined;
  }
  const { removed, lost = 0, untilMs } = full;
  const loss = lost > 0 ? ` (${plural(lost, "only copy", "only copies")})` : "";
  const cost = removed > 0 ? `${plural(removed, "copy was", "copies were")} removed${loss}, and sessions` : "Sessions";
  return `The archive has reached its maxSize of ${formatSize(maxSize)}. ${cost} up to ${localDate(untilMs)} may have no copy. ${outlook}`;
}
