// One look at every live session: who has waited long enough, who has been stopped, and whose long turn has ended.

import { MINUTE_MS, roughDuration } from "../../src/base/duration.ts";
import { describeOrRethrow, PartialFailure } from "../../src/base/errors.ts";
import { plural, shortId } from "../../src/base/text.ts";
import { createExcluder, directoriesOf } from "../../src/catalog/exclude.ts";
import { openLiveCatalog } from "../../src/catalog/live.ts";
import { describeOutlook, describeSession, goesOnAtMs } from "../../src/catalog/stopped.ts";
import type { Settings } from "../../src/context.ts";
import type { LookContext, Quiet, RunContext } from "../../src/job.ts";
import { findLiveSessions, type LiveSession } from "../../src/live/sessions.ts";
import { statusOf } from "../../src/live/status.ts";
import { forSession, type Redact } from "../../src/redact/redactor.ts";
import { pausedUntilMs } from "../../src/runner/pause.ts";
import { heardBy } from "../../src/sessions/secrets.ts";
import type { SessionFacts, SessionRef } from "../../src/sessions/session.ts";
import type { Stop } from "../../src/sessions/stop.ts";
import { describeRequest, quote, readLastTurn } from "../../src/summary/last-turn.ts";
import { viewPane } from "../../src/tmux/view.ts";
import { type Memory, recall, recallShownOn, toState } from "./memory.ts";
import type { Thresholds } from "./options.ts";
import { countAgents, showCount } from "./status-bar.ts";

/** A turn that ended longer ago is no news, as on the first run or after a pause. */
const NEWS_MS = 15 * MINUTE_MS;
/** A turn lasts until its background commands end, but a server never does. After this long the user hears anyway. */
const BACKGROUND_WAIT_MS = 10 * MINUTE_MS;
/** Coarse, so that a quiet minute changes no state. */
const SEEN_STEP_MS = 10 * MINUTE_MS;

/** One live session in one run. The functions that take it update its `memory`. */
interface Look {
  live: LiveSession;
  /** Absent before the session has a transcript. */
  stored?: { ref: SessionRef; facts: SessionFacts; title: string };
  memory: Memory;
  nowMs: number;
  redact: Redact;
}

/** A whole run, which gives way to a worker as soon as it has something to send. */
export async function lookForNews(context: LookContext, thresholds: Thresholds): Promise<Quiet | undefined> {
  const { unchanged, summary, state } = await runAttention(context, thresholds);
  if (!unchanged) return undefined;
  // With no agent running, and nothing new to remember, the minute leaves no trace.
  const isSame = JSON.stringify(state) === JSON.stringify(context.previous?.state ?? toState(new Map(), []));
  return isSame && summary === describeQuiet(0) ? {} : { summary, state };
}

export async function runAttention(context: RunContext & Partial<LookContext>, options: Thresholds) {
  const { waitingFor, finishedAfter } = options;
  const { settings, redact, dryRun, log } = context;
  const holders = await findLiveSessions(settings.sources, context.surveyor);
  const nowMs = Date.now();
  const memories = recall(context.previous?.state, nowMs);
  const catalog = openLiveCatalog(context, holders);
  const shownBefore = recallShownOn(context.previous?.state);
  const shownOn = dryRun ? shownBefore : await showCount(countAgents(catalog, holders), holders.servers, shownBefore);
  const isExcluded = createExcluder(settings.exclude);

  const findNotice = (live: LiveSession, memory: Memory) => {
    if (live.activity !== "waiting") memory.waitingSinceMs = undefined;
    if (live.activity === "working") return undefined;
    const ref = catalog.byId(live.sessionId);
    const stored = ref && { ref, ...catalog.describe(ref) };
    const visited = stored && settings.exclude.length > 0 ? directoriesOf(catalog, stored.ref, stored.facts) : [];
    const directories = [...visited, ...(live.cwd ? [live.cwd] : [])];
    if (stored?.facts.headless || stored?.facts.worker || isExcluded(directories)) return undefined;
    const look = { live, stored, memory, nowMs, redact: forSession(redact) };
    if (live.activity === "waiting") return noticeOfWait(look, waitingFor);
    const status = stored && statusOf({ ref: stored.ref, holders }, stored.facts);
    if (status?.stop) return noticeOfStop(look, status.stop, settings);
    return status?.activity === "idle" && finishedAfter !== false ? noticeOfEnd(look, finishedAfter) : undefined;
  };

  const sent: string[] = [];
  let [unsent, unreadable] = [0, 0];
  const watched = [...holders.values()].filter(({ headless }) => !headless);
  for (const live of watched) {
    const memory = { ...memories.get(live.sessionId), seenMs: nowMs - (nowMs % SEEN_STEP_MS) };
    try {
      const notice = await findNotice(live, memory);
      // A channel can take seconds to fail, so after one failure the other notices wait for the next run too.
      if (notice && !dryRun && (unsent > 0 || !(await context.notify("attention", notice)))) {
        unsent++;
        continue;
      }
      memories.set(live.sessionId, memory);
      if (notice) sent.push(notice);
    } catch (error) {
      log.warn(`Session ${live.sessionId} was skipped: ${describeOrRethrow(error)}`);
      unreadable++;
    }
  }
  catalog.save();
  const state = toState(memories, shownOn);
  // Only counts, since a failure is sent on too, and a session that cannot be read may be an excluded one.
  const faults = [
    unsent > 0 && `${plural(unsent, "notice")} reached nobody, and will be tried again. See: agentcron doctor --notify`,
    unreadable > 0 && `${plural(unreadable, "live session")} could not be read. The job's log says why.`,
  ].filter(Boolean);
  if (faults.length > 0) throw new PartialFailure(faults.join("; "), state);
  if (sent.length > 0) return { summary: `${dryRun ? "Would notify: " : ""}${sent.join("; ")}`, state };
  return { summary: describeQuiet(watched.length), unchanged: true, state };
}

const describeQuiet = (count: number) => `Nothing new in ${plural(count, "live session")}`;

async function noticeOfWait(look: Look, minimumMs: number) {
  const { live, memory, nowMs, redact } = look;
  const sinceMs = live.activitySinceMs ?? memory.waitingSinceMs ?? nowMs;
  memory.waitingSinceMs = sinceMs;
  memory.waitedUntilMs = nowMs;
  if (memory.toldWaitMs === sinceMs || nowMs - sinceMs < minimumMs) return undefined;
  // The pane certainly waits, but a guessed session's title and question may be another pane's.
  const stored = live.match === "guess" ? undefined : look.stored;
  const subject = await subjectOf({ ...look, stored });
  // The notice stays due, in case the user moves on without answering.
  if (!subject) return undefined;
  memory.toldWaitMs = sinceMs;
  const turn = stored ? readLastTurn(heardBy(redact, stored.ref)) : { openCalls: [] };
  return `${subject} has waited ${roughDuration(nowMs - sinceMs)} ${describeRequest(turn, redact)}`;
}

async function noticeOfStop(look: Look, stop: Stop, settings: Settings) {
  const { live, stored, memory, nowMs, redact } = look;
  const { atMs = 0, resetsMs = 0 } = stop;
  const isNews = nowMs - atMs <= NEWS_MS || resetsMs > nowMs;
  // Whoever cancelled the client's wait has seen the stop.
  if (!stored || !isNews || memory.toldStopMs === atMs || stop.clientWait === "cancelled") return undefined;
  // The notice stays due, in case the user walks away without having seen it.
  const subject = await subjectOf(look);
  if (!subject) return undefined;
  memory.toldStopMs = atMs;
  const pauseEndMs = settings.keepGoing && pausedUntilMs({ settings, warn() {} }, settings.keepGoing);
  const goesOnMs = goesOnAtMs({ live, facts: stored.facts, stop }, settings, pauseEndMs);
  const parts = [describeOutlook(stop, goesOnMs), !goesOnMs && "will not go on by itself"];
  const outlook = parts.filter(Boolean).join(", and ");
  const cause = stop.by === "limit" ? "is stopped by a usage limit" : "stopped with an error";
  const way = stop.by === "limit" ? `. To go on now: agentcron resume ${shortId(live.sessionId)} --in AGENT` : "";
  if (resetsMs) return `${subject} ${cause} ${outlook}${way}`;
  const { end } = readLastTurn(heardBy(redact, stored.ref));
  return `${subject} ${cause}, and ${outlook}${end?.message ? `: ${quote(end.message, redact)}` : ""}${way}`;
}

async function noticeOfEnd(look: Look, minimumMs: number) {
  const { live, stored, memory, nowMs, redact } = look;
  const updatedMs = stored?.facts.updatedMs;
  if (!stored || updatedMs === undefined) return undefined;
  const { idleAtMs = 0, waitedUntilMs = 0, toldEarlyMs = 0, hadBackgroundWork } = memory;
  memory.idleAtMs = updatedMs;
  // A command ends a moment before the agent answers it.
  if (updatedMs !== idleAtMs) memory.hadBackgroundWork = live.hasBackgroundWork || undefined;
  // Most looks end here, without reading the transcript: no long turn fits in since the session was last idle.
  const mayBeLong = hadBackgroundWork || updatedMs - idleAtMs >= minimumMs;
  if (updatedMs === idleAtMs || !mayBeLong || nowMs - updatedMs > NEWS_MS) return undefined;

  const { promptedMs, end } = readLastTurn(heardBy(redact, stored.ref));
  if (!promptedMs || !end?.timeMs || end.outcome === "aborted" || memory.toldTurnMs === promptedMs) return undefined;
  // Whoever has just approved something needs no notice that the turn then ended.
  const tookMs = end.timeMs - Math.max(promptedMs, waitedUntilMs);
  if (tookMs < minimumMs || nowMs - end.timeMs > NEWS_MS) return undefined;
  const isFromEarlierTurn = hadBackgroundWork && idleAtMs < promptedMs;
  if (live.hasBackgroundWork && !isFromEarlierTurn && nowMs - end.timeMs < BACKGROUND_WAIT_MS) {
    // The next look takes it up afresh.
    Object.assign(memory, { idleAtMs, hadBackgroundWork });
    return undefined;
  }
  if (!live.hasBackgroundWork) memory.toldTurnMs = promptedMs;
  else if (end.timeMs - toldEarlyMs < minimumMs) return undefined;
  else memory.toldEarlyMs = end.timeMs;
  const subject = await subjectOf(look);
  const rest = live.hasBackgroundWork ? ", but a background command still runs" : "";
  return subject && `${subject} finished after ${roughDuration(tookMs)}${rest}`;
}

/** How a notice begins. Undefined while the user is looking at the session's pane. */
async function subjectOf({ live, stored, redact }: Look): Promise<string | undefined> {
  // A guessed transcript may be another pane's.
  const view = stored && live.match === "guess" ? undefined : await viewPane(live.pane);
  if (view?.isWatched) return undefined;
  return describeSession(live, { facts: stored?.facts, title: stored?.title, pane: view?.place }, redact);
}
