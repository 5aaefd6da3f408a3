// Which rows to start. Where they go is decided in place.ts.

import path from "node:path";
import { AGENTS, agentOf, finalSessionId } from "../../../src/agents/registry.ts";
import { agentDir } from "../../../src/agents/sources.ts";
import { shortHash } from "../../../src/base/hash.ts";
import { expandHome } from "../../../src/base/paths.ts";
import { isDirectory, realPath } from "../../../src/os/files.ts";
import { currentSocket, socketHere } from "../../../src/tmux/sockets.ts";
import { captureOutside, captureServer, type Scene } from "../capture.ts";
import { isAgentRow, isSure, type Row, type Snapshot } from "../document.ts";
import { isGitView } from "../programs.ts";
import { parseCommand } from "./shell-line.ts";
import { type Step, startedMark } from "./step.ts";

export const NEEDS_TMUX = "tmux is not on PATH";
export const NEEDS_COMMANDS = "starts only with --commands";

export interface Choices {
  skip: readonly number[];
  commands?: boolean;
  continue?: boolean;
}

type Verdict = Pick<Step, "reason"> & Partial<Pick<Step, "keepsPane" | "unfinished">>;

export function createSteps({ rows, captured }: Snapshot, home: string): Step[] {
  return rows.map((row) => {
    const directory = expandHome(row.cwd, home);
    const origin = row.tmux ? [row.tmux.server, row.tmux.pane_id] : row.isOutside ? [row.cwd] : [captured, row.slot];
    return {
      row,
      key: shortHash(JSON.stringify([...origin, row.command])),
      socket: row.tmux ? socketHere(row.tmux.socket) : currentSocket(),
      directory: isDirectory(directory) ? realPath(directory) : undefined,
      ...followSession(row, home),
      action: "start",
      reason: "",
      keepsPane: true,
    };
  });
}

/** The conversation may have moved to a new id since the snapshot, or before it without an older release noticing. */
export function followSession(row: Row, home: string): Pick<Step, "source" | "sessionId" | "command"> {
  const command = parseCommand(row.command ?? "");
  const savedId = row.session_id ?? undefined;
  if (!isAgentRow(row)) return { sessionId: savedId, command };
  const source = { agent: row.tool, dir: agentDir(AGENTS[row.tool], Object.fromEntries(command.environment), home) };
  if (!savedId || !command.argv.some((word) => word.includes(savedId))) return { source, sessionId: savedId, command };
  const sessionId = finalSessionId(source, savedId);
  const argv = command.argv.map((word) => word.replace(savedId, sessionId));
  return { source, sessionId, command: { ...command, argv } };
}

/** Turns into a skip each step that should not start. */
export function decide(steps: Step[], scene: Scene, choices: Choices): void {
  const marks = new Set(scene.panes.map(({ mark }) => mark));
  const savedIds = new Set(steps.map(({ sessionId }) => sessionId).filter(Boolean));
  // Rows without a session id are matched to running panes by command and directory, each pane at most once.
  const running = scene.servers
    .flatMap((server) => captureServer(server, scene))
    .concat(captureOutside(scene).map(({ row }) => row))
    .filter((row) => !savedIds.has(row.session_id ?? undefined));
  const resumedBy = new Map<string, Step>();
  const fallbacks = new Set<string>();

  const alreadyRuns = ({ row, directory }: Step): Verdict | undefined => {
    const isLike = (other: Row) => other.tool === row.tool && (isAgentRow(row) || other.command === row.command);
    const position = running.findIndex((other) => isLike(other) && expandHome(other.cwd, scene.home) === directory);
    const [twin] = position < 0 ? [] : running.splice(position, 1);
    return twin && { reason: `already running ${twin.tmux ? `in ${twin.tmux.pane_id}` : "outside tmux"}` };
  };

  const isTaken = (step: Step, folder: string, sessionId: string): Verdict | undefined => {
    const rival = resumedBy.get(sessionId);
    if (rival) return { reason: `slot ${rival.row.slot} resumes the same session` };
    const dirs = [folder, ...scene.sources.map(({ dir }) => dir)].map(realPath);
    const holdings = scene.survey.holdings.filter(
      ({ client, sessionId: held }) => held === sessionId && dirs.includes(realPath(client.dir)),
    );
    // A daemon or a background process outlives its pane, and hands its session to the next client that asks for it.
    const holding = holdings.find(({ client: { launch } }) => launch.role !== "daemon" && launch.role !== "background");
    if (!holding) {
      resumedBy.set(sessionId, step);
      step.outlivedPane = holdings.length > 0;
      return undefined;
    }
    const { pane, process, launch } = holding.client;
    const where = pane ? pane.id : `process ${process.pid}`;
    const isGuess = holding.match === "guess" && launch.sessionId !== sessionId;
    if (isGuess) return { reason: `probably running in ${where}`, unfinished: true };
    return { reason: `already running in ${where}` };
  };

  const judge = (step: Step): Verdict | undefined => {
    const { row, source } = step;
    const plain = judgeRow(step, choices);
    if (plain) return plain;
    const isFallback = source && !row.session_id && (row.match ?? "none") === "none";
    const scope = `${row.tool} ${step.directory}`;
    if (isFallback && fallbacks.has(scope)) {
      return { reason: `only one ${row.tool} fallback starts in a directory`, keepsPane: true };
    }
    if (isFallback) fallbacks.add(scope);
    const live = source && step.sessionId ? isTaken(step, source.dir, step.sessionId) : alreadyRuns(step);
    if (live) return live;
    if (marks.has(startedMark(step.key))) return { reason: "already started by an earlier restore" };
    if (!isFallback) return undefined;
    const newest = agentOf(source).clients.newestSession?.(source.dir, step.directory ?? "");
    const clash = newest ? isTaken(step, source.dir, newest) : undefined;
    return clash && { reason: `its fallback would open the newest session: ${clash.reason}`, keepsPane: true };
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
  // Other programs save a git alias as a viewer if its first step is one, though a later step may push.
  const isUnprovenAlias =
    !row.tmux && path.basename(command.argv[0] ?? "") === "git" && !isGitView(command.argv.slice(1));
  if ((row.restore_default === false || isUnprovenAlias) && !choices.commands) {
    return { reason: NEEDS_COMMANDS, keepsPane: directory !== undefined };
  }
  if (directory) return undefined;
  return { reason: row.cwd ? `the directory ${row.cwd} does not exist` : "the row has no cwd", unfinished: true };
}

/** Sets `isTold` or `whyNotTold` on each starting step whose agent was working. */
export function decideContinuations(steps: Step[]): void {
  for (const step of steps) {
    const { row, action, sessionId, outlivedPane } = step;
    if (action !== "start" || row.was !== "working" || !isAgentRow(row)) continue;
    // A guess could be the session of the next pane, which was waiting for approval.
    if (!sessionId || !isSure(row)) step.whyNotTold = "not told to go on, since its session is a guess";
    else if (outlivedPane) step.whyNotTold = "it kept running in the background";
    else if (AGENTS[row.tool].clients.promptArguments) step.isTold = true;
    else step.whyNotTold = "tell it to go on yourself";
  }
}
