import { describeError } from "../base/errors.ts";
import { clip, plural, stripControls } from "../base/text.ts";
import { uptimeMs } from "../base/time.ts";
import type { Settings } from "../context.ts";
import { type LogLevel, openLog } from "../os/log.ts";
import { forSession, redactorOf } from "../redact/redactor.ts";
import { jobPath } from "./runner.ts";

export interface JobLogOptions {
  /** Writes no file. */
  dryRun: boolean;
  /** Hears warnings and errors, redacted. */
  echo(message: string): void;
}

const MAX_MESSAGE_LENGTH = 4000;
const BURST_LINES = 2000;
const BURST_MS = 60_000;
const TAIL_LINES = 100;

/** A job's log, redacted and bounded: of a flood it keeps the start and the end. */
export function openJobLog(settings: Settings, job: string, { dryRun, echo }: JobLogOptions) {
  const redact = forSession(redactorOf(settings));
  // Opened at the first line, so that a run with nothing to say never loads the logger.
  let file: Promise<Awaited<ReturnType<typeof openLog>> | undefined> | undefined;
  // The logger is missing for a moment during an upgrade, which must not cost the run its record.
  const tryAgainLater = (error: unknown) => {
    file = undefined;
    echo(`A line was not logged. ${describeError(error)}`);
    return undefined;
  };
  const store = (level: LogLevel, raw: string) => {
    const message = clip(redact(stripControls(raw)), MAX_MESSAGE_LENGTH);
    if (level === "warn" || level === "error") echo(message);
    if (dryRun) return;
    file ??= openLog(jobPath(settings, job, "logs")).catch(tryAgainLater);
    void file.then((log) => log?.write(level, message));
  };

  const tail: [LogLevel, string][] = [];
  let burst = { startMs: uptimeMs(), lines: 0 };
  const endBurst = () => {
    const leftOut = burst.lines - BURST_LINES - tail.length;
    if (leftOut > 0) store("info", `[${plural(leftOut, "line")} left out]`);
    for (const [level, message] of tail.splice(0)) store(level, message);
    burst = { startMs: uptimeMs(), lines: 0 };
  };
  const logAt = (level: LogLevel) => (message: string) => {
    if (uptimeMs() - burst.startMs > BURST_MS) endBurst();
    if (++burst.lines <= BURST_LINES) store(level, message);
    else if (tail.push([level, message]) > TAIL_LINES) tail.shift();
  };
  return {
    debug: logAt("debug"),
    info: logAt("info"),
    warn: logAt("warn"),
    error: logAt("error"),
    /** Resolves once every line is on disk. */
    async flush() {
      endBurst();
      await file;
    },
  };
}
