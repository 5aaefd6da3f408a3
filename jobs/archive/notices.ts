import { chooseDir } from "../../src/archive/location.ts";
import { readArchiveState } from "../../src/archive/state.ts";
import { formatSize } from "../../src/base/size.ts";
import { plural } from "../../src/base/text.ts";
import { localDate } from "../../src/base/time.ts";
import type { Settings } from "../../src/context.ts";
import type { Options } from "./options.ts";

/** The share of `maxSize` from which `status` warns. */
const NEARLY_FULL = 0.8;

/** A line for `status` and `doctor`, if the archive is full or nearly so. */
export function describeState(settings: Settings, options: Options): string[] {
  const { maxSize } = options;
  const { bytes = 0, full } = readArchiveState(chooseDir(settings, options)) ?? {};
  const outlook = "Sessions that their clients have deleted may soon lose their only copy.";
  if (full?.maxSize !== maxSize) {
    const room = `${formatSize(bytes)} of its maxSize of ${formatSize(maxSize)}`;
    return bytes >= maxSize * NEARLY_FULL ? [`The archive holds ${room}. ${outlook}`] : [];
  }
  const { removed, lost = 0, untilMs } = full;
  const loss = lost > 0 ? ` (${plural(lost, "only copy", "only copies")})` : "";
  const cost = removed > 0 ? `${plural(removed, "copy was", "copies were")} removed${loss}, and sessions` : "Sessions";
  const gap = `${cost} up to ${localDate(untilMs)} may have no copy.`;
  return [`The archive has reached its maxSize of ${formatSize(maxSize)}. ${gap} ${outlook}`];
}
