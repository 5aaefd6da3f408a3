// Following one session: what has happened since the last look. Only what the transcript has gained is read.

import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, ifReadable, isExpected } from "../base/errors.ts";
import type { CatalogOptions } from "../catalog/catalog.ts";
import type { LiveSessions } from "../live/sessions.ts";
import { findHolders, isSurelyHeld, type SessionStatus, statusOf, unwrittenStatus } from "../live/status.ts";
import { heardBy } from "../sessions/secrets.ts";
import type { SessionRef } from "../sessions/session.ts";
import { findWorker } from "../sessions/store.ts";
import { findUnwritten, locateContinuation } from "./locate.ts";
import type { Position, Target } from "./position.ts";
import { type Evidence, followTrail } from "./trail.ts";

export { ACTIVITIES, STATES } from "../live/status.ts";

export interface PollOptions extends CatalogOptions {
  includeWorkers: boolean;
  /** Hears each new event once, in order: the session's, then each worker's. */
  onEvidence(evidence: Evidence, workerId?: string): void;
}

export interface Poll {
  status: SessionStatus;
  /** Where the next poll starts. Absent until the session has been found. */
  position?: Position;
  /** False if there was no transcript to read. */
  found: boolean;
  /** The time since the transcript was last written. */
  quietMs: number;
  /** Lines that this poll could not read. */
  skippedLines: number;
  /** The transcript is shorter than what was already reported. */
  shrank: boolean;
  workersRunning: number;
  /** Workers whose transcripts could not be found or read. */
  workersUnseen: number;
}

const MAX_WORKERS = 200;
const SECOND_LOOK_MS = 300;
const NOTHING_READ = { found: false, quietMs: 0, skippedLines: 0, shrank: false, workersRunning: 0, workersUnseen: 0 };

/** A session that cannot be read is no error: its state is `unknown`. */
export async function pollSession(target: Target, from: Position | undefined, options: PollOptions): Promise<Poll> {
  try {
    const known = { ...target, id: from?.sessionId ?? target.id };
    const sources = target.source ? [...options.sources, target.source] : options.sources;
    let ref = await locateContinuation(known, { ...options, sources });
    let holders = await findHolders(sources, ref ? [ref] : []);
    if (from?.wasHeld && !holders.has(ref?.id ?? from.sessionId)) {
      // A stop ends a watch for good, and a client that is rewriting its pid file can look gone for a moment.
      await sleep(SECOND_LOOK_MS);
      holders = await findHolders(sources, ref ? [ref] : []);
      ref = await locateContinuation(known, { ...options, sources });
    }
    return ref ? readNews(heardBy(options.redact, ref), from, holders, options) : pollUnwritten(known, from, holders);
  } catch (error) {
    if (!isExpected(error)) throw error;
    // The message may hold private paths and titles.
    const reason = `the session cannot be read (${errorCode(error) ?? "agentcron seq session-detail says why"})`;
    return { ...NOTHING_READ, status: { state: "unknown", reason }, position: from };
  }
}

function readNews(ref: SessionRef, from: Position | undefined, holders: LiveSessions, options: PollOptions): Poll {
  const holder = holders.get(ref.id);
  const workers = new Map(from?.workers.map((worker) => [worker.id, worker]));
  const { trail, facts, shrank } = followTrail(ref, from?.trail, (evidence) => {
    if (evidence.kind === "worker") {
      const known = workers.get(evidence.id);
      workers.set(evidence.id, { id: evidence.id, ended: evidence.status !== "running", trail: known?.trail });
    }
    options.onEvidence(evidence);
  });
  const quietMs = Math.max(0, Date.now() - ref.modifiedMs);
  const status = statusOf({ ref, holders }, facts, from?.wasHeld);
  const directories = new Set([...(from?.directories ?? []), ...facts.directories]);
  const counts = { workersRunning: 0, workersUnseen: 0 };
  // Only the workers whose time overlaps the news: those still at work, and those that it names.
  for (const worker of [...workers.values()].filter(({ settled }) => options.includeWorkers && !settled)) {
    const workerRef = findReadableWorker(ref, worker);
    const news = workerRef && followTrail(workerRef, worker.trail, (event) => options.onEvidence(event, worker.id));
    workers.set(worker.id, { ...worker, trail: news?.trail ?? worker.trail, settled: worker.ended });
    if (!news) {
      counts.workersUnseen++;
      continue;
    }
    for (const directory of news.facts.directories) directories.add(directory);
    const { state } = statusOf({ ref: workerRef, holders }, news.facts);
    if (state === "running" && news.facts.turnOpen && !worker.ended) counts.workersRunning++;
  }

  const position: Position = {
    sessionId: ref.id,
    trail,
    wasHeld: holder ? isSurelyHeld(holder) : status.state === "stopped" && (from?.wasHeld ?? false),
    directories: [...directories],
    workers: [...workers.values()].slice(-MAX_WORKERS),
  };
  const skippedLines = Math.max(0, trail.skippedLines - (from?.trail?.skippedLines ?? 0));
  return { status, position, found: true, quietMs, skippedLines, shrank, ...counts };
}

/** Reads the worker silently first. If a read failed half way, its events would be reported twice. */
function findReadableWorker(parent: SessionRef, { id, trail }: Position["workers"][number]): SessionRef | undefined {
  return ifReadable(() => {
    const ref = findWorker(parent, id);
    if (ref) followTrail(ref, trail, () => {});
    return ref;
  });
}

function pollUnwritten(target: Target, from: Position | undefined, holders: LiveSessions): Poll {
  const holder = findUnwritten(target, holders);
  if (holder) {
    const directories = holder.cwd === undefined ? [] : [holder.cwd];
    const position = { sessionId: holder.sessionId, directories, workers: [], ...from, wasHeld: true };
    return { ...NOTHING_READ, status: unwrittenStatus(holder), position };
  }
  const status: SessionStatus =
    from && !from.trail
      ? { state: "stopped", reason: "its client has gone without ever getting a prompt" }
      : { state: "unknown", reason: "no such session was found" };
  return { ...NOTHING_READ, status, position: from };
}
