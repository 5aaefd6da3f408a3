// The `shadow` job: one cycle of each detached watch, and of the watch that its options declare.
import path from "node:path";
import { MINUTE_MS, SECOND_MS } from "../../src/base/duration.ts";
import { describeError, Failure, isExpected } from "../../src/base/errors.ts";
import { plural } from "../../src/base/text.ts";
import type { JobResult, RunContext } from "../../src/job.ts";
import { tryLock } from "../../src/os/lock.ts";
import { bootId, bootTimeMs } from "../../src/os/process-identity.ts";
import { createRedactor } from "../../src/redact/redactor.ts";
import { undoAbandonedEdits } from "./apply/undo.ts";
import { observe } from "./judge/observation.ts";
import { writeFinalNote } from "./report/final-note.ts";
import { notifyAbout } from "./report/notify.ts";
import { renderSetup } from "./report/summary.ts";
import { declaresWatch, type WatchOptions } from "./request.ts";
import { obeyCancel } from "./watch/cancel.ts";
import { runCycle } from "./watch/owner.ts";
import { pendingKeys } from "./watch/pending.ts";
import { declaredKey, placesOf } from "./watch/places.ts";
import { planWatch, termsOf, withTerms } from "./watch/plan.ts";
import { awaitsRestore, ENDINGS, remainingMs } from "./watch/stop-rules.ts";
import { pruneWatches, readWatch } from "./watch/store.ts";
import { sessionLabel, type Watch } from "./watch/watch.ts";

/** Timers do not fire on the second. */
const SLOT_SLACK_MS = 5 * SECOND_MS;

export async function advanceWatches(context: RunContext, options: WatchOptions): Promise<JobResult> {
  const { settings, dryRun } = context;
  const keys = pendingKeys(settings, options);
  if (dryRun)
    return { summary: `Would advance ${plural(keys.length, "watch", "watches")}`, unchanged: keys.length === 0 };
  const restored = await undoAbandonedEdits(context);
  pruneWatches(settings.llmDir);
  // Together, so that one slow model or validation does not hold up the other watches.
  const results = await Promise.allSettled(keys.map((key) => advanceLocked(key, context, options)));
  const errors = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  const [bug] = errors.filter((error) => !isExpected(error));
  if (bug) throw bug;
  if (errors.length > 0) throw new Failure([...new Set(errors.map(describeError))].join("\n"));

  const news = results.flatMap((result) => (result.status === "fulfilled" && result.value) || []);
  if (restored > 0) news.push(`Undid unvalidated edits of ${plural(restored, "file")}`);
  if (news.length > 0) return { summary: news.join("; ") };
  return {
    summary: keys.length > 0 ? `No new evidence in ${plural(keys.length, "watch", "watches")}` : "No watches",
    unchanged: true,
  };
}

/** Gives a few words on what happened, if anything did. */
async function advanceLocked(key: string, context: RunContext, options: WatchOptions): Promise<string | undefined> {
  const lock = await tryLock(placesOf(context.settings.llmDir, key).lock);
  if (!lock) return undefined;
  try {
    const watch = await loadWatch(key, context, options);
    if (!watch || watch.driver === "command") return undefined;
    obeyCancel(context, watch);
    const finding = watch.ending ? undefined : await advance(watch, context);
    obeyCancel(context, watch);
    const note = await writeFinalNote(watch, context);
    const news = [finding, note && "final note saved"].filter(Boolean).join(", ");
    return news ? `${sessionLabel(watch).slice(-8)} through ${watch.skill.name}: ${news}` : undefined;
  } finally {
    lock.release();
  }
}

async function loadWatch(
  key: string,
  { settings, log }: RunContext,
  options: WatchOptions,
): Promise<Watch | undefined> {
  const stored = readWatch(settings.llmDir, key, { warn: log.warn });
  if (!declaresWatch(options) || key !== declaredKey(settings, options)) return stored;
  if (stored) return withTerms(stored, termsOf(options, settings));
  const cwd = settings.configFile ? path.dirname(settings.configFile) : settings.home;
  // A job's failure is stored and notified, so the candidates for an ambiguous session go without their titles.
  const { watch, contract } = await planWatch(options, settings, { cwd, showTitle: () => "" });
  const declared: Watch = { ...watch, key, driver: "config" };
  log.info(renderSetup(declared, contract, settings, createRedactor(settings.redact)));
  return declared;
}

async function advance(watch: Watch, context: RunContext): Promise<string | undefined> {
  if (!isDue(watch, context)) return undefined;
  const seen = await observe(watch, context.settings);
  const boot = { id: bootId(), timeMs: bootTimeMs() };
  if (awaitsRestore(watch, seen.poll, boot)) {
    context.log.info(`Waiting for session ${sessionLabel(watch)} to be restored after the reboot.`);
    return undefined;
  }
  // A transcript written just before the reboot reads as running, but only a process shows that it is back.
  if (seen.poll.position?.wasHeld) watch.run.bootId = boot.id;
  const { findings, remark } = await runCycle(watch, seen, context, { job: context.name });
  const withRemark = (news?: string) => (remark ? `${news ?? "not_judged"} (${remark})` : news);
  if (!watch.ending) return withRemark(findings[0]?.name);
  const ended = `ended because ${ENDINGS[watch.ending.reason].because}`;
  await notifyAbout(watch, { event: "watch_ended", message: `The watch ${ended}.` }, context);
  return withRemark(ended);
}

function isDue(watch: Watch, { name, trigger }: RunContext): boolean {
  const { lastPoll, terms } = watch;
  if (!lastPoll || trigger === "manual" || remainingMs(watch) <= 0) return true;
  const minuteOf = (timeMs: number) => Math.floor(timeMs / MINUTE_MS);
  // Every job of this type advances the detached watches, but only the first one in a slot.
  if (lastPoll.job && lastPoll.job !== name && minuteOf(lastPoll.atMs) === minuteOf(Date.now())) return false;
  return Math.abs(Date.now() - lastPoll.atMs) + SLOT_SLACK_MS >= (terms.intervalMs ?? 0);
}
