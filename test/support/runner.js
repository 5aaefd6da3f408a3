import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { identifyProcess } from "../../src/os/process-identity.ts";
import { makeHome, until } from "./home.js";

export const NO_DEFAULT_JOBS = { "session-save": false, snapshot: false, archive: false, shadow: false, queue: false };
/** A command that says it has started, then waits for the test to create the file `go`. */
export const WAIT_FOR_GO = "echo $$ >> started; while [ -e started ] && [ ! -e go ]; do sleep 0.1; done";

/** Options for `home.run` that make it this time for agentcron. */
export function at(time, env = {}) {
  const preload = JSON.stringify(path.join(import.meta.dirname, "shift-clock.cjs"));
  const shiftMs = new Date(time).getTime() - Date.now();
  return { env: { NODE_OPTIONS: `--require ${preload}`, CLOCK_SHIFT_MS: String(shiftMs), ...env } };
}

/** A home whose config, in the home itself, has only these jobs. They are commands unless they name a type. */
export function homeWithJobs(jobs, settings = {}) {
  const home = runnerHome();
  home.setJobs(jobs, settings);
  return home;
}

/** A home with a TypeScript config that has only these jobs, given as source. */
export function homeWithScript(jobs) {
  const home = runnerHome();
  home.write(
    "agentcron.config.ts",
    `import fs from "node:fs";
     import { command, defineConfig, defineJob } from "agentcron";
     export default defineConfig({ notify: { desktop: false }, jobs: { ...${JSON.stringify(NO_DEFAULT_JOBS)}, ${jobs} } });`,
  );
  return home;
}

export function runnerHome(options) {
  const home = makeHome(options);
  const lines = (name) => (fs.existsSync(home.at(name)) ? home.read(name).split("\n").slice(0, -1) : []);
  return {
    ...home,
    lines,
    setJobs(jobs, settings = {}) {
      const typed = Object.entries(jobs).map(([name, job]) => [name, job && { type: "command", ...job }]);
      const config = {
        notify: { desktop: false },
        ...settings,
        jobs: { ...NO_DEFAULT_JOBS, ...Object.fromEntries(typed) },
      };
      home.write("agentcron.config.json", JSON.stringify(config));
    },
    async json(args, runOptions) {
      const { stdout, stderr } = await home.run([...args, "--json"], runOptions);
      if (!stdout) throw new Error(`agentcron ${args.join(" ")} printed no JSON: ${stderr}`);
      return JSON.parse(stdout);
    },
    /** Starts a command that is killed after the test, should it still be there. */
    start(args, runOptions) {
      const child = home.run(args, runOptions);
      onTestFinished(async () => {
        child.kill("SIGKILL");
        await child;
      });
      return child;
    },
    /** Waits for a job to write its pid to that file. */
    pidIn: async (name) => Number(await until(() => lines(name).at(-1))),
    /** The folder of the one config that has been used. */
    stateFolder: () => home.at(".llm/agentcron/runner", fs.readdirSync(home.at(".llm/agentcron/runner"))[0]),
  };
}

export const untilGone = (pid) => until(() => !identifyProcess(pid));
export const statuses = (runs) => runs.map(({ status }) => status);

/** Every file and folder with its size and time, to show that nothing was written. */
export function fingerprint(folder) {
  return ["", ...fs.readdirSync(folder, { recursive: true }).sort()].map((name) => {
    const { size, mtimeMs } = fs.lstatSync(path.join(folder, name));
    return `${name} ${size} ${mtimeMs}`;
  });
}
