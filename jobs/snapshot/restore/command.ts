import path from "node:path";
import { EXIT, Failure, UsageError } from "../../../src/base/errors.ts";
import { expandHome } from "../../../src/base/paths.ts";
import type { CommandContext, JobResult, RunContext } from "../../../src/job.ts";
import { mainFile } from "../../../src/live/outside.ts";
import type { Snapshot } from "../document.ts";
import type { RestoreJobOptions } from "../options.ts";
import { listPending } from "../pending.ts";
import { fingerprint } from "../store.ts";
import { chooseFile, choosePending, findRestored, settle, withRestoreLock } from "./choose.ts";
import type { Choices } from "./decide.ts";
import { forgetSnapshots, listSnapshots } from "./list.ts";
import { addTitles, printStepsAsJson, printTable, summarise } from "./print.ts";
import { restoreSnapshot } from "./run.ts";

export interface RestoreFlags extends Omit<Choices, "skip"> {
  file?: string;
  go?: boolean;
  skip?: string[];
  list?: boolean;
  forget?: boolean;
  json?: boolean;
}

export async function restoreCommand(context: CommandContext, flags: RestoreFlags): Promise<void> {
  const { settings } = context;
  const modes = (["go", "list", "forget"] as const).filter((mode) => flags[mode]);
  if (modes.length > 1) throw new UsageError(`--${modes[0]} and --${modes[1]} cannot be used together.`);
  if (flags.forget && flags.skip?.length) throw new UsageError("--forget takes a whole snapshot, so it has no --skip.");
  const file = flags.file === undefined ? undefined : path.resolve(expandHome(flags.file, settings.home));
  if (flags.list) return listSnapshots(context, flags.json);
  if (flags.forget) return forgetSnapshots(context, file, flags.json);

  await withRestoreLock(context, async () => {
    const pending = await listPending(context.settings);
    const choice = file
      ? chooseFile(file)
      : (choosePending(pending) ?? chooseFile(mainFile(settings.llmDir), "`agentcron snapshot` takes one."));
    const skip = parseSlots(flags.skip ?? [], choice.snapshot);
    const steps = await restoreSnapshot(context, choice.snapshot, { ...flags, skip });
    const settled = await settle(context, findRestored(pending, steps));
    // A pending snapshot's file is gone once it is restored, so name the one that holds it now.
    const sources = choice.sources.map(
      (source) => settled.find(({ snapshot }) => fingerprint(snapshot) === fingerprint(source.snapshot)) ?? source,
    );
    addTitles(steps, context);
    (flags.json ? printStepsAsJson : printTable)(steps, { ...choice, sources }, context);
    if (!context.dryRun && steps.some(({ unfinished }) => unfinished)) process.exitCode = EXIT.failed;
  });
}

function parseSlots(values: string[], { rows }: Snapshot): number[] {
  return values
    .flatMap((value) => value.split(","))
    .map((word) => {
      const slot = /^\s*\d+\s*$/.test(word) ? Number(word) : Number.NaN;
      if (rows.some((row) => row.slot === slot)) return slot;
      throw new UsageError(`--skip ${word}: the snapshot has no such slot. \`agentcron restore\` shows them.`);
    });
}

/** Unlike the command, it never falls back on the main file: with nothing pending, nothing was lost. */
export function runRestoreJob(context: RunContext, { commands }: RestoreJobOptions): Promise<JobResult> {
  return withRestoreLock(context, async () => {
    const pending = await listPending(context.settings);
    const choice = choosePending(pending);
    if (!choice) return { unchanged: true, summary: "No snapshot is pending" };
    const steps = await restoreSnapshot(context, choice.snapshot, { skip: [], commands });
    await settle(context, findRestored(pending, steps));
    for (const { row, action, reason } of steps)
      context.log.info(`Slot ${row.slot}, ${row.tool}: ${action}, ${reason}`);

    const summary = summarise(steps, context.dryRun);
    if (steps.some(({ unfinished }) => unfinished)) throw new Failure(`${summary}. See \`agentcron restore\`.`);
    if (steps.some(({ status }) => status === "dialog")) await context.notify("dialog", summary);
    return { summary };
  });
}
