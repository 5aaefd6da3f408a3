import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { makeHome } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { ClaudeTranscript } from "../../support/transcripts.js";
import { createArchiver, readTree } from "./archiver.js";

/** Loaded before the product: kills the worker at its nth change to the archive, halfway through if that is a write. */
const KILLER = `
const fs = require("node:fs");
let left = Number(process.env.KILL_AT);
const isArchive = (file) => (typeof file === "number" ? fs.readlinkSync("/proc/self/fd/" + file) : String(file)).includes("agentcron-archive");
for (const name of ["writeFileSync", "ftruncateSync", "renameSync"]) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (!isArchive(args[0]) || --left !== 0) return original(...args);
    if (name === "writeFileSync") original(args[0], args[1].slice(0, args[1].length / 2));
    process.kill(process.pid, "SIGKILL");
  };
}`;

/** Deletes the transcripts, and gives what the archive then puts back. */
function takeBack(home, archiver) {
  fs.rmSync(home.at(".claude"), { recursive: true });
  for (const id of archiver.ids()) archiver.putBack({ id });
  return readTree(home.at(".claude"));
}

describeNeeding(["linux"], "an archive run that is killed", () => {
  it("leaves whole copies at every step, and the next run completes the work", async () => {
    let step = 1;
    for (; ; step++) {
      const home = makeHome();
      const archiver = createArchiver(home);
      const growing = new ClaudeTranscript(home).prompt("First").reply("One");
      await archiver.run();
      const before = readTree(home.at(".claude"));
      growing.prompt("Second");
      new ClaudeTranscript(home).prompt("Another");
      const after = readTree(home.at(".claude"));
      const env = { KILL_AT: String(step), NODE_OPTIONS: `--require ${home.write("killer.cjs", KILLER)}` };
      if ((await home.run(["run", "archive"], { env })).exitCode === 0) break;

      const kept = takeBack(home, archiver);
      expect(Object.keys(kept)).toEqual(expect.arrayContaining(Object.keys(before)));
      for (const [name, text] of Object.entries(kept)) expect([before[name], after[name]]).toContain(text);
      for (const [name, text] of Object.entries(after)) home.write(`.claude/${name}`, text);
      await archiver.run();
      expect(takeBack(home, archiver)).toEqual(after);
      expect(Object.keys(readTree(archiver.dir))).toHaveLength(6);
    }
    expect(step).toBeGreaterThan(8);
  });
});

describeNeeding(["linux", "root", "mount"], "a full disk", () => {
  it("fails the run clearly, and costs nothing that was archived", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    fs.mkdirSync(archiver.dir, { recursive: true });
    execFileSync("mount", ["-t", "tmpfs", "-o", "size=128k", "tmpfs", archiver.dir]);
    onTestFinished(() => execFileSync("umount", [archiver.dir]));
    const session = new ClaudeTranscript(home).prompt("First").reply("One");
    await archiver.run();
    const before = readTree(archiver.dir);
    session.prompt(randomBytes(200_000).toString("hex"));
    await expect(archiver.run()).rejects.toThrow(/was not archived.*the disk is full/);
    expect(readTree(archiver.dir)).toEqual(before);

    execFileSync("mount", ["-o", "remount,size=2m", archiver.dir]);
    await archiver.run();
    const live = readTree(home.at(".claude"));
    expect(takeBack(home, archiver)).toEqual(live);
  });
});
