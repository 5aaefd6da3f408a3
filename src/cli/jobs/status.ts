import { roughDuration } from "../../base/duration.ts";
import { abbreviateHome } from "../../base/paths.ts";
import { formatTable, wrapLine } from "../../base/table.ts";
import { oneLine } from "../../base/text.ts";
import { ago, describeTime, localDate, localTime } from "../../base/time.ts";
import { isGood } from "../../runner/job-state.ts";
import { gatherStatus, type JobStatus, type Status } from "../../runner/status.ts";
import { howToStartTicks } from "../../service/check-services.ts";
import { chooseManager } from "../../service/installation.ts";
import type { RunnerHost } from "../host.ts";
import { paint, printJson, printStyled, warn } from "../terminal.ts";
import { paintStatus, STATUS_LOOKS } from "./runs.ts";

export async function status(host: RunnerHost, { json }: { json?: boolean }): Promise<void> {
  const config = await host.loadConfig({ dryRun: true });
  const report = await gatherStatus(config, host.app, warn);
  if (json) printJson(report);
  else printStyled(await render(report, config.settings.home));
}

async function render({ configFile, vault, timer, jobs, notices }: Status, home: string): Promise<string> {
  const overview = [
    ["Config", configFile ? oneLine(abbreviateHome(configFile, home)) : "none, so the defaults apply"],
    ["Vault", oneLine(abbreviateHome(vault, home))],
    ["Timer", await describeTimer(timer, home)],
  ];
  const heading = ["JOB", "RUNS", "LAST", "NEXT", "RECENT"].map((title) => paint("bold", title));
  const troubles = jobs.flatMap(({ job, lastRun }) =>
    lastRun && !isGood(lastRun)
      ? [`${paintStatus(lastRun.status, job)}: ${oneLine(lastRun.summary)} (see \`agentcron logs ${job}\`)`]
      : [],
  );
  const sections = [
    formatTable(overview, { wrap: true }),
    jobs.length > 0 ? formatTable([heading, ...jobs.map(jobCells)]) : ["The config has no jobs."],
    [...troubles, ...notices.flatMap((notice) => wrapLine(oneLine(notice))).map((line) => paint("yellow", line))],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n");
}

async function describeTimer({ state, lastTickAt }: Status["timer"], home: string): Promise<string> {
  if (!lastTickAt) {
    const advice = await howToStartTicks(chooseManager(home));
    return paint("yellow", `has never ticked, so nothing runs by itself. ${advice}`);
  }
  if (state === "ticking") return `${paint("green", "ticking")}, last ${ago(Date.parse(lastTickAt))}`;
  return paint("red", `has gone quiet: the last tick was ${ago(Date.parse(lastTickAt))}. Run \`agentcron doctor\`.`);
}

function jobCells({ job, description, running, lastRun, nextRunAt, paused, recent }: JobStatus): string[] {
  const last = lastRun ? `${paintStatus(lastRun.status)} ${ago(Date.parse(lastRun.startedAt))}` : "-";
  return [
    job,
    description,
    running ? `running for ${roughDuration(Date.now() - Date.parse(running.startedAt))}` : last,
    paused ? paint("yellow", "paused") : nextRunAt ? describeNext(Date.parse(nextRunAt)) : "-",
    recent.map((result) => paintStatus(result, STATUS_LOOKS[result].mark)).join(""),
  ];
}

function describeNext(ms: number): string {
  if (ms <= Date.now()) return "due";
  return localDate(ms) === localDate(Date.now()) ? localTime(ms).slice(0, 5) : describeTime(ms);
}
