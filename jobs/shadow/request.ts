// A watch as the user asks for it, by flags or in the config, before anything has been looked up.
import { HOUR_MS, SECOND_MS } from "../../src/base/duration.ts";
import type { ShadowOptions } from "./define.ts";

export const MODES = ["observe", "propose", "apply"] as const;
export const UNTIL = ["stopped", "idle", "workers"] as const;

export const DEFAULTS = { intervalMs: 30 * SECOND_MS, maxDurationMs: 4 * HOUR_MS, maxModelCalls: 20 };

/** `ShadowOptions` with its durations in milliseconds. */
export interface WatchOptions extends Omit<ShadowOptions, "interval" | "maxDuration"> {
  interval?: number;
  maxDuration?: number;
}

export type WatchRequest = WatchOptions & { session: string; skill: string };

export function declaresWatch(options: WatchOptions): options is WatchRequest {
  return options.session !== undefined && options.skill !== undefined;
}
