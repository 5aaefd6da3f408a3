import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { until } from "../support/home.js";
import { at, homeWithJobs, statuses, untilGone, WAIT_FOR_GO } from "../support/runner.js";

const STUBBORN = { on: ["shutdown"], run: "trap '' TERM; echo $$ >> stubborn; while :; do sleep 1; done" };

describe("hook shutdown", () => {
  it("runs its jobs together, and returns inside the budget beside one that ignores SIGTERM", async () => {
    const jobs = { stubborn: STUBBORN, quick: { on: ["shutdown"], run: "true" }, other: { run: "touch never" } };
    const home = homeWithJobs(jobs, { shutdownBudget: "10s" });
    const { exitCode, durationMs } = await home.run(["hook", "shutdown"]);
    // The second is for starting and reaping a process on a busy machine. The job's own timeout is ten minutes.
    expect(durationMs).toBeLessThan(11_000);
    expect(exitCode).toBe(1);
    await untilGone(await home.pidIn("stubborn"));
    const runs = await home.json(["history"]);
    expect(runs.map(({ job, trigger }) => `${job} ${trigger}`).sort()).toEqual(["quick shutdown", "stubborn shutdown"]);
    expect(runs.find(({ job }) => job === "quick").status).toBe("ok");
    expect(runs.find(({ job }) => job === "stubborn").status).toMatch(/timeout|interrupted/);
  });

  it("counts the budget from the signal", async () => {
    const home = homeWithJobs({ stubborn: STUBBORN }, { shutdownBudget: "45s" });
    const env = { AGENTCRON_SIGNAL_AT: String(Date.now() - 43_000) };
    const { durationMs, stdout, stderr } = await home.run(["hook", "shutdown"], { env });
    expect(durationMs).toBeLessThan(30_000);
    expect(stdout + stderr).toContain("Stopped at the end of the 45s shutdownBudget");
  });

  it("waits for a busy lock instead of skipping, and may fire again", async () => {
    const home = homeWithJobs(
      { slow: { on: ["shutdown"], run: WAIT_FOR_GO }, opener: { on: ["shutdown"], run: "touch go" } },
      { shutdownBudget: "1m" },
    );
    const manual = home.start(["run", "slow"]);
    await home.pidIn("started");
    expect(statuses(await home.json(["hook", "shutdown"]))).toEqual(["ok", "ok"]);
    await manual;
    expect(statuses(await home.json(["hook", "shutdown"]))).toEqual(["ok", "ok"]);
    expect(home.lines("started")).toHaveLength(3);
  });
});

describe("hook login", () => {
  it("fires once a boot, also in a race", async () => {
    const home = homeWithJobs({ greet: { on: ["login"], run: "echo x >> ran" } });
    await Promise.all([1, 2, 3].map(() => home.run(["hook", "login"])));
    expect(await home.json(["hook", "login"])).toEqual([]);
    expect(home.lines("ran")).toHaveLength(1);
    home.write(path.join(home.stateFolder(), "login.json"), '{"version":1,"bootId":"thebootbefore"}');
    expect(await home.json(["hook", "login"])).toMatchObject([{ job: "greet", trigger: "login", status: "ok" }]);
  });
});

describe("daemon", () => {
  const jobs = {
    count: { schedule: "* * * * *", run: "echo x >> ran" },
    last: { on: ["shutdown"], run: "echo x >> goodbye" },
  };

  it("ticks at once and each minute, and fires shutdown on SIGTERM", async () => {
    const home = homeWithJobs(jobs, { shutdownBudget: "1m" });
    const daemon = home.start(["daemon"], at("2026-05-01T10:00:48Z"));
    await until(() => home.lines("ran").length === 2, { timeoutMs: 100_000 });
    daemon.kill("SIGTERM");
    const { exitCode, stdout } = await daemon;
    expect([exitCode, home.lines("goodbye")]).toEqual([0, ["x"]]);
    expect(stdout).toMatch(/^2026-05-01 10:\d\d:\d\d {2}count +ok/);
  });

  it("starts on a broken config only if that was once valid", async () => {
    const home = homeWithJobs({ a: { typo: 1 } });
    expect((await home.run(["daemon"])).exitCode).toBe(2);
    home.setJobs({});
    await home.run(["hook", "login"]);
    home.setJobs({ a: { typo: 1 } });
    home.start(["daemon"]);
    await until(() => fs.existsSync(path.join(home.stateFolder(), "jobs/agentcron/logs")));
  });

  it("outlives a hangup when it writes to no terminal, as under nohup", async () => {
    const home = homeWithJobs(jobs, { shutdownBudget: "1m" });
    const daemon = home.start(["daemon"]);
    await until(() => home.lines("ran").length > 0);
    daemon.kill("SIGHUP");
    await sleep(300);
    daemon.kill("SIGTERM");
    await daemon;
    expect(home.lines("goodbye")).toHaveLength(1);
  });

  it("only stops at Ctrl-C", async () => {
    const home = homeWithJobs(jobs);
    const daemon = home.start(["daemon"]);
    await until(() => home.lines("ran").length > 0);
    daemon.kill("SIGINT");
    expect([(await daemon).exitCode, home.lines("goodbye")]).toEqual([0, []]);
  });
});
