import type { LiveSessions } from "../live/sessions.ts";
import { findLiveSessions } from "../live/sessions.ts";
import type { SessionFacts, SessionRef, Source } from "../sessions/session.ts";
import { judgeStatus, type SessionStatus } from "./status.ts";

/** `refs` add their own folders, which need not be among the sources. */
export function findHolders(sources: readonly Source[], refs: SessionRef[] = []): Promise<LiveSessions> {
  const folders = new Map([...refs, ...sources].map(({ agent, dir }) => [`${agent} ${dir}`, { agent, dir }]));
  return findLiveSessions([...folders.values()]);
}

export interface Subject {
  ref: SessionRef;
  holders: LiveSessions;
}

export function statusOf({ ref, holders }: Subject, facts: SessionFacts, wasHeld?: boolean): SessionStatus {
  const parentIsHeld = holders.has(facts.worker?.parentId ?? "");
  const quietMs = Date.now() - ref.modifiedMs;
  return judgeStatus({ facts, holder: holders.get(ref.id), parentIsHeld, wasHeld, quietMs });
}
