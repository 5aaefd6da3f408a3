import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { FIXTURES } from "../support/home.js";
import { at, fingerprint, homeWithJobs } from "../support/runner.js";

const HOURLY = { schedule: "0 * * * *", run: "true" };
const SNAPSHOT = { type: "snapshot", schedule: "0 * * * *" };
const on = (time) => at(`2026-05-01T${time}Z`);
const ran = async (home, args, time) => (await home.json(args, on(time))).map(({ job }) => job).join(" ");

describe("pause", () => {
  it("stops all but snapshots, shows itself, ends by itself, and then follows catchUp", async () => {
    const home = homeWithJobs({ snapshot: SNAPSHOT, eager: HOURLY, late: { ...HOURLY, catchUp: false } });
    const { stdout } = await home.run(["pause", "--for", "90m"], on("09:50"));
    expect(stdout).toBe("Paused eager and late until 2026-05-01 11:20.\nStill running: snapshot.");
    expect(await ran(home, ["tick"], "10:00")).toBe("snapshot");
    expect(await ran(home, ["run", "eager"], "10:01")).toBe("eager");

    const { jobs, notices } = await home.json(["status"], on("10:02"));
    const end = expect.stringMatching(/^2026-05-01T11:20/);
    expect(jobs).toMatchObject([
      { paused: false, pausedUntil: null },
      { paused: true, pausedUntil: end, nextRunAt: end },
      { paused: true, pausedUntil: end, nextRunAt: "2026-05-01T12:00:00.000Z" },
    ]);
    expect(notices).toEqual(["Paused until 2026-05-01 11:20: eager and late."]);
    expect((await home.run(["status"], on("10:02"))).stdout).toMatch(/^eager .* paused /m);
    expect(await home.json(["doctor"], on("10:02"))).toContainEqual(
      expect.objectContaining({ name: "pause", status: "warn", message: notices[0] }),
    );
    expect(await ran(home, ["tick"], "11:21")).toBe("snapshot eager");
  });

  it("outlasts a reboot, and never stops the hooks, even of a snapshot that it names", async () => {
    const home = homeWithJobs({ snapshot: SNAPSHOT, greet: { ...HOURLY, on: ["login"] } }, { shutdownBudget: "1m" });
    await home.run(["pause", "snapshot", "greet"]);
    expect(await ran(home, ["hook", "shutdown"], "09:00")).toBe("snapshot");
    // All that a reboot changes for agentcron: its processes are gone, and the boot has another id.
    const reboot = home.write(
      "reboot.cjs",
      `const fs = require("node:fs"), read = fs.readFileSync;
      fs.readFileSync = (file, ...rest) => (String(file).endsWith("/boot_id") ? "another" : read(file, ...rest));`,
    );
    const { env } = on("10:00");
    const rebooted = { env: { ...env, NODE_OPTIONS: `${env.NODE_OPTIONS} --require ${reboot}` } };
    expect(await home.json(["hook", "login"], rebooted)).toMatchObject([{ job: "greet", status: "ok" }]);
    expect(await home.json(["tick"], rebooted)).toEqual([]);
    expect((await home.run(["unpause"])).stdout).toBe("Unpaused snapshot and greet.");
    expect(await ran(home, ["tick"], "10:30")).toBe("snapshot greet");
  });

  it("holds back `after`, covers a job that is added later, and can be ended for one job", async () => {
    const follower = { after: ["save"], run: "true" };
    const jobs = { save: { run: "true" }, commit: follower, ping: { ...follower, catchUp: false } };
    const home = homeWithJobs(jobs);
    await home.run(["pause"]);
    home.setJobs({ ...jobs, constructor: HOURLY });
    expect(await ran(home, ["run", "save"], "10:00")).toBe("save");
    expect(await ran(home, ["tick"], "10:00")).toBe("");
    await home.run(["unpause", "commit", "ping"]);
    expect(await ran(home, ["tick"], "10:01")).toBe("commit");
  });

  it("of every job does not cut short a longer pause of one", async () => {
    const home = homeWithJobs({ costly: HOURLY, cheap: HOURLY });
    await home.run(["pause", "costly"]);
    const { stdout } = await home.run(["pause", "--for", "5m"], on("09:50"));
    expect(stdout).toBe("Paused cheap until 2026-05-01 09:55.\nPaused until `agentcron unpause`: costly.");
    expect(await ran(home, ["tick"], "10:00")).toBe("cheap");
  });

  it("of every job replaces an earlier one of every job, as its dry run says", async () => {
    const home = homeWithJobs({ backup: HOURLY });
    await home.run(["pause"]);
    const pause = async (...flags) => (await home.run(["pause", "--for", "5m", ...flags], on("09:50"))).stdout;
    expect(await pause("--dry-run")).toBe("Would pause backup until 2026-05-01 09:55.");
    expect(await pause()).toBe("Paused backup until 2026-05-01 09:55.");
  });

  it("changes nothing in a dry run or for bad usage", async () => {
    const home = homeWithJobs({ backup: HOURLY });
    const before = fingerprint(home.dir);
    expect((await home.run(["pause", "--dry-run"])).stdout).toBe("Would pause backup until `agentcron unpause`.");
    expect(await home.run(["pause", "bakup"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('"backup"'),
    });
    expect(await home.run(["pause", "--for", "2"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("90s"),
    });
    expect(fingerprint(home.dir)).toEqual(before);
  });

  it("opens what version 1 stored, and says so if that is damaged", async () => {
    const home = homeWithJobs({ backup: { run: "true" }, commit: { after: ["backup"], run: "true" } });
    await home.run(["run", "backup"]);
    const sample = (name) => fs.readFileSync(path.join(FIXTURES, "stored/runner", name));
    home.write(`${home.stateFolder()}/jobs/backup/state.json`, sample("job-state-v1-signalled.json"));
    home.write(`${home.stateFolder()}/pause.json`, sample("pause-v1.json"));
    expect((await home.json(["status"])).jobs).toMatchObject([{ paused: true }, { paused: false }]);
    expect(await ran(home, ["tick"], "10:00")).toBe("commit");
    home.write(`${home.stateFolder()}/pause.json`, "{");
    expect((await home.run(["status"])).stderr).toContain("is damaged, so no job is paused");
  });
});
