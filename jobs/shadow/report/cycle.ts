// A cycle as people and programs read it.
import type { Redact } from "../../../src/redact/redactor.ts";
import type { Finding } from "../judge/finding.ts";
import type { News } from "../judge/news.ts";
import type { Observation } from "../judge/observation.ts";
import { interpretByRules, pendingTool } from "../judge/status-rules.ts";
import { ENDINGS } from "../watch/stop-rules.ts";
import { type Cursor, sessionLabel, type Watch } from "../watch/watch.ts";

export interface Cycle {
  seen: Observation;
  previous?: Cursor;
  /** Weightiest first. Empty if there is no new evidence. */
  findings: Finding[];
  /** Why the model has not judged. */
  remark?: string;
  /** What apply mode did, and why it did no more. */
  done: string[];
  refusal?: string;
  once?: boolean;
}

const NOTHING_NEW: Finding = { name: "no_new_evidence", explanation: "The cursor has not moved." };

/** The line that `--json` prints. */
export function cycleRecord(watch: Watch, cycle: Cycle) {
  const { state, activity = null } = cycle.seen.poll.status;
  return {
    cycle: watch.cycle,
    state,
    activity,
    cursor: watch.cursor,
    delta: cycle.seen.delta,
    finding: (cycle.findings[0] ?? NOTHING_NEW).name,
    action: actionOf(watch, cycle),
    next: nextStep(watch, cycle),
  };
}

export function renderCycle(watch: Watch, cycle: Cycle, redact: Redact): string {
  const { seen, findings } = cycle;
  const { state, activity, reason } = seen.poll.status;
  const pending = pendingTool(seen.poll);
  const describe = (news: News) => [...news.summarise(), ...(watch.terms.rawExcerpts ? news.excerpts(redact) : [])];
  const workers = [...seen.workerNews].map(([id, news]) => [`Worker ${id}:`, ...describe(news).map(bullet)].join("\n"));
  const opinion = findings.find(({ byModel }) => byModel);
  const sections = {
    Shadowing: [
      `Session: ${sessionLabel(watch)}`,
      `Lens: ${watch.skill.name}`,
      `Mode: ${watch.terms.mode}`,
      `Watched session state: ${state}${activity ? ` (${activity})` : ""}`,
    ],
    "Cycle cursor": [
      `Previous: ${showCursor(cycle.previous)}`,
      `Current: ${showCursor(watch.cursor)}`,
      `Delta: ${seen.delta}`,
    ],
    "New evidence": [...describe(seen.news), ...(pending ? [`Tool pending: ${pending}`] : []), `State: ${reason}`],
    "Linked worker evidence": workers,
    "Lens interpretation": [opinion?.explanation ?? interpretByRules(watch), ...(cycle.remark ? [cycle.remark] : [])],
    Finding: (findings.length > 0 ? findings : [NOTHING_NEW]).map(
      ({ name, explanation, byModel }) => `${name}: ${byModel ? "the model's judgement, above" : explanation}`,
    ),
    Action: [actionOf(watch, cycle), ...proposalsOf(watch, cycle), ...cycle.done],
    Next: [nextStep(watch, cycle)],
  };
  return redact(renderSections(sections));
}

export function renderBrief({ name, explanation, proposal = "" }: Finding): string {
  return renderSections({ "Brief, before any change": [`${name}: ${explanation}`, proposal] });
}

/** Headings over bullets. A heading with nothing under it is left out. */
export function renderSections(sections: Record<string, string[]>): string {
  const filled = Object.entries(sections).filter(([, items]) => items.length > 0);
  return filled.map(([heading, items]) => [`${heading}:`, ...items.map(bullet)].join("\n")).join("\n\n");
}

export function actionOf(watch: Watch, cycle: Cycle): string {
  if (cycle.refusal !== undefined) return "needs approval";
  if (cycle.done.length > 0) return "applied change";
  if (proposalsOf(watch, cycle).length === 0) return "none";
  return cycle.findings.some(({ tunesSeq }) => tunesSeq) ? "proposed $tune-on-$seq brief" : "proposed brief";
}

export function proposalsOf({ terms }: Watch, { findings }: Cycle): string[] {
  return terms.mode === "observe" ? [] : findings.flatMap(({ proposal }) => proposal ?? []);
}

function nextStep({ ending, terms }: Watch, { seen, once, refusal }: Cycle): string {
  const { state, activity } = seen.poll.status;
  if (ending) return `stop because ${ENDINGS[ending.reason].because}`;
  if (once) return "reinvoke for continued monitoring";
  if (state === "unknown" && !terms.keepPolling) return "continue once with uncertainty";
  return activity === "waiting" || refusal !== undefined ? "wait for approval" : "continue shadowing";
}

function showCursor(cursor: Cursor | undefined): string {
  const [turn, toolEnd] = [cursor?.last_seen_turn_index, cursor?.last_seen_tool_end_timestamp];
  return `turn=${turn ?? "unknown"}, tool_end=${toolEnd ?? "unknown"}, state=${cursor?.last_seen_session_state ?? "unknown"}`;
}

/** Later lines are indented, so that a model's text cannot pass for a heading of the report. */
function bullet(text: string): string {
  return `- ${text.replace(/\n(?=.)/g, "\n  ")}`;
}
