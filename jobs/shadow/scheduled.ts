// The `shadow` job: one cycle of each detached watch, and of the watch that its options declare.

import { MINUTE_MS, SECOND_MS } from "../../src/base/duration.ts";
import { describeOrRethrow, Failure } from "../../src/base/errors.ts";
import { plural, shortId } from "../../src/base/text.ts";
import type { JobResult, RunContext } from "../../src/job.ts";
import { forSession } from "../../src/redact/redactor.ts";
import { undoAbandonedEdits } from "./apply/undo.ts";
import { observe } from "./judge/observation.ts";
import { renderSetup } from "./report/summary.ts";
import { declaresWatch, type WatchOptions } from "./request.ts";
import { WatchOwner } from "./watch/owner.ts";
import { declaredKey, pendingKeys } from "./watch/places.ts";
import { planWatch, termsOf, withTerms } from "./watch/plan.ts";
import { pruneWatches, readWatch, withWatchLock } from "./watch/store.ts";
import { awaitsRestore, ENDINGS, remainingMs, sessionLabel, type Watch } from "./watch/watch.ts";

/** Timers do not fire on the second. */
const SLOT_SLACK_MS = 5 * SECOND_MS;

export async function advanceWatches(context: RunContext, options: WatchOptions): Promise<JobResult> {
  const { settings, dryRun } = context;
  const keys = pendingKeys(settings, options);
  const watches = plural(keys.length, "watch", "watches");
  if (dryRun) return { summary: `Would advance ${watches}`, unchanged: keys.length === 0 };
  const restored = await undoAbandonedEdits(context);
  pruneWatches(settings.llmDir);
  const advance = (key: string) =>
    withWatchLock(context, key, () => advanceWatch(key, { ...context, redact: forSession(context.redact) }, options));
  // Together, so that one slow model or validation does not hold up the other watches.
  const results = await Promise.allSettled(keys.map(advance));
  const errors = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  if (errors.length > 0) throw new Failure([...new Set(errors.map(describeOrRethrow))].join("\n"));

  const news = results.flatMap((result) => (result.status === "fulfilled" && result.value) || []);
  if (restored > 0) news.push(`Undid unvalidated edits of ${plural(restored, "file")}`);
  if (news.length > 0) return { summary: news.join("; ") };
  return { summary: keys.length > 0 ? `No new evidence in ${watches}` : "No watches", unchanged: true };
}

/** Gives a few words on what happened, if anything did. */
async function advanceWatch(key: string, context: RunContext, options: WatchOptions): Promise<string | undefined> {
  const watch = await loadWatch(key, context, options);
  if (!watch || watch.driver === "command") return undefined;
  const owner = new WatchOwner(watch, context);
  owner.obeyCancel();
  const finding = !owner.watch.ending && isDue(watch, context) && (await runCycle(owner, context));
  const note = await owner.finish();
  const news = [finding, note && "final note saved"].filter(Boolean).join(", ");
  return news ? `${shortId(sessionLabel(owner.watch))} through ${watch.skill.name}: ${news}` : undefined;
}

async function loadWatch(key: string, context: RunContext, options: WatchOptions): Promise<Watch | undefined> {
  const stored = readWatch(context, key);
  if (!declaresWatch(options) || key !== declaredKey(context.settings, options)) return stored;
  if (stored) return withTerms(stored, termsOf(options, context.settings));
  const watch = await planWatch(options, context, "config");
  context.log.info(renderSetup(watch, context));
  return watch;
}

async function runCycle(owner: WatchOwner, context: RunContext): Promise<string | undefined> {
  const seen = await observe(owner.watch, context);
  if (awaitsRestore(owner.watch, seen.poll)) {
    context.log.info(`Waiting for session ${sessionLabel(owner.watch)} to be restored after the reboot.`);
    return undefined;
  }
  const { findings, remark } = await owner.runCycle(seen, { job: context.name });
  const { ending } = owner.watch;
  const withRemark = (news?: string) => (remark ? `${news ?? "not_judged"} (${remark})` : news);
  if (!ending) return withRemark(findings[0]?.name);
  const ended = `ended because ${ENDINGS[ending.reason].because}`;
  await owner.notify("watch_ended", `The watch ${ended}.`);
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
