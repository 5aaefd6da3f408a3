// What a restore reports: the plan, or what came of it.

import { ifReadable } from "../../../src/base/errors.ts";
import { abbreviateHome } from "../../../src/base/paths.ts";
import { quoteWord } from "../../../src/base/quote.ts";
import { fitsTerminal, wrapLine } from "../../../src/base/table.ts";
import { plural } from "../../../src/base/text.ts";
import { openCatalog } from "../../../src/catalog/catalog.ts";
import { print, printJson } from "../../../src/cli/terminal.ts";
import type { WorkContext } from "../../../src/context.ts";
import { realPath } from "../../../src/os/files.ts";
import { defaultSocket } from "../../../src/tmux/sockets.ts";
import { isAgentRow } from "../document.ts";
import { describeSnapshot } from "../pending.ts";
import { formatRowTable } from "../row-table.ts";
import type { Choice } from "./choose.ts";
import { NEEDS_COMMANDS, NEEDS_TMUX } from "./decide.ts";
import { typeCommand, typeWord } from "./shell-line.ts";
import { type Step, wasCutOff } from "./step.ts";

export function printStepsAsJson(steps: Step[], { sources, older }: Choice, context: WorkContext): void {
  const { redact } = context;
  const rows = steps.map((step) => ({
    slot: step.row.slot,
    action: step.action,
    reason: redact(explain(step, context.dryRun)),
    status: step.status,
    pane: step.paneId,
    tool: step.row.tool,
    command: step.row.command && redact(commandOf(step) ?? ""),
    cwd: step.row.cwd,
    match: step.row.match,
    title: step.title,
    was: step.row.was,
  }));
  const filesOf = (stored: Choice["sources"]) => stored.map(({ file }) => file);
  printJson({ rows, files: filesOf(sources), older: filesOf(older) });
}

export function printTable(steps: Step[], { sources, older }: Choice, context: WorkContext): void {
  const { settings, dryRun } = context;
  const shorten = (file: string) => abbreviateHome(file, settings.home);
  const printWrapped = (text: string) => print(wrapLine(text).join("\n"));
  for (const source of sources) printWrapped(`${describeSnapshot(source)} (${shorten(source.file)})`);
  print(`\n${formatRowTable(toTable(steps, dryRun), context.redact)}\n`);
  for (const { row, action, sessionId, fromArchive, title } of dryRun ? steps : []) {
    if (action === "start" && sessionId && !fromArchive && title === undefined)
      printWrapped(`Slot ${row.slot} may not resume: its transcript was not found, and the archive has no copy.`);
  }
  const byHand = steps.filter(({ reason }) => reason === NEEDS_TMUX);
  if (byHand.length > 0) {
    print("Run each of these in a terminal of its own:");
    for (const { directory = "", command } of byHand)
      print(context.redact(`  cd ${typeWord(directory)} && ${typeCommand(command)}`));
    return;
  }
  const hasWork = steps.some(({ action, pane, keepsPane }) => action === "start" || (keepsPane && !pane));
  printWrapped(`${summarise(steps, dryRun)}.${dryRun && hasWork ? " Nothing was changed: add --go to restore." : ""}`);
  const canContinue = (step: Step) => wasCutOff(step, "working") && !step.isTold && !step.whyNotTold;
  if (dryRun && steps.some(canContinue)) print("Add --continue too, to tell those that were working to go on.");
  // The job soon replaces the main file with one that lacks these commands, so a bare `restore` would not find them.
  const waiting = dryRun ? [] : steps.filter(({ reason }) => reason === NEEDS_COMMANDS);
  for (const { file, snapshot } of sources) {
    const isFromIt = ({ row }: Step) => snapshot.rows.some(({ tmux }) => tmux?.server === row.tmux?.server);
    if (waiting.some(isFromIt)) print(`Start the commands with: agentcron restore ${quoteWord(file)} --go --commands`);
  }
  if (!dryRun && !process.env.TMUX) {
    for (const socket of new Set(steps.filter(({ paneId }) => paneId).map((step) => step.socket))) {
      print(`Attach with: tmux ${socket === defaultSocket() ? "" : `-S ${quoteWord(socket)} `}attach`);
    }
  }
  for (const record of older) {
    print(`Also pending: ${describeSnapshot(record)}. See \`agentcron restore ${shorten(record.file)}\`.`);
  }
}

function toTable(steps: Step[], dryRun: boolean, isNarrow = false): string[][] {
  const lines = steps.map((step) => {
    const { row, title, place = "-" } = step;
    const command = commandOf(step);
    const what = isNarrow ? [title ?? command ?? row.cwd] : [row.cwd, command ?? "-", title ?? "-"];
    return [String(row.slot), place, ...what, row.was ?? "-", describeResult(step, dryRun)];
  });
  const heading = ["SLOT", "PANE", ...(isNarrow ? ["WHAT"] : ["DIRECTORY", "COMMAND", "TITLE"]), "WAS", "RESULT"];
  const table = [heading, ...lines];
  // Titles and results then get the room of the directories and commands.
  return isNarrow || fitsTerminal(table) ? table : toTable(steps, dryRun, true);
}

function describeResult(step: Step, dryRun: boolean): string {
  const { row, action, status } = step;
  if (action === "skip") return `skip: ${step.reason}`;
  const doubt = row.match === "guess" ? " (GUESS)" : row.match === "none" ? " (FALLBACK)" : "";
  return `${status === "failed" ? "FAILED: " : dryRun ? "start " : ""}${explain(step, dryRun)}${doubt}`;
}

function explain({ reason: outcome, fromArchive, status, isTold, whyNotTold }: Step, dryRun: boolean): string {
  const reason = fromArchive ? `${outcome}, from the archive` : outcome;
  const remark = isTold ? `${dryRun ? "tell it" : "told"} to go on` : whyNotTold;
  return remark && status !== "failed" ? `${reason}; ${remark}` : reason;
}

/** As it was saved, but for the session that the conversation has moved to. */
function commandOf({ row: { command, session_id: savedId }, sessionId }: Step): string | null {
  return command && savedId && sessionId ? command.replaceAll(savedId, sessionId) : command;
}

/** Sets `title` where a transcript can be read. Storing titles instead would make the snapshot job read transcripts. */
export function addTitles(steps: readonly Step[], { settings, redact }: WorkContext): void {
  const folders = steps.flatMap(({ source }) => source ?? []);
  const sources = [...new Map([...folders, ...settings.sources].map((one) => [realPath(one.dir), one])).values()];
  const catalog = openCatalog({ settings: { ...settings, sources }, redact }, true);
  for (const step of steps) {
    const ref = step.sessionId && ifReadable(() => catalog.byId(step.sessionId));
    if (ref) step.title = ifReadable(() => catalog.describe(ref).title);
  }
}

/** Only counts and slots, and no title or command, so that it is fit for a log or a notification. */
export function summarise(steps: Step[], dryRun: boolean): string {
  const started = steps.filter(({ action, status }) => action === "start" && status !== "failed");
  const agents = started.filter(({ row }) => isAgentRow(row)).length;
  const commands = started.length > agents ? ` and ${plural(started.length - agents, "command")}` : "";
  const name = (some: Step[], words: string) => {
    const slots = some.map(({ row }) => row.slot).join(", ");
    return slots && `; ${some.length > 1 ? "slots" : "slot"} ${slots} ${words}`;
  };
  const stuck = steps.filter(({ status }) => status === "dialog");
  const missed = steps.filter(({ unfinished }) => unfinished);
  const told = started.filter(({ isTold }) => isTold);
  const untold = started.filter(({ status, outlivedPane, isTold }) => status !== "dialog" && !outlivedPane && !isTold);
  const cutOff = (activity: string) => untold.filter(({ row }) => row.was === activity);
  const remarks = [
    name(told, dryRun ? "to be told to go on" : "told to go on"),
    name(cutOff("working"), "cut off while working"),
    name(cutOff("waiting"), "cut off while waiting for you"),
    name(stuck, "waiting at a dialog"),
    name(missed, dryRun ? "cannot be restored" : "not restored"),
  ];
  return `${dryRun ? "Would start" : "Started"} ${plural(agents, "agent")}${commands}${remarks.join("")}`;
}
