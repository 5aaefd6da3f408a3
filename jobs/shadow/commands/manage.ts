// `shadow --list`, `shadow --cancel`, and the lines that watches add to `status`.

import path from "node:path";
import { Failure, UsageError } from "../../../src/base/errors.ts";
import { abbreviateHome } from "../../../src/base/paths.ts";
import { isoTime } from "../../../src/base/time.ts";
import type { Settings } from "../../../src/context.ts";
import type { CommandContext } from "../../../src/job.ts";
import { writePrivate } from "../../../src/os/files.ts";
import { lockHolder } from "../../../src/os/lock.ts";
import { formatRows } from "../../../src/seq/format.ts";
import { identifySession } from "../../../src/seq/locate.ts";
import { WatchOwner } from "../watch/owner.ts";
import { placesOf } from "../watch/places.ts";
import { listWatches, readWatch, withWatchLock } from "../watch/store.ts";
import { remainingMs, sessionLabel, type Watch } from "../watch/watch.ts";

export function describeWatches({ settings, log, redact }: CommandContext, { json }: { json?: boolean }): string[] {
  const rows = listWatches(settings.llmDir, log.warn).map((watch) => {
    const { reports } = placesOf(settings.llmDir, watch.key);
    return {
      session: sessionLabel(watch),
      skill: watch.skill.name,
      mode: watch.terms.mode,
      status: statusOf(watch, settings),
      ended: watch.ending?.reason,
      cycles: watch.cycle,
      finding: watch.lastFinding,
      ...(json && { state: watch.state, activity: watch.activity }),
      ...(json && { startedAt: isoTime(watch.run.startedMs), polledAt: isoTime(watch.lastPoll?.atMs) }),
      reports: json ? reports : abbreviateHome(reports, settings.home),
    };
  });
  if (rows.length === 0 && !json) return ["No watches. Start one with: agentcron shadow SESSION --skill NAME"];
  return formatRows(rows, json ? "json" : "table", redact);
}

/** Ends every unfinished watch of the session. Gives a line for each. */
export async function cancelWatches(query: string, context: CommandContext, { json }: { json?: boolean }) {
  const { settings, dryRun, redact } = context;
  const lines: string[] = [];
  const watches = await findUnfinished(query, context);
  const verb = dryRun ? "Would cancel" : "Cancelled";
  for (const watch of watches) {
    lines.push(`${verb} the watch of ${sessionLabel(watch)} through ${watch.skill.name}.`);
    const note = dryRun ? undefined : await cancel(watch, context);
    if (note) lines.push(`Saved: ${abbreviateHome(note, settings.home)}`);
  }
  const rows = watches.map((watch) => ({ session: sessionLabel(watch), skill: watch.skill.name }));
  return json ? formatRows(rows, "json", redact) : lines;
}

/** Leaves a request for the process that holds the watch, and obeys it here if none does. Gives the final note. */
function cancel({ key }: Watch, context: CommandContext): Promise<string | undefined> {
  writePrivate(placesOf(context.settings.llmDir, key).cancel, "");
  return withWatchLock(context, key, () => {
    const watch = readWatch(context, key);
    return watch && new WatchOwner(watch, context).finish();
  });
}

export function describeWaiting(settings: Settings): string[] {
  const isLive = (watch: Watch) =>
    !["finished", "paused"].includes(statusOf(watch, settings)) && remainingMs(watch) > 0;
  return listWatches(settings.llmDir, () => {})
    .filter((watch) => watch.activity === "waiting" && isLive(watch))
    .map((watch) => `Watched session ${sessionLabel(watch)} waits for your approval.`);
}

/** `paused`: run with `--once` or interrupted, so that only its cursor remains. */
function statusOf({ ending, driver, key }: Watch, { llmDir }: Settings): string {
  if (ending) return "finished";
  if (driver !== "command") return driver === "config" ? "declared" : "detached";
  return lockHolder(placesOf(llmDir, key).lock) === undefined ? "paused" : "foreground";
}

/** The watches' own ids come first, since their transcripts may be gone. */
async function findUnfinished(query: string, { settings, log, redact }: CommandContext): Promise<Watch[]> {
  const unfinished = listWatches(settings.llmDir, log.warn).filter(({ ending }) => !ending);
  const wanted = query.trim().toLowerCase();
  if (wanted === "") throw new UsageError("--cancel needs a session. See: agentcron shadow --list");
  // A session that moved to a new id is still known by the one that its watch began with.
  const idsOf = (watch: Watch) => [sessionLabel(watch), watch.target.id ?? ""];
  let matches = unfinished.filter((watch) => idsOf(watch).some((id) => id.toLowerCase().includes(wanted)));
  if (matches.length === 0) {
    const session = await identifySession({ query, cwd: process.cwd() }, { sources: settings.sources, redact });
    matches = unfinished.filter((watch) => sessionLabel(watch) === (session?.id ?? path.basename(query)));
  }
  const sessions = [...new Set(matches.map(sessionLabel))];
  if (sessions.length === 0) throw new Failure(`No unfinished watch matches "${query}". See: agentcron shadow --list`);
  if (sessions.length === 1) return matches;
  const choices = sessions.join("\n  ");
  throw new UsageError(`"${query}" matches ${sessions.length} watched sessions. Give one of:\n  ${choices}`);
}
