// Follows the agents that have no pane. No server's end tells of theirs, and a terminal that quits at shutdown looks
// just like one that the user has closed. So what counts is whether an agent was live in the last minutes of a boot.
import type { Holding } from "../../src/agents/client.ts";
import { MINUTE_MS } from "../../src/base/duration.ts";
import { isCutOff, type OutsideAgent } from "../../src/live/outside.ts";
import { bootId } from "../../src/os/process-identity.ts";
import { captureOutside, isOurs, type Scene } from "./capture.ts";
import { isSure, parseOutside } from "./document.ts";

const LAST_MINUTES_MS = 5 * MINUTE_MS;

interface Moment {
  isShutdown: boolean;
  /** When a look last found the stored agents unchanged. A look writes nothing, so their own times are older. */
  lookedMs?: number;
}

/** What to store in place of `before`: the live agents, those that ended just now, and those still cut off. */
export function followOutside(before: OutsideAgent[], scene: Scene, moment: Moment): OutsideAgent[] {
  const nowMs = Date.now();
  const ofThisBoot = before.filter((agent) => !isCutOff(agent));
  const live = captureOutside(scene).map(({ pid, row }): OutsideAgent => {
    const old = ofThisBoot.find((agent) => agent.pid === pid && !agent.isGone);
    // A client may remove its pid file a moment before it exits, and a guess must not displace what was known.
    const wasSurer = moment.isShutdown && old?.session_id && !isSure(row) && parseOutside([old]).every(isSure);
    const { slot: _, ...current } = row;
    return { ...(wasSurer ? old : current), boot: bootId(), pid, seenMs: nowMs };
  });
  const ended = ofThisBoot
    .filter(({ pid }) => !live.some((agent) => agent.pid === pid))
    .map((agent) => (agent.isGone ? agent : asGone(agent, moment)))
    .filter(({ seenMs }) => Math.abs(nowMs - seenMs) <= LAST_MINUTES_MS);
  const isShown = ({ sessionId, background, match, client }: Holding) =>
    !background && isOurs(client, scene) && (match !== "guess" || client.launch.sessionId === sessionId);
  const isBack = ({ session_id: id }: OutsideAgent) =>
    scene.survey.holdings.some((holding) => holding.sessionId === id && isShown(holding));
  return [...live, ...[...ended, ...before.filter(isCutOff)].filter((agent) => !isBack(agent))];
}

/** Outside a shutdown the user may have ended it, so a restore must not tell it to go on. */
function asGone(agent: OutsideAgent, { isShutdown, lookedMs = 0 }: Moment): OutsideAgent {
  // However long ago the last look was: the machine may have slept since.
  if (isShutdown) return { ...agent, isGone: true, seenMs: Date.now() };
  return { ...agent, isGone: true, seenMs: Math.max(agent.seenMs, lookedMs), was: undefined };
}

/** Apart from when they were seen. */
export function areSameAgents(some: OutsideAgent[], others: OutsideAgent[]): boolean {
  const [one, other] = [some, others].map((agents) => JSON.stringify(agents.map((agent) => ({ ...agent, seenMs: 0 }))));
  return one === other;
}
