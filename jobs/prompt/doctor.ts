import fs from "node:fs";
import type { Headless } from "../../src/agents/agent.ts";
import { AGENTS } from "../../src/agents/registry.ts";
import { Failure, tolerate } from "../../src/base/errors.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { listOf } from "../../src/base/text.ts";
import { configFolder } from "../../src/config/config.ts";
import type { Settings } from "../../src/context.ts";
import { type Check, caution, fail, ok } from "../../src/job.ts";
import { ask, findProgram } from "../../src/os/exec.ts";
import { statIfPresent } from "../../src/os/files.ts";
import { readInstallation } from "../../src/service/installation.ts";
import { routeVariables } from "../../src/service/launch.ts";
import { findCheckout } from "./git/repository.ts";
import { listLeftOver } from "./git/worktree.ts";
import { readPrompt } from "./input.ts";
import type { PromptSettings } from "./options.ts";

const NAME = "prompt";

/** Whether the prompt could start from the timer, which has neither this shell's PATH nor its variables. */
export async function checkPrompt(settings: Settings, options: PromptSettings): Promise<Check[]> {
  if (!options.agent) return [];
  const { home } = settings;
  const agent = AGENTS[options.agent];
  const { label, keyVariables, resumeCommand } = agent;
  const folder = options.cwd ?? configFolder(settings);
  const [program = ""] = resumeCommand("");
  const service = readInstallation(home)?.env;
  const found = findProgram(program, (service ?? process.env).PATH);
  const cwd = abbreviateHome(folder, home);
  const key = service && Object.keys(process.env).find((name) => keyVariables?.test(name));

  const faults: Check[] = [];
  tolerate(
    () => readPrompt(options),
    (reason) => faults.push(fail(NAME, reason, "Write the prompt there, or correct the job's `file`.")),
  );
  if (!found) {
    const fix = `Install ${label}${service ? ", and run `agentcron install` from a shell that finds it" : ""}.`;
    faults.push(fail(NAME, `\`${program}\` is not on ${service ? "the service's PATH" : "PATH"}.`, fix));
  }
  if (!statIfPresent(folder)?.isDirectory()) {
    faults.push(fail(NAME, `There is no folder ${cwd} for ${label} to work in.`, "Correct the job's `cwd`."));
  } else if (options.allow === "edit" && (options.cwd || !options.session) && !(await findCheckout(folder))) {
    const [check, loss] = options.worktree
      ? [fail, "it can have no worktree"]
      : [caution, "what an edit overwrites is lost"];
    faults.push(check(NAME, `${cwd} is not in a git repository, so ${loss}.`, "Run `git init` there, and commit."));
  }
  const routes = service ? routeVariables(process.env, [agent]).filter((name) => !service[name]) : [];
  if (routes.length > 0) {
    const message = `This shell has ${listOf(routes)}, but the service does not, so ${label} may not reach its model.`;
    const fix = `Run \`agentcron install\` again. A value with a password belongs in ${label}'s own settings.`;
    faults.push(caution(NAME, message, fix));
  }
  if (key) {
    const message = `This shell has ${key}, but the service does not, so a scheduled ${label} may have no login.`;
    faults.push(caution(NAME, message, `Log in to ${label} itself, so that it needs no variable.`));
  }
  return faults.length > 0 ? faults : [ok(NAME, `${abbreviateHome(found ?? program, home)} can run in ${cwd}.`)];
}

export async function probePrompt(settings: Settings, options: PromptSettings): Promise<void> {
  fs.readdirSync(options.cwd ?? configFolder(settings));
  readPrompt(options);
  if (!options.agent) return;
  const { loginCheck } = AGENTS[options.agent].headless as Headless;
  const { ok: isLoggedIn, complaint } = await ask(loginCheck, { timeoutMs: 20_000 });
  if (!isLoggedIn) throw new Failure(`\`${loginCheck.join(" ")}\` finds no login (${complaint})`);
}

export function checkLeftOver(settings: Settings): Check[] {
  return listLeftOver(settings).map((folder) => {
    const message = `A prompt that did not finish left a worktree in ${abbreviateHome(folder, settings.home)}.`;
    const fix = "The next prompt, or `agentcron run queue`, commits its work to a branch and removes it.";
    return caution(NAME, message, fix);
  });
}
