// Claude Code describes each running client in <config>/sessions/<pid>.json. SIGKILL leaves the file behind.

import fs from "node:fs";
import path from "node:path";
import { ifReadable } from "../../../base/errors.ts";
import { getOrMake } from "../../../base/group.ts";
import { asNumber, asString, type JsonObject } from "../../../base/json.ts";
import { listPaths, modifiedMs, peekText } from "../../../os/files.ts";
import type { ProcessTable } from "../../../os/processes/table.ts";
import { asSessionId } from "../../arguments.ts";
import type { Activity, Role } from "../../client.ts";
import { peekObject } from "../../peek.ts";

const ACTIVITIES = new Map<unknown, Activity>([
  ["busy", "working"],
  ["waiting", "waiting"],
  ["idle", "idle"],
  // The turn is over, and a background command still runs.
  ["shell", "idle"],
]);
/** `ps` gives start times in whole seconds. */
const CLOCK_SLACK_MS = 2000;

export type PidFile = NonNullable<ReturnType<typeof readPidFile>>;

/** A table stands for one moment, and several steps of a survey ask about it. */
const readAlready = new WeakMap<ProcessTable, Map<string, PidFile[]>>();

export function readPidFiles(dir: string, table: ProcessTable): PidFile[] {
  const byDir = getOrMake(readAlready, table, () => new Map<string, PidFile[]>());
  const listFiles = () => ifReadable(() => listPaths(path.join(dir, "sessions"), /^\d+\.json$/)) ?? [];
  return getOrMake(byDir, dir, () => listFiles().flatMap((file) => ifReadable(() => readPidFile(file, table)) ?? []));
}

export function sessionsOutOfSight(dir: string, table: ProcessTable): string[] {
  const ownNamespace = ifReadable(() => fs.readlinkSync("/proc/self/ns/pid"));
  if (!ownNamespace) return [];
  const machine = `linux:${peekText("/etc/machine-id").trim()}:`;
  return readPidFiles(dir, table)
    .filter(({ pidDomain }) => pidDomain?.startsWith(machine) && pidDomain !== machine + ownNamespace)
    .map(({ sessionId }) => sessionId);
}

function readPidFile(file: string, table: ProcessTable) {
  const fields = peekObject(file);
  const sessionId = asSessionId(asString(fields.sessionId));
  if (!sessionId) return undefined;
  const pid = Number.parseInt(path.basename(file), 10);
  const owner = table.get(pid);
  const live =
    owner?.startTicks && fields.procStart
      ? String(fields.procStart) === owner.startTicks
      : owner !== undefined && modifiedMs(file) >= owner.startMs - CLOCK_SLACK_MS;
  // The user opened it, as with /model, so nobody is being waited for. A turn may be running behind it.
  const hasMenuOpen = fields.status === "waiting" && fields.waitingFor === "dialog open";
  return {
    pid,
    /** On Linux: the machine and the pid namespace in which the pid means something. */
    pidDomain: asString(fields.pidDomain),
    /** The process that wrote it still runs. */
    live,
    sessionId,
    role: roleOf(fields),
    /** The session's name, which a pane that shows it has in its title. */
    name: asString(fields.name),
    /** A background session's id for `claude attach`. It stays the same after /clear. */
    jobId: asString(fields.jobId),
    /** The job that this client moved its conversation to. `sessionId` still names the old session. */
    parkedJobId: asString(fields.parkedJobId),
    cwd: asString(fields.cwd),
    activity: hasMenuOpen ? undefined : ACTIVITIES.get(fields.status),
    hasMenuOpen,
    hasBackgroundWork: fields.status === "shell",
    activitySinceMs: asNumber(fields.statusUpdatedAt),
    updatedMs: asNumber(fields.updatedAt),
  };
}

function roleOf({ kind = "interactive", entrypoint = "cli", spare }: JsonObject): Role {
  // A spare is started ahead of time, and has no conversation yet.
  if (kind === "bg") return spare === true ? "tool" : "background";
  return kind === "interactive" && entrypoint === "cli" ? "terminal" : "headless";
}
