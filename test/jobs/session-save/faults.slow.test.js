import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { BIN, makeHome } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { createSaver, readNotes } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

/** Loaded before the product: kills it at the nth call that changes a file, halfway through if that is a write. */
const KILLER = `
const fs = require("node:fs");
let left = Number(process.env.KILL_AT);
for (const name of ["mkdirSync", "writeFileSync", "fsyncSync", "renameSync", "rmSync"]) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (--left > 0) return original(...args);
    if (name === "writeFileSync") original(args[0], args[1].slice(0, args[1].length / 2));
    process.kill(process.pid, "SIGKILL");
  };
}`;

const texts = (home) => readNotes(home).map(({ name, text }) => [name, text]);
const vaultFiles = (home) => fs.readdirSync(home.at("2ndBrain"), { recursive: true }).sort();

/** One note with the user's words and messages waiting for it, and one session with no note yet. */
async function homeWithWork(home = makeHome(), filler = "") {
  const session = new ClaudeTranscript(home).prompt("First").reply("One.").title("Old");
  await home.run(["save", "--all"]);
  readNotes(home)[0].edit((text) => `${text}\nMy words.\n`);
  session.prompt("Second").reply(`Two.${filler}`);
  new ClaudeTranscript(home).prompt(`Another${filler}`).title("New");
  return home;
}

test("a save killed at any step leaves whole notes, and the next completes the work", async () => {
  const start = await homeWithWork();
  const killer = start.write("killer.cjs", KILLER);
  const copy = () => {
    const home = makeHome();
    for (const folder of [".claude", "2ndBrain"]) fs.cpSync(start.at(folder), home.at(folder), { recursive: true });
    return home;
  };
  const finished = copy();
  await finished.run(["save", "--all"]);

  let step = 1;
  for (; ; step++) {
    const home = copy();
    const env = { KILL_AT: String(step), NODE_OPTIONS: `--require ${killer}` };
    if ((await home.run(["save", "--all"], { env })).signal !== "SIGKILL") break;
    for (const note of texts(home)) expect([...texts(start), ...texts(finished)]).toContainEqual(note);
    await createSaver(home).save();
    expect([texts(home), vaultFiles(home)]).toEqual([texts(finished), vaultFiles(finished)]);
  }
  expect(step).toBeGreaterThan(10);
});

test("a damaged line costs only that line, and an unreadable file only that file", async () => {
  const home = makeHome();
  const session = new ClaudeTranscript(home).raw("\ufeff").prompt("Before");
  session.raw('{"type":"user","mess\n42\nnull\n{"type":"novel"}\n').reply("After").raw('{"type":"user","torn');
  const unreadable = home.write(
    ".codex/archived_sessions/rollout-x-aaaaaaaa-0000-4000-8000-000000000001.jsonl.zst",
    "no",
  );
  const { exitCode, stdout, stderr } = await home.run(["run", "session-save"]);
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining(`${unreadable} is not a whole zstd file`)]);
  expect(stdout + stderr + (await home.run(["logs"])).stdout).toContain("Skipped 3 lines");
  expect(readNotes(home)[0].transcript).toMatch(/Before.*After/s);
});

test("damaged state is set aside and rebuilt", async () => {
  const home = await homeWithWork();
  const [folder] = fs.readdirSync(home.at(".llm/agentcron/vaults"));
  const ledger = home.write(`.llm/agentcron/vaults/${folder}/sessions.json`, '{"version":1,"sessions":{"a":7}}');
  const { stdout, stderr } = await home.run(["save", "--all"]);
  expect([stdout, stderr]).toEqual([
    expect.stringContaining("1 new note, 1 updated"),
    expect.stringContaining("damaged"),
  ]);
  expect(fs.existsSync(`${ledger}.damaged`)).toBe(true);
});

describeNeeding(["root", "linux", "unshare", "nsenter"], "a vault on a small disk", () => {
  /** The disk exists only in a mount namespace of the test's own. */
  async function mountVault(home) {
    const vault = home.at("2ndBrain");
    const script =
      'cp -a "$0" "$0.seed" && mount -t tmpfs -o size=64k tmpfs "$0" && cp -a "$0.seed/." "$0" && echo && exec cat';
    const holder = execa("unshare", ["--mount", "sh", "-c", script, vault], { reject: false });
    onTestFinished(() => holder.kill());
    await new Promise((resolve) => holder.stdout.once("data", resolve));
    const enter = ["--target", String(holder.pid), "--mount"];
    const command = [...enter, process.execPath, BIN, "run", "session-save"];
    return {
      remount: (options) => execFileSync("nsenter", [...enter, "mount", "-o", `remount,${options}`, vault]),
      run: () => execa("nsenter", command, { env: home.env, extendEnv: false, reject: false, all: true }),
      inside: { at: (...parts) => `/proc/${holder.pid}/root${home.at(...parts)}` },
    };
  }

  test.each([
    ["full", "rw", "the disk is full"],
    ["read-only", "ro", "read-only"],
  ])("that is %s gives a clear error and damages nothing", async (_, options, reason) => {
    const home = await homeWithWork(makeHome(), " filler".repeat(20_000));
    const { remount, run, inside } = await mountVault(home);
    remount(options);
    const { exitCode, all } = await run();
    expect([exitCode, all]).toEqual([1, expect.stringContaining(reason)]);
    expect(all).not.toMatch(/^\s+at /m);
    expect([texts(inside), vaultFiles(inside)]).toEqual([texts(home), vaultFiles(home)]);

    remount("rw,size=4m");
    expect((await run()).stdout).toContain("1 new note, 1 updated note");
    expect(readNotes(inside)[1].transcript).toMatch(/My words\..*Two\./s);
  });
});
