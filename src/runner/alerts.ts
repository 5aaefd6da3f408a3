// Decides which failures and recoveries are news.
import fs from "node:fs";
import path from "node:path";
import { DAY_MS } from "../base/duration.ts";
import { describeError } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { machinePath } from "../base/paths.ts";
import { type ConfigError, OWN_NAME } from "../config/config.ts";
import { makePrivateFolder, modifiedMs } from "../os/files.ts";
import { openJobLog } from "./job-log.ts";
import { type JobState, updateJobState, viewJobState } from "./job-state.ts";
import { type Messenger, type Notice, notify } from "./notify.ts";
import type { Runner } from "./runner.ts";

type Told = JobState["told"];

/** A failure whose words differ every time must not become a message a minute. */
const MAX_FAILURES_A_DAY = 5;
/** Times, durations, pids and ids, which make one failure look like many. */
const VARYING = /\b[\da-f-]{8,}\b|\d[\d:.TZ+-]{3,}|\d+(\.\d+)? ?m?s\b/gi;

/** Tells of a failure, unless it was told within a day. Gives the new record of what was told. */
export async function tellFailure(told: Told, notice: Omit<Notice, "event">, messenger: Messenger): Promise<Told> {
  const nowMs = Date.now();
  const fingerprint = shortHash(notice.message.replace(VARYING, "#"));
  const recent = Object.fromEntries(Object.entries(told).filter(([, ms]) => Math.abs(nowMs - ms) < DAY_MS));
  if (fingerprint in recent || Object.keys(recent).length >= MAX_FAILURES_A_DAY) return told;
  return (await notify({ ...notice, event: "failure" }, messenger)) ? { ...recent, [fingerprint]: nowMs } : told;
}

/** After a good run by hand, the same failure is news again. A recovery is still to be told. */
export function outdate(told: Told): Told {
  return Object.fromEntries(Object.keys(told).map((fingerprint) => [fingerprint, 0]));
}

/** Tells of a recovery, if a failure was told. */
export async function tellRecovery(told: Told, notice: Omit<Notice, "event">, messenger: Messenger): Promise<Told> {
  if (Object.keys(told).length === 0) return told;
  await notify({ ...notice, event: "recovery" }, messenger);
  return {};
}

/** A broken config is a failure like any other: the user hears of it once a day, and of its repair. */
export async function reportConfigHealth(runner: Runner, error: ConfigError | undefined): Promise<void> {
  const { settings, dryRun, signal, warn } = runner;
  const wasBroken = () => Object.keys(viewJobState(settings, OWN_NAME, () => {}).told).length > 0;
  if (dryRun || !(error || wasBroken())) return;
  const log = openJobLog(settings, OWN_NAME, { dryRun, echo: warn });
  const message = error ? `Only snapshots run until the config is fixed. ${error.message}` : "The config loads again.";
  const tell = error ? tellFailure : tellRecovery;
  await updateJobState(runner, OWN_NAME, async (state) => {
    log.info(message);
    return { ...state, told: await tell(state.told, { job: OWN_NAME, message }, { settings, log, signal }) };
  }).finally(log.flush);
}

/** For state under llmDir that cannot be read or written. The usual record of what was told cannot be kept then. */
export async function reportStorageFault({ settings, signal, warn }: Runner, fault: unknown): Promise<void> {
  if (!isTimeToTell(new Date())) return;
  const log = openJobLog(settings, OWN_NAME, { dryRun: true, echo: warn });
  const message = `Jobs cannot run without their state in llmDir. ${describeError(fault)}`;
  await tellFailure({}, { job: OWN_NAME, message }, { settings, log, signal });
}

/** Once a day, by the time of an empty file, which even a full disk has room for. Failing that, on the hour. */
function isTimeToTell(now: Date): boolean {
  const marker = machinePath(["storage-fault-told"]);
  try {
    if (Math.abs(now.getTime() - modifiedMs(marker)) < DAY_MS) return false;
    makePrivateFolder(path.dirname(marker));
    fs.writeFileSync(marker, "", { mode: 0o600 });
    fs.utimesSync(marker, now, now);
    return true;
  } catch {
    return now.getMinutes() === 0;
  }
}
