import fs from "node:fs";
import { MINUTE_MS } from "../base/duration.ts";
import type { Settings } from "../context.ts";
import { statIfPresent } from "../os/files.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";
import { configPath } from "./runner.ts";

const FILE = "heartbeat.json";
/** Timers tick every minute, but may be a minute late, and later still on a busy machine. */
const QUIET_AFTER_MS = 5 * MINUTE_MS;

/** The file's own time is that of the last tick, so that a tick writes no data. Version 1 held it as `tickMs`. */
const FORMAT: StateFormat<{ tickMs?: number }> = {
  migrations: [(stored) => ({ tickMs: stored.tickMs ?? null })],
  check({ tickMs }) {
    if (tickMs === undefined) return {};
    return typeof tickMs === "number" && Math.abs(tickMs) < 8e15 ? { tickMs } : undefined;
  },
};

/** Whether anything is calling `tick` for this config. */
export function readHeartbeat(settings: Settings, nowMs = Date.now()) {
  const file = configPath(settings, FILE);
  const stored = peekState(file, FORMAT);
  const lastTickMs = stored && (stored.tickMs ?? statIfPresent(file)?.mtime.getTime());
  if (lastTickMs === undefined) return { state: "never" } as const;
  return { state: Math.abs(nowMs - lastTickMs) < QUIET_AFTER_MS ? "ticking" : "quiet", lastTickMs } as const;
}

export function writeHeartbeat(settings: Settings, nowMs: number): void {
  const file = configPath(settings, FILE);
  const stored = peekState(file, FORMAT);
  if (!stored || stored.tickMs !== undefined) writeState(file, FORMAT, {});
  fs.utimesSync(file, nowMs / 1000, nowMs / 1000);
}
