// The catalog for jobs that look every minute. Listing every session costs more than all the rest of such a look, and
// reading a long transcript from its start far more, so a staying tick keeps both.
import { MINUTE_MS } from "../base/duration.ts";
import type { WorkContext } from "../context.ts";
import type { LiveSession, LiveSessions } from "../live/sessions.ts";
import { mayBeLive } from "../live/status.ts";
import { peekStats } from "../os/files.ts";
import type { SessionRef } from "../sessions/session.ts";
import { type Catalog, openCatalog } from "./catalog.ts";

/** Only a new listing shows a session that no process is known to hold. */
const LISTING_LASTS_MS = 15 * MINUTE_MS;

interface Kept {
  settings: string;
  catalog: Catalog;
  listedMs: number;
  /** The live sessions that are one file each, whose size and time are all that a new listing would change. */
  files: SessionRef[];
  activities: Map<string, LiveSession["activity"]>;
}

let kept: Kept | undefined;

/** It is up to date for the sessions that are live. */
export function openLiveCatalog(context: Pick<WorkContext, "settings" | "redact" | "dryRun">, holders: LiveSessions) {
  const settings = JSON.stringify(context.settings);
  if (kept?.settings === settings && refresh(kept, holders)) return kept.catalog;
  const catalog = kept?.settings === settings ? kept.catalog : openCatalog(context, context.dryRun);
  catalog.forgetListing();
  const files = catalog.listing.sessions.filter((ref) => mayBeLive(ref, holders) && isOneFile(ref));
  const activities = new Map([...holders].map(([id, { activity }]) => [id, activity]));
  kept = { settings, catalog, listedMs: Date.now(), files, activities };
  return catalog;
}

/** False if it takes a new listing. */
function refresh({ catalog, listedMs, files, activities }: Kept, holders: LiveSessions): boolean {
  const live = catalog.listing.sessions.filter((ref) => mayBeLive(ref, holders));
  // A client that has begun or ended a turn may have begun a file. One that stays idle has not.
  const mayHaveBegun = [...holders.values()].some(({ sessionId, activity, activitySinceMs = 0 }) => {
    if (activity !== activities.get(sessionId) || activitySinceMs > listedMs - MINUTE_MS) return true;
    return activity !== "idle" && !live.some(({ id }) => id === sessionId);
  });
  if (mayHaveBegun || Math.abs(Date.now() - listedMs) >= LISTING_LASTS_MS) return false;
  return live.every((ref) => {
    const stats = files.includes(ref) && peekStats(ref.path);
    return stats && Object.assign(ref, { bytes: stats.size, modifiedMs: stats.mtimeMs });
  });
}

function isOneFile({ path, files, bytes, modifiedMs, copies }: SessionRef): boolean {
  const stats = peekStats(path);
  return !copies && files.length === 1 && stats?.size === bytes && stats.mtimeMs === modifiedMs;
}
