import { describeTime } from "../../../base/time.ts";
import { identifyProgram } from "../../../os/processes/program.ts";
import type { ProcessTable } from "../../../os/processes/table.ts";
import type { Client, ClientKind, Holding } from "../../client.ts";
import { continuedIn, findShown } from "./background.ts";
import { inbox } from "./inbox.ts";
import { readLaunch, recognise } from "./launch.ts";
import { type PidFile, readPidFiles, sessionsOutOfSight } from "./pid-files.ts";
import { clearedAtMs, couldBelongTo, Projects, wasLeft } from "./projects.ts";

/** A client still writes to the old transcript for a moment after /clear. */
const HANDOVER_MS = 5000;

export const claudeClients: ClientKind = {
  recognise,
  registered: (dir, table) =>
    readPidFiles(dir, table).flatMap(({ pid, live, role }) => {
      const process = live && table.get(pid);
      return process ? { process, launch: { ...readLaunch(identifyProgram(process)), role } } : [];
    }),
  outOfSight: sessionsOutOfSight,
  sandboxProgram: "bwrap",
  identify,
  newestSession: (dir, cwd) =>
    new Projects(dir).filedUnder(cwd).find((file) => couldBelongTo(file, cwd, { headless: false }))?.stem,
  freshCommand: ["claude"],
  fallbackCommand: ["claude", "--continue"],
  fallbackNote: "no transcript; --continue picks newest in cwd",
  promptArguments: (prompt) => ["--", prompt],
  channel: inbox,
  dialog:
    /enter to (?:confirm|continue)|trust (?:this|the files in this) folder|select login method|choose the text style/i,
  ownVariables:
    /^(?:CLAUDECODE|AI_AGENT|CLAUDE_(?:PID|EFFORT|PROJECT_DIR|ENV_FILE|PLUGIN_ROOT)|CLAUDE_CODE_(?:ENTRYPOINT|EXECPATH|SSE_PORT|(?:SESSION|CHILD|MESSAGING|PERSONS|STARTER)_\w+))$/,
};

function identify(dir: string, clients: Client[], table: ProcessTable): Holding[] {
  const projects = new Projects(dir);
  const pidFiles = readPidFiles(dir, table);
  const holdings: Holding[] = [];
  const taken = new Set(pidFiles.filter(({ live }) => live).map(({ sessionId }) => sessionId));
  let unmatched = clients;
  const matchBy = (find: (client: Client) => Holding | undefined) => {
    unmatched = unmatched.filter((client) => {
      const holding = find(client);
      if (holding) holdings.push(holding);
      if (holding) taken.add(holding.sessionId);
      return !holding;
    });
  };

  const folder = { dir, projects, jobs: pidFiles.filter(({ live, role }) => live && role === "background") };
  matchBy((client) => {
    const pidFile = pidFiles.find(({ pid, live }) => live && pid === client.process.pid);
    if (pidFile?.parkedJobId || client.launch.role === "viewer") {
      const shown = findShown(client, pidFile, folder);
      // Until the old transcript says where it went on, that session has not stopped.
      const old = pidFile?.sessionId;
      if (old && old !== shown?.sessionId && continuedIn(dir, old, projects) === old)
        holdings.push({ client, sessionId: old, match: "exact", note: "pid file", background: true });
      return shown;
    }
    if (!pidFile) return undefined;
    client.cwd = pidFile.cwd ?? client.cwd;
    const spokenFor = (id: string) => taken.has(id) || pidFiles.some(({ sessionId }) => sessionId === id);
    return crossCheck(client, pidFile, projects, spokenFor);
  });
  unmatched = unmatched.filter(({ launch }) => launch.role !== "viewer");
  matchBy((client) => {
    const { sessionId } = client.launch;
    if (!sessionId || taken.has(sessionId)) return undefined;
    return { client, sessionId, match: "guess", note: "id in its arguments" };
  });
  matchBy((client) => {
    const { cwd } = client;
    if (!cwd) return undefined;
    const headless = client.launch.role === "headless";
    const file = projects.filedUnder(cwd).find((one) => !taken.has(one.stem) && couldBelongTo(one, cwd, { headless }));
    if (!file || (headless && file.modifiedMs < client.process.startMs)) return undefined;
    return { client, sessionId: file.stem, match: "guess", note: `session mtime ${describeTime(file.modifiedMs)}` };
  });
  return holdings;
}

/**
 * Some versions leave the old id in the pid file after /clear. That shows as a session which began with /clear after
 * the named one fell silent, which nobody else claims or has left, while this client went on reporting.
 */
function crossCheck(client: Client, pidFile: PidFile, projects: Projects, spokenFor: (id: string) => boolean): Holding {
  const { sessionId, activity, activitySinceMs, hasMenuOpen, hasBackgroundWork, updatedMs = Infinity } = pidFile;
  const named = projects.find(sessionId, client.cwd);
  const silentSinceMs = Math.max((named?.modifiedMs ?? 0) - HANDOVER_MS, client.process.startMs);
  const successor = projects.maybeCreatedSince(silentSinceMs, client.cwd ?? "").find((file) => {
    if (file.modifiedMs < silentSinceMs || spokenFor(file.stem)) return false;
    const beganMs = clearedAtMs(file) ?? 0;
    return beganMs >= silentSinceMs && beganMs <= updatedMs && !wasLeft(file);
  });
  const held = { client, activity, activitySinceMs, hasMenuOpen, hasBackgroundWork };
  if (!successor) return { ...held, sessionId, match: "exact", note: "pid file", empty: !named };
  return { ...held, sessionId: successor.stem, match: "guess", note: "its pid file is stale after /clear" };
}
