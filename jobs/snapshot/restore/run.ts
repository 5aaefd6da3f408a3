// Plans a restore and, unless it is a dry run, carries it out.

import { agentOf } from "../../../src/agents/registry.ts";
import { archiveDirOf } from "../../../src/archive/location.ts";
import { putBack } from "../../../src/archive/put-back.ts";
import { findArchived } from "../../../src/archive/record.ts";
import { describeError, describeOrRethrow, Failure, ifReadable, isExpected } from "../../../src/base/errors.ts";
import type { Settings, WorkContext } from "../../../src/context.ts";
import { markAsWaiting } from "../../../src/live/restored-wait.ts";
import { findTmux, MISSING_TMUX, runForEach } from "../../../src/tmux/command.ts";
import { findIdlePanes, findOwnPane } from "../../../src/tmux/foreground.ts";
import type { Pane } from "../../../src/tmux/panes.ts";
import { listServers } from "../../../src/tmux/servers.ts";
import { knownSockets } from "../../../src/tmux/sockets.ts";
import { agentsIn, readScene, type Scene } from "../capture.ts";
import type { Snapshot } from "../document.ts";
import { describePlace } from "../row-table.ts";
import { buildPanes, type Site, unwantedVariables } from "./build.ts";
import { type Choices, createSteps, decide, decideContinuations, followSession, NEEDS_TMUX } from "./decide.ts";
import { placeSteps } from "./place.ts";
import { deferTyping, type Typing, typeLines } from "./send-lines.ts";
import { commandToType, typeCommand } from "./shell-line.ts";
import { fail, isUnderWay, markAsUnstarted, type Step, startedMark, wasCutOff } from "./step.ts";
import { verifySteps } from "./verify.ts";

/** What is to be done on one socket. */
type Plan = Awaited<ReturnType<typeof planSocket>>;

export async function restoreSnapshot(context: WorkContext, snapshot: Snapshot, choices: Choices): Promise<Step[]> {
  const { settings, signal, log } = context;
  const hasTmux = findTmux() !== undefined;
  if (!hasTmux && !snapshot.rows.some(({ isOutside }) => isOutside)) throw new Failure(MISSING_TMUX);
  const steps = createSteps(snapshot, settings.home);
  const sockets = [...new Set(steps.map(({ socket }) => socket))];
  const { servers, bySocket, problems } = await listServers(knownSockets(sockets), { signal });
  for (const problem of problems.values()) log.warn(problem);
  const scene = await readScene(servers, settings);
  decide(steps, scene, choices);
  // The session that a conversation moved to may have a client already.
  if (putSessionsBack(steps, context)) decide(steps, scene, choices);
  if (!hasTmux) {
    for (const step of steps.filter(isUnderWay)) Object.assign(step, { action: "skip", reason: NEEDS_TMUX });
    return steps;
  }
  if (choices.continue) decideContinuations(steps);

  const { home } = settings;
  const site = { signal, home, cwd: home, env: unwantedVariables(process.env), warn: log.warn };
  const restoreSocket = async (socket: string) => {
    const own = steps.filter((step) => step.socket === socket);
    try {
      if (problems.has(socket)) throw new Failure(`the tmux server on ${socket} cannot be read`);
      const plan = await planSocket(own, bySocket.get(socket)?.panes ?? [], scene, snapshot.session);
      if (!context.dryRun) await carryOut(plan, { ...site, socket }, settings);
    } catch (error) {
      if (!isExpected(error) || signal.aborted) throw error;
      for (const step of own.filter(isUnderWay)) fail(step, describeError(error));
    }
  };
  await Promise.all(sockets.map(restoreSocket));
  return steps;
}

/**
 * A snapshot can outlive its transcripts: a client's clean-up runs before the restore, or the disk is new. So this puts
 * back what the steps that will start need. True if one of them turns out to have moved to another session.
 */
function putSessionsBack(steps: Step[], { settings, dryRun, log }: WorkContext): boolean {
  let hasMoved = false;
  for (const step of steps.filter(isUnderWay)) {
    const { row, source, sessionId: id } = step;
    if (!id || !source) continue;
    try {
      const archived = findArchived(archiveDirOf(settings), { agent: row.tool, id });
      const { restored = [], warnings = [] } = archived ? putBack(archived, source.dir, { dryRun }) : {};
      for (const warning of warnings) log.warn(warning);
      if (restored.length > 0) Object.assign(step, { fromArchive: true, ...followSession(row, settings.home) });
      hasMoved ||= step.sessionId !== id;
    } catch (error) {
      log.warn(describeOrRethrow(error));
      const present = ifReadable(() => agentOf(source).store.list(source.dir, () => {}));
      const reason = "its transcript is gone, and could not be put back from the archive";
      if (!present?.some((one) => one.id === id)) Object.assign(step, { action: "skip", unfinished: true, reason });
    }
  }
  return hasMoved;
}

async function planSocket(steps: Step[], panes: Pane[], scene: Scene, savedSession: string) {
  // A suspended agent would be buried under a new one.
  const withoutAgents = panes.filter((pane) => agentsIn(pane, scene).length === 0);
  const idle = await findIdlePanes(withoutAgents, scene.table);
  const ownPane = findOwnPane(withoutAgents, scene.table);
  if (ownPane) idle.add(ownPane.id);
  const current =
    panes.find(({ session }) => session === savedSession) ?? panes.find(({ attached }) => attached) ?? panes[0];
  const additions = placeSteps(steps, { panes, idle, defaultSession: current?.session ?? savedSession });
  for (const step of steps) {
    step.paneId = step.pane?.id;
    step.place = step.pane ? placeOf(step.pane) : step.row.tmux && describePlace(step.row.tmux);
    if (step.row.isOutside) step.place ??= "outside";
    if (step.action === "start" && step.pane) step.reason = step.pane === ownPane ? "in this pane" : "in an idle pane";
  }
  for (const { window, steps: added } of additions) {
    for (const step of added.filter(isUnderWay)) step.reason = window.live ? "in a new split" : "in a new window";
  }
  return { steps, additions, panes, ownPane };
}

async function carryOut({ steps, additions, panes, ownPane }: Plan, site: Site, settings: Settings): Promise<void> {
  await buildPanes(additions, panes, site);
  const unmarked = steps.filter(({ pane }) => pane?.mark === "");
  await runForEach(site, unmarked, markAsUnstarted);

  const own = steps.find((step) => isUnderWay(step) && step.pane && step.pane === ownPane);
  const typings = steps.filter((step) => isUnderWay(step) && step !== own).map((step) => ({ ...toTyping(step), step }));
  const typedIn = new Map<Step, Pane>();
  for (const [{ step }, result] of await typeLines(site, typings)) {
    if (typeof result === "string") fail(step, result);
    else typedIn.set(Object.assign(step, { place: placeOf(result) }), result);
  }
  await verifySteps(typedIn, site, settings);
  const waiting = steps.filter((step) => wasCutOff(step, "waiting") && step.status !== "failed");
  await runForEach(site, waiting, ({ paneId = "", sessionId = "" }) => markAsWaiting(paneId, sessionId));
  if (!own) return;
  await deferTyping(site.socket, toTyping(own));
  Object.assign(own, { status: "deferred", reason: "starts in this pane when restore exits" });
}

function toTyping(step: Step): Typing {
  const { paneId = "", directory = "", key, pane } = step;
  const line = typeCommand(commandToType(step));
  return { paneId, directory, line, mark: startedMark(key), used: pane !== undefined };
}

function placeOf({ socket, session, windowIndex, index }: Pane): string {
  return describePlace({ socket, session, window: windowIndex, pane: index });
}
