// `--scaffold`: the commands and blank reports for someone, or some agent, who will judge the session themselves.
import path from "node:path";
import { quoteWord } from "../../../src/base/quote.ts";
import type { WorkContext } from "../../../src/context.ts";
import { LIFECYCLE_FINDINGS, MODEL_FINDINGS } from "../judge/finding.ts";
import { DELTAS } from "../judge/observation.ts";
import { tuningBrief } from "../judge/seq-gaps.ts";
import { describeSubject, renderSections } from "../report/cycle.ts";
import { renderSetup } from "../report/summary.ts";
import type { WatchRequest } from "../request.ts";
import { readContract } from "../skill/contract.ts";
import { planWatch } from "../watch/plan.ts";
import { sessionLabel, type Watch } from "../watch/watch.ts";

const CONTRACT_PARTS = [
  "Purpose",
  "Triggers",
  "Anti-triggers and non-goals",
  "Expected inputs",
  "Expected workflow",
  "Expected outputs",
  "Required tools, scripts, references and assets",
  "Validation requirements",
  "Companion-skill handoffs",
  "Protected-skill constraints",
];
const SUMMARY_PARTS = ["Key findings", "Actions proposed/taken", "Remaining uncertainty"];

const STOP_RULES = `- running: a live process holds the session, be it working, waiting for approval or idle. Go on.
- stopped: write the final summary, and do not go on.
- unknown: say so, do nothing irreversible, and look once more. If it is still unknown, stop with state_unknown.`;

export async function renderScaffold(request: WatchRequest, context: WorkContext): Promise<string> {
  // The reader is the judge, so apply mode needs no model here, and no command will run.
  const harmless = { ...request, mode: "propose", validate: undefined, action: undefined } as const;
  const planned = await planWatch(harmless, context, "command");
  const watch = { ...planned, terms: { ...planned.terms, mode: request.mode ?? "propose" } };
  const [setup = ""] = renderSetup(watch, context).split(" Judged by ");
  const { terms, skill, target } = watch;
  const { documents, resources } = readContract(skill.dir);
  const files = [...documents.map((document) => document.path), ...resources];
  const selector = /\.jsonl(\.zst)?$/.test(target.query)
    ? `--path ${quoteWord(path.resolve(target.cwd, target.query))}`
    : `--session-id ${quoteWord(target.id ?? target.query)}`;
  const seq = (surface: string, ...flags: string[]) => ["agentcron seq", surface, selector, ...flags].join(" ");
  const blankGap = { need: "<monitoring need>", finding: "<missing or slow command>", remedy: "<smallest change>" };
  const sections = {
    Settings: [
      `- Include workers: ${terms.includeWorkers ? "yes" : "no"}`,
      `- Raw excerpts: ${terms.rawExcerpts ? "yes" : "no"}`,
      `- Protected skill: ${skill.protected ? "yes; every edit or action needs validation proof" : "no"}`,
      `- Objective: ${terms.objective ?? "none"}`,
    ].join("\n"),
    "Skill contract": [
      "Read what is relevant:",
      files.map((file) => `- ${path.join(skill.dir, file)}`).join("\n"),
      "Then summarise:",
      CONTRACT_PARTS.map((part) => `- ${part}:`).join("\n"),
    ].join("\n\n"),
    Evidence: [
      "Use only these commands. Never read the transcript itself.",
      fence("sh", [
        seq("session-detail", "--format markdown"),
        seq("turns", "--limit 20"),
        seq("tool-lifecycle", "--limit 20"),
        seq("session-tooling", "--summary --group-by executable"),
        seq("tool-search", "--mode summary --group-by command --limit 20"),
        seq("session-prompts", "--roles user,assistant --strip-skill-blocks --limit 100 --format jsonl"),
        seq("skill-blocks", "--skill", quoteWord(skill.name), "--history latest --format json"),
      ]),
    ].join("\n\n"),
    "Stop rules": `Take the state from session-detail.\n\n${STOP_RULES}`,
    ...(terms.includeWorkers && {
      Workers: `Inspect only workers whose time overlaps the new evidence, each by its worker_path.\n\n${fence("sh", [seq("session-graph")])}`,
    }),
    "Cycle report": fence("text", [blankCycle(watch)]),
    "Final summary": fence("text", [blankSummary(watch)]),
    "seq tuning brief": fence("text", [tuningBrief(blankGap, sessionLabel(watch))]),
  };
  return [setup, ...Object.entries(sections).map(([heading, body]) => `## ${heading}\n\n${body}`)].join("\n\n");
}

function blankCycle(watch: Watch): string {
  const state = "<running|stopped|unknown>";
  const cursor = `turn=<n|unknown>, tool_end=<timestamp|unknown>, state=${state}`;
  return renderSections({
    Shadowing: [...describeSubject(watch), `Mode: ${watch.terms.mode}`, `Watched session state: ${state}`],
    "Cycle cursor": [`Previous: ${cursor}`, `Current: ${cursor}`, `Delta: <${DELTAS.join("|")}>`],
    "New evidence": ["<sanitized summary>"],
    "Linked worker evidence": watch.terms.includeWorkers ? ["<sanitized summary>"] : [],
    "Lens interpretation": ["<what the skill's contract implies>"],
    Finding: [`<${[...MODEL_FINDINGS, ...LIFECYCLE_FINDINGS].join("|")}>: <explanation>`],
    Action: ["<none | proposed brief | proposed $tune-on-$seq brief | applied change | needs approval>"],
    Next: [
      "<continue shadowing | stop because watched session stopped | continue once with uncertainty | wait for approval>",
    ],
  });
}

function blankSummary(watch: Watch): string {
  const blanks = SUMMARY_PARTS.map((part) => `${part}: <summary>`);
  return renderSections({ "Shadow complete": [...describeSubject(watch), "Final state: stopped", ...blanks] });
}

function fence(language: string, lines: string[]): string {
  return [`\`\`\`${language}`, ...lines, "```"].join("\n");
}
