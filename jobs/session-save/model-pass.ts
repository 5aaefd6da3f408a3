// Decides which sessions get a brief from the model in this run, and asks for them.
import { MODEL_EXAMPLE } from "../../src/agents/registry.ts";
import { DAY_MS, MINUTE_MS } from "../../src/base/duration.ts";
import { describeError, isExpected } from "../../src/base/errors.ts";
import { shortHash } from "../../src/base/hash.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { createSessionExcluder } from "../../src/catalog/exclude.ts";
import type { WorkContext } from "../../src/context.ts";
import type { LedgerEntry } from "../../src/notes/ledger.ts";
import { type Sweep, withLedger } from "../../src/notes/sweep.ts";
import type { SaveOptions } from "./options.ts";

/** So many failures in a row point at the model, not at the sessions. */
const MAX_FAILURES_IN_A_ROW = 2;
const FIRST_BACKOFF_MS = 15 * MINUTE_MS;

/** Counts the briefs, and says why the last one failed if any did. */
export async function writeModelBriefs(context: WorkContext, options: SaveOptions, swept: Sweep) {
  const { settings, log } = context;
  const pass: { briefed: number; failure?: string } = { briefed: 0 };
  if (options.brief !== "model") return pass;
  if (!settings.model) {
    swept.problems.push(`brief is "model", but the config has no "model". Add ${MODEL_EXAMPLE}`);
    return pass;
  }
  const model = shortHash(JSON.stringify(settings.model), 6);
  const { entries } = swept.ledger;
  const quiet = swept.sessions.filter((ref) => Date.now() - ref.modifiedMs >= options.briefAfter);
  const due = quiet.filter((ref) => isDue(entries.get(ref.id), model)).slice(0, options.maxBriefs);
  if (due.length === 0 || context.dryRun) return { briefed: due.length };

  const { askForBrief } = await import("./model-brief.ts");
  const { Saver } = await import("../../src/notes/saver.ts");
  const isExcluded = createSessionExcluder(openCatalog(context, true), settings.exclude);

  let failuresInARow = 0;
  for (const [done, ref] of due.entries()) {
    context.progress("Asking for briefs", done, due.length);
    try {
      // Asked without the lock, so that `save` does not wait on a model.
      const brief = await askForBrief(context, isExcluded, ref);
      await withLedger(context, options, async (ledger) => new Saver(context, options, ledger).save(ref, { brief }));
      if (brief) pass.briefed++;
      failuresInARow = 0;
    } catch (error) {
      context.signal.throwIfAborted();
      if (!isExpected(error)) throw error;
      const message = context.redact(describeError(error));
      const earlier = entries.get(ref.id)?.briefFailure;
      const attempts = 1 + (earlier?.model === model ? earlier.attempts : 0);
      const briefFailure = { model, attempts, atMs: Date.now(), message };
      await withLedger(context, options, async (ledger) => ledger.amend(ref.id, { briefFailure }));
      log.warn(`Session ${ref.id} keeps its brief. ${message}`);
      pass.failure = `No brief from the model: ${message}`;
      if (++failuresInARow === MAX_FAILURES_IN_A_ROW) break;
    }
  }
  const failedToday = ({ briefFailure }: LedgerEntry) => briefFailure && Date.now() - briefFailure.atMs < DAY_MS;
  if (pass.failure && ![...entries.values()].some(failedToday)) await context.notify("failure", pass.failure);
  return pass;
}

/** A failure is tried again at the next run, then ever less often, since each try may cost money. */
function isDue(entry: LedgerEntry | undefined, model: string): boolean {
  const failure = entry?.briefFailure;
  if (!entry?.briefDue || failure?.model !== model || failure.attempts < 2) return entry?.briefDue === true;
  return Date.now() - failure.atMs >= Math.min(DAY_MS, FIRST_BACKOFF_MS * 4 ** (failure.attempts - 2));
}
