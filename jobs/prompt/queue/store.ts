// A queued prompt is one file. Starting renames it and cancelling deletes it, so only one of those can ever happen.
// Every tick looks here, so this loads nothing heavy.

import fs from "node:fs";
import path from "node:path";
import { isObject } from "../../../src/base/json.ts";
import { statePath } from "../../../src/base/paths.ts";
import { plural } from "../../../src/base/text.ts";
import { describeTime } from "../../../src/base/time.ts";
import type { Settings } from "../../../src/context.ts";
import { ifPresent, listNames, withFile } from "../../../src/os/files.ts";
import { lockHolder } from "../../../src/os/lock.ts";
import { formatWhere, type ReadStateOptions, readState, writeState } from "../../../src/os/versioned.ts";
import type { PromptSettings } from "../options.ts";

export interface Task {
  /** Absent for a prompt from the command line. */
  job?: string;
  options: PromptSettings;
  timeoutMs: number;
  nextSlotMs?: number;
  followers?: string[];
  /** The job's last session, or the one that was cut off. */
  ownSession?: string;
  /** Set if it goes on with a run that a limit or an API error stopped. */
  cutOff?: { times: number; worktreeId?: string };
}

type Stored = Task & { atMs: number };
export type Entry = Stored & { id: string; isStarted: boolean };

const FORMAT = formatWhere<Stored>(
  ({ options, atMs, timeoutMs }) => isObject(options) && [atMs, timeoutMs].every(Number.isFinite),
);

const folderOf = ({ llmDir }: Settings) => statePath(llmDir, "queue");
const fileOf = (settings: Settings, id: string, end = "json") => path.join(folderOf(settings), `${id}.${end}`);

/** Held by whoever runs the queue. A started prompt with no holder was cut off. */
export const queueLock = ({ llmDir }: Settings) => statePath(llmDir, "queue-lock");
export const newId = () => crypto.randomUUID().slice(0, 6);

export function enqueue(settings: Settings, task: Task, atMs: number): string {
  const id = newId();
  // The task may have been an entry, whose file's name told these two.
  const stored = { ...task, atMs, id: undefined, isStarted: undefined };
  writeState(fileOf(settings, id), FORMAT, stored);
  return id;
}

/** The earliest first. */
export function listQueue(settings: Settings, reading: ReadStateOptions = { warn() {}, readOnly: true }): Entry[] {
  return listNames(folderOf(settings))
    .flatMap((name) => {
      const [, id, end] = /^(\w+)\.(json|started)$/.exec(name) ?? [];
      const stored = id && readState(fileOf(settings, id, end), FORMAT, reading);
      return stored ? { ...stored, id, isStarted: end === "started" } : [];
    })
    .sort((a, b) => a.atMs - b.atMs);
}

export function hasWork(settings: Settings, warn: (message: string) => void): boolean {
  const entries = listQueue(settings, { warn, readOnly: true });
  return entries.some(({ atMs, isStarted }) => isStarted || atMs <= Date.now()) && !lockHolder(queueLock(settings));
}

export function describeQueue(settings: Settings): string[] {
  const entries = listQueue(settings);
  const [next] = entries;
  const when = next && (next.isStarted ? "one has started" : `the next for ${describeTime(next.atMs)}`);
  return when ? [`${plural(entries.length, "prompt")} queued, ${when}. See: agentcron prompt --list`] : [];
}

/** False if it has been started or cancelled. */
export function markStarted(settings: Settings, id: string): boolean {
  if (!succeeds(() => fs.renameSync(fileOf(settings, id), fileOf(settings, id, "started")))) return false;
  // A power cut must not undo it.
  withFile(folderOf(settings), {}, fs.fsyncSync);
  return true;
}

export const cancel = (settings: Settings, id: string) => succeeds(() => fs.unlinkSync(fileOf(settings, id)));
export const markReported = (settings: Settings, id: string) =>
  fs.rmSync(fileOf(settings, id, "started"), { force: true });

const succeeds = (change: () => void) => ifPresent(() => change() ?? true) === true;
