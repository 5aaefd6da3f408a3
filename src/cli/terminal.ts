// All output. Results go to stdout; diagnostics and progress go to stderr.
import { styleText } from "node:util";
import { clip, oneLine, stripControls } from "../base/text.ts";

export type Style = "bold" | "cyan" | "dim" | "green" | "red" | "yellow";

const CLEAR_LINE = "\r\x1b[K";
/** Work that is over sooner than this shows no progress, so that quick commands do not flicker. */
const QUIET_START_MS = 400;
const REDRAW_MS = 80;
const BAR_WIDTH = 20;

let drawnAtMs: number | undefined;

export const isInteractive = () => Boolean(process.stdin.isTTY && process.stdout.isTTY);

/** For text that agentcron made itself, which may be painted. */
export function printStyled(text: string): void {
  clearProgress();
  process.stdout.write(`${text}\n`);
}

export function print(text: string): void {
  printStyled(stripControls(text));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, 2));
}

export function warn(message: string): void {
  clearProgress();
  process.stderr.write(`${stripControls(message)}\n`);
}

/** Plain when piped, or when NO_COLOR is set. */
export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export function showProgress(label: string, done: number, total: number): void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
  const nowMs = performance.now();
  if (done >= total) {
    clearProgress();
  } else if (nowMs >= (drawnAtMs === undefined ? QUIET_START_MS : drawnAtMs + REDRAW_MS)) {
    drawnAtMs = nowMs;
    const bar = "█".repeat(Math.max(0, Math.floor((BAR_WIDTH * done) / total)) || 0).padEnd(BAR_WIDTH, "░");
    const line = `${bar} ${done}/${total} ${oneLine(label)}`;
    process.stderr.write(CLEAR_LINE + clip(line, (process.stderr.columns || 80) - 1));
  }
}

export function clearProgress(): void {
  if (drawnAtMs !== undefined) process.stderr.write(CLEAR_LINE);
  drawnAtMs = undefined;
}
