// Saves the session that another job has just run.
import path from "node:path";
import { Failure } from "../../src/base/errors.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import type { RunContext } from "../../src/job.ts";
import type { SaveOptions } from "./options.ts";
import { Saver } from "./saver.ts";
import { withLedger } from "./sweep.ts";

/** Gives the note's path, or undefined if the session is excluded. */
export async function saveJobNote(context: RunContext, options: SaveOptions, sessionId: string) {
  const ref = openCatalog(context).byId(sessionId);
  if (!ref) throw new Failure(`Session ${sessionId} is in none of the config's sources.`);
  const request = { named: true, revive: true, job: context.name };
  const outcome = await withLedger(context, options, async (ledger) =>
    new Saver(context, options, ledger).save(ref, request),
  );
  if (outcome.status !== "skipped") return path.join(context.settings.vault, outcome.note.main.file.path);
  if (outcome.reason === "excluded") return undefined;
  throw new Failure(`Session ${sessionId} was skipped: ${outcome.reason}.`);
}
