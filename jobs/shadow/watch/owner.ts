// One cycle of a watch, the same in the foreground and in a job: judge, report, act, and decide whether to go on.
import { describeError, isExpected } from "../../../src/base/errors.ts";
import type { WorkContext } from "../../../src/job.ts";
import { createRedactor, type Redact } from "../../../src/redact/redactor.ts";
import { applyOpinion } from "../apply/apply.ts";
import { rankFindings } from "../judge/finding.ts";
import { consultModel, type Opinion } from "../judge/model.ts";
import { cursorAfter, type Observation } from "../judge/observation.ts";
import { findSeqGaps } from "../judge/seq-gaps.ts";
import { judgeStatusChange } from "../judge/status-rules.ts";
import { sanitise } from "../judge/unquote.ts";
import { type Cycle, renderBrief, renderCycle } from "../report/cycle.ts";
import { isPrivate, notifyAbout } from "../report/notify.ts";
import { tallyCycle } from "../report/summary.ts";
import { isCancelRequested } from "./cancel.ts";
import { modelOf } from "./plan.ts";
import { endReason, remainingMs } from "./stop-rules.ts";
import { saveReport, saveWatch } from "./store.ts";
import { sessionLabel, type Watch } from "./watch.ts";

export interface CycleOptions {
  once?: boolean;
  /** The job that runs this cycle. */
  job?: string;
  /** Hears the brief before apply mode acts on it. */
  onBrief?(brief: string): void;
}

type Context = WorkContext & { redact: Redact };

/** Advances the watch and stores it. Hold its lock. */
export async function runCycle(
  watch: Watch,
  seen: Observation,
  work: WorkContext,
  options: CycleOptions,
): Promise<Cycle> {
  const context = { ...work, redact: createRedactor(work.settings.redact) };
  const previous = watch.cursor;
  const findings = [...seen.findings, ...judgeStatusChange(seen), ...findSeqGaps(seen, sessionLabel(watch))];
  const before = structuredClone(watch);
  takeIn(watch, seen, options);
  // A call counts even if we are killed during it, though the cycle then starts over.
  const onCall = () => saveWatch(context, { ...before, run: { ...before.run, modelCalls: watch.run.modelCalls } });
  const { opinion, remark } = await seekOpinion(watch, seen, context, { once: options.once, onCall });
  if (opinion) findings.push(opinion.finding);
  const isQuiet = findings.length === 0 && seen.delta === "none" && !remark;
  if (findings.length === 0 && seen.delta !== "none") {
    findings.push({ name: "not_judged", explanation: "No rule can judge the new evidence." });
  }
  const cycle: Cycle = { seen, previous, findings: rankFindings(findings), remark, done: [], once: options.once };

  // The report goes first: after a crash between the two, the next cycle writes over it and nothing is lost.
  const record = () => {
    watch.cursor = cursorAfter(seen.poll, cycle.findings[0]?.name ?? previous?.last_reported_finding ?? null);
    if (!isQuiet) saveReport(context, watch, renderCycle(watch, cycle, context.redact));
    saveWatch(context, watch);
  };
  if (opinion && watch.terms.mode === "apply" && !opinion.finding.tunesSeq) {
    record();
    if (opinion.finding.proposal) options.onBrief?.(renderBrief(opinion.finding));
    await act(watch, cycle, opinion, context);
  }
  const reason =
    !context.dryRun && isCancelRequested(context, watch) ? "cancelled" : endReason(watch, seen.poll, options);
  if (reason) watch.ending = { reason, atMs: Date.now() };
  tallyCycle(watch, cycle);
  record();
  await notifyUser(watch, cycle, context);
  return cycle;
}

function takeIn(watch: Watch, { poll, memory, news, workerNews }: Observation, { job }: CycleOptions): void {
  watch.cycle++;
  watch.run.cycles++;
  watch.lastPoll = { atMs: Date.now(), job };
  watch.position = poll.position;
  watch.memory = memory;
  watch.activity = poll.status.activity;
  watch.unknownStreak = poll.status.state === "unknown" ? watch.unknownStreak + 1 : 0;
  watch.hasUnjudged ||= !news.isEmpty || workerNews.size > 0;
}

/** `remark` says why a model that was due has not answered. The rules go on without it. */
async function seekOpinion(
  watch: Watch,
  seen: Observation,
  context: Context,
  { once, onCall }: { once?: boolean; onCall(): void },
) {
  const { terms, run } = watch;
  const model = modelOf(terms, context.settings);
  const { state, activity } = seen.poll.status;
  const cameToRest = (seen.stateChanged || seen.activityChanged) && (state === "stopped" || activity === "idle");
  // With `--until workers`, the last evidence comes after the session came to rest.
  const isLast = endReason(watch, seen.poll, { once }) === "stopped";
  const isDue =
    once || isLast || cameToRest || seen.news.count("turn-end") > 0 || (run.cycles === 1 && activity !== "working");
  if (!model || !watch.hasUnjudged || !isDue || !seen.poll.found || remainingMs(watch) <= 0) return {};
  if (isPrivate(watch, context)) return { remark: "The session is excluded, so no model sees it: rules only." };
  if (context.dryRun) return { remark: "A dry run asks no model: rules only." };
  if (run.modelCalls >= terms.maxModelCalls) return { remark: "--max-model-calls was reached: rules only." };
  run.modelCalls++;
  onCall();
  try {
    const opinion = await consultModel(watch, model, context);
    watch.judged = opinion.poll.position;
    watch.hasUnjudged = false;
    return { opinion };
  } catch (error) {
    context.signal.throwIfAborted();
    if (!isExpected(error)) throw error;
    const remark = `The model gave no opinion: ${sanitise(describeError(error), context.redact, terms.rawExcerpts)}`;
    context.log.warn(remark);
    return { remark };
  }
}

async function act(watch: Watch, cycle: Cycle, opinion: Opinion, context: Context): Promise<void> {
  const { done, refusal } = await applyOpinion(watch, opinion, context);
  Object.assign(cycle, { done, refusal });
  if (refusal === undefined) return;
  const refused = { name: "needs_user_approval", explanation: `Not applied: ${refusal}`, alert: "A change needs you." };
  cycle.findings = rankFindings([...cycle.findings, refused]);
}

async function notifyUser(watch: Watch, { findings }: Cycle, context: Context): Promise<void> {
  const urgent = findings.find(({ alert }) => alert);
  if (urgent?.alert) await notifyAbout(watch, { event: urgent.name, message: urgent.alert }, context);
}
