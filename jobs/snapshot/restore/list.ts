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
import { addTitles } from "./print.ts";
import type { Step } from "./step.ts";

const MAX_TITLE_CHARS = 60;

export async function listSnapshots(context: WorkContext, json = false): Promise<void> {
  const { settings, log } = context;
  const store = new SnapshotStore(settings.llmDir, { warn: log.warn, readOnly: true });
  const toEntry = (state: string, stored: StoredSnapshot) => {
    const agents = createSteps(stored.snapshot, settings.home).filter(({ row }) => isAgentRow(row));
    return { state, stored, agents };
  };
  const entries = [
    ...(await listPending(settings)).map((stored) => toEntry("pending", stored)),
    ...(store.main ? [toEntry("latest", store.main)] : []),
    ...store.history().map((stored) => toEntry("earlier", stored)),
  ];
  const steps = entries.flatMap(({ agents }) => agents);
  addTitles(steps, context);
  if (json) {
    const snapshots = entries.map(({ state, stored, agents }) => ({
      ...toJson(state, stored),
      sessions: agents.map(({ row: { slot, tool, was }, title }) => ({ slot, tool, title, was })),
    }));
    return printJson({ snapshots });
  }
  if (entries.length === 0) return print("There are no snapshots yet. `agentcron snapshot` takes one.");
  const describeAgent = ({ row: { tool, cwd, was }, title }: Step) => {
    const name = title ?? oneLine(context.redact(`${tool} in ${cwd}`));
    return `${clip(name, MAX_TITLE_CHARS)}${was ? ` (${was})` : ""}`;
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
    const inFile = chooseFile(file).sources.flatMap(splitByServer);
    records = records.filter((record) => inFile.some(({ id }) => id === record.id));
    if (records.length === 0) throw new Failure(`${file} is not pending. \`agentcron restore --list\` shows what is.`);
  }
  await settle(context, records);
  if (json) return printJson({ snapshots: records.map((record) => toJson("forgotten", record)) });
  if (records.length === 0) print("No snapshot is pending.");
  for (const record of records) print(`${context.dryRun ? "Would forget" : "Forgot"} ${describeSnapshot(record)}.`);
}

function toJson(state: string, { file, snapshot: { captured, rows } }: StoredSnapshot) {
  return { state, file, captured, agents: rows.filter(isAgentRow).length, rows: rows.length };
}
