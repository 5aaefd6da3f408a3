import { format } from "node:util";
import { DURATION_EXAMPLES, parseDuration } from "../base/duration.ts";
import { Failure } from "../base/errors.ts";
import { asObject, isObject } from "../base/json.ts";
import { expandHome } from "../base/paths.ts";
import type { App } from "../config/config.ts";
import type { CustomJob, ExecOptions, ExecResult } from "../config/define.ts";
import { readConfigFile } from "../config/read-file.ts";
import type { RunContext } from "../job.ts";
import { exec } from "../os/exec.ts";

/** A function cannot be sent to another process, so the worker loads the config again to find it. */
export async function runCustomJob(context: RunContext, { api }: App): Promise<unknown> {
  const { name, trigger, previous, dryRun, signal, log } = context;
  const { configFile = "", vault, llmDir } = context.settings;
  const config = await readConfigFile(configFile, { api, readOnly: dryRun, onSource() {} });
  const job: Partial<CustomJob> = asObject(asObject(asObject(config).jobs)[name]);
  if (typeof job.run !== "function") throw new Failure(`${configFile} no longer defines the job "${name}".`);
  const execForJob = (argv: string[], options?: ExecOptions) => runProgram(argv, options ?? {}, context);
  const notify = async (message: string) => {
    const text = format("%s", message);
    if (!(await context.notify("message", text)) && !dryRun)
      log.warn(`This notice reached nobody (see \`agentcron doctor --notify\`): ${text}`);
  };
  const tools = { log, exec: execForJob, notify };
  const outcome = await job.run({ name, trigger, previous, dryRun, signal, vault, llmDir, ...tools });
  const ignored = ignoredPartOf(outcome);
  if (ignored)
    log.warn(`Ignored ${ignored} that run() returned. Return { summary?, unchanged?, state? }, or throw to fail.`);
  if (process.exitCode) log.warn("Ignored process.exitCode. Throw to fail.");
  return outcome;
}

/** Nothing checks a config's types, and `run: ({ exec }) => exec(...)` would pass for ok whatever its exit code. */
function ignoredPartOf(outcome: unknown): string | undefined {
  if (outcome === undefined || outcome === null) return undefined;
  if (outcome instanceof Error) return `the error "${outcome.message}"`;
  if (!isObject(outcome)) return `the ${Array.isArray(outcome) ? "list" : typeof outcome}`;
  const unknown = Object.keys(outcome).filter((key) => !["summary", "unchanged", "state"].includes(key));
  return unknown.length > 0 ? `the ${unknown.join(", ")}` : undefined;
}

async function runProgram(argv: string[], options: ExecOptions, { settings, signal }: RunContext): Promise<ExecResult> {
  if (!Array.isArray(argv) || argv.length === 0 || argv.some((word) => typeof word !== "string")) {
    throw new Failure('exec takes a list of strings, such as ["git", "status"] or ["sh", "-c", "..."].');
  }
  const { cwd, env, input, timeout } = options;
  const timeoutMs = timeout === undefined ? undefined : parseDuration(String(timeout));
  if (timeout !== undefined && !timeoutMs) {
    throw new Failure(`exec's timeout ${timeout} is not a duration. Write it like ${DURATION_EXAMPLES}.`);
  }
  const result = await exec(argv, { cwd: cwd && expandHome(cwd, settings.home), env, input, timeoutMs, signal });
  if (result.timedOut) throw new Failure(`${argv[0]} was still running after ${timeout}.`);
  if (result.truncated) throw new Failure(`${argv[0]} printed over 16 MB. Send its output to a file.`);
  return { stdout: result.stdout, stderr: result.stderr, exitCode: result.exitCode };
}
