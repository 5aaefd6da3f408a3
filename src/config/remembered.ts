// The last valid form of each config. It keeps the protection going while the file is broken, and spares an idle
// tick from loading it at all. It lies outside llmDir, which only a valid config can name.

import fs from "node:fs";
import path from "node:path";
import { HOUR_MS, MINUTE_MS } from "../base/duration.ts";
import { ifReadable, tolerate } from "../base/errors.ts";
import { getOrMake } from "../base/group.ts";
import { shortHash } from "../base/hash.ts";
import { asObject, isObject, parseObject } from "../base/json.ts";
import { machinePath } from "../base/paths.ts";
import { listFolder, modifiedMs, realPath, statIfPresent } from "../os/files.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";
import { type App, type Config, typeOf } from "./config.ts";

export interface Remembered {
  /** Has the options only of jobs that are protective or take a quick look: a command's may hold secrets. */
  config: Config;
  /** Nothing that it was made from has changed, and it is recent. */
  isCurrent: boolean;
}

/** How each file, and each `$VARIABLE`, looked when the config was made from it. */
export type Stamps = Record<string, string>;

export const REMEMBERED_FOLDER = "configs";
/** A script can read anything, so unchanged files prove nothing for long. Without one, only a new store can appear. */
const CURRENT_FOR_MS = { script: 15 * MINUTE_MS, data: HOUR_MS };
const MAX_PATHS = 10;

/** The config is kept as text with its hash, since checking it again would take the very libraries that this avoids. */
interface Stored {
  text: string;
  hash: string;
  stamps: Stamps;
  savedMs: number;
  /** The paths by which it has been loaded, latest first. */
  paths: string[];
}

const FORMAT: StateFormat<Stored> = {
  isPolled: true,
  migrations: [(stored) => ({ ...stored, paths: [asObject(parseObject(String(stored.text))?.settings).configFile] })],
  check({ text, hash, stamps, savedMs, paths }) {
    const isWhole = typeof text === "string" && hash === shortHash(text) && parseObject(text);
    return isWhole && isObject(stamps) && typeof savedMs === "number" && Array.isArray(paths)
      ? { text, hash, stamps: stamps as Stamps, savedMs, paths: paths.filter((file) => typeof file === "string") }
      : undefined;
  },
};

const keys = new Map<string, string>();

/**
 * Names what is stored for one config, such as its pauses and history. A config keeps its first key however its path
 * is spelt, when its link is pointed at a new file, and when it is rewritten in another format.
 */
export function configKey(configFile: string | undefined): string {
  if (!configFile) return "default";
  return getOrMake(keys, configFile, (file) => ifReadable(() => earlierKey(file)) ?? shortHash(realPath(file)));
}

function earlierKey(configFile: string): string | undefined {
  const stem = (file: string) => realPath(path.join(path.dirname(file), path.parse(file).name));
  const isSame = (earlier: string) =>
    realPath(earlier) === realPath(configFile) || (stem(earlier) === stem(configFile) && !fs.existsSync(earlier));
  const folder = machinePath([REMEMBERED_FOLDER]);
  const latest = listFolder(folder)
    .flatMap(({ name }) => (name.endsWith(".json") ? path.join(folder, name) : []))
    .sort((a, b) => modifiedMs(b) - modifiedMs(a))
    .find((file) => ifReadable(() => peekState(file, FORMAT))?.paths.some(isSame));
  return latest && path.parse(latest).name;
}

export function recallConfig(configFile: string | undefined): Remembered | undefined {
  const stored = read(configFile);
  // By another path it may mean something else, since relative paths start at its folder.
  return stored && { config: JSON.parse(stored.text), isCurrent: stored.paths[0] === configFile && isCurrent(stored) };
}

export function rememberConfig(config: Config, stamps: Stamps, app: App): void {
  const jobs = config.jobs.map((job) => {
    const type = typeOf(job, app);
    return type?.protective || type?.look ? job : { ...job, options: undefined };
  });
  const text = JSON.stringify({ ...config, jobs });
  const { configFile } = config.settings;
  const known = read(configFile);
  if (known?.text === text && isCurrent(known)) return;
  const paths = configFile ? [...new Set([configFile, ...(known?.paths ?? [])])].slice(0, MAX_PATHS) : [];
  writeState(fileFor(configFile), FORMAT, { text, hash: shortHash(text), stamps, savedMs: Date.now(), paths });
}

/** After a failed load. The files may look the same, as when a script reads one that has gone. */
export function markOutdated(configFile: string): void {
  const known = read(configFile);
  if (known && isCurrent(known)) tolerate(() => writeState(fileFor(configFile), FORMAT, { ...known, savedMs: 0 }));
}

export function stampOf(file: string): string {
  if (file.startsWith("$")) return process.env[file.slice(1)] ?? "";
  const stats = statIfPresent(file);
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : "absent";
}

function isCurrent({ stamps, savedMs }: Stored): boolean {
  const ageMs = Date.now() - savedMs;
  const isUnchanged = ([file, stamp]: [string, string]) => ifReadable(() => stampOf(file)) === stamp;
  // The executable is always the first.
  const hasScript = Object.keys(stamps).some((file, index) => index > 0 && /[jt]s$/i.test(file));
  return (
    ageMs >= 0 && ageMs < CURRENT_FOR_MS[hasScript ? "script" : "data"] && Object.entries(stamps).every(isUnchanged)
  );
}

/** One that is damaged, or from another release, is simply replaced at the next load. */
function read(configFile: string | undefined): Stored | undefined {
  return ifReadable(() => peekState(fileFor(configFile), FORMAT));
}

function fileFor(configFile: string | undefined): string {
  return machinePath([REMEMBERED_FOLDER, `${configKey(configFile)}.json`]);
}
