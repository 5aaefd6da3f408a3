import path from "node:path";
import { EXIT, UsageError } from "../../../src/base/errors.ts";
import { abbreviateHome, expandHome } from "../../../src/base/paths.ts";
import { quoteWord } from "../../../src/base/quote.ts";
import type { CommandContext, CommandHost } from "../../../src/job.ts";
import { defaultSocket } from "../../../src/tmux/sockets.ts";
import type { Snapshot } from "../document.ts";
import { describeSnapshot } from "../pending.ts";
import { formatRowTable } from "../row-table.ts";
import { fingerprint, mainFile, type StoredSnapshot } from "../store.ts";
import {
  type Choice,
  chooseFile,
  choosePending,
  findRestored,
  listPending,
  settle,
  withRestoreLock,
} from "./choose.ts";
import { NEEDS_COMMANDS } from "./decide.ts";
import { forgetSnapshots, listSnapshots } from "./list.ts";
import { summarise } from "./report.ts";
import { restoreSnapshot } from "./run.ts";
import type { Step } from "./step.ts";

export interface RestoreFlags {
  file?: string;
  go?: boolean;
  skip?: string[];
  commands?: boolean;
  list?: boolean;
  forget?: boolean;
  json?: boolean;
}

export async function restoreCommand(context: CommandContext, flags: RestoreFlags, host: CommandHost): Promise<void> {
  const { settings } = context;
  const modes = (["go", "list", "forget"] as const).filter((mode) => flags[mode]);
  if (modes.length > 1) throw new UsageError(`--${modes[0]} and --${modes[1]} cannot be used together.`);
  const file = flags.file === undefined ? undefined : path.resolve(expandHome(flags.file, settings.home));
  if (flags.list) return listSnapshots(context, { ...flags, host });
  if (flags.forget) return forgetSnapshots(context, file, { ...flags, host });

  await withRestoreLock(context, async () => {
    const pending = await listPending(context);
    const choice = file
      ? chooseFile(file, "`agentcron restore --list` shows those there are.")
      : (choosePending(pending) ?? chooseFile(mainFile(settings.llmDir), "`agentcron snapshot` takes one."));
    const skip = parseSlots(flags.skip ?? [], choice.snapshot);
    const steps = await restoreSnapshot(context, choice.snapshot, { skip, commands: flags.commands ?? false });
    const settled = await settle(context, findRestored(pending, steps));
    // A pending snapshot's file is gone once it is restored, so name the one that holds it now.
    const sources = choice.sources.map((source) => settled.find((record) => isSame(record, source)) ?? source);
    (flags.json ? printJson : printTable)(steps, { ...choice, sources }, { context, host });
    if (!context.dryRun && steps.some(({ unfinished }) => unfinished)) process.exitCode = EXIT.failed;
  });
}

function isSame({ snapshot: one }: StoredSnapshot, { snapshot: other }: StoredSnapshot): boolean {
  return fingerprint(one) === fingerprint(other);
}

function parseSlots(values: string[], { rows }: Snapshot): number[] {
  return values
    .flatMap((value) => value.split(","))
    .map((word) => {
      const slot = /^\s*\d+\s*$/.test(word) ? Number(word) : Number.NaN;
      if (rows.some((row) => row.slot === slot)) return slot;
      throw new UsageError(`--skip ${word}: the snapshot has no such slot. \`agentcron restore\` shows them.`);
    });
}

interface Output {
  context: CommandContext;
  host: CommandHost;
}

function printJson(steps: Step[], { sources, older }: Choice, { context, host }: Output): void {
  const { redact } = context;
  const rows = steps.map(({ row, action, reason, status, paneId }) => ({
    slot: row.slot,
    action,
    reason: redact(reason),
    status,
    pane: paneId,
    tool: row.tool,
    command: row.command && redact(row.command),
    cwd: row.cwd,
    match: row.match,
  }));
  const filesOf = (stored: Choice["sources"]) => stored.map(({ file }) => file);
  host.print(JSON.stringify({ rows, files: filesOf(sources), older: filesOf(older) }, null, 2));
}

function printTable(steps: Step[], { sources, older }: Choice, { context, host }: Output): void {
  const { settings, dryRun } = context;
  const shorten = (file: string) => abbreviateHome(file, settings.home);
  for (const source of sources) host.print(`${describeSnapshot(source)} (${shorten(source.file)})`);
  const header = ["SLOT", "ACTION", "PANE", "DIRECTORY", "COMMAND", "REASON"];
  host.print(`\n${formatRowTable([header, ...steps.map(toCells)], context.redact)}\n`);
  const hasWork = steps.some(({ action, pane, keepsPane }) => action === "start" || (keepsPane && !pane));
  host.print(`${summarise(steps, dryRun)}.${dryRun && hasWork ? " Nothing was changed: add --go to restore." : ""}`);
  // The job soon replaces the main file with one that lacks these commands, so a bare `restore` would not find them.
  const waiting = dryRun ? [] : steps.filter(({ reason }) => reason === NEEDS_COMMANDS);
  for (const { file, snapshot } of sources) {
    const isFromIt = ({ row }: Step) => snapshot.rows.some(({ tmux }) => tmux?.server === row.tmux?.server);
    if (waiting.some(isFromIt))
      host.print(`Start the commands with: agentcron restore ${quoteWord(file)} --go --commands`);
  }
  if (!dryRun && !process.env.TMUX) {
    for (const socket of new Set(steps.filter(({ paneId }) => paneId).map((step) => step.socket))) {
      host.print(`Attach with: tmux ${socket === defaultSocket() ? "" : `-S ${quoteWord(socket)} `}attach`);
    }
  }
  for (const record of older) {
    host.print(`Also pending: ${describeSnapshot(record)}. See \`agentcron restore ${shorten(record.file)}\`.`);
  }
}

function toCells({ row, action, reason, status, place }: Step): string[] {
  const doubt = action === "skip" ? "" : row.match === "guess" ? " (GUESS)" : row.match === "none" ? " (FALLBACK)" : "";
  const outcome = status === "failed" ? "FAILED" : action;
  return [String(row.slot), outcome, place ?? "-", row.cwd, row.command ?? "-", `${reason}${doubt}`];
}
