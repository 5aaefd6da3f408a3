// Finds the running agents in the process table, and asks each vendor's folder what they hold.

import path from "node:path";
import type { Agent } from "../agents/agent.ts";
import type { Client, Holding, Launch, PaneView } from "../agents/client.ts";
import { AGENT_NAMES, agentOf } from "../agents/registry.ts";
import { agentDir } from "../agents/sources.ts";
import { getOrMake, groupBy } from "../base/group.ts";
import { realPath } from "../os/files.ts";
import { identifyProgram, isInteractiveShell } from "../os/processes/program.ts";
import type { ProcessDetails, ProcessInfo, ProcessTable } from "../os/processes/table.ts";
import type { Source } from "../sessions/session.ts";
import { tryTmux } from "../tmux/command.ts";
import { socketIn } from "../tmux/sockets.ts";
import { withRestoredWait } from "./restored-wait.ts";

const FOOT_LINES = 6;

interface Sighting extends Pick<Client, "agent" | "process" | "launch"> {
  /** Set if a pid file, a lock or an open transcript shows its folder. */
  dir?: string;
}

type Sightings = Map<number, Sighting>;

/** The `clients` come youngest first, from every folder: an agent may have been started with one that is no source. */
export async function surveyAgents(sources: readonly Source[], table: ProcessTable, panes: readonly PaneView[] = []) {
  const sightings = findSightings(sources, table);
  const strangers = findStrangers(panes, sightings, table);
  const allDetails = await table.backend.inspect([...sightings.keys(), ...strangers.map(({ pid }) => pid)]);
  for (const process of [...[...sightings.values()].map(({ process }) => process), ...strangers]) {
    const seen = sightings.get(process.pid);
    const writer = seen?.dir ? undefined : recogniseWriter(process, allDetails);
    if (writer && (seen?.agent ?? writer.agent) === writer.agent) sightings.set(process.pid, writer);
  }
  mergeLaunchers(sightings);

  const panesByPid = new Map(panes.map((pane) => [pane.pid, pane]));
  const realDirs = new Map<string, string>();
  const clients: Client[] = [];
  for (const [pid, { agent, process, launch, dir: provenDir }] of sightings) {
    const details = allDetails.get(pid) ?? { environment: {}, openFiles: [], writtenFiles: [] };
    const { environment, cwd } = details;
    const listedPane = table.lineage(pid).flatMap((above) => panesByPid.get(above.pid) ?? [])[0];
    // With no environment to read it is another user's, unless it runs in one of our panes.
    const ours = listedPane && sources.find((source) => source.agent === agent)?.dir;
    const dir = provenDir ?? folderIn(environment, agentOf({ agent }), cwd) ?? ours;
    if (!dir) continue;
    // These stay below the pane of the client that started them, and keep that pane's variables.
    const hasNoPane = launch.role === "daemon" || launch.role === "background";
    const pane = hasNoPane ? undefined : (listedPane ?? unlistedPaneIn(environment, panes));
    const worksIn = cwd && launch.directory ? realPath(path.resolve(cwd, launch.directory)) : cwd;
    const realDir = getOrMake(realDirs, dir, realPath);
    clients.push({ agent, process, details, launch, dir, realDir, isProven: Boolean(provenDir), cwd: worksIn, pane });
  }
  clients.sort((a, b) => b.process.startMs - a.process.startMs || b.process.pid - a.process.pid);

  const byFolder = groupBy(clients, ({ agent, realDir }) => `${agent} ${realDir}`);
  const holdings = [...byFolder.values()].flatMap((sharing) => {
    const [first] = sharing as [Client];
    return agentOf(first).clients.identify(first.realDir, sharing, table);
  });
  return { clients, holdings: await Promise.all(holdings.map((one) => withApproval(one).then(withRestoredWait))) };
}

/** Some clients show a wait for approval only on their screen. */
async function withApproval(holding: Holding): Promise<Holding> {
  const { client, activity } = holding;
  const { approval } = agentOf(client).clients;
  if (!approval || client.launch.role !== "terminal" || activity === "idle") return holding;
  return approval.test(await readFoot(client.pane)) ? { ...holding, activity: "waiting" } : holding;
}

/** The last lines of a pane's screen. Empty if it cannot be read. */
export async function readFoot({ id = "", socket }: Partial<Client["pane"]> = {}, lines = FOOT_LINES): Promise<string> {
  const screen = await tryTmux(socket, 1000, [["capture-pane", "-p", "-t", id]]);
  return screen.trimEnd().split("\n").slice(-lines).join("\n");
}

/** By its name and arguments alone. */
export function recogniseAgent(process: ProcessInfo): { agent: string; launch: Launch } | undefined {
  // A kernel thread has no arguments.
  if (process.argv.length === 0) return undefined;
  const program = identifyProgram(process);
  for (const agent of AGENT_NAMES) {
    const launch = agentOf({ agent }).clients.recognise(program);
    if (launch) return { agent, launch };
  }
  return undefined;
}

/** What a process has registered in a source outranks what its command line says. */
function findSightings(sources: readonly Source[], table: ProcessTable): Sightings {
  const named = table.all.flatMap((process) => {
    const recognised = recogniseAgent(process);
    return recognised ? { ...recognised, process } : [];
  });
  const registered = sources.flatMap(({ agent, dir }) =>
    (agentOf({ agent }).clients.registered?.(dir, table) ?? []).map((found) => ({ ...found, agent, dir })),
  );
  const byPid: Sightings = new Map([...named, ...registered].map((sighting) => [sighting.process.pid, sighting]));
  return new Map([...byPid].filter(([, { launch }]) => launch.role !== "tool"));
}

/** The panes' foreground processes that may be agents under other names. What an agent itself runs is left out. */
function findStrangers(panes: readonly PaneView[], sightings: Sightings, table: ProcessTable): ProcessInfo[] {
  const isClient = (above: ProcessInfo) => sightings.has(above.pid) && !identifyProgram(above).script;
  return panes
    .flatMap((pane) => table.family(pane.pid))
    .filter(({ pid, argv, foreground }) => foreground && !isInteractiveShell(argv) && !sightings.has(pid))
    .filter(({ pid }) => !table.lineage(pid).some(isClient));
}

/** A file that is only read (`less`, a backup) or was inherited from the parent proves nothing. */
function recogniseWriter(process: ProcessInfo, details: ReadonlyMap<number, ProcessDetails>): Sighting | undefined {
  const inherited = details.get(process.parentPid)?.openFiles ?? [];
  const { writtenFiles = [], environment = {}, cwd } = details.get(process.pid) ?? {};
  const program = identifyProgram(process);
  for (const file of writtenFiles.filter((one) => !inherited.includes(one))) {
    for (const agent of AGENT_NAMES) {
      const found = agentOf({ agent }).clients.recogniseWriter?.(file, program);
      // The transcripts may lie behind a link, so a folder that the environment names is the better one.
      if (found) return { ...found, agent, process, dir: folderIn(environment, agentOf({ agent }), cwd) ?? found.dir };
    }
  }
  return undefined;
}

/** A launcher script and the program that it starts are one client. */
function mergeLaunchers(sightings: Sightings): void {
  for (const { agent, process, launch } of [...sightings.values()]) {
    const parent = sightings.get(process.parentPid);
    if (parent?.agent !== agent || parent.launch.role !== launch.role) continue;
    // Of a script and its subshell, which look the same, the script is the client.
    const isSubshell = process.argv.join("\0") === parent.process.argv.join("\0");
    if (isSubshell) sightings.delete(process.pid);
    else if (identifyProgram(parent.process).script && !parent.dir) sightings.delete(process.parentPid);
  }
}

function folderIn(environment: Record<string, string>, agent: Agent, cwd = "/"): string | undefined {
  const isKnown = environment.HOME || environment[agent.homeVariable];
  return isKnown ? agentDir(agent, environment, environment.HOME ?? "/", cwd) : undefined;
}

/** On a server whose panes are listed, the variables were only inherited, as by an editor that was started there. */
function unlistedPaneIn({ TMUX_PANE: id, TMUX }: Record<string, string>, listed: readonly PaneView[]): Client["pane"] {
  const socket = socketIn(TMUX);
  const server = socket && realPath(socket);
  return id && !listed.some((pane) => pane.socket === server) ? { id, socket } : undefined;
}
