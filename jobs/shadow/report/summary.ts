// The setup line that opens a watch, and the summary that closes it, as text and as a note in the vault.

import path from "node:path";
import { formatDuration } from "../../../src/base/duration.ts";
import { ifReadable } from "../../../src/base/errors.ts";
import { clip, oneLine, plural, shortId } from "../../../src/base/text.ts";
import { localDate, localTime } from "../../../src/base/time.ts";
import type { Settings, WorkContext } from "../../../src/context.ts";
import { renderFrontmatter } from "../../../src/vault/frontmatter.ts";
import { inertLine } from "../../../src/vault/inert.ts";
import { legalName } from "../../../src/vault/names.ts";
import { NoteStore } from "../../../src/vault/note-store.ts";
import { withVault } from "../../../src/vault/vault.ts";
import { GAPS } from "../judge/seq-gaps.ts";
import { interpretByRules } from "../judge/status-rules.ts";
import { DEFAULTS } from "../request.ts";
import { readContract } from "../skill/contract.ts";
import { modelOf } from "../watch/plan.ts";
import { ENDINGS, isPrivate, sessionLabel, type Tally, type Watch } from "../watch/watch.ts";
import { actionOf, type Cycle, proposalsOf, renderSections, showState } from "./cycle.ts";

const MAX_TALLIED = 40;
const LATEST_LENGTH = 600;
const UNTIL_WORDS = {
  stopped: "the watched session stops",
  idle: "the watched session is idle or stops",
  workers: "the watched session and its workers stop",
};

export function renderSetup(watch: Watch, { settings, redact }: WorkContext): string {
  const { driver, skill, terms, state, position } = watch;
  const model = modelOf(terms, settings);
  const contract = readContract(skill.dir);
  const pace = driver === "command" ? `a cycle every ${formatDuration(terms.intervalMs ?? DEFAULTS.intervalMs)}` : "";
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
    Cursor: state && `continues after cycle ${watch.cycle}, turn ${position?.trail?.turn || "unknown"}`,
  };
  const lines = Object.entries(details).flatMap(([name, text]) =>
    text ? `- ${name}: ${clip(oneLine(redact(text)), 300)}` : [],
  );
  const line = `Shadow: session ${sessionLabel(watch)} through ${skill.name} in ${terms.mode} mode until ${UNTIL_WORDS[terms.until]}.`;
  return [redact(`${line} Judged by ${judgeOf(model)}.`), ...lines].join("\n");
}

/** `renderSetup` for a terminal. */
export function renderOpening(watch: Watch, { settings, redact }: WorkContext): string {
  const { skill, terms } = watch;
  const judge = judgeOf(modelOf(terms, settings));
  return redact(`Watching ${shortId(sessionLabel(watch))} through ${skill.name} in ${terms.mode} mode, by ${judge}.`);
}

function judgeOf(model: Settings["model"]): string {
  return model ? `rules, and ${"via" in model ? model.via : "the configured model"}` : "rules only";
}

/** What the final summary will say, with this cycle added. */
export function tallyCycle(watch: Watch, cycle: Cycle): Pick<Watch, "findings" | "actions" | "noteDue"> {
  let { findings, actions } = watch;
  for (const { name, explanation } of cycle.findings) {
    if (name !== "not_judged") findings = addTo(findings, name, explanation);
  }
  for (const text of cycle.done) actions = addTo(actions, `applied in cycle ${watch.cycle}`, text);
  const action = actionOf(watch, cycle);
  if (action !== "none" && action !== "applied change") {
    actions = addTo(actions, action, cycle.refusal ?? proposalsOf(watch, cycle)[0] ?? "");
  }
  // A session that was never found gets no note, since it may be an excluded one.
  return { findings, actions, noteDue: watch.noteDue || (cycle.findings.length > 0 && !!watch.position?.trail) };
}

/** Entries that differ only in their numbers count as one. */
function addTo(tally: Tally, name: string, text: string): Tally {
  const latest = clip(oneLine(text), LATEST_LENGTH);
  const gist = (words: string) => words.replace(/\d+|s\b/g, "");
  const same = tally.find((entry) => entry.name === name && gist(entry.latest) === gist(latest));
  const entry = { name, count: (same?.count ?? 0) + 1, latest };
  return [...tally.filter((other) => other !== same), entry].slice(-MAX_TALLIED);
}

/** `prepare` redacts or escapes each value for wherever the summary is going. */
export function renderSummary(watch: Watch, prepare: (text: string) => string): string {
  const { ending, hasUnjudged, judged } = watch;
  const list = (tally: Tally) =>
    tally.map(({ name, count, latest }) => `${name}${count > 1 ? ` (${count} times), last` : ""}: ${latest}`);
  const doubts = [
    ...(ending && ending.reason !== "stopped" ? [`The watch ended because ${ENDINGS[ending.reason].because}.`] : []),
    ...(hasUnjudged ? [`No model judged ${judged ? "the latest" : "the"} evidence against the skill.`] : []),
    ...watch.memory.gaps.flatMap((name) => GAPS[name]?.finding ?? []),
  ];
  const fields = {
    Session: sessionLabel(watch),
    Lens: watch.skill.name,
    "Final state": showState(watch),
    "Key findings": [...(watch.position?.trail ? [interpretByRules(watch)] : []), ...list(watch.findings)],
    "Actions proposed/taken": list(watch.actions),
    "Remaining uncertainty": doubts,
  };
  const items = Object.entries(fields).map(([name, value]) => {
    const [first = "none", ...more] = [value].flat().map(prepare);
    return more.length === 0 ? `${name}: ${first}` : [`${name}:`, first, ...more].join("\n- ");
  });
  return renderSections({ "Shadow complete": items });
}

/** Gives the path of a note that is written once, and is the user's from then on. An excluded session gets none. */
export async function writeFinalNote(watch: Watch, endedMs: number, context: WorkContext): Promise<string | undefined> {
  if (isPrivate(watch, context)) return undefined;
  const { settings, signal, redact } = context;
  const about = sessionLabel(watch);
  const date = localDate(endedMs);
  const frontmatter = renderFrontmatter({
    date,
    time: localTime(endedMs),
    about,
    skill: watch.skill.name,
    mode: watch.terms.mode,
    ended: watch.ending?.reason,
    cycles: watch.cycle,
    tags: ["Shadow-report"],
  });
  const summary = renderSummary(watch, (text) => inertLine(redact(text)));
  const name = legalName(`${date} ${watch.skill.name} ${shortId(about)}`);
  return withVault({ ...settings, signal }, () => {
    const store = new NoteStore(settings.vault, context);
    const [saved] = store.index.notes.get(about) ?? [];
    const link = saved ? `Session note: [[${saved.replace(/\.md$/, "")}]]` : "The session has no note yet.";
    const text = `${frontmatter}\n${link}\n\n${summary}\n`;
    // A note with this very text is from an earlier run that died before it could record that.
    const isOurs = (file: string) => ifReadable(() => store.read(file))?.text === text;
    const file = store.firstFree(path.join("Shadow-reports", date.slice(0, 4), name), isOurs);
    if (!store.isTaken(file)) store.create(file, text);
    return store.locate(file);
  });
}
