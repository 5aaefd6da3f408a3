import fs from "node:fs";
import path from "node:path";
import { statePath } from "../base/paths.ts";
import { makePrivateFolder, readIfPresent, writePrivate } from "./files.ts";

const IGNORED = ["/agentcron/", "/agentcron-archive/", "/resume-after-reboot-state.json"];

/** Creates llmDir, and keeps git from seeing our part of it. */
export function prepareLlmDir(llmDir: string): void {
  makePrivateFolder(statePath(llmDir));
  ignoreInGit(llmDir, IGNORED);
}

/** A `.gitignore` of the user's own only gains lines. */
export function ignoreInGit(folder: string, patterns: string[]): void {
  const file = path.join(folder, ".gitignore");
  const text = readIfPresent(file);
  if (text === undefined) {
    writePrivate(file, ["# agentcron's files are private to this machine.", "/.gitignore", ...patterns, ""].join("\n"));
    return;
  }
  const lines = text.split("\n").map((line) => line.trim());
  const missing = lines.includes("*") ? [] : patterns.filter((pattern) => !lines.includes(pattern));
  if (missing.length > 0) fs.appendFileSync(file, `${lines.at(-1) ? "\n" : ""}${missing.join("\n")}\n`);
}
