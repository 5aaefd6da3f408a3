// `tick --stay`: a tick each minute in one process, so that a quiet minute starts no Node. The timer stays in charge.
// Whenever this process ends, for whatever reason, the next minute brings another.
import path from "node:path";
import { HOUR_MS, MINUTE_MS } from "../../base/duration.ts";
import { ifReadable } from "../../base/errors.ts";
import { recallConfig, stampOf } from "../../config/remembered.ts";
import { minuteNow, napWithinMinute } from "../../os/awake-timer.ts";
import { replaceEnvironment, spawnDetached } from "../../os/exec.ts";
import { findProgram } from "../../os/find-program.ts";
import { startWatchdog } from "../../runner/watchdog.ts";
import type { RunnerHost } from "../host.ts";
import { interruptionSignal } from "../interruption.ts";
import { type TickFlags, tick } from "./tick.ts";

/** With the minute of the last tick, a stay is under an hour. */
const MINUTES_TO_STAY = HOUR_MS / MINUTE_MS - 1;

export async function stay(host: RunnerHost, flags: TickFlags): Promise<void> {
  if (flags.dryRun) return tick(host, flags);
  const signal = interruptionSignal();
  const feedWatchdog = startWatchdog();
  const environment = { ...process.env };
  const firstMinute = minuteNow();
  const foundations = listFoundations(host);
  const stampFoundations = () => ifReadable(() => foundations.map(stampOf).join());
  const firstStamp = stampFoundations();
  let firstConfig: string | undefined;

  for (let minute = firstMinute; !signal.aborted; minute = minuteNow()) {
    await tick(host, { ...flags, detach: true });
    // A script config may set variables, and must find the timer's own when it is next loaded.
    replaceEnvironment(environment);
    // This also shows another config in its place, and a change in what a script imports or computes.
    const config = JSON.stringify(recallConfig(host.locateConfig())?.config);
    firstConfig ??= config;
    if (process.exitCode || config !== firstConfig || minute < firstMinute) return;
    if (minute - firstMinute >= MINUTES_TO_STAY) return;

    while (minuteNow() === minute && !signal.aborted) {
      feedWatchdog();
      await napWithinMinute(signal);
      if (stampFoundations() === firstStamp) continue;
      // The timer found this process running as the minute began, and so has started no tick for it.
      if (minuteNow() !== minute) await tickAfresh();
      return;
    }
  }
}

/** The config, Node, agentcron and the time zone, also by the links that an upgrade may move. */
function listFoundations(host: RunnerHost): string[] {
  const node = [process.execPath, findProgram(process.argv0, process.env.PATH)];
  const agentcron = [process.argv[1], path.join(import.meta.dirname, "main.js")];
  return [ifReadable(host.locateConfig), ...node, ...agentcron, "/etc/localtime"].filter((file) => file !== undefined);
}

/** By the paths that the timer gave, which lead to the new files after an upgrade. */
function tickAfresh(): Promise<unknown> {
  const words = process.argv.slice(1).map((word) => (word === "--stay" ? "--detach" : word));
  return spawnDetached([process.argv0, ...words]);
}
