// Which rows to start. Where they go is decided in place.ts.

import path from "node:path";
import type { AgentName } from "../../../src/agents/registry.ts";
import { AGENTS } from "../../../src/agents/registry.ts";
import { agentDir } from "../../../src/agents/sources.ts";
import { ifReadable } from "../../../src/base/errors.ts";
import { shortHash } from "../../../src/base/hash.ts";
import { expandHome } from "../../../src/base/paths.ts";
import type { Settings } from "../../../src/job.ts";
import { realPath, statIfPresent } from "../../../src/os/files.ts";
import type { Server } from "../../../src/tmux/panes.ts";
import { currentSocket, socketHere } from "../../../src/tmux/sockets.ts";
import { captureServer, type Scene } from "../capture.ts";
import { isAgentRow, type Row, type Snapshot } from "../document.ts";
import { isGitView } from "../programs.ts";
import { parseCommand } from "./line.ts";
import { type Step, startedMark } from "./step.ts";

export const NEEDS_COMMANDS = "starts only with --commands";

export interface Choices {
  skip: readonly number[];
  commands: boolean;
}

type Verdict = Pick<Step, "reason"> & Partial<Pick<Step, "keepsPane" | "unfinished">>;

export function createSteps({ rows, captured }: Snapshot, home: string): Step[] {
  return rows.map((row) => {
    const directory = expandHome(row.cwd, home);
    const exists = path.isAbsolute(directory) && ifReadable(() => statIfPresent(directory))?.isDirectory();
    const origin = row.tmux ? [row.tmux.server, row.tmux.pane_id] : [captured, row.slot];
    return {
      row,
      key: shortHash(JSON.stringify([...origin, row.command])),
      socket: row.tmux ? socketHere(row.tmux.socket) : currentSocket(),
      directory: exists ? realPath(directory) : undefined,
      command: parseCommand(row.command ?? ""),
      action: "start",
      reason: "",
      keepsPane: true,
    };
  });
}

/** Turns into a skip each step that should not start. */
export function decide(steps: Step[], now: { servers: Server[]; scene: Scene; settings: Settings }, choices: Choices) {
  const { servers, scene, settings } = now;
  const marks = new Set(servers.flatMap(({ panes }) => panes.map(({ mark }) => mark)));
  const savedIds = new Set(steps.map(({ row }) => row.session_id).filter(Boolean));
  // A row with no session can only be known by its like. Each of these stands for one such row.
  const running = servers
    .flatMap((server) => captureServer(server, scene))
    .filter((row) => !savedIds.has(row.session_id));
  const resumedBy = new Map<string, Step>();
  const fallbacks = new Set<string>();

  const alreadyRuns = ({ row, directory }: Step): Verdict | undefined => {
    const isLike = (other: Row) => other.tool === row.tool && (isAgentRow(row) || other.command === row.command);
    const position = running.findIndex(
      (other) => isLike(other) && expandHome(other.cwd, realPath(scene.home)) === directory,
    );
    return position < 0 ? undefined : { reason: `already running in ${running.splice(position, 1)[0]?.tmux?.pane_id}` };
  };

  const isTaken = (step: Step, agent: AgentName, sessionId: string): Verdict | undefined => {
    const rival = resumedBy.get(sessionId);
    if (rival) return { reason: `slot ${rival.row.slot} resumes the same session` };
    const dirs = [folderOf(step, agent, settings), ...settings.sources.map(({ dir }) => dir)].map(realPath);
    // A daemon keeps a thread for a while after its client has gone, and hands it to the next.
    const holding = scene.survey.holdings.find(
      ({ client, sessionId: held }) =>
        held === sessionId && client.launch.role !== "daemon" && dirs.includes(realPath(client.dir)),
    );
    if (!holding) {
      resumedBy.set(sessionId, step);
      return undefined;
    }
    const { pane, process, launch } = holding.client;
    const where = pane ? pane.id : `process ${process.pid}`;
    const isGuess = holding.match === "guess" && launch.sessionId !== sessionId;
    return isGuess
      ? { reason: `probably running in ${where}`, unfinished: true }
      : { reason: `already running in ${where}` };
  };

  const judgeFallback = (step: Step, agent: AgentName): Verdict | undefined => {
    const newest = AGENTS[agent].clients.newestSession(folderOf(step, agent, settings), step.directory ?? "");
    const clash = newest && isTaken(step, agent, newest);
    return clash
      ? { reason: `its fallback would open the newest session: ${clash.reason}`, keepsPane: true }
      : undefined;
  };

  const judge = (step: Step): Verdict | undefined => {
    const { row } = step;
    const plain = judgeRow(step, choices);
    if (plain) return plain;
    const isFallback = isAgentRow(row) && !row.session_id && (row.match ?? "none") === "none";
    const scope = `${row.tool} ${step.directory}`;
    if (isFallback && fallbacks.has(scope)) {
      return { reason: `only one ${row.tool} fallback starts in a directory`, keepsPane: true };
    }
    if (isFallback) fallbacks.add(scope);
    const live = isAgentRow(row) && row.session_id ? isTaken(step, row.tool, row.session_id) : alreadyRuns(step);
    if (live) return live;
    if (marks.has(startedMark(step.key))) return { reason: "already started by an earlier restore" };
    return isFallback ? judgeFallback(step, row.tool) : undefined;
  };

  // Rows that name their session come first, so that a fallback cannot take it from them.
  for (const step of steps.toSorted((a, b) => Number(!a.row.session_id) - Number(!b.row.session_id))) {
    const verdict = judge(step);
    if (verdict) Object.assign(step, { action: "skip", keepsPane: false, ...verdict });
  }
}

/** What the row and the flags settle by themselves. */
function judgeRow({ row, command, directory }: Step, choices: Choices): Verdict | undefined {
  if (choices.skip.includes(row.slot)) return { reason: "left out by --skip" };
  if (row.tool === "shell") return { reason: row.note || "idle shell", keepsPane: directory !== undefined };
  if (command.argv.length === 0) return { reason: "the row has no command", unfinished: true };
  // Another program may have taken an alias for a viewer because its first step was one.
  const isUnprovenAlias =
    !row.tmux && path.basename(command.argv[0] ?? "") === "git" && !isGitView(command.argv.slice(1));
  if ((row.restore_default === false || isUnprovenAlias) && !choices.commands) {
    return { reason: NEEDS_COMMANDS, keepsPane: directory !== undefined };
  }
  if (directory) return undefined;
  return { reason: row.cwd ? `the directory ${row.cwd} does not exist` : "the row has no cwd", unfinished: true };
}

function folderOf({ command }: Step, agent: AgentName, { home }: Settings): string {
  return agentDir(AGENTS[agent], Object.fromEntries(command.environment), home);
}
