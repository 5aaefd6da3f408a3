// restore --list and restore --forget.

import { Failure } from "../../../src/base/errors.ts";
import { abbreviateHome } from "../../../src/base/paths.ts";
import { formatTable } from "../../../src/base/table.ts";
import { clip, oneLine } from "../../../src/base/text.ts";
import { print, printJson } from "../../../src/cli/terminal.ts";
import type { WorkContext } from "../../../src/context.ts";
import { isAgentRow } from "../document.ts";
import { describeSnapshot, listPending } from "../pending.ts";
import { SnapshotStore, type StoredSnapshot, splitByServer } from "../store.ts";
import { chooseFile, settle } from "./choose.ts";
import { createSteps } from "./decide.ts";
import { findTitles } from "./print.ts";
import type { Step } from "./step.ts";

const MAX_TITLE_CHARS = 60;

export async function listSnapshots(context: WorkContext, json = false): Promise<void> {
  const { settings, log } = context;
  const store = new SnapshotStore(settings.llmDir, { warn: log.warn, readOnly: true });
  const entries = [
    ...(await listPending(settings)).map((stored) => ({ state: "pending", stored })),
    ...(store.main ? [{ state: "latest", stored: store.main }] : []),
    ...store.history().map((stored) => ({ state: "earlier", stored })),
  ].map((entry) => {
    const agents = createSteps(entry.stored.snapshot, settings.home).filter(({ row }) => isAgentRow(row));
    return { ...entry, agents };
  });
  const steps = entries.flatMap(({ agents }) => agents);
  const titles = findTitles(steps, context);
  if (json) {
    const toSession = (step: Step) => ({
      slot: step.row.slot,
      tool: step.row.tool,
      title: titles.get(step),
      was: step.row.was,
    });
    const snapshots = entries.map(({ state, stored, agents }) => ({
      state,
      ...toJson(stored),
      sessions: agents.map(toSession),
    }));
    return printJson({ snapshots });
  }
  if (entries.length === 0) return print("There are no snapshots yet. `agentcron snapshot` takes one.");
  const describeAgent = (step: Step) => {
    const { tool, cwd, was } = step.row;
    const title = titles.get(step) ?? oneLine(context.redact(`${tool} in ${cwd}`));
    return `${clip(title, MAX_TITLE_CHARS)}${was ? ` (${was})` : ""}`;
  };
  const cells = entries.flatMap(({ state, stored, agents }) => {
    // There can be twenty earlier snapshots, which must not push the pending one far off the screen.
    const lines = state === "earlier" ? [agents.map(describeAgent).join("; ")] : agents.map(describeAgent);
    const details = [abbreviateHome(stored.file, settings.home), ...lines];
    return [[state, describeSnapshot(stored)], ...details.map((line) => ["", line])];
  });
  print(formatTable(cells, { wrap: true }).join("\n"));
}

export async function forgetSnapshots(context: WorkContext, file: string | undefined, json = false): Promise<void> {
  let records = await listPending(context.settings);
  if (file) {
    const ids = chooseFile(file)
      .sources.flatMap(splitByServer)
      .map(({ id }) => id);
    records = records.filter(({ id }) => ids.includes(id));
    if (records.length === 0) throw new Failure(`${file} is not pending. \`agentcron restore --list\` shows what is.`);
  }
  await settle(context, records);
  if (json) return printJson({ snapshots: records.map((record) => ({ state: "forgotten", ...toJson(record) })) });
  if (records.length === 0) print("No snapshot is pending.");
  for (const record of records) print(`${context.dryRun ? "Would forget" : "Forgot"} ${describeSnapshot(record)}.`);
}

function toJson({ file, snapshot: { captured, rows } }: StoredSnapshot) {
  return { file, captured, agents: rows.filter(isAgentRow).length, rows: rows.length };
}
