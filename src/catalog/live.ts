// The catalog for jobs that look every minute. Listing every session costs more than all the rest of such a look, and
// reading a long transcript from its start far more, so a staying tick keeps both.
import { MINUTE_MS } from "../base/duration.ts";
import { ifReadable } from "../base/errors.ts";
import type { WorkContext } from "../context.ts";
import type { LiveSessions } from "../live/sessions.ts";
import { mayBeLive } from "../live/status.ts";
import { statIfPresent } from "../os/files.ts";
import type { SessionRef } from "../sessions/session.ts";
import { type Catalog, openCatalog } from "./catalog.ts";

/** Only a new listing shows a session that no process is known to hold, or a new file of a known one. */
const LISTING_LASTS_MS = 5 * MINUTE_MS;

let kept: { settings: string; catalog: Catalog; listedMs: number } | undefined;

/** It is up to date for the sessions that are live. */
export function openLiveCatalog(context: WorkContext, holders: LiveSessions): Catalog {
  const settings = JSON.stringify(context.settings);
  if (kept?.settings !== settings) {
    kept = { settings, catalog: openCatalog(context, context.dryRun), listedMs: Date.now() };
  } else if (isOutdated(kept.catalog.listing.sessions, kept.listedMs, holders)) {
    kept.catalog.forgetListing();
    kept.listedMs = Date.now();
  }
  return kept.catalog;
}

function isOutdated(sessions: SessionRef[], listedMs: number, holders: LiveSessions): boolean {
  const live = sessions.filter((ref) => mayBeLive(ref, holders));
  // A client that has been idle since before the listing, with no transcript then, still has none.
  const mayHaveBegun = [...holders.values()].some(
    ({ sessionId, activity, activitySinceMs = Date.now() }) =>
      !live.some(({ id }) => id === sessionId) && (activity !== "idle" || activitySinceMs > listedMs - MINUTE_MS),
  );
  return Math.abs(Date.now() - listedMs) >= LISTING_LASTS_MS || mayHaveBegun || live.some(hasChanged);
}

/** Always true of a session that is not one plain file. */
function hasChanged({ path, bytes, modifiedMs, copies }: SessionRef): boolean {
  const stats = ifReadable(() => statIfPresent(path));
  return copies !== undefined || stats?.size !== bytes || Math.abs(stats.mtimeMs - modifiedMs) >= 1;
}
