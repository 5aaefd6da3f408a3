import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../base/errors.ts";
import { quoteCommand } from "../base/quote.ts";
import type { Check } from "../job.ts";
import { ask as askProgram } from "../os/exec.ts";
import type { Launch } from "./launch.ts";

export const PLATFORMS = ["systemd", "launchd"] as const;
export type Platform = (typeof PLATFORMS)[number];

/** What differs between systemd and launchd. */
export interface ServiceManager {
  platform: Platform;
  /** Where this user's service files go. */
  folder: string;
  /** How long after `start` or `startProbe` has returned the service may still be at work. */
  resultDelayMs: { tick: number; probe: number };
  /** A template, made to start this agentcron. */
  render(template: string, launch: Launch): string;
  /** Why this user has no such manager, if that is so. */
  whyUnavailable(): Promise<string | undefined>;
  /** Makes the written files known, and starts nothing. */
  register(): Promise<void>;
  /** Starts or restarts the timer and the shutdown hook, and asks for a tick now. Never runs the login jobs. */
  start(): Promise<void>;
  /** Asks for one run of `probe-vault` as a service. */
  startProbe(): Promise<unknown>;
  /** Stops everything, calling `removeFiles` at the right moment. Runs under way and tmux servers live on. */
  remove(removeFiles: () => void): Promise<void>;
  isTimerLoaded(): Promise<boolean>;
  /** The shutdown hook, and whatever else this system needs. */
  check(): Promise<Check[]>;
  /** A command that shows what became of a service. */
  inspectCommand(service: "tick" | "probe"): string;
}

const TIMEOUT_MS = 150_000;
const POLL_MS = 100;

export const ask = (argv: string[]) => askProgram(argv, { timeoutMs: TIMEOUT_MS });

export async function demand(argv: string[]): Promise<void> {
  const answer = await ask(argv);
  if (!answer.ok) throw new Failure(`\`${quoteCommand(argv)}\` failed: ${answer.complaint}`);
}

/** Waits for what a service that was just started should leave behind. It gives up after `delayMs`. */
export async function waitFor<T>(look: () => T, delayMs: number): Promise<T> {
  const deadline = performance.now() + delayMs;
  for (;;) {
    const found = look();
    if (found || performance.now() >= deadline) return found;
    await sleep(POLL_MS);
  }
}
