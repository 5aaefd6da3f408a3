// Watches what was typed until each row is seen to run, to wait at a dialog, or to have exited.

import { setTimeout as sleep } from "node:timers/promises";
import { AGENTS } from "../../../src/agents/registry.ts";
import { sumOf } from "../../../src/base/group.ts";
import type { Settings } from "../../../src/context.ts";
import { realPath } from "../../../src/os/files.ts";
import { isInteractiveShell } from "../../../src/os/processes/program.ts";
import { runForEach } from "../../../src/tmux/command.ts";
import { foregroundProgram } from "../../../src/tmux/foreground.ts";
import { type Pane, readServer } from "../../../src/tmux/panes.ts";
import { agentsIn, readScene, type Scene, shownBy } from "../capture.ts";
import { isAgentRow } from "../document.ts";
import type { Site } from "./build.ts";
import { fail, isUnderWay, markAsUnstarted, type Step } from "./step.ts";

const TIMEOUT_MS = 45_000;
const MAX_POLL_MS = 250;
const MIN_QUIET_MS = 300;
const MAX_QUIET_MS = 15_000;
/** A program that has worked hard to start may be waiting for the network or a daemon, and gets longer before it counts as settled. */
const QUIET_PER_CPU = 20;
/** After this the screen says nothing: a clock redraws it for ever, and a program may leave the cursor where it was. */
const SCREEN_MS = 2000;
const DIALOG_LINES = 8;

/** `typedIn` has each step's pane as it was before the typing. Sets each step's `status` and `reason`. */
export async function verifySteps(typedIn: Map<Step, Pane>, site: Site, settings: Settings): Promise<void> {
  const startMs = Date.now();
  let waiting = [...typedIn].map(([step, before]) => ({ step, before, isQuiet: watchForQuiet() }));
  for (; waiting.length > 0; waiting = waiting.filter(({ step }) => isUnderWay(step))) {
    // Quick starters are seen at once, and slow ones are not slowed further by the watching.
    await sleep(Math.min((Date.now() - startMs) / 4, MAX_POLL_MS), undefined, { signal: site.signal });
    const server = await readServer(site.socket, site);
    const scene = await readScene(server ? [server] : [], settings);
    const screens = await runForEach(site, waiting, ({ before }) => [["capture-pane", "-p", "-J", "-t", before.id]]);
    for (const [{ step, before, isQuiet }, { output }] of screens) {
      const pane = scene.panes.find(({ id }) => id === before.id);
      if (!pane) {
        fail(step, "its pane closed");
        continue;
      }
      const lines = output.split("\n").filter((line) => line.trim());
      const screen = lines.slice(-DIALOG_LINES).join("\n");
      const elapsedMs = Date.now() - startMs;
      const isEarly = elapsedMs < SCREEN_MS;
      const hasReacted = !isEarly || pane.cursorLine !== before.cursorLine;
      const isSettled =
        (isQuiet({ pane, screen: isEarly ? screen : "", scene }) && hasReacted) || elapsedMs > TIMEOUT_MS;
      judge(step, { pane, screen, scene }, isSettled);
    }
  }
  // What failed may be tried again.
  const failed = [...typedIn.keys()].filter(({ status }) => status === "failed");
  await runForEach(site, failed, markAsUnstarted);
}

interface Sight {
  pane: Pane;
  screen: string;
  scene: Scene;
}

function judge(step: Step, { pane, screen, scene }: Sight, isSettled: boolean): void {
  const { row } = step;
  const conclude = (status: Step["status"], reason: string) => void Object.assign(step, { status, reason });
  const program = foregroundProgram(pane.pid, scene.table);
  if (!program || isInteractiveShell(program.argv)) {
    if (!isSettled) return;
    if (isAgentRow(row)) fail(step, `${row.tool} exited at once; its pane shows why`);
    else conclude("finished", "ran and exited");
  } else if (!isAgentRow(row)) conclude("running", "running");
  else {
    const [client] = agentsIn(pane, scene);
    const shown = shownBy(client, scene.survey);
    const isSameFolder = ({ dir }: { dir: string }) => client && realPath(dir) === realPath(client.dir);
    const holdings = scene.survey.holdings.filter(({ sessionId }) => sessionId === shown?.sessionId);
    const isHeld = holdings.some((held) => isSameFolder(held.client) && held.match !== "guess");
    const isRight = !step.sessionId || (shown?.sessionId === step.sessionId && !shown.empty);
    if (AGENTS[row.tool].clients.dialog.test(screen) || shown?.activity === "waiting" || shown?.hasMenuOpen)
      conclude("dialog", "waiting at a dialog; answer it in its pane");
    else if (isHeld && isRight) conclude("running", step.sessionId ? "resumed" : "running");
    else if (isSettled) conclude("unconfirmed", "running, but has not shown which session it holds");
  }
}

/** Gives a function that tells, sight after sight, whether nothing in the pane has computed or drawn for a while. */
function watchForQuiet(): (sight: Sight) => boolean {
  let last = { look: "", sinceMs: 0 };
  return ({ pane, screen, scene }) => {
    const family = scene.table.family(pane.pid);
    // What a shell spent on its start-up files says nothing about the agent.
    const cpuMs = sumOf(family, ({ argv, cpuMs }) => (isInteractiveShell(argv) ? 0 : cpuMs));
    // An idle client still ticks over, so only whole tenths of a second count as work.
    const look = `${family.length} ${Math.floor(cpuMs / 100)} ${screen}`;
    if (look !== last.look || family.some(({ state }) => state === "running")) last = { look, sinceMs: Date.now() };
    return Date.now() - last.sinceMs >= Math.min(Math.max(MIN_QUIET_MS, cpuMs * QUIET_PER_CPU), MAX_QUIET_MS);
  };
}
