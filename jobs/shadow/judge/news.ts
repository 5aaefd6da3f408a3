// A cycle's new evidence, counted as it streams by. Memory stays bounded however much there is.

import { clip, oneLine, plural } from "../../../src/base/text.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import type { Evidence } from "../../../src/seq/trail.ts";

const MAX_EXCERPTS = 60;
const EXCERPT_LENGTH = 600;
const MAX_TOOL_NAMES = 8;

/** Each kind of news as a noun and what happened to it, in the order that a report lists them. */
const WORDS = {
  prompt: ["turn", "began"],
  reply: ["assistant message", "arrived"],
  "tool-call": ["tool call", "started"],
  ok: ["tool call", "completed"],
  failed: ["tool call", "failed"],
  interrupted: ["tool call", "interrupted"],
  denied: ["tool call", "denied"],
  skill: ["skill", "loaded"],
  "worker-started": ["worker", "started"],
  worker: ["worker", "ended"],
  "turn-end": ["turn", "ended"],
  "turn-error": ["turn", "ended in an error"],
  rewind: ["rewind", "abandoned earlier turns"],
  compaction: ["compaction", "shortened the context"],
} as const;

export type NewsKind = keyof typeof WORDS;

export class News {
  /** For each kind, the count by tool. Events that are not about a tool count under "". */
  readonly #counts = new Map<NewsKind, Map<string, number>>();
  readonly #latest: Evidence[] = [];
  #unquoted = 0;

  add(evidence: Evidence): void {
    const [kind, tool = ""] = classify(evidence);
    const tools = this.#counts.get(kind) ?? new Map<string, number>();
    const key = tools.has(tool) || tools.size < MAX_TOOL_NAMES ? tool : "others";
    this.#counts.set(kind, tools.set(key, (tools.get(key) ?? 0) + 1));
    if (this.#latest.push(evidence) > MAX_EXCERPTS) this.#unquoted += this.#latest.splice(0, 1).length;
  }

  get isEmpty(): boolean {
    return this.#counts.size === 0;
  }

  count(kind: NewsKind): number {
    return [...(this.#counts.get(kind)?.values() ?? [])].reduce((sum, count) => sum + count, 0);
  }

  /** Counts and tool names only: nothing that anyone said or ran. */
  summarise(): string[] {
    return (Object.keys(WORDS) as NewsKind[]).flatMap((kind) => {
      const tools = this.#counts.get(kind);
      if (!tools) return [];
      const [noun, verb] = WORDS[kind];
      const names = [...tools].map(([name, count]) => (count > 1 ? `${count} × ${name}` : name));
      return `${plural(this.count(kind), noun)} ${verb}${tools.has("") ? "" : ` (${names.join("; ")})`}`;
    });
  }

  /** The latest events in the transcript's own words. */
  excerpts(redact: Redact): string[] {
    const omission = `${plural(this.#unquoted, "earlier event")} left out; agentcron seq has them`;
    const quotes = this.#latest.map((evidence) => clip(oneLine(redact(narrate(evidence))), EXCERPT_LENGTH));
    return this.#unquoted > 0 ? [omission, ...quotes] : quotes;
  }
}

function classify(evidence: Evidence): [kind: NewsKind, tool?: string] {
  if (evidence.kind === "worker" && evidence.status === "running") return ["worker-started"];
  if (evidence.kind === "turn-end" && evidence.outcome === "error") return ["turn-error"];
  if (evidence.kind === "tool-call") return ["tool-call", toolLabel(evidence.name)];
  if (evidence.kind !== "tool-result") return [evidence.kind];
  const { outcome, name, exitCode } = evidence;
  return [outcome, toolLabel(name) + (outcome === "failed" && exitCode !== undefined ? `, exit ${exitCode}` : "")];
}

/** A tool's name comes from the transcript, so it is shown only if it is no more than a name. */
export function toolLabel(name: string): string {
  return /^[\w.:-]{1,80}$/.test(name) ? name : "a tool";
}

/** Removes the labels that `narrate` adds, so that a short message is a line of its own. */
export function withoutLabels(narration: string): string {
  return narration.replace(/^(?:\[worker\] )?(?:User \(turn \d+\)|Assistant|Call \S+ to \S+): /gm, "");
}

/** One event in full, not redacted. */
export function narrate(evidence: Evidence): string {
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
