// Machines that deny agentcron something, and sizes that Node grumbles at.
import fs from "node:fs";
import { execa } from "execa";
import { expect, it } from "vitest";
import { BIN } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { at, homeWithJobs, homeWithScript, WAIT_FOR_GO } from "../support/runner.js";

/** Options for `home.run` that preload this script. */
const preloading = (home, script) => ({ env: { NODE_OPTIONS: `--require ${home.write("preload.cjs", script)}` } });

describeNeeding(["linux"], "where the boot id is hidden, as in a sandbox", () => {
  const HIDE = `const fs = require("node:fs"), read = fs.readFileSync;
    fs.readFileSync = (file, ...rest) => read(String(file).endsWith("/boot_id") ? "/hidden" : file, ...rest);`;

  it.each(["holder", "contender"])("from the %s, a lock still holds", async (blind) => {
    const home = homeWithJobs({ slow: { run: WAIT_FOR_GO } });
    const optionsOf = (role) => (role === blind ? preloading(home, HIDE) : {});
    home.start(["run", "slow"], optionsOf("holder"));
    await home.pidIn("started");
    expect((await home.run(["run", "slow"], { ...optionsOf("contender"), timeout: 60_000 })).exitCode).toBe(75);
  });

  it("login still fires once a boot", async () => {
    const home = homeWithJobs({ greet: { on: ["login"], run: "true" } });
    const fired = async (options) => (await home.json(["hook", "login"], options)).length;
    expect([await fired(), await fired(preloading(home, HIDE))]).toEqual([1, 0]);
    fs.utimesSync(`${home.stateFolder()}/login.json`, 0, 0);
    expect([await fired(preloading(home, HIDE)), await fired()]).toEqual([1, 0]);
  });
});

describeNeeding(["linux"], "a full disk behind stdout", () => {
  it("is named once", async () => {
    const { env, dir } = homeWithJobs({ a: { run: "true" }, b: { run: "true" } });
    const argv = ["-c", '"$@" >/dev/full', "sh", process.execPath, BIN, "run", "a", "b"];
    const result = await execa("sh", argv, { env, cwd: dir, extendEnv: false, reject: false });
    expect([result.exitCode, result.stderr]).toEqual([1, expect.stringMatching(/^agentcron: .*the disk is full.*$/)]);
  });
});

it("runs more than ten jobs, or programs, at once without a warning from Node", async () => {
  const names = [..."abcdefghijk"];
  const home =
    homeWithScript(`...Object.fromEntries(${JSON.stringify(names)}.map((name) => [name, command({ run: "sleep 2" })])),
    many: { run: ({ exec }) => Promise.all(Array.from({ length: 11 }, () => exec(["sleep", "1"]))).then(() => {}) }`);
  expect(await home.run(["run", "many", ...names])).toMatchObject({ exitCode: 0, stderr: "" });
  expect((await home.run(["logs"])).stdout).not.toContain("Warning");
});

it("names Full Disk Access, and the Node that needs it, when macOS refuses a file", async () => {
  const script = `Object.defineProperty(process, "platform", { value: "darwin" });
    const fs = require("node:fs"), read = fs.readFileSync;
    fs.readFileSync = (path, ...rest) => {
      if (!String(path).endsWith(".config.json")) return read(path, ...rest);
      throw Object.assign(new Error("EPERM"), { code: "EPERM", syscall: "open", path });
    };`;
  const home = homeWithJobs({});
  const { stderr } = await home.run(["history"], preloading(home, script));
  expect(stderr).toContain(`Give ${process.execPath} Full Disk Access`);
  expect(stderr).toContain("again after each upgrade");
});

it("keeps launchd's log from growing without end, even while the config is broken", async () => {
  const home = homeWithJobs({});
  await home.run(["tick"], at("2026-05-01T10:01Z"));
  home.write("Library/Logs/agentcron.log", "x".repeat(2e6));
  home.write("agentcron.config.json", "{");
  await home.run(["tick"], at("2026-05-02T10:01Z"));
  expect(fs.readdirSync(home.at("Library/Logs"))).toEqual(["agentcron.log.old"]);
});
