// The rules that read events: whether the skill was activated, and which tools fail.
import { escapeRegExp, plural } from "../../../src/base/text.ts";
import { isSameSkill } from "../../../src/seq/surfaces/skill-blocks.ts";
import type { Evidence } from "../../../src/seq/trail.ts";
import type { Memory, Skill, Watch } from "../watch/watch.ts";
import type { Finding } from "./finding.ts";
import { toolLabel } from "./news.ts";

const REPEATED_FAILURES = 3;
const MAX_FAILING_CALLS = 100;

export class EventRules {
  /** A copy of the watch's, which the rules change as they go. */
  readonly memory: Memory;
  readonly #skill: Skill;
  readonly #names: string[];
  /** `$name`, `/name` or "name skill". */
  readonly #request: RegExp;
  /** By subject, so that a long history gives each kind of finding once. */
  readonly #found = new Map<string, Finding>();
  /** The tool of each call that reached `REPEATED_FAILURES` in this poll, by fingerprint. */
  readonly #streaks = new Map<string, string>();
  #failures = 0;

  constructor({ skill, memory }: Watch) {
    this.memory = structuredClone(memory) as Memory;
    this.#skill = skill;
    this.#names = [skill.name, skill.alias ?? skill.name];
    const name = `(?:${this.#names.map(escapeRegExp).join("|")})`;
    this.#request = new RegExp(`(?:\\$|^/(?:[\\w-]+:)?)${name}(?![\\w/-])|(?<![\\w-])${name}\`? skill\\b`, "i");
  }

  add(evidence: Evidence, workerId?: string): void {
    if (evidence.kind === "tool-call") this.#noteCall(evidence);
    if (evidence.kind === "tool-result") this.#noteResult(evidence);
    if (evidence.kind === "skill" && this.#names.some((name) => isSameSkill(evidence.name, name))) {
      this.#noteActivation(evidence.turn, workerId);
    }
    if (workerId !== undefined) return;
    if (evidence.kind === "prompt" || evidence.kind === "tool-result") this.memory.answeredMs = evidence.timeMs;
    if (evidence.kind === "prompt" && this.#request.test(evidence.text)) this.memory.askedInTurn = evidence.turn;
    if (evidence.kind === "turn-end") this.#noteTurnEnd(evidence);
  }

  findings(): Finding[] {
    const streaks = [...this.#streaks].flatMap(([fingerprint, tool]): Finding[] => {
      const count = this.memory.failures[fingerprint] ?? 0;
      if (count < REPEATED_FAILURES) return [];
      const explanation = `The same ${tool} call keeps failing: ${count} times with no success between.`;
      return [{ name: "tool_failed", explanation, proposal: "Step in: retrying has not helped.", alert: explanation }];
    });
    const failures: Finding = {
      name: "tool_failed",
      explanation: `${plural(this.#failures, "tool call")} failed.`,
      proposal: `Check that the agent recovers. If the call follows ${this.#skill.name}, correct that step of the skill.`,
    };
    return [...streaks.slice(-1), ...(this.#failures > 0 ? [failures] : []), ...this.#found.values()];
  }

  /** An agent may read the skill's file itself, which the client does not record as an activation. */
  #noteCall({ id, toolKind, command, detail }: Extract<Evidence, { kind: "tool-call" }>): void {
    const mayRead = toolKind === "read" || /\b(?:cat|sed|head|less|nl|bat)\s/.test(command ?? "");
    if (mayRead && (command ?? detail).includes(`/${this.#skill.name}/SKILL.md`)) this.memory.reading = id;
  }

  #noteResult({ id, name, outcome, fingerprint }: Extract<Evidence, { kind: "tool-result" }>): void {
    const { memory } = this;
    if (outcome === "ok" && id === memory.reading) memory.seen ??= "read";
    if (outcome === "ok") delete memory.failures[fingerprint];
    if (outcome !== "failed") return;
    this.#failures++;
    const count = (memory.failures[fingerprint] ?? 0) + 1;
    const others = Object.entries(memory.failures).filter(([other]) => other !== fingerprint);
    memory.failures = Object.fromEntries([...others.slice(1 - MAX_FAILING_CALLS), [fingerprint, count]]);
    if (count === REPEATED_FAILURES) this.#streaks.set(fingerprint, toolLabel(name));
  }

  #noteActivation(turn: number, workerId: string | undefined): void {
    const { name, explicitOnly } = this.#skill;
    const where = workerId === undefined ? `in turn ${turn}` : "in a worker";
    this.memory.seen = "activated";
    if (explicitOnly && workerId === undefined && this.memory.askedInTurn === undefined) {
      this.#found.set("unasked", {
        name: "false_activation",
        explanation: `${name} was activated ${where} unasked, though it allows only explicit invocation.`,
        proposal: `Check that the client honours the invocation policy of ${name}.`,
      });
    } else {
      const explanation = `${name} was activated ${where}. No rule can tell whether it was then followed.`;
      this.#found.set("activated", { name: "not_judged", explanation });
    }
  }

  #noteTurnEnd({ turn, outcome }: Extract<Evidence, { kind: "turn-end" }>): void {
    const { name } = this.#skill;
    const { askedInTurn, seen } = this.memory;
    this.memory.askedInTurn = undefined;
    if (outcome === "error") {
      const proposal = "Look at the client's error, and send the prompt again.";
      this.#found.set("error", { name: "tooling_gap", explanation: `Turn ${turn} ended in an error.`, proposal });
    }
    if (outcome !== "complete" || askedInTurn === undefined || seen) return;
    this.#found.set("missed", {
      name: "missed_activation",
      explanation: `Turn ${askedInTurn} named ${name} and ended without the client loading it. A mention is no activation.`,
      proposal: `Check that ${name} is installed for this agent and that its description covers the request.`,
    });
  }
}
