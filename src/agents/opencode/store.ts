import path from "node:path";
import { canReadSqlite, NO_SQLITE } from "../../os/sqlite.ts";
import type { StoredSession } from "../../sessions/session.ts";
import { readWhole, type Store } from "../../sessions/store.ts";
import { orReport } from "../../sessions/transcript-files.ts";
import { databasesIn, holdsNewerSessions, isDatabase, listDatabase, withRecords } from "./database.ts";
import { reportTimeline } from "./report.ts";
import { recordsInFiles, sessionFilesIn, sessionInFile } from "./storage.ts";
import { buildTimeline } from "./timeline.ts";

const LEFT_BEHIND = "It is in the files of an OpenCode before 1.2, which the later one here does not open.";

export const store: Store = {
  list(dir, onProblem) {
    const databases = orReport(onProblem, () => databasesIn(dir));
    const current = databases.flatMap((file) => (canReadSqlite() ? orReport(onProblem, () => listDatabase(file)) : []));
    // Some releases copied the older files into the database, and left them in place.
    const copied = new Set(current.map(({ id }) => id));
    const older = orReport(onProblem, () => sessionFilesIn(dir)).flatMap(({ id, file }) =>
      copied.has(id) ? [] : orReport(onProblem, () => inFile(file)),
    );
    return [...current, ...older.map((one) => (databases.length > 0 ? { ...one, unresumable: LEFT_BEHIND } : one))];
  },
  unread: (dir) =>
    databasesIn(dir).flatMap((file) => {
      if (!canReadSqlite()) return { path: file, format: "OpenCode", fix: NO_SQLITE };
      return holdsNewerSessions(file) ? { path: file, format: "OpenCode 2" } : [];
    }),
  sessionAt: sessionInFile,
  findWorker(parent, id) {
    if (isDatabase(parent.path)) return listDatabase(parent.path, id)[0];
    return inFile(path.join(path.dirname(parent.path), `${id}.json`))[0];
  },
  deletesRewound: true,
  open: readWhole((session, log) => {
    const timeline = isDatabase(session.path)
      ? withRecords(session, buildTimeline)
      : buildTimeline(recordsInFiles(session));
    if (timeline) reportTimeline(timeline, log);
  }),
};

const inFile = (file: string): StoredSession[] => [sessionInFile(file) ?? []].flat();
