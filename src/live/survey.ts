// Finds the running agents in the process table, and asks each vendor's folder what they hold.

import path from "node:path";
import type { Agent } from "../agents/agent.ts";
import type { Client, Holding, Launch, PaneView } from "../agents/client.ts";
import { AGENT_NAMES, agentOf } from "../agents/registry.ts";
import { agentDir } from "../agents/sources.ts";
import { groupBy } from "../base/group.ts";
import { realPath } from "../os/files.ts";
import { identifyProgram } from "../os/processes/program.ts";
import type { ProcessInfo, ProcessTable } from "../os/processes/table.ts";
import type { Source } from "../sessions/session.ts";
import { socketIn } from "../tmux/sockets.ts";

export interface Survey {
  /** Youngest first, from every folder: an agent may have been started with one that is no source. */
  clients: Client[];
  holdings: Holding[];
}

interface Sighting {
  agent: string;
  process: ProcessInfo;
  launch: Launch;
  /** Set if it has registered in a source. */
  dir?: string;
}

export async function surveyAgents(
  sources: readonly Source[],
  table: ProcessTable,
  panes: readonly PaneView[] = [],
): Promise<Survey> {
  const sightings = findSightings(sources, table);
  const allDetails = await table.backend.inspect([...sightings.keys()]);
  const panesByPid = new Map(panes.map((pane) => [pane.pid, pane]));
  const clients: Client[] = [];
  for (const [pid, { agent, process, launch, dir: registeredIn }] of sightings) {
    const details = allDetails.get(pid) ?? { environment: {}, openFiles: [] };
    const { environment, cwd } = details;
    const listedPane = table.lineage(pid).flatMap((above) => panesByPid.get(above.pid) ?? [])[0];
    // With no environment to read it is another user's, unless it runs in one of our panes.
    const ours = listedPane && sources.find((source) => source.agent === agent)?.dir;
    const dir = registeredIn ?? folderIn(environment, agentOf({ agent }), cwd) ?? ours;
    if (!dir) continue;
    // The daemon stays below the pane of the client that started it, and keeps that pane's variables.
    const pane = launch.role === "daemon" ? undefined : (listedPane ?? paneIn(environment));
    const worksIn = cwd && launch.directory ? realPath(path.resolve(cwd, launch.directory)) : cwd;
    clients.push({ agent, process, details, launch, dir, cwd: worksIn, pane });
  }
  clients.sort((a, b) => b.process.startMs - a.process.startMs || b.process.pid - a.process.pid);

  const byFolder = groupBy(clients, ({ agent, dir }) => `${agent} ${realPath(dir)}`);
  const holdings = [...byFolder.values()].flatMap((sharing) => {
    const [first] = sharing as [Client];
    return agentOf(first).clients.identify(realPath(first.dir), sharing, table);
  });
  return { clients, holdings };
}

export function recogniseAgent(argv: readonly string[]): { agent: string; launch: Launch } | undefined {
  const program = identifyProgram(argv);
  for (const agent of AGENT_NAMES) {
    const launch = agentOf({ agent }).clients.recognise(program);
    if (launch) return { agent, launch };
  }
  return undefined;
}

function findSightings(sources: readonly Source[], table: ProcessTable): Map<number, Sighting> {
  const sightings = new Map<number, Sighting>();
  for (const process of table.all) {
    const recognised = recogniseAgent(process.argv);
    if (recognised && recognised.launch.role !== "tool") sightings.set(process.pid, { ...recognised, process });
  }
  for (const { agent, dir } of sources) {
    for (const { pid, role } of agentOf({ agent }).clients.registered(dir, table)) {
      const process = table.get(pid);
      if (process) sightings.set(pid, { agent, process, launch: { role, flags: [] }, ...sightings.get(pid), dir });
    }
  }
  // A launcher script and the program that it starts are one client.
  for (const { agent, process, launch } of [...sightings.values()]) {
    const parent = sightings.get(process.parentPid);
    if (parent?.agent !== agent || parent.launch.role !== launch.role) continue;
    // Of a script and its subshell, which look the same, the script is the client.
    const isSubshell = process.argv.join("\0") === parent.process.argv.join("\0");
    if (isSubshell) sightings.delete(process.pid);
    else if (identifyProgram(parent.process.argv).script && !parent.dir) sightings.delete(process.parentPid);
  }
  return sightings;
}

function folderIn(environment: Record<string, string>, agent: Agent, cwd = "/"): string | undefined {
  const isKnown = environment.HOME || environment[agent.homeVariable];
  return isKnown ? agentDir(agent, environment, environment.HOME ?? "/", cwd) : undefined;
}

function paneIn({ TMUX_PANE: id, TMUX: server }: Record<string, string>): Client["pane"] {
  return id ? { id, socket: socketIn(server) } : undefined;
}
