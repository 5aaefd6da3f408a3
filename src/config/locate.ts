import path from "node:path";
import { expandHome } from "../base/paths.ts";
import { statIfPresent } from "../os/files.ts";
import { ConfigError } from "./config.ts";
import { readInstallRecord } from "./install-record.ts";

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
    readInstallRecord(home, warn)?.configFile ??
    configIn(userConfigFolder(env, home))
  );
}

export function userConfigFolder(env: NodeJS.ProcessEnv, home: string): string {
  const base = env.XDG_CONFIG_HOME;
  return path.join(base && path.isAbsolute(base) ? base : path.join(home, ".config"), "agentcron");
}

export function configIn(folder: string): string | undefined {
  const candidates = CONFIG_EXTENSIONS.map((extension) => path.join(folder, `agentcron.config${extension}`));
  const [file, rival] = candidates.filter((candidate) => statIfPresent(candidate));
  if (file && rival) throw new ConfigError(file, `${path.basename(rival)} lies beside it. Keep only one of them.`);
  return file;
}

function nearestConfig(folder: string, warn: LookUp["warn"]): string | undefined {
  const file = configIn(folder);
  if (file) {
    // A config is code, and anybody can leave one in /tmp.
    const owner = statIfPresent(file)?.uid;
    if (owner === 0 || owner === process.getuid?.()) return file;
    warn(`Ignored ${file}, which another user owns. Pass it with --config if you trust it.`);
  }
  const parent = path.dirname(folder);
  return parent === folder ? undefined : nearestConfig(parent, warn);
}
