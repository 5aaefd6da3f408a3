// Sessions with their live state, as every list shows them.
import { ifReadable } from "../base/errors.ts";
import { isoTime } from "../base/time.ts";
import type { WorkContext } from "../context.ts";
import { findCutOff } from "../live/outside.ts";
import type { LiveSession, LiveSessions } from "../live/sessions.ts";
import { LABELS, labelOf, mayBeLive, type SessionStatus, statusOf, unwrittenStatus } from "../live/status.ts";
import type { Redact } from "../redact/redactor.ts";
import { projectName } from "../sessions/project.ts";
import { withOwnRedactor } from "../sessions/secrets.ts";
import { describeRequest, readLastTurn } from "../summary/last-turn.ts";
import type { KnownSession, KnownSessions } from "./known.ts";
import { isResumable } from "./resumable.ts";

const URGENCY = [...LABELS, undefined];
const ONLY_A_NOTE: SessionStatus = { state: "unknown", reason: "only its note is on this machine" };
const CUT_OFF: SessionStatus = { state: "stopped", reason: "a reboot ended its client", isCutOff: true };

export interface SessionRow {
  session: KnownSession;
  status: SessionStatus;
  holder?: LiveSession;
}

/** Every known session. With `onlyLive` it reads neither the vault nor a transcript at rest. */
export function listRows(known: KnownSessions, holders: LiveSessions, context: WorkContext, { onlyLive = false } = {}) {
  const liveIds = () => known.catalog.listing.sessions.filter((ref) => mayBeLive(ref, holders)).map(({ id }) => id);
  const sessions = readSessions(known, onlyLive ? liveIds() : known.ids(), context);
  const rows = rankRows(sessions, holders, context.redact, findCutOff(context.settings.llmDir));
  return rows.filter(({ status }) => status.activity || !onlyLive);
}

/** Adds the clients that have had no prompt yet. The longest wait comes first, and of the others the newest. */
export function rankRows(sessions: KnownSession[], holders: LiveSessions, redact: Redact, cutOff?: Set<unknown>) {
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
  const orderOf = (row: SessionRow) =>
    row.status.activity === "waiting" ? (sinceMsOf(row) ?? Number.MAX_SAFE_INTEGER) : -(row.session.updatedMs ?? 0);
  return [...sessions, ...unspoken]
    .map((session) => rowOf(session, holders, cutOff))
    .sort((a, b) => urgencyOf(a) - urgencyOf(b) || orderOf(a) - orderOf(b));
}

export function rowOf(session: KnownSession, holders: LiveSessions, cutOff?: Set<unknown>): SessionRow {
  const { id, transcript } = session;
  const holder = holders.get(id);
  if (!holder && cutOff?.has(id)) return { session, status: CUT_OFF };
  if (transcript) return { session, holder, status: statusOf({ ref: transcript.ref, holders }, transcript.facts) };
  return { session, holder, status: holder ? unwrittenStatus(holder) : ONLY_A_NOTE };
}

export function readSessions(known: KnownSessions, ids: readonly string[], { progress }: WorkContext): KnownSession[] {
  return ids.flatMap((id, index) => {
    const session = known.get(id);
    progress("Reading sessions", index + 1, ids.length);
    return session && isSpoken(session) ? session : [];
  });
}

/** Somebody has spoken in it. A worker belongs to the session that started it. */
export const isSpoken = ({ transcript }: KnownSession) =>
  !transcript || (transcript.facts.turns > 0 && !transcript.facts.worker);

/** When a live session began to be as it is. Where its client does not say, its transcript does. */
export function sinceMsOf({ session, status, holder }: SessionRow): number | undefined {
  const promptedMs = status.activity === "working" ? session.transcript?.facts.promptedMs : undefined;
  return status.stop?.atMs ?? holder?.activitySinceMs ?? promptedMs ?? session.updatedMs;
}

/** Such as `for an answer: Which port?`. A guessed session's question may be another pane's. */
export function waitingFor({ session: { transcript }, status, holder }: SessionRow, redact: Redact) {
  if (status.activity !== "waiting" || !transcript || holder?.match === "guess") return undefined;
  const own = withOwnRedactor(transcript.ref, redact);
  return ifReadable(() => describeRequest(readLastTurn(own.ref), own.redact));
}

/** The keys are a contract, and each is always there. */
export function toJson(row: SessionRow, { notes, catalog, redact }: KnownSessions) {
  const { session, status, holder } = row;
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
    waiting_for: status.isCutOff ? "restore" : (waitingFor(row, redact)?.replace(/^for /, "") ?? null),
  };
}
