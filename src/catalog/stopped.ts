// What will become of a live session that a usage limit or an API error has stopped.
import { agentOf } from "../agents/registry.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/duration.ts";
import { ifReadable } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { statePath } from "../base/paths.ts";
import { clipAtWord } from "../base/text.ts";
import { describeTime, localTime } from "../base/time.ts";
import type { Settings } from "../context.ts";
import { whyUnreachable } from "../live/send.ts";
import type { LiveSession } from "../live/sessions.ts";
import { formatWhere, peekState } from "../os/versioned.ts";
import type { Redact } from "../redact/redactor.ts";
import { projectName } from "../sessions/project.ts";
import type { SessionFacts } from "../sessions/session.ts";
import type { Stop } from "../sessions/stop.ts";
import { createExcluder } from "./exclude.ts";

/** How long a client that will go on by itself may be overdue. */
const CLIENT_GRACE_MS = 5 * MINUTE_MS;
/** A session that is opened this long after it could have gone on was opened by someone with plans of their own. */
const REOPENED_MS = 12 * HOUR_MS;
const MAX_TITLE_CHARS = 60;

export interface Stopped {
  live: LiveSession;
  facts: SessionFacts;
  /** As the session's status has it. */
  stop: Stop;
}

/** What `keep-going` has done on this machine, whichever config ran it. */
export interface Nudges {
  /** Earlier stops are left alone. */
  sinceMs: number;
  /** The last stop that it dealt with, and how often it has sent a prompt since the user's at `promptedMs`. */
  sessions: Record<string, { stopMs: number; promptedMs?: number; times: number; wasRefused?: boolean }>;
}

export const NUDGES_FORMAT = formatWhere<Nudges>(
  ({ sinceMs, sessions }) =>
    typeof sinceMs === "number" && isObject(sessions) && Object.values(sessions).every(isObject),
);

export const nudgesFile = ({ llmDir }: Settings) => statePath(llmDir, "keep-going.json");

/** When `keep-going` is to send its prompt, and which in a row that is. Undefined if it leaves the session alone. */
export function planNudge({ live, facts, stop }: Stopped, nudges: Nudges, maxTimes: number) {
  const { atMs = 0, resetsMs = 0, clientWait } = stop;
  const last = nudges.sessions[live.sessionId];
  const times = last && last.promptedMs === facts.promptedMs ? last.times : 0;
  const isDone = times >= maxTimes || (last?.stopMs === atMs && !last.wasRefused);
  if (isDone || !stop.isPassing || clientWait === "cancelled" || atMs < nudges.sinceMs) return undefined;
  const readyMs = resetsMs > atMs ? resetsMs : atMs + Math.min(4 ** times * MINUTE_MS, HOUR_MS);
  if (live.startMs > readyMs + REOPENED_MS) return undefined;
  return { dueMs: readyMs + (clientWait === "set" ? CLIENT_GRACE_MS : 0), attempt: times + 1 };
}

/** When it will go on without the user, if it will. `pauseEndMs` is set while `keep-going` is paused. */
export function goesOnAtMs(stopped: Stopped, settings: Settings, pauseEndMs = 0): number | undefined {
  const { live, facts, stop } = stopped;
  if (stop.clientWait === "set" && Date.now() < (stop.resetsMs ?? 0) + CLIENT_GRACE_MS) return stop.resetsMs;
  if (!settings.keepGoing || whyUnreachable(live) || createExcluder(settings.exclude)(facts.directories))
    return undefined;
  const nudges = ifReadable(() => peekState(nudgesFile(settings), NUDGES_FORMAT));
  const dueMs = nudges && planNudge(stopped, nudges, settings.keepGoing.maxTimes)?.dueMs;
  return dueMs && dueMs >= pauseEndMs ? dueMs : undefined;
}

/** Such as `until 05:00, then goes on`. Empty if there is nothing to say. */
export function describeOutlook({ resetsMs }: Stop, goesOnMs: number | undefined): string {
  if (resetsMs) return `until ${clockTime(resetsMs)}${goesOnMs ? ", then goes on" : ""}`;
  return goesOnMs ? `goes on at ${clockTime(goesOnMs)}` : "";
}

/** How a notice names a session, such as `api (work:2.0) "Rotate the signing keys": Claude`. */
export function describeSession(
  live: LiveSession,
  known: { facts?: SessionFacts; title?: string; pane?: string },
  redact: Redact,
) {
  const { facts, title, pane } = known;
  const project = projectName(facts?.cwd ? facts : live, redact) ?? "No project";
  const parts = [project, pane && `(${pane})`, title && `"${clipAtWord(title, MAX_TITLE_CHARS)}"`];
  return `${parts.filter(Boolean).join(" ")}: ${agentOf(live).label}`;
}

export const clockTime = (ms: number) =>
  Math.abs(ms - Date.now()) < DAY_MS ? localTime(ms).slice(0, 5) : describeTime(ms);
