// `shadow --list`, `shadow --cancel`, and the lines that watches add to `status`.
import path from "node:path";
import { Failure, UsageError } from "../../../src/base/errors.ts";
import { abbreviateHome } from "../../../src/base/paths.ts";
import type { CommandContext, Settings } from "../../../src/job.ts";
import { lockHolder, tryLock } from "../../../src/os/lock.ts";
import { createRedactor } from "../../../src/redact/redactor.ts";
import { formatRows } from "../../../src/seq/format.ts";
import { identifySession } from "../../../src/seq/locate.ts";
import { isoTime } from "../../../src/seq/query.ts";
import { writeFinalNote } from "../report/final-note.ts";
import { obeyCancel, requestCancel } from "../watch/cancel.ts";
import { placesOf } from "../watch/places.ts";
import { remainingMs } from "../watch/stop-rules.ts";
import { listWatches, readWatch } from "../watch/store.ts";
import { sessionLabel, type Watch } from "../watch/watch.ts";

export function describeWatches({ settings, log }: CommandContext, { json }: { json?: boolean }): string[] {
  const rows = listWatches(settings.llmDir, log.warn).map((watch) => {
    const { reports } = placesOf(settings.llmDir, watch.key);
    return {
      session: sessionLabel(watch),
      skill: watch.skill.name,
      mode: watch.terms.mode,
      status: statusOf(watch, settings),
      ended: watch.ending?.reason,
      cycles: watch.cycle,
      finding: watch.cursor?.last_reported_finding ?? undefined,
      ...(json && { state: watch.cursor?.last_seen_session_state, activity: watch.activity }),
      ...(json && { startedAt: isoTime(watch.run.startedMs), polledAt: isoTime(watch.lastPoll?.atMs) }),
      reports: json ? reports : abbreviateHome(reports, settings.home),
    };
  });
  if (rows.length === 0 && !json) return ["No watches. Start one with: agentcron shadow SESSION --skill NAME"];
  return formatRows(rows, json ? "json" : "table", createRedactor(settings.redact));
}

/** Ends every unfinished watch of the session. Gives a line for each. */
export async function cancelWatches(
  query: string,
  context: CommandContext,
  { json }: { json?: boolean },
): Promise<string[]> {
  const { settings, dryRun, log } = context;
  const lines: string[] = [];
  const watches = await findUnfinished(query, context);
  for (const watch of watches) {
    lines.push(
      `${dryRun ? "Would cancel" : "Cancelled"} the watch of ${sessionLabel(watch)} through ${watch.skill.name}.`,
    );
    if (dryRun) continue;
    requestCancel(context, watch);
    const lock = await tryLock(placesOf(settings.llmDir, watch.key).lock);
    try {
      const current = lock && readWatch(settings.llmDir, watch.key, { warn: log.warn });
      if (!current) continue;
      obeyCancel(context, current);
      const note = await writeFinalNote(current, context);
      if (note) lines.push(`Saved: ${abbreviateHome(note, settings.home)}`);
    } finally {
      lock?.release();
    }
  }
  const rows = watches.map((watch) => ({ session: sessionLabel(watch), skill: watch.skill.name }));
  return json ? formatRows(rows, "json", createRedactor(settings.redact)) : lines;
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
async function findUnfinished(query: string, { settings, log }: CommandContext): Promise<Watch[]> {
  const unfinished = listWatches(settings.llmDir, log.warn).filter(({ ending }) => !ending);
  const wanted = query.trim().toLowerCase();
  if (wanted === "") throw new UsageError("--cancel needs a session. See: agentcron shadow --list");
  let matches = unfinished.filter((watch) => sessionLabel(watch).toLowerCase().includes(wanted));
  if (matches.length === 0) {
    const session = await identifySession(
      { query, cwd: process.cwd() },
      settings.sources,
      createRedactor(settings.redact),
    );
    matches = unfinished.filter((watch) => sessionLabel(watch) === (session?.id ?? path.basename(query)));
  }
  const sessions = [...new Set(matches.map(sessionLabel))];
  if (sessions.length === 0) throw new Failure(`No unfinished watch matches "${query}". See: agentcron shadow --list`);
  if (sessions.length === 1) return matches;
  throw new UsageError(
    `"${query}" matches ${sessions.length} watched sessions. Give one of:\n  ${sessions.join("\n  ")}`,
  );
}
