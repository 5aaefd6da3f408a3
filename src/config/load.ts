import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { tolerate } from "../base/errors.ts";
import { type App, type Config, typeOf } from "./config.ts";
import { CONFIG_EXTENSIONS, type LookUp } from "./locate.ts";
import { markOutdated, recallConfig, rememberConfig, type Stamps, stampOf } from "./remembered.ts";

export interface LoadOptions extends Pick<LookUp, "home" | "env" | "warn"> {
  app: App;
  /** Writes nothing, not even a cache. */
  readOnly: boolean;
}

/** Reads and checks a config, or with no file gives the defaults. Throws a `ConfigError`. */
export async function loadConfig(configFile: string | undefined, options: LoadOptions): Promise<Config> {
  const { app, home, env, readOnly, warn } = options;
  const stamps: Stamps = { [app.executable]: stampOf(app.executable) };
  const onSource = (file: string) => {
    stamps[file] ??= stampOf(file);
  };
  // These decide the default sources, and a tick typed in a shell may have other values than the timer's.
  for (const { homeVariable } of Object.values(AGENTS)) onSource(`$${homeVariable}`);
  const reading = { api: app.api, readOnly, onSource };
  const input = configFile ? await (await import("./read-file.ts")).readConfigFile(configFile, reading) : {};
  const { parseConfig } = await import("./parse.ts");
  const config = await parseConfig(input, { configFile, home, env }, app.types);
  const complain = (reason: string) => warn(`Could not keep the last valid settings. ${reason}.`);
  if (!readOnly) tolerate(() => rememberConfig(config, stamps, app), complain);
  return config;
}

/** What still runs while a config is broken: the protective jobs of its last valid form, or else of the defaults. */
export async function loadFallback(configFile: string, options: LoadOptions): Promise<Config> {
  if (!options.readOnly) markOutdated(configFile);
  const { settings, jobs } = lastValid(configFile) ?? (await loadConfig(undefined, { ...options, readOnly: true }));
  return {
    settings: { ...settings, configFile },
    jobs: jobs.filter((job) => typeOf(job, options.app)?.protective),
  };
}

/** A config that is being rewritten in another format may lie beside the one that was last valid. */
function lastValid(configFile: string): Config | undefined {
  const { dir, name } = path.parse(configFile);
  const spellings = [configFile, ...CONFIG_EXTENSIONS.map((ext) => path.format({ dir, name, ext }))];
  return spellings.map(recallConfig).find(Boolean)?.config;
}
