// The snapshot job: takes a snapshot and stores it, in such a way that a good one is never lost.

import { HOUR_MS, MINUTE_MS } from "../../src/base/duration.ts";
import { Failure } from "../../src/base/errors.ts";
import { asNumber, asObject } from "../../src/base/json.ts";
import type { WorkContext } from "../../src/context.ts";
import type { JobResult, LookContext, Quiet, RunContext } from "../../src/job.ts";
import { isCutOff, withStoreLock } from "../../src/live/outside.ts";
import { Surveyor } from "../../src/live/surveyor.ts";
import type { Pane } from "../../src/tmux/panes.ts";
import { currentSocket, defaultSocket, knownSockets } from "../../src/tmux/sockets.ts";
import { captureServer, readScene } from "./capture.ts";
import { createSnapshot, isAgentRow, numberRows, parseOutside, type Row, type Snapshot } from "./document.ts";
import { keepAgents } from "./keep-agents.ts";
import type { CaptureOptions } from "./options.ts";
import { areSameAgents, followOutside } from "./outside.ts";
import { countRows, isPending } from "./pending.ts";
import { fingerprint, SnapshotStore } from "./store.ts";

/** How long after each occasion the runs of the job may not remove an agent. */
const HOLD_MS = { command: HOUR_MS, shutdown: 2 * MINUTE_MS, job: 0 };
/** How much longer the other servers get once one has answered. A run that waits keeps the shutdown hook waiting too. */
const QUICK_PATIENCE_MS = 200;
const PATIENCE_MS = 5000;

interface TakeOptions extends CaptureOptions {
  occasion: keyof typeof HOLD_MS;
  /** Only for a dry run. What is stored must be read under the lock. */
  surveyor?: Surveyor;
  /** When a look last found that all was stored. */
  lookedMs?: number;
  /** Narrows the snapshot that is given back and becomes the main file. Each server's record stays whole. */
  select?(rows: Row[], panes: Pane[]): Row[];
}

interface Taken {
  snapshot: Snapshot;
  /** `withheld`: it has no agents, and would have replaced a snapshot that is pending. */
  outcome: "changed" | "same" | "withheld";
  /** Storing it changes nothing but times. */
  isStored: boolean;
}

/** Its summary holds only counts: command lines can hold secrets, and directories can be excluded. */
export async function runSnapshotJob(context: RunContext, options: CaptureOptions): Promise<JobResult> {
  const occasion = context.trigger === "shutdown" ? "shutdown" : "job";
  const lookedMs = asNumber(asObject(context.previous?.state).lookedMs);
  return resultOf(await takeSnapshot(context, { ...options, occasion, lookedMs }), context);
}

/** Takes a whole snapshot, as a dry run, so that it misses nothing that a run would see. */
export async function lookAtPanes(context: LookContext, options: CaptureOptions): Promise<Quiet | undefined> {
  const { surveyor } = context;
  const taken = await takeSnapshot({ ...context, dryRun: true }, { ...options, occasion: "job", surveyor });
  const state = taken?.snapshot.rows.some(({ isOutside }) => isOutside) ? { lookedMs: Date.now() } : undefined;
  return !taken || taken.isStored ? { ...resultOf(taken, context), state } : undefined;
}

function resultOf(taken: Taken | undefined, context: WorkContext): JobResult {
  if (!taken) return { unchanged: true, summary: "No tmux server is running" };
  if (taken.outcome === "withheld") return { unchanged: true, summary: "No agents; kept the pending snapshot" };
  const counts = countRows(taken.snapshot.rows);
  if (taken.outcome === "same") return { unchanged: true, summary: `Still ${counts}` };
  return { summary: `${context.dryRun ? "Would save" : "Saved"} ${counts}` };
}

/**
 * Undefined if there is no tmux server, and nothing to record outside one. Writes nothing in a dry run. If a server
 * cannot be read, it saves the others and then fails.
 */
export async function takeSnapshot(context: WorkContext, options: TakeOptions): Promise<Taken | undefined> {
  const { occasion } = options;
  // tmux is read under the lock too, or an earlier look could overwrite a later one.
  const pass = (patienceMs: number) => withStoreLock(context, () => takeOnce(context, options, patienceMs));
  // A job may be cut off at any moment, so it saves the servers that answer at once before it waits for a slow one.
  const quick = occasion === "command" ? undefined : await pass(QUICK_PATIENCE_MS);
  if (quick?.problems.length === 0) return quick.taken;
  const patienceMs = occasion === "shutdown" ? context.settings.shutdownBudgetMs / 4 : PATIENCE_MS;
  const { taken, problems } = quick && !quick.hasServers ? quick : await pass(patienceMs);
  if (problems.length > 0) throw new Failure([...new Set(problems)].join("\n"));
  return taken && quick?.taken?.outcome === "changed" ? { ...taken, outcome: "changed" } : taken;
}

/** One pass over the servers. Its `problems` say why some could not be read. */
async function takeOnce(context: WorkContext, options: TakeOptions, patienceMs: number) {
  const { settings, signal, dryRun, log } = context;
  const store = new SnapshotStore(settings.llmDir, { warn: log.warn, readOnly: dryRun });
  const covered = knownSockets([...options.sockets, ...Object.keys(store.state.sockets)]);
  const { surveyor = new Surveyor(settings.sources) } = options;
  const listings = await surveyor.servers(covered, { signal, patienceMs });
  const { servers } = listings;
  const problems = [...listings.problems.values()];
  const hasServers = servers.length > 0;
  const scene = await readScene(servers, settings, options.keepFlags, surveyor);
  const isShutdown = options.occasion === "shutdown";
  const outsideBefore = store.outside;
  store.outside = followOutside(outsideBefore, scene, { isShutdown, lookedMs: options.lookedMs });
  const isOutsideStored = areSameAgents(outsideBefore, store.outside);
  const outside = parseOutside(store.outside.filter((agent) => !isCutOff(agent) && (isShutdown || !agent.isGone)));
  if (!hasServers && outside.length === 0 && isOutsideStored) return { hasServers, problems };

  const nowMs = Date.now();
  const agentsGone = () => servers.map(({ id }) => store.state.servers[id]?.agentsGone).join();
  const agentsGoneBefore = agentsGone();
  const rowsOn = (socket: string) => {
    const server = servers.find((candidate) => candidate.socket === socket);
    if (server) return updateServer(store, server.id, captureServer(server, scene), options.occasion);
    // A server that cannot be read keeps the rows that it had.
    const earlier = listings.problems.has(socket) ? store.main?.snapshot.rows : undefined;
    return earlier?.filter(({ tmux }) => tmux?.socket === socket) ?? [];
  };
  const rows = numberRows([...covered.flatMap(rowsOn), ...outside]);
  const selected = numberRows(problems.length > 0 ? rows : (options.select?.(rows, scene.panes) ?? rows));
  const isSelected = ({ session }: Pane) => selected.some(({ tmux }) => tmux?.session === session);
  const attached = scene.panes.find((pane) => pane.attached && isSelected(pane));
  const snapshot = createSnapshot(selected, nowMs, attached?.session);
  const isAnyPending = () => store.records.some((record) => isPending(record, listings));
  const isWithheld = !selected.some(isAgentRow) && isAnyPending();
  const keepsPanes = !hasServers || (!selected.some((row) => isAgentRow(row) && !row.isOutside) && isAnyPending());
  const main = keepsPanes ? withPanesOf(store.main?.snapshot, snapshot) : snapshot;
  const isStored = agentsGone() === agentsGoneBefore && isOutsideStored && (isWithheld || store.holds(main));
  if (!dryRun) {
    for (const { id } of servers) {
      const own = rows.filter(({ tmux }) => tmux?.server === id);
      if (own.some(isAgentRow)) store.saveRecord(id, createSnapshot(own, nowMs));
    }
    if (!isWithheld) store.saveMain(main);
    const caller = currentSocket();
    if (options.occasion === "command" && caller !== defaultSocket()) store.state.sockets[caller] = nowMs;
    store.commit();
  }
  const isSame = store.main && fingerprint(store.main.snapshot) === fingerprint(main);
  const outcome: Taken["outcome"] = isWithheld ? "withheld" : isSame ? "same" : "changed";
  return { taken: { snapshot, isStored, outcome }, hasServers, problems };
}

/** An agent in a plain tab must not cost the main file the panes of a server that has ended. */
function withPanesOf(old: Snapshot | undefined, snapshot: Snapshot): Snapshot {
  const panes = old?.rows.filter(({ isOutside }) => !isOutside) ?? [];
  if (!old || !panes.some(isAgentRow)) return snapshot;
  return { ...old, rows: numberRows([...panes, ...snapshot.rows.filter(({ isOutside }) => isOutside)]) };
}

/** Gives the rows to keep for a server, and notes in the state what was seen. */
function updateServer(store: SnapshotStore, id: string, captured: Row[], occasion: TakeOptions["occasion"]): Row[] {
  const nowMs = Date.now();
  const before = store.state.servers[id];
  // A hold that ends further off than any could was set before the clock went back.
  const earlierHoldMs = Math.min(before?.heldUntilMs ?? 0, nowMs + HOLD_MS.command);
  const heldUntilMs = Math.max(earlierHoldMs, nowMs + HOLD_MS[occasion]);
  const isHeld = occasion !== "command" && heldUntilMs > nowMs;
  const record = isHeld && !before?.agentsGone ? store.records.find((candidate) => candidate.id === id) : undefined;
  const isShutdown = occasion === "shutdown" || heldUntilMs <= nowMs + HOLD_MS.shutdown;
  const rows = record ? keepAgents(record.snapshot.rows, captured, { isShutdown }) : captured;
  store.state.servers[id] = { seenMs: nowMs, heldUntilMs, agentsGone: !rows.some(isAgentRow) };
  return rows;
}
