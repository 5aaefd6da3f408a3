import { shortHash } from "../base/hash.ts";
import { Cursor } from "../sessions/cursor.ts";
import type { SessionEvent, SessionRef, ToolResult } from "../sessions/session.ts";
import type { Trail } from "./position.ts";

type NamedResult = Extract<SessionEvent, ToolResult> & { name: string; fingerprint: string };

/** Something that happened. A result also says what its call was, since an earlier poll may have reported that. */
export type Evidence = Exclude<SessionEvent, { kind: "usage" | "tool-result" }> | NamedResult;

const MAX_OPEN_CALLS = 200;
const START: Pick<Trail, "turn" | "replies" | "openCalls"> = { turn: 0, replies: 0, openCalls: [] };

class EvidenceCursor extends Cursor<Exclude<SessionEvent, { kind: "usage" }>> {
  protected take(event: SessionEvent) {
    return event.kind === "usage" ? undefined : event;
  }
}

/** Reports what one transcript has gained since `from`. */
export function followTrail(ref: SessionRef, from: Trail | undefined, report: (evidence: Evidence) => void) {
  const { cursor, shrank } = openAfter(ref, from);
  const marks = { ...START, ...from };
  const openCalls = new Map(marks.openCalls.map((call) => [call.id, call]));
  for (let event = cursor.next(); event; event = cursor.next()) {
    if (event.kind === "tool-result") {
      const { name = "tool", fingerprint = event.id } = openCalls.get(event.id) ?? {};
      openCalls.delete(event.id);
      marks.lastToolEndMs = event.timeMs;
      report({ ...event, name, fingerprint });
      continue;
    }
    if (event.kind === "prompt") marks.turn = event.turn;
    if (event.kind === "reply") [marks.replies, marks.lastReplyMs] = [marks.replies + 1, event.timeMs];
    if (event.kind === "tool-call") {
      const { id, name, timeMs: startedMs } = event;
      openCalls.set(id, { id, name, fingerprint: shortHash(`${name} ${event.command ?? event.detail}`), startedMs });
      marks.lastCallId = id;
    }
    report(event);
  }
  const { facts, bookmark } = cursor.reader;
  const { count: reported, ...place } = cursor.place;
  marks.openCalls = [...openCalls.values()].slice(-MAX_OPEN_CALLS);
  const trail: Trail = { ...marks, ...place, reported, bookmark: bookmark(), skippedLines: facts.skippedLines };
  return { trail, facts, shrank };
}

function openAfter(ref: SessionRef, from: Trail | undefined): { cursor: EvidenceCursor; shrank: boolean } {
  const place = { count: from?.reported ?? 0, key: from?.key ?? "", timeMs: from?.timeMs ?? 0 };
  const cursor = new EvidenceCursor(ref, from && { ...place, bookmark: from.bookmark });
  if (!place.key) return { cursor, shrank: cursor.skipTo(place.count).count < place.count };
  if (cursor.reaches(place)) return { cursor, shrank: false };
  const { byKey, byTime } = new EvidenceCursor(ref).search(place);
  return { cursor: new EvidenceCursor(ref).skipTo(byKey ?? byTime), shrank: byKey === undefined };
}
