import os from "node:os";
import path from "node:path";
import { realPath } from "../../os/files.ts";
import { canReadSqlite, NO_SQLITE } from "../../os/sqlite.ts";
import { readWhole, type Store } from "../../sessions/store.ts";
import { orReport } from "../../sessions/transcript-files.ts";
import type { Agent } from "../agent.ts";
import { opencodeClients } from "./clients.ts";
import { databasesIn, holdsUnknownSessions, isDatabase, listDatabase, withRecords } from "./database.ts";
import { isCutOff, type SessionRecords } from "./records.ts";
import { reportTimeline } from "./report.ts";
import { recordsInFiles, sessionFilesIn, sessionInFile } from "./storage.ts";
import { buildTimeline } from "./timeline.ts";

const LEFT_BEHIND = "It is in the files of an OpenCode before 1.2, which the later one here does not open.";

const store: Store = {
  list(dir, onProblem) {
    const databases = orReport(onProblem, () => databasesOf(dir));
    const readable = databases.length > 0 && canReadSqlite() ? databases : [];
    const current = readable.flatMap((file) => orReport(onProblem, () => listDatabase(file, dir)));
    // Some releases copied the older files into the database, and left them in place.
    const copied = new Set(current.map(({ id }) => id));
    const older = orReport(onProblem, () => sessionFilesIn(dir)).flatMap((file) =>
      copied.has(path.basename(file, ".json")) ? [] : orReport(onProblem, () => sessionInFile(file)),
    );
    return [...current, ...older.map((one) => (databases.length > 0 ? { ...one, unresumable: LEFT_BEHIND } : one))];
  },
  folders: ["storage"],
  unread: (dir) =>
    databasesOf(dir).flatMap((file) => {
      if (!canReadSqlite()) return { path: file, format: "OpenCode", fix: NO_SQLITE };
      return holdsUnknownSessions(file) ? { path: file, format: "another version of OpenCode" } : [];
    }),
  sessionAt: sessionInFile,
  findWorker(parent, id) {
    if (isDatabase(parent.path)) return listDatabase(parent.path, parent.dir, id)[0];
    return sessionInFile(path.join(path.dirname(parent.path), `${id}.json`));
  },
  deletesRewound: true,
  open: readWhole((session, log) => {
    const build = (records: SessionRecords) => buildTimeline(records, isCutOff(session.modifiedMs));
    const timeline = isDatabase(session.path) ? withRecords(session, build) : build(recordsInFiles(session));
    if (timeline) reportTimeline(timeline, log);
  }),
};

export const opencode: Agent = {
  label: "OpenCode",
  homeVariable: "XDG_DATA_HOME",
  storeVariable: "OPENCODE_DB",
  homeFolder: ".local/share/opencode",
  homeSubfolder: "opencode",
  settingsDir: (env, home) => path.resolve(home, env.XDG_CONFIG_HOME || ".config", "opencode"),
  skillFolders: [".opencode"],
  keyVariables: /^OPENCODE_.*(?:KEY|TOKEN|PASSWORD)$/,
  resumeCommand: (id) => ["opencode", "--session", id],
  store,
  clients: opencodeClients,
  // Its tools can be taken away, but 1.19 runs `.opencode/plugin` despite --pure and OPENCODE_DISABLE_PROJECT_CONFIG.
  headless: "it runs a project's plugins whatever its flags say, so it cannot be kept from writing",
};

/** OPENCODE_DB speaks of the folder that a client with our environment would use, and of no other source. */
function databasesOf(dir: string): string[] {
  const { OPENCODE_DB, XDG_DATA_HOME } = process.env;
  const usual = path.resolve(os.homedir(), XDG_DATA_HOME || ".local/share", "opencode");
  return databasesIn(dir, OPENCODE_DB && realPath(dir) === realPath(usual) ? [OPENCODE_DB] : []);
}
