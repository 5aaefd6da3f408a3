import { describeSources } from "../../src/agents/sources.ts";
import { archiveDirOf } from "../../src/archive/location.ts";
import { failureOf } from "../../src/base/errors.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { plural } from "../../src/base/text.ts";
import type { Settings, WorkContext } from "../../src/context.ts";
import type { Quiet } from "../../src/job.ts";
import { type Sweep, sweep, sweepIfSettled } from "../../src/notes/sweep.ts";
import { answersQuickly } from "../../src/os/exec.ts";
import { writeModelBriefs } from "./model-pass.ts";
import type { SaveOptions } from "./options.ts";

export async function runSessionSave(context: WorkContext, options: SaveOptions, { revive = false } = {}) {
  const swept = await sweep(context, options, { revive });
  const briefs = await writeModelBriefs(context, options, swept);

  const changes = describeChanges(swept, briefs.briefed, context);
  const sentences = [changes ?? describeIdleness(swept, context.settings)];
  if (briefs.failure) sentences.push(briefs.failure);
  const { problems } = swept;
  if (problems.length === 0) return { summary: sentences.join(". "), unchanged: !changes && !briefs.failure };
  throw failureOf(problems, changes ? sentences : sentences.slice(1), context.log);
}

/** The same test that a run begins with, so the two cannot disagree. */
export async function lookForChanges(context: WorkContext, options: SaveOptions): Promise<Quiet | undefined> {
  const { settings, signal } = context;
  const folders = [settings.vault, archiveDirOf(settings), ...settings.sources.map(({ dir }) => dir)];
  if (!(await answersQuickly(folders, signal))) return undefined;
  const swept = await sweepIfSettled(context, options);
  if (!swept) return undefined;
  const { briefed } = await writeModelBriefs(context, options, swept);
  return briefed === 0 && swept.problems.length === 0 ? { summary: describeIdleness(swept, settings) } : undefined;
}

function describeChanges({ created, updated }: Sweep, briefed: number, { settings, dryRun }: WorkContext) {
  const changes = [
    created > 0 && plural(created, "new note"),
    updated > 0 && plural(updated, "updated note"),
    briefed > 0 && plural(briefed, "model brief"),
  ].filter(Boolean);
  if (changes.length === 0) return undefined;
  return `${dryRun ? "Would save" : "Saved"} ${changes.join(", ")} in ${abbreviateHome(settings.vault, settings.home)}`;
}

function describeIdleness({ sessions }: Sweep, settings: Settings): string {
  return sessions.length > 0 ? "Nothing new to save" : `No sessions in ${describeSources(settings)}`;
}
