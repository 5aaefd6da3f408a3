import { describeError } from "../base/errors.ts";
import { quoteCommand } from "../base/quote.ts";
import { plural } from "../base/text.ts";
import { ago } from "../base/time.ts";
import type { Config } from "../config/config.ts";
import type { Check, JobType, Settings } from "../job.ts";
import { isGood, readHistory } from "../runner/job-state.ts";

/** Each job's last runs, and the checks of its type. */
export async function checkJobs({ settings, jobs }: Config, types: readonly JobType[]): Promise<Check[]> {
  const checks: Check[] = [];
  for (const job of jobs) {
    try {
      const own = (await types.find(({ type }) => type === job.type)?.doctor?.(settings, job.options)) ?? [];
      // Two jobs of one type mostly find the same things.
      checks.push(...own.filter((check) => !checks.some(({ message }) => message === check.message)));
      checks.push(...checkLastRuns(settings, job.name));
    } catch (error) {
      const message = `Could not be checked. ${describeError(error)}`;
      checks.push({
        name: job.name,
        status: "fail",
        message,
        fix: "Remove that cause, and run `agentcron doctor` again.",
      });
    }
  }
  return checks;
}

function checkLastRuns(settings: Settings, name: string): Check[] {
  const ended = readHistory(settings, name, () => {});
  const lastGood = ended.findLastIndex(isGood);
  const bad = ended.slice(lastGood + 1);
  const last = bad.at(-1);
  // A reboot cuts a run off now and then, and the next one completes the work.
  if (!last || (bad.length === 1 && last.status === "interrupted")) return [];
  const runs = bad.length === 1 ? "run" : plural(bad.length, "run");
  const retry = `then try \`${quoteCommand(["agentcron", "run", name])}\`.`;
  return [
    {
      name: `job ${name}`,
      status: "fail",
      message: `Its last ${runs} failed, most recently ${ago(Date.parse(last.startedAt))}: ${last.summary || last.status}`,
      fix: `Read \`${quoteCommand(["agentcron", "logs", name])}\`, ${last.status === "timeout" ? "raise its `timeout` if it needs longer, " : ""}${retry}`,
    },
  ];
}
