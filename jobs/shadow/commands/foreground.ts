// `agentcron shadow SESSION`: a watch that runs here, or is handed to the job.

import { setTimeout as sleep } from "node:timers/promises";
import { SECOND_MS } from "../../../src/base/duration.ts";
import { EXIT, Failure } from "../../../src/base/errors.ts";
import { abbreviateHome } from "../../../src/base/paths.ts";
import { print } from "../../../src/cli/terminal.ts";
import type { CommandContext } from "../../../src/job.ts";
import { forSession } from "../../../src/redact/redactor.ts";
import { formatJson } from "../../../src/seq/format.ts";
import { undoAbandonedEdits } from "../apply/undo.ts";
import { NOTHING_NEW } from "../judge/finding.ts";
import { observe } from "../judge/observation.ts";
import { cycleRecord, renderCycle } from "../report/cycle.ts";
import { EventLines, stamp } from "../report/event-lines.ts";
import { renderOpening, renderSetup, renderSummary } from "../report/summary.ts";
import { DEFAULTS, type WatchRequest } from "../request.ts";
import { WatchOwner } from "../watch/owner.ts";
import { placesOf } from "../watch/places.ts";
import { continueWatch, planWatch } from "../watch/plan.ts";
import { pruneWatches, readWatch, withWatchLock } from "../watch/store.ts";
import { ENDINGS, remainingMs, sessionLabel, type Watch } from "../watch/watch.ts";
import type { Flags } from "./shadow.ts";

/** Whether to print one line for each event, in place of the reports. */
const isPlain = ({ json, verbose }: Flags) => process.stdout.isTTY && !json && !verbose;

/** Gives the exit code. */
export async function startWatch(request: WatchRequest & Flags, opened: CommandContext) {
  const context = { ...opened, redact: forSession(opened.redact) };
  const { json, detach } = request;
  const { settings, dryRun } = context;
  await undoAbandonedEdits(context);
  const planned = await planWatch(request, context, detach ? "detached" : "command");
  const exitCode = await withWatchLock(context, planned.key, () => {
    const stored = readWatch(context, planned.key);
    // The job is running this watch, and two loops on one cursor would each report half of the evidence.
    if (stored?.driver === "detached" && !stored.ending && !detach && !dryRun) return undefined;
    const owner = new WatchOwner(continueWatch(planned, stored), context);
    owner.start();
    if (!dryRun) pruneWatches(settings.llmDir);
    if (isPlain(request)) print(renderOpening(owner.watch, context));
    else if (!json) print(`${renderSetup(owner.watch, context)}\n`);
    return detach ? handOver(owner.watch, context, request) : follow(owner, context, request);
  });
  if (exitCode !== undefined) return exitCode;
  const session = sessionLabel(planned);
  throw new Failure(`This watch is already running. To end it: agentcron shadow --cancel ${session}`, EXIT.busy);
}

function handOver(watch: Watch, context: CommandContext, { json }: Flags): number {
  const { settings, dryRun, log } = context;
  const { reports } = placesOf(settings.llmDir, watch.key);
  const where = `Its reports go to ${abbreviateHome(reports, settings.home)}`;
  const handed = `${dryRun ? "Would hand" : "Handed"} the watch to the shadow job. ${where}`;
  print(json ? JSON.stringify({ session: sessionLabel(watch), skill: watch.skill.name, reports }) : handed);
  if (!watch.target.id) log.warn(`No session matches "${watch.target.query}" now. See: agentcron sessions`);
  if (!context.isScheduled("shadow")) {
    log.warn(
      "No timer or daemon is running the shadow job, so nothing will advance this watch. Run: agentcron install",
    );
  }
  return EXIT.ok;
}

async function follow(owner: WatchOwner, context: CommandContext, flags: Flags) {
  const { settings, redact, signal } = context;
  const { json, once = context.dryRun } = flags;
  const tell = (paragraph: string) => void (json || print(`${paragraph}\n`));
  const lines = isPlain(flags) ? new EventLines(owner.watch, redact) : undefined;
  // Evidence is reported only once, so stop polling when the reader has left, as `head` does.
  let hasReader = true;
  process.stdout.once("error", () => {
    hasReader = false;
  });
  while (!owner.watch.ending) {
    if (!hasReader) return EXIT.ok;
    const seen = await observe(owner.watch, context, lines?.add.bind(lines));
    const cycle = await owner.runCycle(seen, { once, onBrief: tell });
    const { watch } = owner;
    const isQuiet = cycle.findings.length === 0 && !cycle.remark && !watch.ending && !once;
    if (json) print(formatJson(cycleRecord(watch, cycle), redact));
    else if (lines) for (const line of lines.take(watch, cycle)) print(line);
    else if (isQuiet) print(`Cycle ${watch.cycle}: ${NOTHING_NEW.name} (${watch.activity ?? watch.state})`);
    else tell(renderCycle(watch, cycle, redact));
    if (once && !watch.ending) return EXIT.ok;
    await pause(owner, signal);
  }
  const { reason } = owner.watch.ending;
  if (!lines) tell(renderSummary(owner.watch, redact));
  else if (reason !== "stopped") print(stamp(`Ended because ${ENDINGS[reason].because}.`));
  const note = await owner.finish();
  if (note && !json) print(`Saved: ${abbreviateHome(note, settings.home)}`);
  return ENDINGS[reason].exitCode;
}

/** Waits for the next cycle, in steps short enough to notice `--cancel`. */
async function pause(owner: WatchOwner, signal: AbortSignal): Promise<void> {
  const wakeMs = performance.now() + (owner.watch.terms.intervalMs ?? DEFAULTS.intervalMs);
  for (owner.obeyCancel(); !owner.watch.ending; owner.obeyCancel()) {
    const leftMs = Math.min(wakeMs - performance.now(), remainingMs(owner.watch));
    await sleep(Math.max(0, Math.min(leftMs, SECOND_MS)));
    signal.throwIfAborted();
    if (leftMs <= 0) return;
  }
}
