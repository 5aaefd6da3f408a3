// Saves every session that has changed.
import path from "node:path";
import { archiveDirOf } from "../archive/location.ts";
import { attemptStep, ifReadable } from "../base/errors.ts";
import { groupBy } from "../base/group.ts";
import { listSessions, listUnread } from "../catalog/list.ts";
import type { NoteOptions, WorkContext } from "../context.ts";
import type { SessionRef } from "../sessions/session.ts";
import { checkHoldsFiles, withVault } from "../vault/vault.ts";
import { Ledger } from "./ledger.ts";
import type { Saver } from "./saver.ts";

/** How much work a killed first run loses. */
const LEDGER_INTERVAL_MS = 5000;

export type Sweep = ReturnType<typeof beginSweep>;

/** Runs `work` under the vault's lock, and stores what it did to the ledger even if it fails. */
export function withLedger<T>(
  context: WorkContext,
  options: NoteOptions,
  work: (ledger: Ledger) => Promise<T>,
): Promise<T> {
  const { settings, signal, dryRun, log } = context;
  return withVault({ ...settings, signal, dryRun }, async () => {
    const ledger = new Ledger(settings, options, { warn: (message) => log.warn(message), readOnly: dryRun });
    if (ledger.hasNotes) checkHoldsFiles(settings);
    try {
      return await work(ledger);
    } finally {
      ledger.save();
    }
  });
}

/** With `revive`, looks at every session afresh and saves those whose notes were deleted too. */
export function sweep(context: WorkContext, options: NoteOptions, { revive = false } = {}): Promise<Sweep> {
  return withLedger(context, options, async (ledger) => {
    const result = beginSweep(context, ledger);
    ledger.forgetGone(result.sessions);
    // Oldest first, so that of two sessions with one title the earlier gets the plain name.
    const changed = result.sessions.filter((ref) => revive || !isSettled(ledger, ref)).reverse();
    if (changed.length === 0) return result;

    const saver = new (await import("./saver.ts")).Saver(context, options, ledger);
    await saveEach(context, changed, result, (ref) => saver.save(ref, { revive }));
    saver.keepShortCuts(result.sessions);
    return result;
  });
}

/** Counts in `result`. One save can give a reason to save another session, which then joins `changed`. */
async function saveEach(context: WorkContext, changed: SessionRef[], result: Sweep, save: Saver["save"]) {
  const { sessions, ledger, problems } = result;
  let ledgerSavedMs = Date.now();
  const written = new Set<SessionRef>();
  const firstPass = changed.length;
  let byFolder: Map<string, SessionRef[]> | undefined;
  const untitledBeside = (ref: SessionRef) => {
    byFolder ??= groupBy(sessions, (one) => path.dirname(one.path));
    return byFolder.get(path.dirname(ref.path))?.filter(({ id }) => ledger.entries.get(id)?.untitled) ?? [];
  };

  for (const [done, ref] of changed.entries()) {
    context.progress("Saving sessions", done, changed.length);
    const step = () => {
      const { foreignTitles: titlesBefore, parentId: employerBefore } = ledger.entries.get(ref.id) ?? {};
      const outcome = save(ref);
      if ((outcome.status === "created" || outcome.status === "updated") && !written.has(ref)) {
        written.add(ref);
        result[outcome.status]++;
      }
      // A fork can link to its parent's note only once that is there.
      const parentId = outcome.status === "created" && (outcome.facts.forkedFrom ?? outcome.facts.continuesFrom);
      if (parentId && changed.slice(done, firstPass).some(({ id }) => id === parentId)) changed.push(ref);
      // A worker that is found after its parent was saved adds to the parent's cost.
      const employerId = !employerBefore && outcome.facts?.worker?.parentId;
      const employer = employerId && sessions.find(({ id }) => id === employerId);
      if (employer && !changed.includes(employer, done)) changed.push(employer);
      if (outcome.facts?.foreignTitles !== titlesBefore)
        changed.push(...untitledBeside(ref).filter((other) => !changed.includes(other)));
    };
    const report = (reason: string) =>
      problems.push(reason.includes(ref.path) ? reason : `${ref.path} was not saved. ${reason}`);
    if (!(await attemptStep(context, step, report))) break;
    if (Date.now() - ledgerSavedMs > LEDGER_INTERVAL_MS) {
      ledger.save();
      ledgerSavedMs = Date.now();
    }
  }
  context.progress("Saving sessions", changed.length, changed.length);
}

/** What a sweep would give if no session has changed. Undefined if one has. */
export function sweepIfSettled(context: WorkContext, options: NoteOptions): Promise<Sweep | undefined> {
  return withLedger(context, options, async (ledger) => {
    const result = beginSweep(context, ledger);
    return result.sessions.every((ref) => isSettled(ledger, ref)) ? result : undefined;
  });
}

function beginSweep({ settings, log }: WorkContext, ledger: Ledger) {
  const { sessions, problems } = listSessions(settings.sources, archiveDirOf(settings));
  for (const { message, fix } of listUnread(settings.sources, settings.home)) log.warn(`${message}. ${fix}`);
  return { sessions, ledger, created: 0, updated: 0, problems };
}

/** An unreadable transcript is not settled: the save will meet the same error, and report it. */
function isSettled(ledger: Ledger, ref: SessionRef): boolean {
  return ledger.entries.get(ref.id)?.skipped === "worker" || (ifReadable(() => ledger.isCurrent(ref)) ?? false);
}
