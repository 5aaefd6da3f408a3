// What cannot be looked at is not taken for absent.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { locateConfig } from "../../../src/config/locate.ts";
import { makeHome } from "../../support/home.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";
import { createArchiver, readTree } from "./archiver.js";

const NOBODY = 65534;

/** Root may read anything, so it gives the home away and runs `work` as that user. */
async function whileDenied(home, file, work) {
  const isRoot = process.getuid() === 0;
  const { mode } = fs.statSync(file);
  if (isRoot) execFileSync("chown", ["-R", String(NOBODY), home.dir]);
  fs.chmodSync(file, 0);
  if (isRoot) process.seteuid(NOBODY);
  try {
    return await work();
  } finally {
    if (isRoot) process.seteuid(0);
    fs.chmodSync(file, mode);
  }
}

async function savedSession(Transcript = ClaudeTranscript) {
  const home = makeHome();
  const archiver = createArchiver(home);
  const session = new Transcript(home).prompt("Design the schema").reply("Three tables");
  await archiver.save();
  await archiver.run();
  return { home, archiver, session };
}

it.each([".config", ".config/agentcron"])("an unreadable %s does not mean the defaults", async (folder) => {
  const home = makeHome();
  home.configure({ exclude: ["/secret"] });
  const locate = async () => locateConfig({ env: home.env, home: home.dir, warn() {} });
  await expect(whileDenied(home, home.at(folder), locate)).rejects.toThrow("the defaults were not used");
});

it.each([
  [".claude", ClaudeTranscript],
  [".claude/projects", ClaudeTranscript],
  [".codex/sessions/2026", CodexTranscript],
])("an unreadable %s fails both jobs, costs no copy and revives no deleted note", async (folder, Transcript) => {
  const { home, archiver, session } = await savedSession(Transcript);
  const copy = readTree(archiver.folderOf(session));
  fs.rmSync(archiver.note().file);
  home.write("2ndBrain/own.txt", "Mine");
  for (const job of [archiver.save, archiver.run])
    await expect(whileDenied(home, home.at(folder), job)).rejects.toThrow("permission denied");
  await archiver.save();
  expect([archiver.notes(), readTree(archiver.folderOf(session))]).toEqual([[], copy]);
});

it.each([
  ["note", (file) => file],
  ["folder of notes", path.dirname],
])("an unreadable %s is reported, and the note goes on once it can be read", async (_, placeOf) => {
  const { home, archiver, session } = await savedSession();
  session.prompt("Add the index").reply("Added");
  await expect(whileDenied(home, placeOf(archiver.note().file), archiver.save)).rejects.toThrow("permission denied");
  await archiver.save();
  expect(archiver.notes().map(({ transcript }) => transcript.match(/^(?:Three tables|Added)$/gm))).toEqual([
    ["Three tables", "Added"],
  ]);
});

it("an unreadable archive is reported, and live sessions are saved all the same", async () => {
  const { home, archiver, session } = await savedSession();
  session.prompt("Add the index").reply("Added");
  await expect(whileDenied(home, archiver.dir, archiver.save)).rejects.toThrow("permission denied");
  expect(archiver.note().transcript).toContain("Added");
});
