import { describe, expect, it } from "vitest";
import { makeManagedHome } from "../service/managed-home.js";
import { at, homeWithJobs } from "../support/runner.js";

describe("status", () => {
  it("shows schedules in words, last and next runs in one zone, recent results and the last failure", async () => {
    const home = homeWithJobs({
      report: { schedule: "0 7 * * 1-5", timezone: "America/Chicago", run: "true" },
      sync: { schedule: "*/5 * * * *", on: ["shutdown"], run: "[ ! -e broken ]" },
      byhand: { run: "true" },
    });
    await home.run(["tick"], at("2026-05-01T10:00Z"));
    home.write("broken", "");
    await home.run(["tick"], at("2026-05-01T10:05Z"));
    expect((await home.run(["status"], at("2026-05-01T10:07:30Z"))).stdout).toBe(
      [
        "Config  ~/agentcron.config.json",
        "Vault   ~/2ndBrain",
        "Timer   ticking, last 2m ago",
        "",
        "JOB     RUNS                                    LAST           NEXT   RECENT",
        "report  At 07:00 on weekdays (America/Chicago)  -              12:00",
        "sync    Every 5 minutes, and at shutdown        failed 2m ago  10:10  ✓✗",
        "byhand  Manual                                  -              -",
        "",
        "sync: Exited with code 1 (see `agentcron logs sync`)",
      ].join("\n"),
    );
    const { jobs } = await home.json(["status"], at("2026-05-01T10:07Z"));
    expect(jobs[0]).toEqual({
      job: "report",
      type: "command",
      schedule: "0 7 * * 1-5",
      timezone: "America/Chicago",
      on: [],
      after: [],
      paused: false,
      pausedUntil: null,
      description: "At 07:00 on weekdays (America/Chicago)",
      running: null,
      lastRun: null,
      nextRunAt: "2026-05-01T12:00:00.000Z",
      recent: [],
    });
  });

  it("says when the timer has never ticked, or has gone quiet", async () => {
    const home = homeWithJobs({});
    const timerOn = async (faults) =>
      /^Timer +(.*)/m.exec((await makeManagedHome({ faults }).run(["status"])).stdout)[1];
    expect(await timerOn([])).toBe("has never ticked, so nothing runs by itself. Run `agentcron install`.");
    expect(await timerOn(["no manager"])).toMatch(/^has never ticked(?!.*install).*`agentcron daemon`/);
    await home.run(["tick"], at("2026-05-01T10:00Z"));
    expect((await home.run(["status"], at("2026-05-01T13:30Z"))).stdout).toContain(
      "has gone quiet: the last tick was 3h ago",
    );
    expect((await home.json(["status"], at("2026-05-01T13:30Z"))).timer.state).toBe("quiet");
  });
});

describe("history and logs", () => {
  it("list the newest, oldest first, for one job or all", async () => {
    const home = homeWithJobs({ a: { run: "echo from a" }, b: { run: "echo from b" } });
    for (const job of ["a", "b", "a"]) await home.run(["run", job]);
    const jobsIn = async (...args) => (await home.json(args)).map(({ job }) => job).join("");
    expect([await jobsIn("history"), await jobsIn("history", "a"), await jobsIn("history", "--limit", "2")]).toEqual([
      "aba",
      "aa",
      "ba",
    ]);
    expect((await home.json(["logs", "b"]))[0]).toEqual({
      job: "b",
      time: expect.any(String),
      level: "info",
      message: "from b",
    });
  });
});

it.each([[[]], [["pause"]], [["seq", "sessions"]]])("`help %s` shows what --help does", async (names) => {
  const home = homeWithJobs({});
  const { stdout } = await home.run([...names, "--help"]);
  expect(stdout).toMatch(/^Usage: agentcron/);
  expect(await home.run(["help", ...names])).toMatchObject({ exitCode: 0, stdout });
});

describe("bad usage", () => {
  it.each([
    [["run", "bakup"], 'There is no job "bakup". Did you mean "backup"?'],
    [["history", "zzz"], 'There is no job "zzz". Use one of: backup.'],
    [["run"], "missing required argument 'job'"],
    [["hook", "reboot"], "Allowed choices are shutdown, login"],
    [["help", "statsu"], 'There is no command "statsu". Did you mean "status"?'],
    [["statsu"], "Did you mean status?"],
    [["logs", "--limit", "many"], "Give a whole number from 1 up"],
  ])("of %j exits 2 with the fix", async (args, message) => {
    const { exitCode, stdout, stderr } = await homeWithJobs({ backup: { run: "true" } }).run(args);
    expect([exitCode, stdout]).toEqual([2, ""]);
    expect(stderr).toContain(message);
    expect(stderr).not.toContain("    at ");
  });
});
