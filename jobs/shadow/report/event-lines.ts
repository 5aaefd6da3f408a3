// A watch as a terminal shows it: one plain line for each event. These lines are never stored or sent.

import { primaryExecutable } from "../../../src/base/shell.ts";
import { clip, oneLine, plural } from "../../../src/base/text.ts";
import { localTime } from "../../../src/base/time.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import type { Evidence } from "../../../src/seq/trail.ts";
import type { Finding } from "../judge/finding.ts";
import { NO_OPINION } from "../judge/model.ts";
import { toolLabel } from "../judge/news.ts";
import { pendingTool, WAITS_FOR_APPROVAL } from "../judge/status-rules.ts";
import type { Watch } from "../watch/watch.ts";
import { type Cycle, showState } from "./cycle.ts";

/** The first cycle may find a long history. */
const MAX_PAST_EVENTS = 10;
const MAX_EVENTS = 200;
const COMMAND_LENGTH = 60;
const TURN_ENDS = { complete: "ended", aborted: "was interrupted", error: "ended in an error" };
const WORKER_CHANGES = { running: "started", completed: "finished", failed: "failed" };
/** Unless they call for the user, these rules only repeat an event's own line. */
const ECHOES = ["tool_failed", "tooling_gap", "not_judged"];

export class EventLines {
  /** The label of each call that has no result yet, by id. */
  readonly #openCalls = new Map<string, string>();
  readonly #redact: Redact;
  readonly #showCommands: boolean;
  #events: string[] = [];
  #leftOut = 0;
  #isFirst = true;
  #lastRemark?: string;

  constructor({ terms }: Watch, redact: Redact) {
    this.#redact = redact;
    this.#showCommands = terms.rawExcerpts;
  }

  add(evidence: Evidence, workerId?: string): void {
    if (evidence.kind === "tool-call") this.#openCalls.set(evidence.id, this.#label(evidence));
    const text = this.#describe(evidence);
    if (evidence.kind === "tool-result") this.#openCalls.delete(evidence.id);
    if (evidence.kind === "turn-end" && workerId === undefined) this.#openCalls.clear();
    if (text === undefined) return;
    this.#events.push(stamp(workerId === undefined ? text : `In a worker: ${text}`, evidence.timeMs));
    const limit = this.#isFirst ? MAX_PAST_EVENTS : MAX_EVENTS;
    this.#leftOut += this.#events.splice(0, this.#events.length - limit).length;
  }

  /** The lines of a cycle that has just run: its events, then what the watch made of them. */
  take(watch: Watch, cycle: Cycle): string[] {
    const { poll, activityChanged } = cycle.seen;
    const omission = this.#leftOut > 0 ? [`(${plural(this.#leftOut, "earlier event")} left out)`] : [];
    // A read that failed half way will give its events again.
    const events = poll.found ? [...omission, ...this.#events] : [];
    const findings = cycle.findings.filter(({ name, alert, byModel }) => alert || byModel || !ECHOES.includes(name));
    const tellsState = findings.length === 0 && (this.#isFirst || (activityChanged && events.length === 0));
    const verdicts = [
      ...findings.flatMap((finding) => this.#explain(finding, watch, cycle)),
      ...cycle.done,
      ...this.#newRemark(cycle),
      ...(tellsState ? [`The session is ${showState(watch)}.`] : []),
    ];
    [this.#events, this.#leftOut, this.#isFirst] = [[], 0, false];
    return [...events, ...verdicts.map((text) => stamp(text))].map(this.#redact);
  }

  /** A reason for not asking the model holds for every later turn too. A failure is already on stderr. */
  #newRemark({ remark }: Cycle): string[] {
    if (!remark || remark === this.#lastRemark || remark.startsWith(NO_OPINION)) return [];
    this.#lastRemark = remark;
    return [remark];
  }

  #explain({ name, explanation, proposal, byModel }: Finding, { terms }: Watch, { seen }: Cycle): string[] {
    if (explanation === WAITS_FOR_APPROVAL) {
      const calls = [...new Set(this.#openCalls.values())].slice(0, 3).join(", ") || pendingTool(seen.poll);
      return [calls ? `Waits for approval: ${calls}.` : explanation];
    }
    if (!byModel) return [explanation];
    // Apply mode has printed the whole brief already.
    const proposes = proposal && terms.mode === "propose" && name !== "seq_tuning_gap";
    return [`The model finds ${name}: ${explanation}`, ...(proposes ? [`It proposes: ${oneLine(proposal)}`] : [])];
  }

  /** Undefined for the ordinary run of work: messages, and calls that start or succeed. */
  #describe(evidence: Evidence): string | undefined {
    switch (evidence.kind) {
      case "prompt":
        return `Turn ${evidence.turn} began.`;
      case "turn-end":
        return `Turn ${evidence.turn} ${TURN_ENDS[evidence.outcome]}.`;
      case "tool-result": {
        const { id, name, outcome, exitCode } = evidence;
        const call = this.#openCalls.get(id) ?? toolLabel(name);
        if (outcome === "failed") return `${call} failed${exitCode === undefined ? "" : ` with exit ${exitCode}`}.`;
        return outcome === "ok" ? undefined : `${call} was ${outcome}.`;
      }
      case "skill":
        return `The skill ${toolLabel(evidence.name)} was loaded.`;
      case "worker":
        return `A worker ${WORKER_CHANGES[evidence.status]}.`;
      case "rewind":
        return `The user went back to before turn ${evidence.fromTurn}.`;
      case "compaction":
        return "The context was compacted.";
    }
  }

  /** Such as "Bash (npm)". A command's arguments are transcript text, so they need --raw-excerpts. */
  #label({ name, command = "" }: Extract<Evidence, { kind: "tool-call" }>): string {
    const redacted = this.#redact(command);
    const program = primaryExecutable(redacted.replace(/^\s*cd [^;&\n]*(?:&&|;|\n)/, "")) ?? "";
    const shown = this.#showCommands ? clip(oneLine(redacted), COMMAND_LENGTH) : /^[\w.+-]{1,40}$/.exec(program)?.[0];
    return shown ? `${toolLabel(name)} (${shown})` : toolLabel(name);
  }
}

export function stamp(text: string, timeMs = Date.now()): string {
  return `${localTime(timeMs)}  ${text}`;
}
