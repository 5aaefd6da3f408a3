// What each session did and spent inside a period.

import { MINUTE_MS } from "../../../base/duration.ts";
import { groupBy } from "../../../base/group.ts";
import { oneLine } from "../../../base/text.ts";
import { type Period, wasActive } from "../../../base/time.ts";
import {
  type Family,
  priceOf,
  recallRates,
  roundDollars,
  spendingOfWorkers,
  UNKNOWN_MODEL,
} from "../../../catalog/cost.ts";
import type { Day } from "../../../catalog/days.ts";
import type { KnownSession, KnownSessions } from "../../../catalog/known.ts";
import type { WorkContext } from "../../../context.ts";
import { isUnderRecorded, type UsageRow } from "../../../sessions/usage.ts";
import type { Commit } from "../../../summary/changes.ts";
import { NOTE_NUMBERS, type NoteFacts, type NoteNumbers } from "../../../vault/note-facts.ts";

/** A piece of a session's work that is small enough to belong to one day, branch and model. */
export interface Share extends NoteNumbers {
  session: KnownSession;
  timeMs: number;
  model?: string;
  commit?: Commit;
  /** A worker's tokens add to the cost, but not to the session's own counts. */
  isDelegated?: boolean;
  isUnpriced?: boolean;
  /** Its session's own tokens were under-recorded, or else only its cost is too low, as when a worker has gone. */
  lacks?: "tokens" | "cost";
}

/** The part of a session that lies inside the period. */
export interface Stint {
  session: KnownSession;
  fromMs: number;
  toMs: number;
  /** Where it last committed in the period, or else last worked. */
  branch?: string;
  shares: Share[];
  days: Day[];
}

export const isWorker = ({ transcript }: KnownSession) => transcript?.facts.worker !== undefined;
const parentOf = ({ transcript }: KnownSession) => transcript?.facts.worker?.parentId;

/** The workers whose cost no session includes. Valid once `sessions` have been read. */
export function orphansOf(sessions: KnownSession[], { workers }: KnownSessions): KnownSession[] {
  const ids = new Set<unknown>([...sessions, ...workers].map(({ id }) => id));
  return workers.filter((worker) => !ids.has(parentOf(worker)));
}

/** In order of time. */
export function measureStints(sessions: KnownSession[], period: Period, known: KnownSessions, context: WorkContext) {
  const { sinceMs = Number.NEGATIVE_INFINITY, untilMs = Number.POSITIVE_INFINITY } = period;
  const children = groupBy(known.workers, parentOf);
  const childrenOf = (id: string) => children.get(id)?.flatMap(({ transcript }) => transcript?.ref ?? []) ?? [];
  const keepRates = recallRates(context.settings.llmDir);
  const measuring = { ...context, known, childrenOf, sinceMs, untilMs };
  const stints = sessions.map((session) => measure(session, measuring));
  keepRates();
  return stints.sort((a, b) => a.fromMs - b.fromMs);
}

type Measuring = WorkContext & Required<Period> & { known: KnownSessions; childrenOf: Family["childrenOf"] };

function measure(session: KnownSession, measuring: Measuring): Stint {
  const { known, sinceMs, untilMs } = measuring;
  const { transcript, isBehindNote, spans } = session;
  const within = spans.filter((span) => wasActive([span], measuring));
  const fromMs = Math.max(Math.min(...within.map((span) => span[0])), sinceMs);
  const toMs = Math.min(Math.max(...within.map((span) => span[1])), untilMs);
  const all = sharesInTranscript(session, measuring);
  const shares = all.filter(({ timeMs }) => timeMs >= sinceMs && timeMs <= untilMs);
  const isNoted = !transcript || (isBehindNote && wasActive(spans.slice(-1), measuring));
  const note = isNoted ? known.notes.read(session.id) : undefined;
  if (note) shares.push({ ...restInNote(note, all, measuring), session, timeMs: toMs });
  const days = transcript ? daysBetween(known.catalog.describe(transcript.ref).days, fromMs, untilMs) : [];
  const committedOn = shares.findLast(({ commit }) => commit?.branch)?.commit?.branch;
  return { session, fromMs, toMs, branch: committedOn ?? days.at(-1)?.branch ?? session.branches?.[0], shares, days };
}

function daysBetween(days: Day[], fromMs: number, untilMs: number): Day[] {
  const begun = days.filter((day) => day.fromMs <= untilMs);
  return begun.filter((_, at) => (begun[at + 1]?.fromMs ?? Number.POSITIVE_INFINITY) > fromMs);
}

function sharesInTranscript(session: KnownSession, measuring: Measuring): Share[] {
  const { transcript, commits = [], startedMs = 0 } = session;
  if (!transcript) return [];
  const { ref, facts } = transcript;
  const { catalog } = measuring.known;
  const family = { catalog, childrenOf: measuring.childrenOf };
  const workers = catalog.keepWorkers(ref, () => spendingOfWorkers(ref, facts, family));
  const lacks = isUnderRecorded(facts) ? "tokens" : workers.isPartial ? "cost" : undefined;
  const requests = facts.usage.concat(workers.usage).map((row): Share => {
    const isDelegated = row.isDelegated || isWorker(session);
    return { session, timeMs: row.timeMs ?? startedMs, lacks, isDelegated, ...priced(row, measuring) };
  });
  if (isWorker(session)) return requests;
  // A fork also holds the time that its parent spent.
  const ownFromMs = facts.forkedFrom ? startedMs : 0;
  const pieces = facts.spans.flatMap((span) => cutAtEdges(Math.max(span[0], ownFromMs), span[1], measuring));
  return requests.concat(
    pieces.map(({ timeMs, minutes }) => ({ session, timeMs, minutes, lacks })),
    commits.map((commit) => ({ session, timeMs: commit.timeMs ?? startedMs, commit, commits: 1 })),
  );
}

/** At each midnight, and at both ends of the period. */
function cutAtEdges(fromMs: number, toMs: number, { sinceMs, untilMs }: Required<Period>) {
  const pieces: { timeMs: number; minutes: number }[] = [];
  for (let timeMs = fromMs; timeMs <= toMs; ) {
    const edges = [new Date(timeMs).setHours(24, 0, 0, 0), sinceMs, untilMs + 1];
    const endMs = Math.min(...edges.filter((edgeMs) => edgeMs > timeMs));
    pieces.push({ timeMs, minutes: (Math.min(endMs, toMs) - timeMs) / MINUTE_MS });
    timeMs = endMs;
  }
  return pieces;
}

function priced(row: UsageRow, { settings, redact }: WorkContext) {
  const { input = 0, cached = 0, output = 0 } = row;
  const model = row.model && redact(row.model);
  const cost_usd = priceOf(row, settings.prices);
  const isUnpriced = cost_usd === undefined;
  return { model, isUnpriced, cost_usd, input_tokens: input, cached_tokens: cached, output_tokens: output };
}

/** What a note counts beyond its transcript, if it has one. A note does not tell on which day that was. */
function restInNote(note: NoteFacts, counted: Share[], context: WorkContext): Omit<Share, "session" | "timeMs"> {
  const known = sumUp(counted);
  const rest: NoteNumbers = {};
  for (const key of NOTE_NUMBERS) rest[key] = note.numbers[key] && Math.max(0, note.numbers[key] - (known[key] ?? 0));
  const model = context.redact(note.unpricedModels ?? note.model ?? UNKNOWN_MODEL);
  const isUnpriced = note.unpricedModels !== undefined;
  if (rest.cost_usd !== undefined)
    return { ...rest, model, isUnpriced, lacks: note.isUnderRecorded ? "tokens" : undefined };
  // Without cache writes and tiers, which its three counts do not tell, this is the least that it can have cost.
  const { input_tokens: input, cached_tokens: cached, output_tokens: output } = rest;
  const least = priced({ model, timeMs: note.updatedMs, input, cached, output }, context);
  return { ...rest, ...least, lacks: note.numbers.input_tokens === undefined ? "tokens" : "cost" };
}

export type Totals = ReturnType<typeof sumUp>;

/** The keys are those of `--json`. */
export function sumUp(shares: Share[], { withWorkersTokens = false } = {}) {
  const sums = { minutes: 0, commits: 0, input_tokens: 0, cached_tokens: 0, output_tokens: 0, cost_usd: 0 };
  const unpriced = new Set<string>();
  for (const share of shares) {
    sums.cost_usd += share.cost_usd ?? 0;
    if (share.isUnpriced) unpriced.add(oneLine(share.model ?? UNKNOWN_MODEL));
    if (share.isDelegated && !withWorkersTokens) continue;
    sums.minutes += share.minutes ?? 0;
    sums.commits += share.commits ?? 0;
    sums.input_tokens += share.input_tokens ?? 0;
    sums.cached_tokens += share.cached_tokens ?? 0;
    sums.output_tokens += share.output_tokens ?? 0;
  }
  return {
    ...sums,
    minutes: Math.round(sums.minutes),
    cost_usd: sums.cost_usd === 0 && unpriced.size > 0 ? null : roundDollars(sums.cost_usd),
    unpriced_models: [...unpriced],
    under_recorded: shares.some(({ lacks }) => lacks),
    tokens_under_recorded: shares.some(({ lacks }) => lacks === "tokens"),
  };
}
