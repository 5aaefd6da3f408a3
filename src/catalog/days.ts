// What came of each day of a session, so that a report reads no transcript and tells nothing from a later day.
import { clipAtWord } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import type { SessionEvent, SessionFacts } from "../sessions/session.ts";
import { Digest, type DigestState } from "../summary/digest.ts";
import { type Work, workOf } from "../summary/work.ts";

const MAX_OUTCOME_CHARS = 300;
const MAX_OPEN_CHARS = 160;
const MAX_OPEN_ITEMS = 3;

/** Redacted. A turn that runs past midnight belongs to the day of its prompt. */
export interface Day extends Pick<Work, "stop" | "pullRequest"> {
  /** The time of its first prompt. */
  fromMs: number;
  outcome?: string;
  /** As they stood at its end. */
  branch?: string;
  open?: string[];
  failingChecks?: string[];
}

/** Keeps a digest whose exchanges start afresh each day. */
export class DayLog {
  readonly digest: Digest;
  readonly #facts: SessionFacts;
  readonly #redact: Redact;
  readonly #past: Day[];
  #fromMs: number | undefined;

  constructor(facts: SessionFacts, redact: Redact, saved?: { digest?: DigestState; days: Day[] }) {
    this.digest = new Digest(structuredClone(saved?.digest));
    this.#facts = facts;
    this.#redact = redact;
    this.#past = saved?.days.slice(0, -1) ?? [];
    this.#fromMs = saved?.days.at(-1)?.fromMs;
  }

  add(event: SessionEvent): void {
    const { timeMs } = event;
    if (event.kind === "prompt" && !event.queued && timeMs !== undefined) {
      this.#fromMs ??= timeMs;
      if (timeMs >= new Date(this.#fromMs).setHours(24, 0, 0, 0)) {
        this.#past.push(this.#describe(this.#fromMs, { ...this.#facts, turnOpen: false }));
        this.digest.state.exchanges = [];
        this.#fromMs = timeMs;
      }
    }
    const { commits } = this.digest.state;
    const before = commits.length;
    this.digest.add(event);
    // Git does not name the branch of a quiet commit, and only some clients record a change of branch.
    for (const commit of commits.slice(before)) commit.branch ??= this.#branch;
  }

  get #branch(): string | undefined {
    return (
      this.#facts.laterBranches?.at(-1) ??
      this.digest.state.commits.findLast(({ branch }) => branch)?.branch ??
      this.#facts.branch
    );
  }

  get days(): Day[] {
    return this.#fromMs === undefined ? [] : [...this.#past, this.#describe(this.#fromMs, this.#facts)];
  }

  #describe(fromMs: number, facts: SessionFacts): Day {
    // A report lists the commits itself, so none need stand in for the outcome.
    const state = { ...this.digest.state, files: [], commits: [] };
    const { outcome, open, checks, stop, pullRequest } = workOf(state, facts, this.#redact);
    const items = open.filter(Boolean).map((item) => clipAtWord(item, MAX_OPEN_CHARS));
    const failing = checks.filter(({ passed, isStale }) => passed === false && !isStale).map(({ name }) => name);
    const isOld = this.#past.some((day) => JSON.stringify(day.pullRequest) === JSON.stringify(pullRequest));
    return {
      fromMs,
      branch: this.#branch && this.#redact(this.#branch),
      outcome: outcome && clipAtWord(outcome.join(" "), MAX_OUTCOME_CHARS),
      open: items.length > 0 ? items.slice(-MAX_OPEN_ITEMS) : undefined,
      failingChecks: failing.length > 0 ? failing : undefined,
      stop,
      pullRequest: isOld ? undefined : pullRequest,
    };
  }
}
