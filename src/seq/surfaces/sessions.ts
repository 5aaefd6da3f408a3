import path from "node:path";
import { wasActive } from "../../base/time.ts";
import type { SessionSummary } from "../../catalog/catalog.ts";
import type { LiveSession } from "../../live/sessions.ts";
import { type Subject, statusOf } from "../holders.ts";
import { isoTime, type Query, type Row } from "../query.ts";

/** Those that need the user come first. */
const URGENCY = ["waiting", "working", "idle"];

/** Live sessions first, then the rest, newest first. `unwritten` are clients that have had no prompt yet. */
export function listSessionStates(query: Query, unwritten: LiveSession[]): Row[] {
  const rows = unwritten.map(unwrittenRow);
  query.eachSession((subject) => {
    const summary = query.catalog.describe(subject.ref);
    if (!summary.facts.worker && wasActive(summary.facts.spans, query)) rows.push(sessionRow(subject, summary));
  });
  const urgency = ({ activity }: Row) => (activity ? URGENCY.indexOf(String(activity)) : URGENCY.length);
  const updatedMs = (row: Row) => Date.parse(String(row.updated_at)) || 0;
  return rows.sort((a, b) => urgency(a) - urgency(b) || updatedMs(b) - updatedMs(a)).slice(0, query.limit);
}

function sessionRow({ ref, holders }: Subject, { facts, title }: SessionSummary): Row {
  const { state, activity, reason } = statusOf({ ref, holders }, facts);
  return {
    session_id: ref.id,
    agent: ref.agent,
    state,
    activity,
    status_reason: reason,
    ...placeColumns(facts.cwd, holders.get(ref.id)),
    title,
    updated_at: isoTime(facts.updatedMs ?? facts.startedMs),
    path: ref.path,
  };
}

function unwrittenRow(holder: LiveSession): Row {
  return {
    session_id: holder.sessionId,
    agent: holder.agent,
    state: "running",
    activity: holder.activity ?? "idle",
    status_reason: "a live process holds it, and it has no transcript yet",
    ...placeColumns(holder.cwd, holder),
    title: undefined,
    updated_at: undefined,
    path: undefined,
  };
}

function placeColumns(cwd: string | undefined, holder: LiveSession | undefined): Row {
  return { pid: holder?.pid, pane: holder?.pane?.id, project: cwd && path.basename(cwd), cwd };
}
