// A log is a folder of JSON lines, one file a day. Processes append to it at once, so it is pruned and never rotated.

import fs from "node:fs";
import path from "node:path";
import { DAY_MS } from "../base/duration.ts";
import { asString } from "../base/json.ts";
import { listNames, makePrivateFolder, readIfPresent, statIfPresent } from "./files.ts";
import { decodeState, type StateFormat, versionOf } from "./versioned.ts";

const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

interface LogEntry {
  time: string;
  level: LogLevel;
  message: string;
}

const FORMAT: StateFormat<LogEntry> = {
  check(row) {
    const level = LOG_LEVELS.find((known) => known === row.level);
    const [time, message] = [asString(row.time), asString(row.message)];
    return level && time && message ? { time, level, message } : undefined;
  },
};
const KEEP_DAYS = 14;
const DAY_FILE = /^(\d{4}-\d\d-\d\d)(\.old)?\.jsonl$/;
/** A day's file that reaches this size becomes `.old`, in place of the previous one, so the newest lines survive. */
export const MAX_LOG_FILE_BYTES = 1024 * 1024;

/** Touches nothing until the first line. Writing never throws: a full disk must not fail the work being logged. */
export async function openLog(folder: string) {
  const { default: pino } = await import("pino");
  const logger = pino(
    {
      level: "debug",
      base: { version: versionOf(FORMAT) },
      messageKey: "message",
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: (line) => appendLine(folder, line) },
  );
  return { write: (level: LogLevel, message: string) => logger[level](message) };
}

/** The newest entries, oldest first. */
export function readLog(folder: string, limit: number): LogEntry[] {
  let entries: LogEntry[] = [];
  for (const name of listDayFiles(folder).reverse()) {
    if (entries.length >= limit) break;
    const lines = (readIfPresent(path.join(folder, name)) ?? "").split("\n");
    entries = lines.flatMap((line) => decodeState(line, FORMAT, folder) ?? []).concat(entries);
  }
  return entries.slice(-limit);
}

function appendLine(folder: string, line: string): void {
  try {
    const day = dayOf(Date.now());
    const file = path.join(folder, `${day}.jsonl`);
    const size = statIfPresent(file)?.size;
    if (size === undefined) startDay(folder);
    else if (size >= MAX_LOG_FILE_BYTES) fs.renameSync(file, path.join(folder, `${day}.old.jsonl`));
    fs.appendFileSync(file, line, { mode: 0o600 });
  } catch {
    // There is nowhere left to say so. The run's own result reports a full or read-only disk.
  }
}

function startDay(folder: string): void {
  makePrivateFolder(folder);
  const oldest = dayOf(Date.now() - KEEP_DAYS * DAY_MS);
  for (const name of listDayFiles(folder)) if (name < oldest) fs.rmSync(path.join(folder, name), { force: true });
}

function listDayFiles(folder: string): string[] {
  const age = (name: string) => name.replace(DAY_FILE, (_, day, old) => `${day}${old ? 0 : 1}`);
  const names = listNames(folder).filter((name) => DAY_FILE.test(name));
  return names.sort((a, b) => (age(a) < age(b) ? -1 : 1));
}

function dayOf(ms: number): string {
  return new Date(ms).toISOString().slice(0, 10);
}
