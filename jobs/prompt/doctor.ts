import { AGENTS } from "../../src/agents/registry.ts";
import { tolerate } from "../../src/base/errors.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import type { Settings } from "../../src/context.ts";
import { type Check, caution, fail, ok } from "../../src/job.ts";
import { findProgram } from "../../src/os/exec.ts";
import { statIfPresent } from "../../src/os/files.ts";
import { readInstallation } from "../../src/service/installation.ts";
import { readPrompt } from "./client.ts";
import type { PromptSettings } from "./options.ts";

const NAME = "prompt";

/** Whether the prompt could start from the timer, which has neither this shell's PATH nor its variables. */
export function checkPrompt({ home }: Settings, options: PromptSettings): Check[] {
  const { label, keyVariables, resumeCommand } = AGENTS[options.agent];
  const [program = ""] = resumeCommand("");
  const service = readInstallation(home)?.launch.env;
  const found = findProgram(program, (service ?? process.env).PATH);
  const cwd = abbreviateHome(options.cwd, home);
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
  if (!statIfPresent(options.cwd)?.isDirectory()) {
    faults.push(fail(NAME, `There is no folder ${cwd} for ${label} to work in.`, "Correct the job's `cwd`."));
  }
  if (key) {
    const message = `This shell has ${key}, but the service does not, so a scheduled ${label} may have no login.`;
    faults.push(caution(NAME, message, `Log in to ${label} itself, so that it needs no variable.`));
  }
  return faults.length > 0 ? faults : [ok(NAME, `${abbreviateHome(found ?? program, home)} can run in ${cwd}.`)];
}
