// `agentcron shadow SESSION`: a watch that runs here, or is handed to the job.
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND_MS } from "../../../src/base/duration.ts";
import { EXIT, Failure } from "../../../src/base/errors.ts";
import { abbreviateHome } from "../../../src/base/paths.ts";
import type { CommandContext, CommandHost } from "../../../src/job.ts";
import { tryLock } from "../../../src/os/lock.ts";
import { createRedactor } from "../../../src/redact/redactor.ts";
import { formatJson } from "../../../src/seq/format.ts";
import { undoAbandonedEdits } from "../apply/undo.ts";
import { observe } from "../judge/observation.ts";
import { cycleRecord, renderCycle } from "../report/cycle.ts";
import { writeFinalNote } from "../report/final-note.ts";
import { renderSetup, renderSummary } from "../report/summary.ts";
import { DEFAULT_INTERVAL_MS, type WatchRequest } from "../request.ts";
import { dropCancelRequest, obeyCancel } from "../watch/cancel.ts";
import { runCycle } from "../watch/owner.ts";
import { placesOf } from "../watch/places.ts";
import { continueWatch, planWatch } from "../watch/plan.ts";
import { ENDINGS, remainingMs } from "../watch/stop-rules.ts";
import { pruneWatches, readWatch, saveWatch } from "../watch/store.ts";
import { sessionLabel, type Watch } from "../watch/watch.ts";

export interface StartFlags {
  once?: boolean;
  detach?: boolean;
  json?: boolean;
}

interface Console extends StartFlags {
  print: CommandHost["print"];
  /** Prints a paragraph, unless stdout is for JSON. */
  tell(text: string): void;
}

/** Gives the exit code. */
export async function startWatch(request: WatchRequest & StartFlags, context: CommandContext, { print }: CommandHost) {
  const { settings, dryRun, log } = context;
  await undoAbandonedEdits(context);
  const { watch: planned, contract } = await planWatch(request, settings);
  if (request.detach) planned.driver = "detached";
  const lock = dryRun ? undefined : await tryLock(placesOf(settings.llmDir, planned.key).lock);
  try {
    const stored = readWatch(settings.llmDir, planned.key, { warn: log.warn, readOnly: !lock });
    const belongsToJob = stored?.driver === "detached" && !stored.ending && !request.detach;
    // Two loops on one cursor would each report half of the evidence.
    if (!dryRun && (!lock || belongsToJob)) {
      const session = sessionLabel(planned);
      throw new Failure(`This watch is already running. To end it: agentcron shadow --cancel ${session}`, EXIT.busy);
    }
    const watch = continueWatch(planned, stored);
    dropCancelRequest(context, watch);
    saveWatch(context, watch);
    if (!dryRun) pruneWatches(settings.llmDir);
    const { json, once } = request;
    const output = { json, once: once || dryRun, print, tell: (text: string) => void (json || print(`${text}\n`)) };
    output.tell(renderSetup(watch, contract, settings, createRedactor(settings.redact)));
    return request.detach ? handOver(watch, context, output) : await follow(watch, context, output);
  } finally {
    lock?.release();
  }
}

function handOver(watch: Watch, context: CommandContext, { json, print }: Console): number {
  const { settings, dryRun, log } = context;
  const { reports } = placesOf(settings.llmDir, watch.key);
  const where = `Its reports go to ${abbreviateHome(reports, settings.home)}`;
  const handed = `${dryRun ? "Would hand" : "Handed"} the watch to the shadow job. ${where}`;
  print(json ? JSON.stringify({ session: sessionLabel(watch), skill: watch.skill.name, reports }) : handed);
  if (!watch.target.id) log.warn(`No session matches "${watch.target.query}" now. See: agentcron seq sessions`);
  if (!context.isScheduled("shadow")) {
    log.warn(
      "No timer or daemon is running the shadow job, so nothing will advance this watch. Run: agentcron install",
    );
  }
  return EXIT.ok;
}

async function follow(watch: Watch, context: CommandContext, output: Console): Promise<number> {
  const { settings } = context;
  const redact = createRedactor(settings.redact);
  // Evidence is reported once, so none must be spent on a reader that has left, such as `head`.
  let hasReader = true;
  process.stdout.once("error", () => {
    hasReader = false;
  });
  while (!watch.ending) {
    if (!hasReader) return EXIT.ok;
    const seen = await observe(watch, settings);
    const cycle = await runCycle(watch, seen, context, { once: output.once, onBrief: output.tell });
    const record = cycleRecord(watch, cycle);
    const isQuiet = cycle.findings.length === 0 && !cycle.remark && !watch.ending && !output.once;
    if (output.json) output.print(formatJson(record, redact));
    else if (isQuiet) output.print(`Cycle ${record.cycle}: ${record.finding} (${record.activity ?? record.state})`);
    else output.tell(renderCycle(watch, cycle, redact));
    if (output.once && !watch.ending) return EXIT.ok;
    await pause(watch, context);
  }
  output.tell(renderSummary(watch, redact));
  const note = await writeFinalNote(watch, context);
  if (note && !output.json) output.print(`Saved: ${abbreviateHome(note, settings.home)}`);
  return ENDINGS[watch.ending.reason].exitCode;
}

/** Waits for the next cycle, in steps short enough to notice `--cancel`. */
async function pause(watch: Watch, context: CommandContext): Promise<void> {
  const wakeMs = performance.now() + (watch.terms.intervalMs ?? DEFAULT_INTERVAL_MS);
  for (obeyCancel(context, watch); !watch.ending; obeyCancel(context, watch)) {
    const leftMs = Math.min(wakeMs - performance.now(), remainingMs(watch));
    await sleep(Math.max(0, Math.min(leftMs, SECOND_MS)));
    context.signal.throwIfAborted();
    if (leftMs <= 0) return;
  }
}
