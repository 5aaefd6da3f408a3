// Which process holds which session, and what it is doing.

import fs from "node:fs";
import path from "node:path";
import type { Holding } from "../agents/client.ts";
import { AGENTS, agentOf } from "../agents/registry.ts";
import { ifReadable } from "../base/errors.ts";
import { getOrMake } from "../base/group.ts";
import { peekStats, realPath } from "../os/files.ts";
import { readProcessTable } from "../os/processes/table.ts";
import type { Source } from "../sessions/session.ts";
import type { Server } from "../tmux/panes.ts";
import { currentSocket, knownSockets } from "../tmux/sockets.ts";
import { recogniseAgent, surveyAgents } from "./survey.ts";
import { Surveyor } from "./surveyor.ts";

/** Its `match` says how sure it is that this very process shows this session, and its `note` gives the evidence. */
export interface LiveSession extends Omit<Holding, "client"> {
  agent: string;
  pid: number;
  /** When that process started. */
  startMs: number;
  /** The folder of its sessions and settings. */
  dir: string;
  cwd?: string;
  pane?: { id: string; socket?: string };
  /** Run by a script or an editor. */
  headless: boolean;
  /** Certainly held, whatever `match` says, though no client is known to show it: a worker, or a daemon's thread. */
  background: boolean;
  /**
   * Held by a daemon whose terminal clients have all left or are known to show other sessions. A turn in progress
   * runs on to its end, and the session then stays loaded for a while.
   */
  abandoned: boolean;
  /** Held by a daemon or a background process, which hands the session to a new client instead of running beside it. */
  isShared: boolean;
}

/** The process that holds each live session, by session id. */
export interface LiveSessions extends ReadonlyMap<string, LiveSession> {
  /** Set if a sandbox may hide the process that holds a session. */
  mayBeHidden?(sessionId: string): boolean;
}

type Holders = LiveSessions & { servers: readonly Server[] };

/** All the jobs of one tick share a surveyor, so the holders are found once for them all. */
const answers = new WeakMap<Surveyor, Promise<Holders>>();

/**
 * The sessions of these sources that a live process holds. Call this before reading a transcript, so that a client
 * found gone has written all that it ever will. Works without tmux.
 */
export function findLiveSessions(sources: readonly Source[], surveyor = new Surveyor(sources)): Promise<Holders> {
  return getOrMake(answers, surveyor, readHolders);
}

async function readHolders(surveyor: Surveyor): Promise<Holders> {
  const { sources } = surveyor;
  const { live, servers } = await surveySessions(surveyor);
  const bySession = new Map<string, LiveSession>();
  for (const entry of live) {
    const first = bySession.get(entry.sessionId);
    // Which client shows it may be a guess while it is certain that the daemon holds it.
    bySession.set(entry.sessionId, first ? { ...first, background: first.background || entry.background } : entry);
  }
  const table = await surveyor.table();
  const hidden = new Set(sources.flatMap((source) => agentOf(source).clients.outOfSight?.(source.dir, table) ?? []));
  const isSandboxed = runsInSandbox();
  return Object.assign(bySession, { servers, mayBeHidden: (id: string) => isSandboxed || hidden.has(id) });
}

/** Agents call us from their sandboxes. On Linux those have their own processes, of which the sandbox is the first. */
function runsInSandbox(): boolean {
  const [first = ""] = ifReadable(() => fs.readFileSync("/proc/1/cmdline", "utf8").split("\0")) ?? [];
  return Object.values(AGENTS).some(({ clients }) => clients.sandboxProgram === path.basename(first));
}

/** The session that a pane such as `%3` shows, on the server that a plain `tmux` would reach. */
export async function sessionInPane(sources: readonly Source[], paneId: string): Promise<LiveSession | undefined> {
  const isOnServer = (socket?: string) => !socket || realPath(socket) === currentSocket();
  const { live } = await surveySessions(new Surveyor(sources));
  const inPane = live.filter(({ pane }) => pane?.id === paneId && isOnServer(pane.socket));
  return inPane.find(({ headless }) => !headless) ?? inPane[0];
}

/** The session of the nearest agent above this process, unless that could only be guessed. */
export async function sessionOfAncestor(sources: readonly Source[]): Promise<string | undefined> {
  const table = await readProcessTable();
  const { holdings } = await surveyAgents(sources, table);
  for (const above of table.lineage(process.ppid)) {
    const held = holdings.find(({ client, background }) => client.process === above && !background);
    if (held) return held.match === "exact" ? held.sessionId : undefined;
    // A daemon serves every pane, whichever client it happens to lie below.
    if (recogniseAgent(above)?.launch.role === "daemon") return undefined;
  }
  return undefined;
}

/** Those that a pane shows come first, and those that no client shows last. */
async function surveySessions(surveyor: Surveyor): Promise<{ live: LiveSession[]; servers: Server[] }> {
  const dirs = new Set(surveyor.sources.map(({ dir }) => realPath(dir)));
  const servers = await findServers(surveyor, dirs);
  const { clients, holdings } = await surveyor.agents(servers);
  const shown = holdings
    .filter(({ background }) => !background)
    .sort((a, b) => Number(!a.client.pane) - Number(!b.client.pane));
  const known = new Set(shown.filter(({ match }) => match !== "guess").map(({ client }) => client));
  const unknownTerminals = clients.filter((client) => client.launch.role === "terminal" && !known.has(client));
  const live = [...shown, ...holdings.filter(({ background }) => background)].flatMap((holding) => {
    const { client, background = false, ...evidence } = holding;
    if (!dirs.has(client.realDir)) return [];
    const { agent, launch, pane } = client;
    const mayBeShown = unknownTerminals.some(({ realDir }) => realDir === client.realDir);
    return {
      ...evidence,
      agent,
      pid: client.process.pid,
      startMs: client.process.startMs,
      dir: client.dir,
      cwd: launch.role === "daemon" ? undefined : client.cwd,
      pane: pane && !background ? { id: pane.id, socket: pane.socket } : undefined,
      headless: launch.role === "headless",
      background,
      abandoned: launch.role === "daemon" && !mayBeShown,
      isShared: launch.role === "daemon" || launch.role === "background",
    };
  });
  return { live, servers };
}

/** Some clients show their session and activity only in their pane's title, on whichever tmux server they run in. */
async function findServers(surveyor: Surveyor, dirs: ReadonlySet<string>): Promise<Server[]> {
  const list = async (sockets: string[]) => {
    const present = sockets.filter((socket) => peekStats(socket));
    return (await surveyor.servers(present, { timeoutMs: 5000 })).servers;
  };
  const known = knownSockets();
  const servers = await list(known);
  const { clients } = await surveyor.agents(servers);
  const sockets = clients.flatMap(({ realDir, pane }) => (pane?.socket && dirs.has(realDir) ? pane.socket : []));
  const others = await list(knownSockets(sockets).filter((socket) => !known.includes(socket)));
  return others.length > 0 ? [...servers, ...others] : servers;
}
