// Where Copilot CLI keeps sessions: <dir>/session-state/<id>/events.jsonl, or <id>.jsonl in older versions.

import path from "node:path";
import { asObject, asString, parseJson } from "../../base/json.ts";
import { listNames, listPaths, modifiedMs, peekText } from "../../os/files.ts";
import { findInHead } from "../../sessions/rows.ts";
import type { StoredSession } from "../../sessions/session.ts";
import type { Store } from "../../sessions/store.ts";
import { describeFile, orReport } from "../../sessions/transcript-files.ts";

export const EVENTS_FILE = "events.jsonl";
export const stateFolder = (dir: string) => path.join(dir, "session-state");

export const layout: Omit<Store, "open"> = {
  list: (dir, onProblem) =>
    orReport(onProblem, () => listNames(stateFolder(dir))).flatMap((name) => {
      const id = name.replace(/\.jsonl$/, "");
      const file = path.join(stateFolder(dir), name, id === name ? EVENTS_FILE : "");
      return orReport(onProblem, () => toSession(id, file, dir));
    }),
  folders: ["session-state"],
  sessionAt(file, assumedDir) {
    const id = findInHead(file, ({ type, data }) =>
      type === "session.start" ? asString(asObject(data).sessionId) : undefined,
    );
    return id ? toSession(id, file, /^(.*)\/session-state\//.exec(file)?.[1] ?? assumedDir) : undefined;
  },
  findWorker: (parent, id) => ({ ...parent, id, inlineWorker: id }),
  unread(dir) {
    const folder = path.join(dir, "history-session-state");
    return listPaths(folder, /\.json$/).length > 0 ? [{ path: folder, format: "Copilot CLI before 0.0.342" }] : [];
  },
  // A rewind rewrites the file, which no bookmark into the deleted turns survives.
  deletesRewound: true,
};

function toSession(id: string, file: string, dir: string): StoredSession | undefined {
  const described = describeFile(file);
  if (!described) return undefined;
  // A rename changes only the workspace file.
  const changedMs = Math.max(described.modifiedMs, modifiedMs(workspaceFile(file)));
  return { id, dir, path: file, files: [file], bytes: described.bytes, modifiedMs: changedMs };
}

const workspaceFile = (eventsFile: string) => path.join(path.dirname(eventsFile), "workspace.yaml");

/** The file is a flat list of scalars. A YAML library here would be loaded by every command, with or without Copilot. */
export function readWorkspace(eventsFile: string): (key: string) => string | undefined {
  const text = peekText(workspaceFile(eventsFile));
  return (key) => {
    const block = new RegExp(`^${key}: +(?:[|>][-+\\d]*(?=\\s))?(.*(?:[\\r\\n]+ .*)*)`, "m").exec(text)?.[1];
    const lines = block?.split(/[\r\n]+/).map((line) => line.trim()) ?? [];
    const value = lines.join(" ").trim();
    if (/^'.*'$/.test(value)) return value.slice(1, -1).replaceAll("''", "'");
    return asString(/^".*"$/.test(value) ? parseJson(value) : value);
  };
}
