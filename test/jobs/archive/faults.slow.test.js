import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { BIN, makeHome } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { ClaudeTranscript } from "../../support/transcripts.js";
import { ARCHIVE, createArchiver, readTree } from "./archiver.js";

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
    expect(step).toBeGreaterThan(7);
  });
});

describeNeeding(["linux", "root", "unshare", "nsenter"], "a full disk", () => {
  it("fails the run clearly, and costs nothing that was archived", async () => {
    const home = makeHome();
    const dir = home.at(ARCHIVE);
    fs.mkdirSync(dir, { recursive: true });
    // The disk exists only in a mount namespace of the test's own.
    const script = 'mount -t tmpfs -o size=128k tmpfs "$0" && echo && exec cat';
    const holder = execa("unshare", ["--mount", "sh", "-c", script, dir], { reject: false });
    onTestFinished(() => holder.kill());
    await once(holder.stdout, "data");
    const inside = (...argv) =>
      execa("nsenter", ["--target", String(holder.pid), "--mount", ...argv], {
        env: home.env,
        extendEnv: false,
        reject: false,
      });
    const agentcron = (...args) => inside(process.execPath, BIN, ...args);
    const readArchive = () => readTree(`/proc/${holder.pid}/root${dir}`);

    const session = new ClaudeTranscript(home, { cwd: home.dir }).prompt("First").reply("One");
    await agentcron("run", "archive");
    const before = readArchive();
    session.prompt(randomBytes(200_000).toString("hex"));
    expect(await agentcron("run", "archive")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("the disk is full"),
    });
    expect(readArchive()).toEqual(before);

    await inside("mount", "-o", "remount,size=2m", dir);
    await agentcron("run", "archive");
    const live = readTree(home.at(".claude"));
    fs.rmSync(session.file);
    await agentcron("resume", session.id, "--print");
    expect(readTree(home.at(".claude"))).toEqual(live);
  });
});
