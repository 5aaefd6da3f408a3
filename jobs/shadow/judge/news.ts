// A cycle's new evidence, counted as it streams by. Memory stays bounded however much there is.

import { clip, oneLine, plural } from "../../../src/base/text.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import type { Evidence } from "../../../src/seq/poll.ts";

const MAX_EXCERPTS = 60;
const EXCERPT_LENGTH = 600;
const MAX_TOOL_NAMES = 8;

type ToolStep = "started" | "ok" | "failed" | "interrupted" | "denied";

const STEP_WORDS: Record<ToolStep, string> = {
  started: "started",
  ok: "completed",
  failed: "failed",
  interrupted: "interrupted",
  denied: "denied",
};

export class News {
  readonly #counts = new Map<Evidence["kind"] | "worker-started" | "turn-error", number>();
  readonly #tools = new Map<ToolStep, Map<string, number>>();
  readonly #latest: Evidence[] = [];
  #unquoted = 0;

  add(evidence: Evidence): void {
    this.#count(evidence.kind);
    if (evidence.kind === "worker" && evidence.status === "running") this.#count("worker-started");
    if (evidence.kind === "turn-end" && evidence.outcome === "error") this.#count("turn-error");
    if (evidence.kind === "tool-call") this.#countTool("started", evidence.name);
    if (evidence.kind === "tool-result") {
      const exit =
        evidence.outcome === "failed" && evidence.exitCode !== undefined ? `, exit ${evidence.exitCode}` : "";
      this.#countTool(evidence.outcome, evidence.name, exit);
    }
    if (this.#latest.push(evidence) > MAX_EXCERPTS) this.#unquoted += this.#latest.splice(0, 1).length;
  }

  get isEmpty(): boolean {
    return this.#counts.size === 0;
  }

  count(kind: Evidence["kind"] | "worker-started" | "turn-error"): number {
    return this.#counts.get(kind) ?? 0;
  }

  countTools(step: ToolStep): number {
    return [...(this.#tools.get(step)?.values() ?? [])].reduce((sum, count) => sum + count, 0);
  }

  /** Counts and tool names only: nothing that anyone said or ran. */
  summarise(): string[] {
    const told = (count: number, noun: string, what: string) => (count > 0 ? [`${plural(count, noun)} ${what}`] : []);
    const tools = (Object.keys(STEP_WORDS) as ToolStep[]).flatMap((step) => {
      const names = [...(this.#tools.get(step) ?? [])].map(([name, count]) =>
        count > 1 ? `${count} × ${name}` : name,
      );
      return told(this.countTools(step), "tool call", `${STEP_WORDS[step]} (${names.join("; ")})`);
    });
    return [
      ...told(this.count("prompt"), "turn", "began"),
      ...told(this.count("reply"), "assistant message", "arrived"),
      ...tools,
      ...told(this.count("skill"), "skill", "loaded"),
      ...told(this.count("worker-started"), "worker", "started"),
      ...told(this.count("worker") - this.count("worker-started"), "worker", "ended"),
      ...told(this.count("turn-end") - this.count("turn-error"), "turn", "ended"),
      ...told(this.count("turn-error"), "turn", "ended in an error"),
      ...told(this.count("rewind"), "rewind", "abandoned earlier turns"),
      ...told(this.count("compaction"), "compaction", "shortened the context"),
    ];
  }

  /** The latest events in the transcript's own words. */
  excerpts(redact: Redact): string[] {
    const omission = `${plural(this.#unquoted, "earlier event")} left out; agentcron seq has them`;
    const quotes = this.#latest.map((evidence) => clip(oneLine(redact(narrate(evidence))), EXCERPT_LENGTH));
    return this.#unquoted > 0 ? [omission, ...quotes] : quotes;
  }

  #count(kind: Parameters<News["count"]>[0]): void {
    this.#counts.set(kind, this.count(kind) + 1);
  }

  #countTool(step: ToolStep, name: string, suffix = ""): void {
    const names = this.#tools.get(step) ?? new Map<string, number>();
    const label = toolLabel(name) + suffix;
    const key = names.has(label) || names.size < MAX_TOOL_NAMES ? label : "others";
    this.#tools.set(step, names.set(key, (names.get(key) ?? 0) + 1));
  }
}

/** A tool's name comes from the transcript, so it is shown only if it is no more than a name. */
export function toolLabel(name: string): string {
  return /^[\w.:-]{1,80}$/.test(name) ? name : "a tool";
}

/** One event in full, not redacted. */
export function narrate(evidence: Evidence, workerId?: string): string {
  return `${workerId === undefined ? "" : "[worker] "}${describe(evidence)}`;
}

/** Narrated events less our own words in front, so that a short message is a line of its own. */
export function withoutLabels(narration: string): string {
  return narration.replace(/^(?:\[worker\] )?(?:User \(turn \d+\)|Assistant|Call \S+ to \S+): /gm, "");
}

function describe(evidence: Evidence): string {
  switch (evidence.kind) {
    case "prompt":
      return `User (turn ${evidence.turn}): ${evidence.text}`;
    case "reply":
      return `Assistant: ${evidence.text}`;
    case "tool-call":
      return `Call ${evidence.id} to ${evidence.name}: ${evidence.command ?? evidence.detail}`;
    case "tool-result":
      return `Call ${evidence.id}: ${evidence.outcome}${evidence.exitCode ? `, exit ${evidence.exitCode}` : ""}`;
    case "skill":
      return `The client loaded the skill ${evidence.name}.`;
    case "worker":
      return `Worker ${evidence.id}${evidence.name ? ` (${evidence.name})` : ""}: ${evidence.status}`;
    case "turn-end":
      return `Turn ${evidence.turn}: ${evidence.outcome}${evidence.message ? `: ${evidence.message}` : ""}`;
    case "rewind":
      return `The user rewound to before turn ${evidence.fromTurn}.`;
    case "compaction":
      return "The context was compacted.";
  }
}
