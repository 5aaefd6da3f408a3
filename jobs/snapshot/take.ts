// Takes a snapshot and stores it, in such a way that a good one is never lost.

import { HOUR_MS, MINUTE_MS } from "../../src/base/duration.ts";
import { Failure } from "../../src/base/errors.ts";
import type { WorkContext } from "../../src/job.ts";
import type { Server } from "../../src/tmux/panes.ts";
import { listServers } from "../../src/tmux/servers.ts";
import { currentSocket, defaultSocket, knownSockets } from "../../src/tmux/sockets.ts";
import { captureServer } from "./capture.ts";
import { createSnapshot, isAgentRow, numberRows, type Row, type Snapshot } from "./document.ts";
import { keepAgents } from "./keep-agents.ts";
import { readScene } from "./look.ts";
import type { CaptureOptions } from "./options.ts";
import { findPending } from "./pending.ts";
import { fingerprint, Store, withStoreLock } from "./store.ts";

/** How long after each occasion the runs of the job may not remove an agent. */
const HOLD_MS = { command: HOUR_MS, shutdown: 2 * MINUTE_MS, job: 0 };

export interface TakeOptions extends CaptureOptions {
  occasion: keyof typeof HOLD_MS;
  /** Narrows the snapshot that is given back and becomes the main file. Each server's record stays whole. */
  select?(rows: Row[], servers: Server[]): Row[];
}

export interface Taken {
  snapshot: Snapshot;
  /** `withheld`: it has no agents, and would have replaced a snapshot that is pending. */
  outcome: "changed" | "same" | "withheld";
}

/** Undefined if no tmux server runs. Writes nothing in a dry run. */
export function takeSnapshot(context: WorkContext, options: TakeOptions): Promise<Taken | undefined> {
  const { settings, signal, dryRun, log } = context;
  // tmux is read under the lock too, or an earlier look could overwrite a later one.
  return withStoreLock(context, async () => {
    const store = new Store(settings.llmDir, { warn: (message) => log.warn(message), readOnly: dryRun });
    const sockets = knownSockets([...options.sockets, ...Object.keys(store.state.sockets)]);
    const isRationed = options.occasion === "shutdown" && sockets.length > 1;
    const timeoutMs = isRationed ? settings.shutdownBudgetMs / 2 : undefined;
    const { servers, bySocket, problems } = await listServers(sockets, { signal, timeoutMs });
    const failure = problems.length > 0 ? new Failure([...new Set(problems)].join("\n")) : undefined;
    if (servers.length === 0) {
      if (failure) throw failure;
      return undefined;
    }

    const scene = await readScene(servers, settings, options.keepFlags);
    const nowMs = Date.now();
    const rows = numberRows(
      servers.flatMap((server) => updateServer(store, server.id, captureServer(server, scene), options.occasion)),
    );
    const selected = numberRows(options.select?.(rows, servers) ?? rows);
    const snapshot = createSnapshot(selected, nowMs, attachedSession(servers, selected));
    const isWithheld = !selected.some(isAgentRow) && (await findPending(store.records, bySocket)).length > 0;
    if (!dryRun) {
      for (const { id } of servers) {
        const own = rows.filter(({ tmux }) => tmux?.server === id);
        if (own.some(isAgentRow)) store.saveRecord(id, createSnapshot(own, nowMs));
      }
      if (!isWithheld && !failure) store.saveMain(snapshot);
      if (options.occasion === "command") rememberCaller(store, nowMs);
      store.commit();
    }
    if (failure) throw failure;
    const isSame = store.main && fingerprint(store.main.snapshot) === fingerprint(snapshot);
    return { snapshot, outcome: isWithheld ? "withheld" : isSame ? "same" : "changed" };
  });
}

/** Gives the rows to keep for a server, and notes in the state what was seen. */
function updateServer(store: Store, id: string, captured: Row[], occasion: TakeOptions["occasion"]): Row[] {
  const nowMs = Date.now();
  const before = store.state.servers[id];
  // A hold that ends further off than any could was set before the clock went back.
  const earlierHoldMs = Math.min(before?.heldUntilMs ?? 0, nowMs + HOLD_MS.command);
  const heldUntilMs = Math.max(earlierHoldMs, nowMs + HOLD_MS[occasion]);
  const isHeld = occasion !== "command" && heldUntilMs > nowMs;
  const record = isHeld && !before?.agentsGone ? store.records.find((candidate) => candidate.id === id) : undefined;
  const rows = record ? keepAgents(record.snapshot.rows, captured) : captured;
  store.state.servers[id] = { seenMs: nowMs, heldUntilMs, agentsGone: !rows.some(isAgentRow) };
  return rows;
}

function rememberCaller(store: Store, nowMs: number): void {
  if (currentSocket() !== defaultSocket()) store.state.sockets[currentSocket()] = nowMs;
}

function attachedSession(servers: readonly Server[], rows: readonly Row[]): string | undefined {
  const attached = servers.flatMap(({ panes }) => panes.filter((pane) => pane.attached).map(({ session }) => session));
  return attached.find((name) => rows.some(({ tmux }) => tmux?.session === name));
}
