// The fields that every conversation row carries around its message.
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { EventLog } from "../../sessions/event-log.ts";

/** The earliest version known to keep a pid file. */
const PID_FILE_VERSION = [2, 1, 119];

export function readEnvelope(log: EventLog, row: JsonObject): void {
  const { facts } = log;
  log.setTime(row.timestamp);
  if (row.forkedFrom) facts.forkedFrom ??= asString(asObject(row.forkedFrom).sessionId);
  else facts.startedMs ??= log.timeMs;
  // Outside a repository the branch reads HEAD.
  const branch = row.gitBranch === "HEAD" ? undefined : asString(row.gitBranch);
  facts.branch ??= branch;
  const { laterBranches = [] } = facts;
  if (branch && branch !== (laterBranches.at(-1) ?? facts.branch))
    facts.laterBranches = [...laterBranches.filter((earlier) => earlier !== branch), branch];

  const version = asString(row.version);
  if (version && version !== facts.clientVersion) {
    facts.clientVersion = version;
    facts.leavesTrace = row.entrypoint === "cli" && isRecent(version);
  }
  // A headless session that someone went on with by hand is no longer one.
  if (row.entrypoint === "cli") facts.headless = false;
  else if (facts.turns === 0 && asString(row.entrypoint)?.startsWith("sdk")) facts.headless = true;
}

/** Recent clients keep a pid file, and title a session in its own file. */
export function isRecent(version: string): boolean {
  const parts = version.split(".");
  const differences = parts.map((part, index) => Number.parseInt(part, 10) - (PID_FILE_VERSION[index] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) >= 0;
}
