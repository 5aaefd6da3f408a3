import { MINUTE_MS } from "../base/duration.ts";
import type { Settings } from "../job.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";
import { configPath } from "./runner.ts";

export interface Heartbeat {
  state: "ticking" | "quiet" | "never";
  lastTickMs?: number;
}

/** Timers tick every minute, but may be a minute late, and later still on a busy machine. */
const QUIET_AFTER_MS = 5 * MINUTE_MS;

const FORMAT: StateFormat<{ tickMs: number }> = {
  check: ({ tickMs }) => (typeof tickMs === "number" && Math.abs(tickMs) < 8e15 ? { tickMs } : undefined),
};

/** Whether anything is calling `tick` for this config. */
export function readHeartbeat(settings: Settings, nowMs = Date.now()): Heartbeat {
  const lastTickMs = peekState(fileFor(settings), FORMAT)?.tickMs;
  if (lastTickMs === undefined) return { state: "never" };
  return { state: Math.abs(nowMs - lastTickMs) < QUIET_AFTER_MS ? "ticking" : "quiet", lastTickMs };
}

export function writeHeartbeat(settings: Settings, nowMs: number): void {
  writeState(fileFor(settings), FORMAT, { tickMs: nowMs });
}

function fileFor(settings: Settings): string {
  return configPath(settings, "heartbeat.json");
}
