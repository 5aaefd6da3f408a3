// What a report opens with: agents that wait or have stopped, and runs that failed or left a branch.
import { clipAtWord } from "../../../base/text.ts";
import { describeTime, type Period, wasActive } from "../../../base/time.ts";
import type { SessionRow } from "../../../catalog/rows.ts";
import type { WorkContext } from "../../../context.ts";
import { labelOf } from "../../../live/status.ts";
import { listFolder } from "../../../os/files.ts";
import { isGood, viewJobState } from "../../../runner/job-state.ts";
import { configPath } from "../../../runner/runner.ts";
import { detailOf, shortId } from "../rows.ts";
import type { Item, Layout } from "./layout.ts";

/** As the summary of a prompt's run names it, with the lines added and removed. */
const LEFT_BRANCH = /(agentcron\/\S+) (\+\d+ −\d+)/g;
const MAX_SUMMARY_CHARS = 240;

export function stoppedAgents(rows: SessionRow[], context: WorkContext, { plain, strong }: Layout): Item[] {
  return rows.flatMap((row) => {
    const { session, status, holder } = row;
    if (!session.transcript || session.transcript.facts.worker) return [];
    const label = labelOf(status);
    const parts = label === "working" || label === "idle" ? [] : [label, detailOf(row, context)];
    const state = parts.filter(Boolean).join(label === "waiting" ? " " : ", ");
    const where = [session.project, `${session.agent} ${shortId(session)}`, holder?.pane?.id].filter(Boolean);
    return state ? { text: `${strong(plain(session.title ?? ""))} (${plain(where.join(", "))}): ${plain(state)}` } : [];
  });
}

/** A job that has since run well needs nothing, but a branch stays until somebody looks at it. */
export function runsToLookAt(
  period: Period,
  { settings, redact, log }: WorkContext,
  { plain, strong }: Layout,
): Item[] {
  return listFolder(configPath(settings, "jobs")).flatMap(({ name }) => {
    const { runs } = viewJobState(settings, name, (message) => log.warn(message));
    const within = runs.filter(({ startedAt }) => wasActive([[Date.parse(startedAt), Date.parse(startedAt)]], period));
    const left = within.flatMap(({ summary }) => [...redact(summary).matchAll(LEFT_BRANCH)]);
    const branches = new Map(left.map(([, branch, lines]) => [branch, lines]));
    const news = [...branches].map(([branch = "", lines]) => `left the branch ${plain(branch)} (${lines})`);
    const failed = within.findLast((run) => !isGood(run) && run.status !== "busy");
    if (failed && runs.lastIndexOf(failed) > runs.findLastIndex(({ status }) => status === "ok")) {
      const cause = plain(clipAtWord(redact(failed.summary), MAX_SUMMARY_CHARS));
      news.unshift(`failed at ${describeTime(Date.parse(failed.startedAt))}: ${cause}`);
    }
    return news.map((text) => ({ text: `The job ${strong(plain(name))} ${text}` }));
  });
}
