import fs from "node:fs";
import path from "node:path";
import { runArchive } from "../../../jobs/archive/job.ts";
import { putBack } from "../../../src/archive/put-back.ts";
import { findArchived, listEntries } from "../../../src/archive/record.ts";
import { createSaver } from "../../support/notes.js";

export const ARCHIVE = ".llm/agentcron-archive";

/** Runs the job in this process. */
export function createArchiver(home, settings) {
  const saver = createSaver(home, { settings });
  const dir = home.at(ARCHIVE);
  const entryOf = ({ id }) => listEntries(dir).find((entry) => entry.id === id);
  const archived = (session) => findArchived(dir, entryOf(session));
  return {
    ...saver,
    dir,
    run: (options, context) => runArchive({ ...saver.context, ...context }, { maxSize: 2 ** 30, ...options }),
    ids: () =>
      listEntries(dir)
        .map(({ id }) => id)
        .sort(),
    folderOf: (session) => entryOf(session).folder,
    packedOf: (session) =>
      archived(session).record.files.map((file) => path.join(entryOf(session).folder, file.packedPath)),
    putBack: (session) => putBack(archived(session), archived(session).record.dir),
  };
}

/** The content of every file under a folder, by its path from there. */
export function readTree(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(folder, name), "latin1")]));
}

export function setAge(file, days) {
  const time = new Date(Date.now() - days * 86_400_000);
  fs.utimesSync(file, time, time);
}
