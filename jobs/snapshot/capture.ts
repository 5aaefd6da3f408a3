// Turns the panes, processes and agents of one moment into rows.

import path from "node:path";
import { flagName } from "../../src/agents/arguments.ts";
import type { Client, Holding } from "../../src/agents/client.ts";
import { agentOf } from "../../src/agents/registry.ts";
import { homeVariableValue } from "../../src/agents/sources.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { quoteCommand, quoteWord } from "../../src/base/quote.ts";
import type { Settings } from "../../src/context.ts";
import { Surveyor } from "../../src/live/surveyor.ts";
import { realPath, statIfPresent } from "../../src/os/files.ts";
import { identifyProgram, isInteractiveShell } from "../../src/os/processes/program.ts";
import type { ProcessTable } from "../../src/os/processes/table.ts";
import { correctFromShells, foregroundProgram } from "../../src/tmux/foreground.ts";
import type { Pane, Server } from "../../src/tmux/panes.ts";
import type { PanePlace, Row } from "./document.ts";
import { judgeProgram } from "./programs.ts";

type Content = Omit<Row, "slot" | "name" | "tmux" | "cwd"> & { cwd?: string };

/** The panes, processes and agents of one moment. Its `home` has links resolved, as a process's directory has. */
export type Scene = Awaited<ReturnType<typeof readScene>>;

/** Also corrects the directories of the servers' panes. */
export async function readScene(
  servers: readonly Server[],
  { sources, home }: Pick<Settings, "sources" | "home">,
  keepFlags: readonly string[] = [],
  surveyor = new Surveyor(sources),
) {
  const table = await surveyor.table();
  const panes = servers.flatMap((server) => server.panes);
  const [survey] = await Promise.all([surveyor.agents(servers), correctFromShells(panes, table)]);
  return { servers, panes, table, survey, sources, home: realPath(home), keepFlags };
}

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
        cwd: abbreviateHome(withoutDeletedMark(cwd), scene.home),
        ...rest,
        tmux: placeOf(pane, server),
      }),
    );
  });
}

export function agentsIn(pane: Pane, scene: Scene): Client[] {
  const inPane = scene.survey.clients.filter((client) => client.pane === pane);
  return withConversation(inPane, scene);
}

/** Root sees every user's processes, and macOS may hide a process's variables. */
export function isOurs({ isProven, details: { environment } }: Client, { home }: Scene): boolean {
  return environment.HOME ? realPath(environment.HOME) === home : isProven;
}

/** A row for each of this user's agents that has no pane, oldest first. */
export function captureOutside(scene: Scene): { pid: number; row: Row }[] {
  const paneless = scene.survey.clients.filter((client) => !client.pane && isOurs(client, scene));
  return withConversation(paneless, scene)
    .sort((a, b) => a.process.startMs - b.process.startMs || a.process.pid - b.process.pid)
    .map((client) => {
      const content = describeAgent(client, scene);
      const cwd = abbreviateHome(withoutDeletedMark(content.cwd ?? ""), scene.home);
      return { pid: client.process.pid, row: { slot: 0, name: path.basename(cwd), ...content, cwd } };
    });
}

/** The one in the foreground first. An agent that another agent started is that one's to start again. */
function withConversation(clients: Client[], { survey, table }: Scene): Client[] {
  const isNested = ({ process }: Client) =>
    table.lineage(process.parentPid).some((above) => clients.some((other) => other.process === above));
  const hasConversation = (client: Client) =>
    client.launch.role === "terminal" || (client.launch.role === "viewer" && shownBy(client, survey) !== undefined);
  return clients
    .filter((client) => hasConversation(client) && !isNested(client))
    .sort((a, b) => Number(b.process.foreground) - Number(a.process.foreground));
}

/** The session on a client's screen. */
export function shownBy(client: Client | undefined, { holdings }: Scene["survey"]): Holding | undefined {
  return holdings.find((holding) => holding.client === client && !holding.background);
}

function describeAgent(client: Client, { survey, home, keepFlags }: Scene): Content {
  const agent = agentOf(client);
  const { homeVariable, storeVariable, resumeCommand, clients } = agent;
  const holding = shownBy(client, survey);
  // Resuming a session with no transcript fails, and the fallback would open another pane's conversation.
  const sessionId = holding && !holding.empty ? holding.sessionId : null;
  const withoutSession = holding ? clients.freshCommand : clients.fallbackCommand;
  const argv = sessionId ? resumeCommand(sessionId, holding?.dir) : withoutSession;
  const kept = client.launch.flags.filter((flag) => keepFlags.includes(flagName(flag)));
  const dropped = new Set(client.launch.flags.filter((flag) => !kept.includes(flag)).map(flagName));
  // macOS may hide a process's variables, and then its pid file or transcript shows the folder.
  const { environment } = client.details;
  const isCertain = client.isProven || environment[homeVariable];
  const value = isCertain ? homeVariableValue(agent, client.dir, environment, home) : undefined;
  const variables = { [homeVariable]: value, ...(storeVariable && { [storeVariable]: environment[storeVariable] }) };
  const assignments = Object.entries(variables).map(([name, text]) => (text ? `${name}=${quoteWord(text)} ` : ""));
  return {
    tool: client.agent,
    command: assignments.join("") + quoteCommand([...argv, ...kept.flat()]),
    cwd: client.cwd,
    session_id: sessionId,
    note: holding ? `${holding.note}${holding.empty ? "; no conversation yet" : ""}` : clients.fallbackNote,
    match: holding?.match ?? "none",
    was: holding?.activity ?? (holding?.isBetweenTurns?.() ? "idle" : undefined),
    dropped_flags: dropped.size > 0 ? [...dropped] : undefined,
  };
}

function describeProgram(pane: Pane, table: ProcessTable): Content {
  const typed = foregroundProgram(pane.pid, table);
  const idle = { tool: "shell", command: null, session_id: null, note: "" };
  if (!typed || isInteractiveShell(typed.argv) || table.lineage(process.pid).includes(typed)) return idle;
  const rerun = judgeProgram(typed, table);
  // A rewritten title may hold arguments, and arguments secrets.
  if (!rerun) return { ...idle, note: `not captured: ${identifyProgram(typed).name.split(" ")[0]}` };
  const note = `${rerun.viewer ? "read-only" : "best-effort"}; re-runs command`;
  return { ...idle, tool: "command", command: quoteCommand(rerun.argv), note, restore_default: rerun.viewer };
}

function placeOf(pane: Pane, server: Server): PanePlace {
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
