import type { Settings } from "../context.ts";
import { modifiedMs } from "../os/files.ts";
import { withLock } from "../os/lock.ts";
import { bootId, bootTimeMs, UNKNOWN_BOOT } from "../os/process-identity.ts";
import { formatWhere, peekState, writeState } from "../os/versioned.ts";
import { configPath } from "./runner.ts";

const FORMAT = formatWhere<{ bootId: string }>((stored) => typeof stored.bootId === "string");

export function hasLoginFired(settings: Settings): boolean {
  const file = configPath(settings, "login.json");
  const firedIn = peekState(file, FORMAT)?.bootId;
  if (![firedIn, bootId()].includes(UNKNOWN_BOOT)) return firedIn === bootId();
  return modifiedMs(file) > bootTimeMs();
}

/** Uses up this boot's `login`. True for the one caller that did. */
export function markLoginFired(settings: Settings): Promise<boolean> {
  return withLock(configPath(settings, "login-lock"), {}, () => {
    if (hasLoginFired(settings)) return false;
    writeState(configPath(settings, "login.json"), FORMAT, { bootId: bootId() });
    return true;
  });
}
