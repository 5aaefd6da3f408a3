// A cycle as people and programs read it.
import { isoTime } from "../../../src/base/time.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import { type Finding, NOTHING_NEW } from "../judge/finding.ts";
import type { News } from "../judge/news.ts";
import type { Observation } from "../judge/observation.ts";
import { interpretByRules, pendingTool } from "../judge/status-rules.ts";
import { ENDINGS, sessionLabel, type Watch } from "../watch/watch.ts";

export interface Cycle {
  seen: Observation;
  /** The watch before this cycle. */
  previous: Watch;
  /** The most important first. Empty if there is no new evidence. */
  findings: Finding[];
  /** Why the model has not judged. */
  remark?: string;
  /** What apply mode changed or ran, with its proof. */
  done: string[];
  /** Why it left the rest to the user. */
  refusal?: string;
  once?: boolean;
}

/** The line that `--json` prints. `formatJson` makes null of what is absent. */
export function cycleRecord(watch: Watch, cycle: Cycle) {
  const { state, activity, position, lastFinding } = watch;
  const trail = position?.trail;
  return {
    cycle: watch.cycle,
    state,
    activity,
    cursor: {
      last_seen_turn_index: trail?.turn || null,
      last_seen_assistant_message_index: trail?.replies || null,
      last_seen_assistant_timestamp: isoTime(trail?.lastReplyMs),
      last_seen_tool_call_id: trail?.lastCallId,
      last_seen_tool_end_timestamp: isoTime(trail?.lastToolEndMs),
      last_seen_session_state: state,
      last_reported_finding: lastFinding,
    },
    delta: cycle.seen.delta,
    finding: (cycle.findings[0] ?? NOTHING_NEW).name,
    action: actionOf(watch, cycle),
    next: nextStep(watch, cycle),
  };
}

export function renderCycle(watch: Watch, cycle: Cycle, redact: Redact): string {
  const { seen, previous, findings } = cycle;
  const { reason } = seen.poll.status;
  const pending = pendingTool(seen.poll);
  const describe = (news: News) => [...news.summarise(), ...(watch.terms.rawExcerpts ? news.excerpts(redact) : [])];
  const workers = [...seen.workerNews].map(([id, news]) => [`Worker ${id}:`, ...describe(news).map(bullet)].join("\n"));
  const opinion = findings.find(({ byModel }) => byModel);
  const sections = {
    Shadowing: [...describeSubject(watch), `Mode: ${watch.terms.mode}`, `Watched session state: ${showState(watch)}`],
    "Cycle cursor": [`Previous: ${showCursor(previous)}`, `Current: ${showCursor(watch)}`, `Delta: ${seen.delta}`],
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
  const tunesSeq = cycle.findings.some(({ name }) => name === "seq_tuning_gap");
  return tunesSeq ? "proposed $tune-on-$seq brief" : "proposed brief";
}

export function proposalsOf({ terms }: Watch, { findings }: Cycle): string[] {
  return terms.mode === "observe" ? [] : findings.flatMap(({ proposal }) => proposal ?? []);
}

function nextStep({ ending, terms, state, activity }: Watch, { once, refusal }: Cycle): string {
  if (ending) return `stop because ${ENDINGS[ending.reason].because}`;
  if (once) return "reinvoke for continued monitoring";
  if (state === "unknown" && !terms.keepPolling) return "continue once with uncertainty";
  return activity === "waiting" || refusal !== undefined ? "wait for approval" : "continue shadowing";
}

export function describeSubject(watch: Watch): string[] {
  return [`Session: ${sessionLabel(watch)}`, `Lens: ${watch.skill.name}`];
}

export function showState({ state = "unknown", activity }: Watch): string {
  return activity ? `${state} (${activity})` : state;
}

function showCursor({ position, state = "unknown" }: Watch): string {
  const { turn, lastToolEndMs } = position?.trail ?? {};
  return `turn=${turn || "unknown"}, tool_end=${isoTime(lastToolEndMs) ?? "unknown"}, state=${state}`;
}

/** Later lines are indented, so that a model's text cannot pass for a heading of the report. */
function bullet(text: string): string {
  return `- ${text.replace(/\n(?=.)/g, "\n  ")}`;
}
