import { Failure } from "../../src/base/errors.ts";
import { expandHome } from "../../src/base/paths.ts";
import { quoteCommand } from "../../src/base/quote.ts";
import type { JobResult, RunContext } from "../../src/job.ts";
import { exec } from "../../src/os/exec.ts";
import type { CommandSettings } from "./options.ts";

export async function runCommand(context: RunContext, { run, cwd, env }: CommandSettings): Promise<JobResult> {
  const { settings, signal, log } = context;
  if (context.dryRun) return { summary: `Would run ${typeof run === "string" ? run : quoteCommand(run)} in ${cwd}` };

  const lastLine = { stdout: "", stderr: "" };
  const [program = "", ...args] = typeof run === "string" ? ["/bin/sh", "-c", run] : run;
  const { exitCode } = await exec([expandHome(program, settings.home), ...args], {
    cwd,
    env,
    signal,
    maxOutputBytes: 0,
    onLine(line, stream) {
      lastLine[stream] = line;
      log.info(stream === "stderr" ? `stderr: ${line}` : line);
    },
  });

  if (exitCode === 0) return { summary: lastLine.stdout };
  const lastWords = lastLine.stderr || lastLine.stdout;
  throw new Failure(`Exited with code ${exitCode}${lastWords && `: ${lastWords}`}`);
}
