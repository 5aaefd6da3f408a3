// What a report opens with: agents that wait or have stopped, and runs that failed or left a branch.
import { abbreviateHome } from "../../../base/paths.ts";
import { clipAtWord, shortId } from "../../../base/text.ts";
import { describeTime, type Period, wasActive } from "../../../base/time.ts";
import type { KnownSession } from "../../../catalog/known.ts";
import type { SessionRow } from "../../../catalog/rows.ts";
import { OWN_NAME } from "../../../config/config.ts";
import type { WorkContext } from "../../../context.ts";
import { labelOf } from "../../../live/status.ts";
import { listFolder } from "../../../os/files.ts";
import { isGood, viewJobState } from "../../../runner/job-state.ts";
import { configPath } from "../../../runner/runner.ts";
import { detailOf } from "../states.ts";
import type { Item, Layout } from "./layout.ts";
import type { Teller } from "./story.ts";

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
    const where = [session.project, `${session.agent} ${shortId(session.id)}`, holder?.pane?.id].filter(Boolean);
    return state ? { text: `${strong(plain(session.title ?? ""))} (${plain(where.join(", "))}): ${plain(state)}` } : [];
  });
}

/** A job that has since run well needs nothing, but a branch stays until somebody looks at it. */
export function runsToLookAt(period: Period, sessions: KnownSession[], context: WorkContext, teller: Teller): Item[] {
  const { settings, redact, log } = context;
  const { plain, strong } = teller.layout;
  // A summary names its session's note. Only the report's own sessions are tried, so an excluded one stays unnamed.
  const sessionIn = (summary: string) =>
    sessions.find(({ id }) => {
      const note = teller.known.notes.pathOf(id);
      return note && summary.includes(abbreviateHome(note, settings.home));
    });
  return listFolder(configPath(settings, "jobs")).flatMap(({ name }) => {
    const { runs } = viewJobState(settings, name, (message) => log.warn(message));
    const within = runs.filter(({ startedAt }) => wasActive([[Date.parse(startedAt), Date.parse(startedAt)]], period));
    const summaries = within.map(({ summary }) => redact(summary));
    const news = branchesLeft(summaries, sessionIn).map(({ branch, lines, session }) => {
      const task = session?.title ? ` for “${plain(session.title)}”` : "";
      return `left the branch ${plain(branch)} (${lines})${task}`;
    });
    const failed = within.findLast((run) => !isGood(run) && run.status !== "busy");
    if (failed && runs.lastIndexOf(failed) > runs.findLastIndex(({ status }) => status === "ok")) {
      const cause = plain(clipAtWord(redact(failed.summary), MAX_SUMMARY_CHARS));
      news.unshift(`failed at ${describeTime(Date.parse(failed.startedAt))}: ${cause}`);
    }
    const who = name === OWN_NAME ? "A prompt that you ran" : `The job ${strong(plain(name))}`;
    return news.map((text) => ({ text: `${who} ${text}` }));
  });
}

/** A run that goes on moves its branch, while another session's branch of that name is in another repository. */
function branchesLeft(summaries: string[], sessionIn: (summary: string) => KnownSession | undefined) {
  // The queue joins the summaries of its prompts.
  const left = summaries
    .flatMap((summary) => summary.split(" | "))
    .flatMap((one) =>
      [...one.matchAll(LEFT_BRANCH)].map(([, branch = "", lines]) => ({ branch, lines, session: sessionIn(one) })),
    );
  const isMoved = ({ branch, session }: (typeof left)[number], at: number) =>
    left.slice(at + 1).some((later) => later.branch === branch && (!session || later.session === session));
  return left.filter((one, at) => !isMoved(one, at));
}
