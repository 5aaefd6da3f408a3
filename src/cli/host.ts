import os from "node:os";
import { type App, type Config, OWN_NAME } from "../config/config.ts";
import { type LoadOptions, loadConfig } from "../config/load.ts";
import { locateConfig } from "../config/locate.ts";
import { recallConfig } from "../config/remembered.ts";
import type { CommandHost } from "../job.ts";
import { workingDirectory } from "../os/files.ts";
import { warn } from "./terminal.ts";

/** What the runner's own commands get, beyond what a job type's do. Their look-up includes the working directory. */
export interface RunnerHost extends CommandHost {
  app: App;
  /** The file that `loadConfig` would read. Undefined means the defaults. */
  locateConfig(): string | undefined;
  /** Throws a `ConfigError`. With `dryRun` it writes nothing. */
  loadConfig(flags?: { dryRun?: boolean }): Promise<Config>;
  loadOptions(flags?: { dryRun?: boolean }): LoadOptions;
}

export function createHost(app: App, program: { args: string[]; opts(): { config?: string } }): RunnerHost {
  const surroundings = { home: os.homedir(), env: process.env, warn };
  const locate = (searchFrom?: string) => locateConfig({ ...surroundings, flag: program.opts().config, searchFrom });
  const loadOptions = ({ dryRun = false } = {}) => ({ ...surroundings, app, readOnly: dryRun });
  const commandName = () => program.args[0] ?? OWN_NAME;
  return {
    app,
    loadOptions,
    locateConfig: () => locate(workingDirectory()),
    loadConfig: async (flags) => loadConfig(locate(workingDirectory()), loadOptions(flags)),
    async open({ dryRun = false } = {}) {
      // Only the runner's commands keep the last valid settings: an agent's environment is not the timer's.
      const config = await loadConfig(locate(), loadOptions({ dryRun: true }));
      const { openCommandContext } = await import("./command-context.ts");
      return openCommandContext(config, { app, name: commandName(), dryRun });
    },
    async openToRead({ dryRun = false } = {}) {
      const file = locate();
      // Loading a config costs more than a search.
      const recalled = recallConfig(file);
      const { settings } = recalled?.isCurrent
        ? recalled.config
        : await loadConfig(file, loadOptions({ dryRun: true }));
      const { openWorkContext } = await import("./command-context.ts");
      // With nothing to finish in good order, Ctrl-C may end it at once.
      return openWorkContext(settings, { name: commandName(), dryRun, signal: new AbortController().signal });
    },
  };
}
