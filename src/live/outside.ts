// The agents that run outside tmux, as the snapshot job last saw them. Those of an earlier boot were cut off.
import path from "node:path";
import { DAY_MS } from "../base/duration.ts";
import { ifReadable } from "../base/errors.ts";
import { asObject, type JsonObject } from "../base/json.ts";
import { statePath } from "../base/paths.ts";
import type { WorkContext } from "../context.ts";
import { resourceLockFolder, withLock } from "../os/lock.ts";
import { bootId, bootTimeMs, UNKNOWN_BOOT } from "../os/process-identity.ts";
import { type ReadStateOptions, readState, type StateFormat, writeState } from "../os/versioned.ts";

export const SNAPSHOT_SCHEMA = "resume-after-reboot/v1";
const SNAPSHOTS_KEPT_MS = 30 * DAY_MS;

/** The other keys are those of a snapshot's row. */
export interface OutsideAgent extends JsonObject {
  boot: string;
  pid: number;
  seenMs: number;
  /** Its process has ended. It is kept for a while, in case that was the start of a shutdown. */
  isGone?: boolean;
}

/** With its `schema` the file is a snapshot too, which `restore` can be given. */
const FORMAT: StateFormat<{ schema?: string; outside: OutsideAgent[] }> = {
  check({ outside }) {
    const isWhole = ({ boot, seenMs }: JsonObject) => typeof boot === "string" && typeof seenMs === "number";
    return Array.isArray(outside) && outside.map(asObject).every(isWhole) ? { outside } : undefined;
  },
};

export const isRecent = (timeMs: number) => Date.now() - timeMs < SNAPSHOTS_KEPT_MS;
export const mainFile = (llmDir: string) => path.join(llmDir, "resume-after-reboot-state.json");
export const outsideFile = (llmDir: string) => statePath(llmDir, "snapshots", "outside.json");

/** Held by whatever writes a snapshot in llmDir. */
export function withStoreLock<T>({ settings, signal, dryRun }: WorkContext, work: () => Promise<T>): Promise<T> {
  return dryRun ? work() : withLock(resourceLockFolder(mainFile(settings.llmDir)), { signal }, work);
}

export function readOutside(llmDir: string, options: ReadStateOptions = { warn() {}, readOnly: true }): OutsideAgent[] {
  const { outside = [] } = readState(outsideFile(llmDir), FORMAT, options) ?? {};
  return outside.filter(({ seenMs }) => isRecent(seenMs));
}

export function writeOutside(llmDir: string, outside: OutsideAgent[]): void {
  writeState(outsideFile(llmDir), FORMAT, { schema: SNAPSHOT_SCHEMA, outside });
}

export function isCutOff({ boot, seenMs }: OutsideAgent): boolean {
  return [boot, bootId()].includes(UNKNOWN_BOOT) ? seenMs < bootTimeMs() : boot !== bootId();
}

/** The ids of the sessions that were cut off. */
export function findCutOff(llmDir: string): Set<unknown> {
  const agents = ifReadable(() => readOutside(llmDir).filter(isCutOff));
  return new Set(agents?.map(({ session_id }) => session_id));
}

/** For a session that the user has gone on with. */
export async function forgetCutOff(context: WorkContext, id: string): Promise<void> {
  const { llmDir } = context.settings;
  if (!findCutOff(llmDir).has(id)) return;
  const others = () => readOutside(llmDir).filter(({ session_id }) => session_id !== id);
  await withStoreLock(context, async () => writeOutside(llmDir, others()));
}
