// Turns panes into rows.

import path from "node:path";
import { flagName } from "../../src/agents/arguments.ts";
import type { Client } from "../../src/agents/client.ts";
import { agentOf } from "../../src/agents/registry.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { quoteCommand, quoteWord } from "../../src/base/quote.ts";
import type { Survey } from "../../src/live/survey.ts";
import { realPath, statIfPresent } from "../../src/os/files.ts";
import { identifyProgram, isInteractiveShell } from "../../src/os/processes/program.ts";
import type { ProcessTable } from "../../src/os/processes/table.ts";
import { foregroundProgram } from "../../src/tmux/foreground.ts";
import type { Pane, Server } from "../../src/tmux/panes.ts";
import type { Place, Row } from "./document.ts";
import { judgeProgram } from "./programs.ts";

export interface Scene {
  table: ProcessTable;
  survey: Survey;
  home: string;
  keepFlags: readonly string[];
}

type Content = Omit<Row, "slot" | "name" | "tmux" | "cwd"> & { cwd?: string };

/** A row for each pane, and one more for each further agent that is suspended in it. Slots are left at 0. */
export function captureServer(server: Server, scene: Scene): Row[] {
  return server.panes.flatMap((pane) => {
    const agents = agentsIn(pane, scene).map((client) => describeAgent(client, scene));
    return (agents.length > 0 ? agents : [describeProgram(pane, scene.table)]).map(
      ({ tool, command, cwd = pane.cwd, ...rest }): Row => ({
        slot: 0,
        name: pane.windowName,
        tool,
        command,
        cwd: abbreviateHome(withoutDeletedMark(cwd), realPath(scene.home)),
        ...rest,
        tmux: placeOf(pane, server),
      }),
    );
  });
}

/** The one in the foreground first. An agent that another agent started is that one's to start again. */
export function agentsIn(pane: Pane, { survey, table }: Pick<Scene, "survey" | "table">): Client[] {
  const clients = survey.clients.filter((client) => client.pane === pane);
  const isNested = ({ process }: Client) =>
    table.lineage(process.parentPid).some((above) => clients.some((other) => other.process === above));
  return clients
    .filter((client) => client.launch.role === "terminal" && !isNested(client))
    .sort((a, b) => Number(b.process.foreground) - Number(a.process.foreground));
}

function describeAgent(client: Client, { survey, home, keepFlags }: Scene): Content {
  const { homeVariable, homeFolder, resumeCommand, clients } = agentOf(client);
  const { freshCommand, fallbackCommand, fallbackNote } = clients;
  const holding = survey.holdings.find((candidate) => candidate.client === client && !candidate.background);
  // Resuming a session with no transcript fails, and the fallback would open another pane's conversation.
  const argv = !holding ? fallbackCommand : holding.empty ? freshCommand : resumeCommand(holding.sessionId);
  const kept = client.launch.flags.filter((flag) => keepFlags.includes(flagName(flag)));
  const dropped = new Set(client.launch.flags.filter((flag) => !kept.includes(flag)).map(flagName));
  const isMoved =
    client.details.environment[homeVariable] && realPath(client.dir) !== realPath(path.join(home, homeFolder));
  return {
    tool: client.agent,
    command: `${isMoved ? `${homeVariable}=${quoteWord(client.dir)} ` : ""}${quoteCommand([...argv, ...kept.flat()])}`,
    cwd: client.cwd,
    session_id: holding && !holding.empty ? holding.sessionId : null,
    note: holding ? `${holding.note}${holding.empty ? "; no conversation yet" : ""}` : fallbackNote,
    match: holding?.match ?? "none",
    dropped_flags: dropped.size > 0 ? [...dropped] : undefined,
  };
}

function describeProgram(pane: Pane, table: ProcessTable): Content {
  const typed = foregroundProgram(pane.pid, table);
  const idle = { tool: "shell", command: null, session_id: null, note: "" };
  if (!typed || isInteractiveShell(typed.argv) || table.lineage(process.pid).includes(typed)) return idle;
  const rerun = judgeProgram(typed, table);
  // A rewritten title may hold arguments, and arguments secrets.
  if (!rerun) return { ...idle, note: `not captured: ${identifyProgram(typed.argv).name.split(" ")[0]}` };
  return {
    tool: "command",
    command: quoteCommand(rerun.argv),
    session_id: null,
    note: `${rerun.viewer ? "read-only" : "best-effort"}; re-runs command`,
    restore_default: rerun.viewer,
  };
}

function placeOf(pane: Pane, server: Server): Place {
  return {
    socket: server.socket,
    server: server.id,
    session: pane.session,
    mirrors: pane.alsoIn.filter(({ grouped }) => grouped).map(({ session }) => session),
    window: pane.windowIndex,
    window_id: pane.windowId,
    window_active: pane.windowActive,
    auto_name: pane.autoNamed,
    layout: pane.layout,
    zoomed: pane.zoomed,
    pane: pane.index,
    pane_id: pane.id,
    active: pane.active,
  };
}

/** Linux adds this to the path of a directory that has been removed, and which may be made again. */
function withoutDeletedMark(cwd: string): string {
  return cwd.endsWith(" (deleted)") && !statIfPresent(cwd) ? cwd.replace(/ \(deleted\)$/, "") : cwd;
}
