// Gives commands their config, and the context that their work runs in.
import fs from "node:fs";
import os from "node:os";
import { tolerate } from "../base/errors.ts";
import { type App, OWN_NAME } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { locateConfig } from "../config/locate.ts";
import { recallConfig } from "../config/remembered.ts";
import type { Settings, WorkContext } from "../context.ts";
import type { CommandContext, JobType } from "../job.ts";
import { workingDirectory } from "../os/files.ts";
import { prepareLlmDir } from "../os/llm-dir.ts";
import { redactorOf } from "../redact/redactor.ts";
import { readHeartbeat } from "../runner/heartbeat.ts";
import { openJobLog } from "../runner/job-log.ts";
import { notify } from "../runner/notify.ts";
import { isPaused } from "../runner/pause.ts";
import { interruptionSignal } from "./interruption.ts";
import { showProgress, warn } from "./terminal.ts";

/** A `CommandHost`, and what only the runner's own commands get. Their look-up includes the working directory. */
export type RunnerHost = ReturnType<typeof createHost>;

export function createHost(app: App, program: { args: string[]; opts(): { config?: string } }) {
  const surroundings = { home: os.homedir(), env: process.env, warn };
  const locate = (searchFrom?: string) => locateConfig({ ...surroundings, flag: program.opts().config, searchFrom });
  const loadOptions = ({ dryRun = false } = {}) => ({ ...surroundings, app, readOnly: dryRun });

  function openContext(settings: Settings, dryRun: boolean, signal: AbortSignal): WorkContext {
    const job = program.args[0] ?? OWN_NAME;
    const log = openJobLog(settings, OWN_NAME, { dryRun, echo: warn });
    process.once("beforeExit", () => void log.flush());
    // At the end, because a command that turns out to write nothing must not create llmDir either.
    if (!dryRun) process.once("exit", () => fs.existsSync(settings.llmDir) && prepareOrWarn(settings.llmDir));
    const tell: WorkContext["notify"] = async (event, message) =>
      !dryRun && notify({ job, event, message }, { settings, log });
    return { settings, dryRun, signal, log, redact: redactorOf(settings), progress: showProgress, notify: tell };
  }

  return {
    app,
    loadOptions,
    /** The file that `loadConfig` would read. Undefined means the defaults. */
    locateConfig: () => locate(workingDirectory()),
    /** Throws a `ConfigError`. With `dryRun` it writes nothing. */
    loadConfig: async (flags?: { dryRun?: boolean }) => loadConfig(locate(workingDirectory()), loadOptions(flags)),
    async open({ dryRun = false } = {}): Promise<CommandContext> {
      // Only the runner's commands keep the last valid settings: an agent's environment is not the timer's.
      const { settings, jobs } = await loadConfig(locate(), loadOptions({ dryRun: true }));
      const defaults = await (await import("../config/parse.ts")).defaultOptions(settings, app.types);
      return {
        ...openContext(settings, dryRun, interruptionSignal()),
        optionsOf: <Options>({ type }: JobType<Options>) =>
          (jobs.find((job) => job.type === type)?.options ?? defaults.get(type)) as Options,
        isScheduled: (type) =>
          jobs.some((job) => job.type === type && job.schedule && !isPaused({ app, settings, warn }, job)) &&
          readHeartbeat(settings).state === "ticking",
      };
    },
    async openToRead({ dryRun = false } = {}) {
      const file = locate();
      // Loading a config costs more than a search.
      const recalled = recallConfig(file);
      const config = recalled?.isCurrent ? recalled.config : await loadConfig(file, loadOptions({ dryRun: true }));
      // With nothing to finish in good order, Ctrl-C may end it at once.
      return openContext(config.settings, dryRun, new AbortController().signal);
    },
  };
}

export function prepareOrWarn(llmDir: string): void {
  const complain = (reason: string) => warn(`Could not prepare llmDir. ${reason}.`);
  tolerate(() => prepareLlmDir(llmDir), complain);
}
