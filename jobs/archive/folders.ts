// Changes to the archive's folders. Each is one rename, so a session's folder is always whole. Hold the archive's lock.

import fs from "node:fs";
import path from "node:path";
import { compare } from "../../src/archive/packed.ts";
import { listPaths, makePrivateFolder, removeAbandonedWrites, removeTree, statIfPresent } from "../../src/os/files.ts";
import { ignoreInGit } from "../../src/os/llm-dir.ts";
import { readContent } from "../../src/sessions/lines.ts";

const ANY_STAGING = /^\.agentcron-staging/;
/** Its own, since a machine that wakes in the middle of a run may find another at work. */
const STAGING = `.agentcron-staging-${Math.random().toString(36).slice(2)}`;
const SET_ASIDE = "agentcron-damaged";

/** `dir` may be a folder of the user's, so git is told to ignore only what the archive puts there. */
export function prepareArchive(dir: string): void {
  ignoreInGit(dir, ["/*@*/", "/.agentcron-*", "/agentcron-*"]);
  removeAbandonedWrites(dir);
  for (const staging of listPaths(dir, ANY_STAGING)) removeTree(staging);
}

/** `fill` makes the folder's content under another name. If it gives false, no folder is made. */
export function createFolder(folder: string, fill: (staging: string) => unknown): void {
  const staging = path.join(path.dirname(folder), STAGING);
  try {
    fs.mkdirSync(staging, 0o700);
    if (fill(staging) !== false) fs.renameSync(staging, folder);
  } finally {
    removeTree(staging);
  }
}

export function removeFolder(folder: string): void {
  const staging = path.join(path.dirname(folder), STAGING);
  fs.renameSync(folder, staging);
  removeTree(staging);
}

/** For a folder that cannot be mended. Its files may hold rows that the live transcript no longer has. */
export function setAside(folder: string): string {
  const aside = path.join(path.dirname(folder), SET_ASIDE, `${path.basename(folder)}.${Date.now()}`);
  makePrivateFolder(path.dirname(aside));
  fs.renameSync(folder, aside);
  return aside;
}

/** Whether `folder` has every packed byte that `aside` has, as it mostly does after a power cut. */
export function isSuperseded(aside: string, folder: string): boolean {
  const names = fs.readdirSync(aside, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".gz"));
  return names.every((name) => {
    const [old, made] = [path.join(aside, name), path.join(folder, name)];
    return statIfPresent(made)?.isFile() && compare(readContent(old), readContent(made)) === "extends";
  });
}

export const listSetAside = (dir: string) => listPaths(path.join(dir, SET_ASIDE));
