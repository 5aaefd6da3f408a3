// Saves one session on request, also if the user had deleted its note.
import { Failure } from "../base/errors.ts";
import type { WorkContext } from "../context.ts";
import type { SessionRef } from "../sessions/session.ts";
import type { SkipReason } from "./ledger.ts";
import { NOTE_DEFAULTS } from "./options.ts";
import type { SaveRequest } from "./save-session.ts";
import { Saver } from "./saver.ts";
import { withLedger } from "./sweep.ts";

const REFUSALS: Partial<Record<SkipReason, string>> = {
  excluded: 'it worked in a directory that "exclude" covers',
  worker: "it is a worker; save the session that started it",
};

type Extras = Pick<SaveRequest, "brief" | "job">;

export function trySaveNamed(context: WorkContext, ref: SessionRef, extras: Extras = {}) {
  // Commands save a note on request even when no job does.
  const options = context.settings.notes ?? NOTE_DEFAULTS;
  return withLedger(context, options, async (ledger) =>
    new Saver(context, options, ledger).save(ref, { ...extras, named: true, revive: true }),
  );
}

/** Throws if the session may not have a note. */
export async function saveNamed(context: WorkContext, ref: SessionRef, extras: Extras = {}) {
  const outcome = await trySaveNamed(context, ref, extras);
  if (outcome.status !== "skipped") return outcome;
  throw new Failure(`Session ${ref.id} was not saved: ${REFUSALS[outcome.reason] ?? "it has no prompt yet"}.`);
}
