import { asNumber, asObject } from "../../src/base/json.ts";
import type { WorkContext } from "../../src/context.ts";
import type { JobResult, LookContext, Quiet, RunContext } from "../../src/job.ts";
import type { CaptureOptions } from "./options.ts";
import { countRows } from "./pending.ts";
import { type Taken, takeSnapshot } from "./take.ts";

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
