// What `init` finds on this machine. What cannot be read is passed over: saving reports it.

import fs from "node:fs";
import path from "node:path";
import { ifReadable } from "../base/errors.ts";
import { asNumber, asObject, asString, parseObject } from "../base/json.ts";
import { listFolder, readDocument } from "../os/files.ts";
import type { SessionRef } from "../sessions/session.ts";
import { peekSession } from "../sessions/store.ts";

export interface Project {
  directory: string;
  sessions: number;
}

/** Where Obsidian lists the vaults that it has opened: macOS, Linux, Flatpak, Snap. */
const OBSIDIAN_FOLDERS = [
  "Library/Application Support/obsidian",
  ".config/obsidian",
  ".var/app/md.obsidian.Obsidian/config/obsidian",
  "snap/obsidian/current/.config/obsidian",
];

/** The most recently opened first; then vaults that are only synced here, as on a server. */
export function findVaults(home: string): string[] {
  const opened = OBSIDIAN_FOLDERS.flatMap((folder) => {
    const text = ifReadable(() => readDocument(path.join(home, folder, "obsidian.json")));
    return Object.values(asObject(parseObject(text ?? "")?.vaults)).map(asObject);
  })
    .sort((a, b) => (asNumber(b.ts) ?? 0) - (asNumber(a.ts) ?? 0))
    .flatMap((vault) => asString(vault.path) ?? []);
  const nearby = [home, path.join(home, "Documents")]
    .flatMap((parent) => (ifReadable(() => listFolder(parent)) ?? []).map(({ name }) => path.join(parent, name)))
    .filter((folder) => fs.existsSync(path.join(folder, ".obsidian")));
  return [...new Set([...opened, ...nearby])].filter((vault) => path.isAbsolute(vault) && fs.existsSync(vault));
}

/** The directories that sessions started in, the busiest first. */
export function findProjects(sessions: SessionRef[]): Project[] {
  const counts = new Map<string, number>();
  for (const session of sessions) {
    const facts = ifReadable(() => peekSession(session));
    if (facts?.cwd && !facts.worker) counts.set(facts.cwd, (counts.get(facts.cwd) ?? 0) + 1);
  }
  return [...counts]
    .map(([directory, count]) => ({ directory, sessions: count }))
    .sort((a, b) => b.sessions - a.sessions || a.directory.localeCompare(b.directory));
}
