// Sessions with their live state, as every list shows them.
import { isoTime } from "../base/time.ts";
import type { Settings, WorkContext } from "../context.ts";
import type { LiveSession, LiveSessions } from "../live/sessions.ts";
import {
  LABELS,
  labelOf,
  mayBeLive,
  type SessionStatus,
  STOP_LABELS,
  statusOf,
  unwrittenStatus,
} from "../live/status.ts";
import type { Redact } from "../redact/redactor.ts";
import { projectName } from "../sessions/project.ts";
import type { KnownSession, KnownSessions } from "./known.ts";
import { isResumable } from "./resumable.ts";
import { describeOutlook, goesOnAtMs } from "./stopped.ts";

const URGENCY = [...LABELS, undefined];
const ONLY_A_NOTE: SessionStatus = { state: "unknown", reason: "only its note is on this machine" };

export interface SessionRow {
  session: KnownSession;
  status: SessionStatus;
  holder?: LiveSession;
}

/** Every known session. With `onlyLive` it reads neither the vault nor a transcript at rest. */
export function listRows(known: KnownSessions, holders: LiveSessions, context: WorkContext, { onlyLive = false } = {}) {
  const liveIds = () => known.catalog.listing.sessions.filter((ref) => mayBeLive(ref, holders)).map(({ id }) => id);
  const sessions = readSessions(known, onlyLive ? liveIds() : known.ids(), context);
  return rankRows(sessions, holders, context.redact).filter(({ status }) => status.activity || !onlyLive);
}

/** Adds the clients that have had no prompt yet. Those that wait for the user come first, and then the newest. */
export function rankRows(sessions: KnownSession[], holders: LiveSessions, redact: Redact): SessionRow[] {
  const unspoken = [...holders.values()]
    .filter(({ sessionId, background }) => !background && !sessions.some(({ id }) => id === sessionId))
    .map(({ sessionId: id, agent, cwd }) => ({
      id,
      agent,
      project: projectName({ cwd }, redact),
      cwd: cwd && redact(cwd),
      spans: [],
    }));
  const urgencyOf = ({ status }: SessionRow) => URGENCY.indexOf(labelOf(status));
  return [...sessions, ...unspoken]
    .map((session) => rowOf(session, holders))
    .sort((a, b) => urgencyOf(a) - urgencyOf(b) || (b.session.updatedMs ?? 0) - (a.session.updatedMs ?? 0));
}

export function rowOf(session: KnownSession, holders: LiveSessions): SessionRow {
  const { id, transcript } = session;
  const holder = holders.get(id);
  if (transcript) return { session, holder, status: statusOf({ ref: transcript.ref, holders }, transcript.facts) };
  return { session, holder, status: holder ? unwrittenStatus(holder) : ONLY_A_NOTE };
}

/** The sessions that somebody has spoken in. A worker belongs to the session that started it. */
export function readSessions(known: KnownSessions, ids: readonly string[], { progress }: WorkContext): KnownSession[] {
  return ids.flatMap((id, index) => {
    const session = known.get(id);
    progress("Reading sessions", index + 1, ids.length);
    const facts = session?.transcript?.facts;
    return session && (!facts || (facts.turns > 0 && !facts.worker)) ? session : [];
  });
}

/** What a table adds after the title, such as `until 05:00, then goes on`. */
export function detailOf(
  { session, status: { activity, stop }, holder: live }: SessionRow,
  settings: Settings,
): string {
  const facts = session.transcript?.facts;
  if (stop && live && facts) return describeOutlook(stop, goesOnAtMs({ live, facts, stop }, settings));
  return !activity && facts?.stop ? STOP_LABELS[facts.stop.by] : "";
}

/** The keys are a contract, and each is always there. */
export function toJson({ session, status, holder }: SessionRow, { notes, catalog }: KnownSessions) {
  const stop = status.activity ? status.stop : session.transcript?.facts.stop;
  return {
    session_id: session.id,
    agent: session.agent ?? null,
    title: session.title ?? null,
    project: session.project ?? null,
    cwd: session.cwd ?? null,
    started: isoTime(session.startedMs) ?? null,
    updated: isoTime(session.updatedMs) ?? null,
    state: status.state,
    activity: status.activity ?? null,
    pane: holder?.pane?.id ?? null,
    note: notes.pathOf(session.id) ?? null,
    resumable: isResumable(catalog, session.transcript?.ref),
    stopped_by: stop?.by ?? null,
    resets_at: isoTime(stop?.resetsMs) ?? null,
  };
}
