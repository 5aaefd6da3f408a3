// The rules that read events: whether the skill was activated, and which tools fail.

import { anyOf } from "../../../src/base/patterns.ts";
import { escapeRegExp, plural } from "../../../src/base/text.ts";
import { isSameSkill } from "../../../src/seq/surfaces/skill-blocks.ts";
import type { Evidence } from "../../../src/seq/trail.ts";
import type { Memory, Watch } from "../watch/watch.ts";
import type { Finding } from "./finding.ts";
import { toolLabel } from "./news.ts";

const REPEATED_FAILURES = 3;
const MAX_FAILING_CALLS = 100;

/** Its `memory` is a copy of the watch's, which the rules change as they go. */
export function createEventRules({ skill, memory: remembered }: Watch) {
  const memory = structuredClone(remembered) as Memory;
  const names = [skill.name, skill.alias ?? skill.name];
  const anyName = anyOf(...names.map(escapeRegExp));
  /** `$name`, `/name` or "name skill". */
  const request = new RegExp(`(?:\\$|^/(?:[\\w-]+:)?)${anyName}(?![\\w/-])|(?<![\\w-])${anyName}\`? skill\\b`, "i");
  /** By subject, so that a long history gives each kind of finding once. */
  const found = new Map<string, Finding>();
  /** The tool of each call that reached `REPEATED_FAILURES` in this poll, by fingerprint. */
  const streaks = new Map<string, string>();
  let failures = 0;

  function add(evidence: Evidence, workerId?: string): void {
    if (evidence.kind === "tool-call" && readsSkill(evidence, skill.name)) memory.reading = evidence.id;
    if (evidence.kind === "tool-result") noteResult(evidence);
    if (evidence.kind === "skill" && names.some((name) => isSameSkill(evidence.name, name))) {
      noteActivation(evidence.turn, workerId);
    }
    if (workerId !== undefined) return;
    if (evidence.kind === "prompt" || evidence.kind === "tool-result") memory.answeredMs = evidence.timeMs;
    if (evidence.kind === "prompt" && request.test(evidence.text)) memory.askedInTurn = evidence.turn;
    if (evidence.kind === "turn-end") noteTurnEnd(evidence);
  }

  function findings(): Finding[] {
    const repeated = [...streaks].flatMap(([fingerprint, tool]): Finding[] => {
      const count = memory.failures[fingerprint] ?? 0;
      if (count < REPEATED_FAILURES) return [];
      const explanation = `The same ${tool} call keeps failing: ${count} times with no success between.`;
      return [{ name: "tool_failed", explanation, proposal: "Step in: retrying has not helped.", alert: explanation }];
    });
    const failed: Finding = {
      name: "tool_failed",
      explanation: `${plural(failures, "tool call")} failed.`,
      proposal: `Check that the agent recovers. If the call follows ${skill.name}, correct that step of the skill.`,
    };
    return [...repeated.slice(-1), ...(failures > 0 ? [failed] : []), ...found.values()];
  }

  function noteResult({ id, name, outcome, fingerprint }: Extract<Evidence, { kind: "tool-result" }>): void {
    if (outcome === "ok" && id === memory.reading) memory.seen ??= "read";
    if (outcome === "ok") delete memory.failures[fingerprint];
    if (outcome !== "failed") return;
    failures++;
    const count = (memory.failures[fingerprint] ?? 0) + 1;
    const others = Object.entries(memory.failures).filter(([other]) => other !== fingerprint);
    memory.failures = Object.fromEntries([...others.slice(1 - MAX_FAILING_CALLS), [fingerprint, count]]);
    if (count === REPEATED_FAILURES) streaks.set(fingerprint, toolLabel(name));
  }

  function noteActivation(turn: number, workerId: string | undefined): void {
    const { name, explicitOnly } = skill;
    const where = workerId === undefined ? `in turn ${turn}` : "in a worker";
    memory.seen = "activated";
    if (explicitOnly && workerId === undefined && memory.askedInTurn === undefined) {
      found.set("unasked", {
        name: "false_activation",
        explanation: `${name} was activated ${where} unasked, though it allows only explicit invocation.`,
        proposal: `Check that the client honours the invocation policy of ${name}.`,
      });
    } else {
      const explanation = `${name} was activated ${where}. No rule can tell whether it was then followed.`;
      found.set("activated", { name: "not_judged", explanation });
    }
  }

  function noteTurnEnd({ turn, outcome }: Extract<Evidence, { kind: "turn-end" }>): void {
    const { name } = skill;
    const { askedInTurn, seen } = memory;
    memory.askedInTurn = undefined;
    if (outcome === "error") {
      const proposal = "Look at the client's error, and send the prompt again.";
      found.set("error", { name: "tooling_gap", explanation: `Turn ${turn} ended in an error.`, proposal });
    }
    if (outcome !== "complete" || askedInTurn === undefined || seen) return;
    found.set("missed", {
      name: "missed_activation",
      explanation: `Turn ${askedInTurn} named ${name} and ended without the client loading it. A mention is no activation.`,
      proposal: `Check that ${name} is installed for this agent and that its description covers the request.`,
    });
  }

  return { memory, add, findings };
}

/** An agent may read the skill's file itself, which the client does not record as an activation. */
function readsSkill({ toolKind, command, detail }: Extract<Evidence, { kind: "tool-call" }>, name: string): boolean {
  const mayRead = toolKind === "read" || /\b(?:cat|sed|head|less|nl|bat)\s/.test(command ?? "");
  return mayRead && (command ?? detail).includes(`/${name}/SKILL.md`);
}
