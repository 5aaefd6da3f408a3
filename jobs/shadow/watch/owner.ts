// The only code that changes or stores a watch. Every other stage gets it read-only and returns values.
import type { WorkContext } from "../../../src/context.ts";
import { bootId } from "../../../src/os/process-identity.ts";
import { applyOpinion } from "../apply/apply.ts";
import { NOT_JUDGED, rankFindings, refusalFinding } from "../judge/finding.ts";
import { seekOpinion } from "../judge/model.ts";
import type { Observation } from "../judge/observation.ts";
import { type Cycle, renderBrief, renderCycle } from "../report/cycle.ts";
import { tallyCycle, writeFinalNote } from "../report/summary.ts";
import { dropCancelRequest, isCancelRequested, saveReport, writeWatch } from "./store.ts";
import { endReason, isPrivate, sessionLabel, type Watch } from "./watch.ts";

interface CycleOptions {
  once?: boolean;
  /** The job that runs this cycle. */
  job?: string;
  /** Gets the brief before apply mode acts on it. */
  onBrief?(brief: string): void;
}

/** Use it only inside `withWatchLock`. */
export class WatchOwner {
  #watch: Watch;
  readonly #context: WorkContext;

  constructor(watch: Watch, context: WorkContext) {
    this.#watch = watch;
    this.#context = context;
  }

  get watch(): Watch {
    return this.#watch;
  }

  /** Stores the watch as newly started, so that an earlier request to cancel it no longer counts. */
  start(): void {
    dropCancelRequest(this.#context, this.#watch);
    this.#save();
  }

  /** Ends the watch if another process has asked for that. */
  obeyCancel(): void {
    if (!isCancelRequested(this.#context, this.#watch)) return;
    this.#save({ ending: this.#watch.ending ?? { reason: "cancelled", atMs: Date.now() } });
    dropCancelRequest(this.#context, this.#watch);
  }

  /** The same in the foreground and in a job: judge, report, act, and decide whether to go on. */
  async runCycle(seen: Observation, { once, job, onBrief }: CycleOptions): Promise<Cycle> {
    const context = this.#context;
    const previous = this.#watch;
    this.#takeIn(seen, job);
    const onCall = () => this.#countModelCall(previous);
    const { opinion, remark } = await seekOpinion(this.#watch, seen, { ...context, once, onCall });
    if (opinion) this.#change({ judged: opinion.poll.position, hasUnjudged: false });
    const found = opinion ? [...seen.findings, opinion.finding] : seen.findings;
    const findings = found.length === 0 && seen.delta !== "none" ? [NOT_JUDGED] : rankFindings(found);
    const cycle: Cycle = { seen, previous, findings, remark, done: [], once };

    if (opinion && previous.terms.mode === "apply" && opinion.finding.name !== "seq_tuning_gap") {
      this.#record(cycle);
      if (opinion.finding.proposal) onBrief?.(renderBrief(opinion.finding));
      const onAction = (hash: string) => this.#save({ actionsRun: [...previous.actionsRun, hash] });
      cycle.refusal = await applyOpinion({ ...context, watch: this.#watch, opinion, done: cycle.done, onAction });
      if (cycle.refusal !== undefined) cycle.findings = rankFindings([...findings, refusalFinding(cycle.refusal)]);
    }
    const reason = isCancelRequested(context, previous) ? "cancelled" : endReason(this.#watch, seen.poll, { once });
    this.#change({ ...tallyCycle(this.#watch, cycle), ending: reason && { reason, atMs: Date.now() } });
    this.#record(cycle);
    const urgent = cycle.findings.find(({ alert }) => alert);
    if (urgent?.alert) await this.notify(urgent.name, urgent.alert);
    return cycle;
  }

  async notify(event: string, message: string): Promise<void> {
    if (this.#context.dryRun || isPrivate(this.#watch, this.#context)) return;
    const subject = `Session ${sessionLabel(this.#watch)} through ${this.#watch.skill.name}`;
    await this.#context.notify(event, `${subject}: ${message}`);
  }

  /** Writes the final note if the watch has ended or been cancelled, and has something new to say. Gives its path. */
  async finish(): Promise<string | undefined> {
    this.obeyCancel();
    const { noteDue, ending } = this.#watch;
    if (!noteDue || !ending || this.#context.dryRun) return undefined;
    const note = await writeFinalNote(this.#watch, ending.atMs, this.#context);
    this.#save({ noteDue: false });
    return note;
  }

  #takeIn({ poll: { position, status }, memory, news, workerNews }: Observation, job: string | undefined): void {
    const { cycle, run, unknownStreak, hasUnjudged } = this.#watch;
    this.#change({
      cycle: cycle + 1,
      // A transcript written just before a reboot reads as running. Only a process shows that the session is back.
      run: { ...run, cycles: run.cycles + 1, bootId: position?.wasHeld ? bootId() : run.bootId },
      lastPoll: { atMs: Date.now(), job },
      position,
      memory,
      state: status.state,
      activity: status.activity,
      unknownStreak: status.state === "unknown" ? unknownStreak + 1 : 0,
      hasUnjudged: hasUnjudged || !news.isEmpty || workerNews.size > 0,
    });
  }

  /** A call counts even if we are killed during it. The cycle must then start over, so only the count is stored. */
  #countModelCall(previous: Watch): void {
    const run = { ...this.#watch.run, modelCalls: previous.run.modelCalls + 1 };
    this.#change({ run });
    writeWatch(this.#context, { ...previous, run: { ...run, cycles: previous.run.cycles } });
  }

  /** The report goes first: after a crash between the two, the next cycle writes over it and nothing is lost. */
  #record(cycle: Cycle): void {
    const { findings, remark, previous } = cycle;
    if (findings.length > 0 || remark) {
      saveReport(this.#context, this.#watch, renderCycle(this.#watch, cycle, this.#context.redact));
    }
    this.#save({ lastFinding: findings[0]?.name ?? previous.lastFinding });
  }

  #change(changes: Partial<Watch>): void {
    this.#watch = { ...this.#watch, ...changes };
  }

  #save(changes: Partial<Watch> = {}): void {
    this.#change(changes);
    writeWatch(this.#context, this.#watch);
  }
}
