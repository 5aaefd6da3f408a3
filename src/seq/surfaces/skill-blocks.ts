import { shortHash } from "../../base/hash.ts";
import { isoTime } from "../../base/time.ts";
import { openSession } from "../../sessions/store.ts";
import { isInWindow, Newest, type Query, type Row } from "../query.ts";

export interface SkillBlockOptions {
  skill: string;
  history: "distinct" | "all" | "latest";
}

interface Sighting {
  timeMs: number;
  path: string;
  block: { skill: string; skill_path: string | undefined; block_hash: string; block_text: string };
}

/** Clients hand a skill's text to the model as a message from the user. */
const ROLE = "user";

/** The times that a client loaded the skill, oldest first. A mention is not one. */
export function listSkillBlocks(query: Query, { skill, history }: SkillBlockOptions): Row[] {
  if (history === "all") {
    const sightings = new Newest<Sighting>(query.limit, ({ timeMs }) => timeMs);
    findSightings(query, skill, (sighting) => sightings.add(sighting));
    return sightings.oldestFirst().map(({ timeMs, path, block }) => {
      const timestamp = isoTime(timeMs || undefined);
      return { path, timestamp, ...calendarColumns(timestamp), role: ROLE, ...block };
    });
  }
  const versions = new Map<string, { first: Sighting; last: Sighting; count: number }>();
  findSightings(query, skill, (sighting) => {
    const version = versions.get(sighting.block.block_hash) ?? { first: sighting, last: sighting, count: 0 };
    if (sighting.timeMs < version.first.timeMs) version.first = sighting;
    if (sighting.timeMs >= version.last.timeMs) version.last = sighting;
    versions.set(sighting.block.block_hash, { ...version, count: version.count + 1 });
  });
  const oldestFirst = [...versions.values()].sort((a, b) => a.last.timeMs - b.last.timeMs);
  return oldestFirst.slice(history === "latest" ? -1 : -(query.limit ?? 0)).map(({ first, last, count }) => ({
    ...last.block,
    first_seen_timestamp: isoTime(first.timeMs || undefined),
    first_seen_path: first.path,
    last_seen_timestamp: isoTime(last.timeMs || undefined),
    last_seen_path: last.path,
    occurrence_count: count,
    roles: ROLE,
  }));
}

/** `$pdf` and `PDF` both name the skill that a client loaded as `pdf`, or from a plugin as `documents:pdf`. */
export function isSameSkill(loaded: string, wanted: string): boolean {
  const name = wanted.trim().replace(/^\$/, "").toLowerCase();
  return `:${loaded.toLowerCase()}`.endsWith(`:${name}`);
}

function findSightings(query: Query, skill: string, report: (sighting: Sighting) => void): void {
  query.eachSession(({ ref }) => {
    for (const event of openSession(ref).events()) {
      if (event.kind !== "skill" || !isSameSkill(event.name, skill) || !isInWindow(query, event.timeMs)) continue;
      const { name, path, text } = event;
      const block = { skill: name, skill_path: path, block_hash: shortHash(text, 64), block_text: text };
      report({ timeMs: event.timeMs ?? 0, path: ref.path, block });
    }
  });
}

/** In UTC, as the timestamp is. A week is named by its Monday. */
function calendarColumns(timestamp: string | undefined): Row {
  if (timestamp === undefined) return { day: undefined, week: undefined, month: undefined };
  const monday = new Date(timestamp);
  monday.setUTCDate(monday.getUTCDate() - ((monday.getUTCDay() + 6) % 7));
  return { day: timestamp.slice(0, 10), week: monday.toISOString().slice(0, 10), month: timestamp.slice(0, 7) };
}
