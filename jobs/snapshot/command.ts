import path from "node:path";
import { Failure, UsageError } from "../../src/base/errors.ts";
import { abbreviateHome, expandHome } from "../../src/base/paths.ts";
import { print } from "../../src/cli/terminal.ts";
import type { CommandContext } from "../../src/job.ts";
import { mainFile } from "../../src/live/outside.ts";
import { realPath, statIfPresent, writePrivate } from "../../src/os/files.ts";
import { resourceLockFolder, withLock } from "../../src/os/lock.ts";
import { findTmux, MISSING_TMUX } from "../../src/tmux/command.ts";
import type { Pane } from "../../src/tmux/panes.ts";
import { knownSockets } from "../../src/tmux/sockets.ts";
import { type Row, renderSnapshot } from "./document.ts";
import type { CaptureOptions } from "./options.ts";
import { countRows } from "./pending.ts";
import { describeCaveats, describePlace, formatRowTable } from "./row-table.ts";
import { takeSnapshot } from "./take.ts";

export interface SnapshotFlags extends CaptureOptions {
  output?: string;
  tmuxSession?: string;
  attached?: boolean;
  json?: boolean;
}

export async function snapshotCommand(context: CommandContext, flags: SnapshotFlags): Promise<void> {
  const { settings, signal, dryRun, redact } = context;
  const main = mainFile(settings.llmDir);
  const file = realPath(path.resolve(expandHome(flags.output ?? main, settings.home)));
  const isExport = file !== realPath(main);
  const taken = await takeSnapshot(
    { ...context, dryRun: dryRun || isExport },
    { ...flags, occasion: "command", select: (rows, panes) => selectRows(rows, panes, flags) },
  );
  if (!taken?.snapshot.rows.length) {
    if (!findTmux()) throw new Failure(MISSING_TMUX);
    const sockets = knownSockets(flags.sockets).join(" or ");
    throw new Failure(`No tmux server is running on ${sockets}, and no agent outside tmux. There is nothing to save.`);
  }
  const { snapshot } = taken;
  if (flags.output === "-") return print(renderSnapshot(snapshot).trimEnd());
  if (isExport && !dryRun) {
    // Replacing /dev/stdout or /dev/null would take it from everyone else.
    if (statIfPresent(file)?.isFile() === false)
      throw new UsageError(`${flags.output} is not a file. For stdout use -.`);
    await withLock(resourceLockFolder(file), { signal }, () => writePrivate(file, renderSnapshot(snapshot)));
  }

  const shown = abbreviateHome(file, settings.home);
  const isWithheld = taken.outcome === "withheld" && !isExport;
  if (isWithheld) context.log.warn(`No agent is running, so ${shown} was kept: \`agentcron restore\` still needs it.`);
  if (flags.json) {
    const redacted = (row: Row) => ({ ...row, name: redact(row.name), command: row.command && redact(row.command) });
    return print(renderSnapshot({ ...snapshot, rows: snapshot.rows.map(redacted) }).trimEnd());
  }
  print(formatRowTable([["SLOT", "PANE", "DIRECTORY", "COMMAND", "NOTE"], ...snapshot.rows.map(toCells)], redact));
  if (!isWithheld) print(`\n${dryRun ? "Would save" : "Saved"} ${countRows(snapshot.rows)} to ${shown}`);
  if (snapshot.rows.some(({ match }) => match === "guess" || match === "none"))
    print("Check the GUESS and FALLBACK rows once they are restored: they may open another conversation.");
  if (snapshot.rows.some(({ dropped_flags }) => dropped_flags))
    print("To keep a dropped flag, list it in the snapshot job's keepFlags.");
}

function selectRows(rows: Row[], panes: Pane[], { tmuxSession, attached }: SnapshotFlags): Row[] {
  if (tmuxSession === undefined && !attached) return rows;
  const viewsOf = (pane: Pane) => [pane, ...pane.alsoIn];
  const isWanted = (view: { session: string; attached: boolean }) =>
    (tmuxSession === undefined || view.session === tmuxSession) && (!attached || view.attached);
  const wanted = new Set(panes.filter((pane) => viewsOf(pane).some(isWanted)).map(({ socket, id }) => socket + id));
  if (wanted.size > 0) return rows.filter(({ tmux }) => tmux && wanted.has(tmux.socket + tmux.pane_id));
  const names = new Set(panes.flatMap(viewsOf).map(({ session }) => session));
  const missing = `${attached ? "attached " : ""}tmux session${tmuxSession === undefined ? "" : ` named "${tmuxSession}"`}`;
  throw new UsageError(`There is no ${missing}. The sessions are: ${[...names].join(", ")}.`);
}

function toCells(row: Row): string[] {
  const place = row.tmux ? describePlace(row.tmux) : "outside";
  return [String(row.slot), place, row.cwd, row.command ?? "-", describeCaveats(row)];
}
