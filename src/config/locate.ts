import fs from "node:fs";
import path from "node:path";
import { describeError, Failure } from "../base/errors.ts";
import { ancestry, expandHome } from "../base/paths.ts";
import { ifPresent, peekStats, statIfPresent } from "../os/files.ts";
import { ConfigError } from "./config.ts";
import { installRecordFile, readInstallRecord } from "./install-record.ts";

export const CONFIG_EXTENSIONS = [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json", ".yaml", ".yml"];

export interface LookUp {
  /** The value of `--config`. */
  flag?: string;
  env: NodeJS.ProcessEnv;
  home: string;
  /** Where the search upwards starts. Absent for the commands that agents call inside any cloned repository. */
  searchFrom?: string;
  warn(message: string): void;
}

/** The config file that applies, which need not exist if it was named or recorded. Undefined means the defaults. */
export function locateConfig({ flag, env, home, searchFrom, warn }: LookUp): string | undefined {
  const named = flag || env.AGENTCRON_CONFIG;
  if (named) return path.resolve(expandHome(named, home));
  return (
    (searchFrom ? nearestConfig(searchFrom, warn) : undefined) ??
    installedConfig(home) ??
    configIn(userConfigFolder(env, home))
  );
}

function installedConfig(home: string): string | undefined {
  const record = installRecordFile(home);
  const fix = "So the installed config is unknown. Run `agentcron install --config FILE`, or delete this file.";
  return lookingAt(record, fix, () => {
    if (!isThere(record)) return undefined;
    const found = readInstallRecord(home);
    if (!found) throw new Failure("It is damaged");
    return found.configFile;
  });
}

export function userConfigFolder(env: NodeJS.ProcessEnv, home: string): string {
  const base = env.XDG_CONFIG_HOME;
  return path.join(base && path.isAbsolute(base) ? base : path.join(home, ".config"), "agentcron");
}

export function configIn(folder: string): string | undefined {
  const candidates = CONFIG_EXTENSIONS.map((extension) => path.join(folder, `agentcron.config${extension}`));
  const fix = "A config may be there, so the defaults were not used. Repair or remove that path.";
  const [file, rival] = lookingAt(path.join(folder, "agentcron.config.*"), fix, () => candidates.filter(isThere));
  if (file && rival) throw new ConfigError(file, `${path.basename(rival)} lies beside it. Keep only one of them.`);
  return file;
}

/** A link to nowhere is there. Throws if a folder on the way cannot be looked into. */
function isThere(file: string): boolean {
  if (ifPresent(() => fs.lstatSync(file, { throwIfNoEntry: false }))) return true;
  const folder = path.dirname(file);
  if (!statIfPresent(folder) && isThere(folder)) throw new Failure(`${folder} is a link to nowhere`);
  return false;
}

/** To take a failed look for "no config" would save the very sessions that the config excludes. */
function lookingAt<Found>(file: string, fix: string, look: () => Found): Found {
  try {
    return look();
  } catch (error) {
    throw new ConfigError(file, `${describeError(error).replace(/\.$/, "")}. ${fix}`);
  }
}

function nearestConfig(start: string, warn: LookUp["warn"]): string | undefined {
  for (const folder of ancestry(start)) {
    const file = configIn(folder);
    if (!file) continue;
    // A config is code, and anybody can leave one in /tmp.
    const owner = (peekStats(file) ?? fs.lstatSync(file)).uid;
    if (owner === 0 || owner === process.getuid?.()) return file;
    warn(`Ignored ${file}, which another user owns. Pass it with --config if you trust it.`);
  }
  return undefined;
}
