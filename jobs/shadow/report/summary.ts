// A watch's first words and its last.
import { formatDuration } from "../../../src/base/duration.ts";
import { clip, oneLine, plural } from "../../../src/base/text.ts";
import type { Settings } from "../../../src/job.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import { describeGaps } from "../judge/seq-gaps.ts";
import { interpretByRules } from "../judge/status-rules.ts";
import { DEFAULT_INTERVAL_MS } from "../request.ts";
import type { Contract } from "../skill/contract.ts";
import { modelOf } from "../watch/plan.ts";
import { ENDINGS } from "../watch/stop-rules.ts";
import { sessionLabel, type Tally, type Watch } from "../watch/watch.ts";
import { actionOf, type Cycle, proposalsOf, renderSections } from "./cycle.ts";

const MAX_TALLIED = 40;
const LATEST_LENGTH = 600;
const UNTIL_WORDS = {
  stopped: "the watched session stops",
  idle: "the watched session is idle or stops",
  workers: "the watched session and its workers stop",
};

export function renderSetup(watch: Watch, contract: Contract, settings: Settings, redact: Redact): string {
  const { skill, terms, cursor } = watch;
  const model = modelOf(terms, settings);
  const judge = !model ? "rules only" : `rules, and ${"via" in model ? model.via : "the configured model"}`;
  const pace =
    watch.driver === "command" ? `a cycle every ${formatDuration(terms.intervalMs ?? DEFAULT_INTERVAL_MS)}` : "";
  const cycles = terms.maxCycles ? plural(terms.maxCycles, "cycle") : "";
  const calls = model ? plural(terms.maxModelCalls, "model call") : "";
  const limits = [formatDuration(terms.maxDurationMs), cycles, calls].filter(Boolean).join(", ");
  const details = {
    Objective: terms.objective,
    Purpose: contract.purpose,
    "Contract covers": contract.covers.join(", "),
    Resources: contract.resources.join(", "),
    "Companion skills": contract.companions.join(", "),
    Protected: skill.protected ? "apply mode acts only with --validate" : undefined,
    Nesting: skill.name === "shadow" ? "shadow serves as a contract only; no second watch starts" : undefined,
    Scope: `${terms.includeWorkers ? "with" : "no"} workers, ${terms.rawExcerpts ? "with" : "no"} raw excerpts`,
    Bounds: [`at most ${limits}`, pace].filter(Boolean).join("; "),
    Cursor: cursor && `continues after cycle ${watch.cycle}, turn ${cursor.last_seen_turn_index ?? "unknown"}`,
  };
  const lines = Object.entries(details).flatMap(([name, text]) =>
    text ? `- ${name}: ${clip(oneLine(redact(text)), 300)}` : [],
  );
  const line = `Shadow: session ${sessionLabel(watch)} through ${skill.name} in ${terms.mode} mode until ${UNTIL_WORDS[terms.until]}.`;
  return [redact(`${line} Judged by ${judge}.`), ...lines].join("\n");
}

/** Adds a cycle to what the final summary will say. */
export function tallyCycle(watch: Watch, cycle: Cycle): void {
  for (const { name, explanation } of cycle.findings) {
    if (name !== "not_judged") watch.findings = addTo(watch.findings, name, explanation);
  }
  for (const text of cycle.done) watch.actions = addTo(watch.actions, `applied in cycle ${watch.cycle}`, text);
  const action = actionOf(watch, cycle);
  if (action !== "none" && action !== "applied change") {
    watch.actions = addTo(watch.actions, action, cycle.refusal ?? proposalsOf(watch, cycle)[0] ?? "");
  }
  // A session that was never found gets no note: nothing shows that it is not an excluded one.
  watch.noteDue ||= cycle.findings.length > 0 && watch.position?.trail !== undefined;
}

/** Entries that differ only in their numbers count as one. */
function addTo(tally: Tally, name: string, text: string): Tally {
  const latest = clip(oneLine(text), LATEST_LENGTH);
  const gist = (words: string) => words.replace(/\d+|s\b/g, "");
  const same = tally.find((entry) => entry.name === name && gist(entry.latest) === gist(latest));
  const entry = { name, count: (same?.count ?? 0) + 1, latest };
  return [...tally.filter((other) => other !== same), entry].slice(-MAX_TALLIED);
}

/** The final summary's fields. */
function summarise(watch: Watch): Record<string, string | string[]> {
  const { cursor, activity, ending } = watch;
  const list = (tally: Tally) =>
    tally.map(({ name, count, latest }) => `${name}${count > 1 ? ` (${count} times), last` : ""}: ${latest}`);
  const doubts = [
    ...(ending && ending.reason !== "stopped" ? [`The watch ended because ${ENDINGS[ending.reason].because}.`] : []),
    ...(watch.hasUnjudged
      ? [`No model judged ${watch.judged ? "the latest" : "the"} evidence against the skill.`]
      : []),
    ...describeGaps(watch.memory.gaps),
  ];
  return {
    Session: sessionLabel(watch),
    Lens: watch.skill.name,
    "Final state": `${cursor?.last_seen_session_state ?? "unknown"}${activity ? ` (${activity})` : ""}`,
    "Key findings": [...(watch.position?.trail ? [interpretByRules(watch)] : []), ...list(watch.findings)],
    "Actions proposed/taken": list(watch.actions),
    "Remaining uncertainty": doubts,
  };
}

/** `prepare` fits each value for wherever the summary is going. */
export function renderSummary(watch: Watch, prepare: (text: string) => string): string {
  const items = Object.entries(summarise(watch)).map(([name, value]) => {
    const [first = "none", ...more] = [value].flat().map(prepare);
    return more.length === 0 ? `${name}: ${first}` : [`${name}:`, first, ...more].join("\n- ");
  });
  return renderSections({ "Shadow complete": items });
}
