import { describeError } from "../base/errors.ts";
import { quoteWord } from "../base/quote.ts";
import { plural } from "../base/text.ts";
import { ago } from "../base/time.ts";
import { type App, type Config, typeOf } from "../config/config.ts";
import type { Settings } from "../context.ts";
import { type Check, caution, fail } from "../job.ts";
import { isGood, viewJobState } from "../runner/job-state.ts";

/** Each job's last runs, and the checks of its type. */
export async function checkJobs({ settings, jobs }: Config, app: App): Promise<Check[]> {
  const checks: Check[] = [];
  for (const job of jobs) {
    try {
      const own = (await typeOf(job, app)?.doctor?.(settings, job.options)) ?? [];
      // Two jobs of one type mostly find the same things.
      checks.push(...own.filter((check) => !checks.some(({ message }) => message === check.message)));
      checks.push(...checkLastRuns(settings, job.name));
    } catch (error) {
      const message = `Could not be checked. ${describeError(error)}`;
      checks.push(fail(job.name, message, "Remove that cause, and run `agentcron doctor` again."));
    }
  }
  for (const { type, byDefault, doctorIfOff } of app.types) {
    if (jobs.some((job) => job.type === type)) continue;
    if (byDefault && jobs.some(({ name }) => name.toLowerCase() === type)) {
      const fix = `Rename your job. To keep the default one off, add \`"${type}": false\` under jobs.`;
      checks.push(caution(`job ${type}`, "Your job has the name of a default job, which therefore does not run.", fix));
    }
    checks.push(...((await doctorIfOff?.(settings)) ?? []));
  }
  return checks;
}

function checkLastRuns(settings: Settings, name: string): Check[] {
  const ended = viewJobState(settings, name, () => {}).runs;
  const lastGood = ended.findLastIndex(isGood);
  const bad = ended.slice(lastGood + 1);
  const last = bad.at(-1);
  // A reboot cuts a run off now and then, and the next one completes the work.
  if (!last || (bad.length === 1 && last.status === "interrupted")) return [];
  const runs = bad.length === 1 ? "run" : plural(bad.length, "run");
  const message = `Its last ${runs} failed, most recently ${ago(Date.parse(last.startedAt))}: ${last.summary || last.status}`;
  const raise = last.status === "timeout" ? "raise its `timeout` if it needs longer, " : "";
  const fix = `Read \`agentcron logs ${quoteWord(name)}\`, ${raise}then try \`agentcron run ${quoteWord(name)}\`.`;
  return [fail(`job ${name}`, message, fix)];
}
