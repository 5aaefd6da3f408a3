// Everything that agentcron stores has a version. An older one is migrated as it is read, and a newer one is refused.

import fs from "node:fs";
import { Failure } from "../base/errors.ts";
import { type JsonObject, parseObject } from "../base/json.ts";
import { ifPresent, readIfPresent, writePrivate } from "./files.ts";

export interface Versioned<Stored = JsonObject> {
  /** The first turns version 1 into version 2, and so on. To change a format, add one: that raises its version. */
  migrations?: ((stored: Stored) => Stored)[];
}

export interface StateFormat<State> extends Versioned {
  /** A staying tick reads it again and again, so its `readOnly` readers share one copy, and must not change that. */
  isPolled?: boolean;
  /** Gives the state, or undefined if the migrated object does not have its shape. */
  check(stored: JsonObject): State | undefined;
}

export interface ReadStateOptions {
  warn(message: string): void;
  /** Leaves a damaged file where it is, for dry runs and commands that only report. */
  readOnly?: boolean;
}

/** A format whose state is all that was stored beside the version, provided that `isWhole` accepts it. */
export function formatWhere<State>(isWhole: (stored: JsonObject) => boolean): StateFormat<State> {
  return { check: ({ version: _, ...stored }) => (isWhole(stored) ? (stored as State) : undefined) };
}

export const versionOf = <Stored>({ migrations = [] }: Versioned<Stored>) => migrations.length + 1;

/** Brings a stored value up to date. Undefined if it is damaged. `owner` names where it was stored. */
export function migrate<Stored>(
  stored: Stored,
  format: Versioned<Stored>,
  { version, owner }: { version: unknown; owner: string },
): Stored | undefined {
  if (typeof version !== "number" || !Number.isInteger(version) || version < 1) return undefined;
  if (version > versionOf(format)) {
    throw new Failure(`${owner} was written by a newer agentcron, so it was left alone. Upgrade this one.`);
  }
  try {
    return (format.migrations ?? []).slice(version - 1).reduce((value, step) => step(value), stored);
  } catch {
    // A migration may assume its version's shape, so one that trips has met damage.
    return undefined;
  }
}

/** Undefined if the text is damaged. */
export function decodeState<State>(text: string, format: StateFormat<State>, owner: string): State | undefined {
  // trim() also takes the byte order mark that an editor may add.
  const stored = parseObject(text.trim());
  const current = stored && migrate(stored, format, { version: stored.version, owner });
  return current && format.check(current);
}

export function encodeState<State extends object>(format: StateFormat<State>, state: State): string {
  return JSON.stringify({ version: versionOf(format), ...state });
}

const lastPolled = new Map<string, { text: string; state: unknown }>();

/** Reads one of our own JSON files. A damaged one is set aside with a warning and reads as absent. */
export function readState<State>(
  file: string,
  format: StateFormat<State>,
  { warn, readOnly }: ReadStateOptions,
): State | undefined {
  const text = readIfPresent(file);
  if (text === undefined) return undefined;
  const last = readOnly ? lastPolled.get(file) : undefined;
  const state = last?.text === text ? (last.state as State | undefined) : decodeState(text, format, file);
  if (readOnly && format.isPolled) lastPolled.set(file, { text, state });
  if (state !== undefined) return state;
  if (!readOnly) ifPresent(() => fs.renameSync(file, `${file}.damaged`));
  warn(`${file} is damaged and ${readOnly ? "was ignored" : "was set aside as .damaged"}; it will be rebuilt.`);
  return undefined;
}

/** `readState` for a file that is simply replaced if it is damaged. */
export function peekState<State>(file: string, format: StateFormat<State>): State | undefined {
  return readState(file, format, { warn() {}, readOnly: true });
}

export function writeState<State extends object>(file: string, format: StateFormat<State>, state: State): void {
  writePrivate(file, `${encodeState(format, state)}\n`);
}
