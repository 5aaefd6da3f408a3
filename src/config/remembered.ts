// The last valid form of each config. It keeps the protection going while the file is broken, and spares an idle
// tick from loading it at all. It lies outside llmDir, which only a valid config can name.

import { MINUTE_MS } from "../base/duration.ts";
import { ifReadable } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { isObject, parseObject } from "../base/json.ts";
import { machinePath } from "../base/paths.ts";
import { statIfPresent } from "../os/files.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";
import { type App, type Config, configKey, typeOf } from "./config.ts";

export interface Remembered {
  /** Has the options only of jobs that are protective or take a quick look: a command's may hold secrets. */
  config: Config;
  /** Nothing that it was made from has changed, and it is recent. */
  isCurrent: boolean;
}

/** How each file, and each `$VARIABLE`, looked when the config was made from it. */
export type Stamps = Record<string, string>;

export const REMEMBERED_FOLDER = "configs";
/** A script can read anything, so unchanged files prove nothing for long. */
const CURRENT_FOR_MS = 15 * MINUTE_MS;

/** The config is kept as text with its hash, since checking it again would take the very libraries that this avoids. */
interface Stored {
  text: string;
  hash: string;
  stamps: Stamps;
  savedMs: number;
}

const FORMAT: StateFormat<Stored> = {
  check({ text, hash, stamps, savedMs }) {
    const isWhole = typeof text === "string" && hash === shortHash(text) && parseObject(text);
    return isWhole && isObject(stamps) && typeof savedMs === "number"
      ? { text, hash, stamps: stamps as Stamps, savedMs }
      : undefined;
  },
};

export function recallConfig(configFile: string | undefined): Remembered | undefined {
  const stored = read(configFile);
  return stored && { config: JSON.parse(stored.text), isCurrent: isCurrent(stored) };
}

export function rememberConfig(config: Config, stamps: Stamps, app: App): void {
  const jobs = config.jobs.map((job) => {
    const type = typeOf(job, app);
    return type?.protective || type?.hasWork || type?.whyUnchanged ? job : { ...job, options: undefined };
  });
  const text = JSON.stringify({ ...config, jobs });
  const known = read(config.settings.configFile);
  if (known?.text === text && isCurrent(known)) return;
  writeState(fileFor(config.settings.configFile), FORMAT, { text, hash: shortHash(text), stamps, savedMs: Date.now() });
}

/** After a failed load. The files may look the same, as when a script reads one that has gone. */
export function markOutdated(configFile: string): void {
  const known = read(configFile);
  if (known && isCurrent(known)) ifReadable(() => writeState(fileFor(configFile), FORMAT, { ...known, savedMs: 0 }));
}

export function stampOf(file: string): string {
  if (file.startsWith("$")) return process.env[file.slice(1)] ?? "";
  const stats = statIfPresent(file);
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : "absent";
}

function isCurrent({ stamps, savedMs }: Stored): boolean {
  const ageMs = Date.now() - savedMs;
  const isUnchanged = ([file, stamp]: [string, string]) => ifReadable(() => stampOf(file)) === stamp;
  return ageMs >= 0 && ageMs < CURRENT_FOR_MS && Object.entries(stamps).every(isUnchanged);
}

/** One that is damaged, or from another release, is simply replaced at the next load. */
function read(configFile: string | undefined): Stored | undefined {
  return ifReadable(() => peekState(fileFor(configFile), FORMAT));
}

function fileFor(configFile: string | undefined): string {
  return machinePath([REMEMBERED_FOLDER, `${configKey(configFile)}.json`]);
}
