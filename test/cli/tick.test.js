import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { until } from "../support/home.js";
import { at, fingerprint, homeWithJobs, homeWithScript, statuses, untilGone, WAIT_FOR_GO } from "../support/runner.js";

const COUNT = "echo x >> ran";

describe("tick", () => {
  it("runs a slot once among 12 racing ticks", async () => {
    const home = homeWithJobs({ count: { schedule: "0 4 * * *", run: COUNT } });
    await home.run(["tick"], at("2026-05-01T03:00Z"));
    const ticks = await Promise.all(
      Array.from({ length: 12 }, () => home.run(["tick", "--json"], at("2026-05-01T04:00Z"))),
    );
    expect(ticks.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual(Array(12).fill([0, ""]));
    expect(home.lines("ran")).toHaveLength(1);
    expect(await home.json(["history"])).toMatchObject([{ job: "count", trigger: "schedule", status: "ok" }]);
  });

  it("makes one run of four days asleep, and none with catchUp off", async () => {
    const daily = { schedule: "0 4 * * *", run: "true" };
    const home = homeWithJobs({ eager: daily, prompt: { ...daily, catchUp: false } });
    expect(await home.json(["tick"], at("2026-05-01T12:00Z"))).toEqual([]);
    expect(await home.json(["tick"], at("2026-05-05T12:00Z"))).toMatchObject([{ job: "eager", status: "ok" }]);
    expect(await home.json(["tick"], at("2026-05-05T12:01Z"))).toEqual([]);
    expect((await home.run(["logs", "prompt"])).stdout).toContain("Dropped a slot");
  });

  it.each([
    ["30 2 * * *", "2026-03-08", ["06:00", "06:30", "07:00", "07:30", "08:30"], "07:00"],
    ["30 1 * * *", "2026-11-01", ["05:00", "05:30", "06:00", "06:30", "07:30"], "05:30"],
  ])("runs %s once on %s in New York, by option and by TZ", async (schedule, day, times, expected) => {
    const zone = "America/New_York";
    for (const [job, env] of [
      [{ timezone: zone }, {}],
      [{}, { TZ: zone }],
    ]) {
      const home = homeWithJobs({ count: { schedule, run: COUNT, ...job } });
      for (const time of times) await home.run(["tick"], at(`${day}T${time}Z`, env));
      expect((await home.json(["history"])).map(({ startedAt }) => startedAt.slice(11, 16))).toEqual([expected]);
    }
  });

  it("leaves a slot due while the job is busy, and after a manual run", async () => {
    const home = homeWithJobs({ slow: { schedule: "0 4 * * *", run: WAIT_FOR_GO } });
    await home.run(["tick"], at("2026-05-01T03:00Z"));
    const manual = home.start(["run", "slow"], at("2026-05-01T04:00Z"));
    await home.pidIn("started");
    const busy = await home.run(["tick", "--json"], at("2026-05-01T04:00Z"));
    expect([busy.exitCode, statuses(JSON.parse(busy.stdout))]).toEqual([0, ["busy"]]);
    home.write("go", "");
    await manual;
    expect(statuses(await home.json(["tick"], at("2026-05-01T04:10Z")))).toEqual(["ok"]);
  });

  it("lets neither a long job nor a failing one delay another", async () => {
    const schedule = "* * * * *";
    const home = homeWithJobs({
      long: { schedule, run: WAIT_FOR_GO },
      failing: { schedule, run: "exit 1" },
      last: { schedule, run: "touch go" },
    });
    const { exitCode, stdout } = await home.run(["tick", "--json"]);
    expect([exitCode, statuses(JSON.parse(stdout))]).toEqual([1, ["ok", "failed", "ok"]]);
  });

  it("returns from --detach while the run goes on", async () => {
    const home = homeWithJobs({ slow: { schedule: "* * * * *", run: WAIT_FOR_GO } });
    expect(await home.json(["tick", "--detach"])).toEqual([]);
    await home.pidIn("started");
    expect((await home.json(["status"])).jobs[0].running).toMatchObject({ trigger: "schedule" });
    home.write("go", "");
    await until(async () => statuses(await home.json(["history"])).includes("ok"));
  });

  it("records a run that was cut off, and does not run its slot again", async () => {
    const home = homeWithJobs({ slow: { schedule: "0 4 * * *", run: WAIT_FOR_GO } });
    await home.run(["tick"], at("2026-05-01T03:00Z"));
    const tick = home.start(["tick"], at("2026-05-01T04:00Z"));
    const pid = await home.pidIn("started");
    tick.kill("SIGKILL");
    await untilGone(pid);
    expect(statuses(await home.json(["history"]))).toEqual(["interrupted"]);
    expect(await home.json(["tick"], at("2026-05-01T04:05Z"))).toEqual([]);
    expect(statuses(await home.json(["history"]))).toEqual(["interrupted"]);
  });

  it("keeps the schedules of two config files apart", async () => {
    const home = homeWithJobs({ count: { schedule: "0 4 * * *", run: COUNT } });
    home.write("other.json", home.read("agentcron.config.json"));
    fs.symlinkSync("other.json", home.at("link.json"));
    for (const file of ["agentcron.config.json", "other.json", "link.json"]) {
      await home.run(["tick", "--config", file], at("2026-05-01T04:00Z"));
    }
    expect(home.lines("ran")).toHaveLength(2);
  });

  it("is not moved by status, history, logs or a dry run, none of which writes anything", async () => {
    const home = homeWithScript(`count: command({ schedule: "0 4 * * *", on: ["login"], run: "${COUNT}" })`);
    const looks = [
      ["status"],
      ["history"],
      ["logs"],
      ["tick", "--dry-run"],
      ["run", "count", "--dry-run"],
      ["hook", "login", "--dry-run"],
    ];
    for (const lookAt of ["2026-05-01T03:00Z", "2026-05-01T04:00Z"]) {
      const before = fingerprint(home.dir);
      for (const args of looks) expect((await home.run(args, at(lookAt))).exitCode).toBe(0);
      expect(fingerprint(home.dir)).toEqual(before);
      await home.run(["tick"], at(lookAt));
    }
    expect(home.lines("ran")).toHaveLength(1);
  });

  it("does not load an unchanged config when idle, but sees an edit to a file that it imports", async () => {
    const home = homeWithScript(`count: command({ schedule: (await import("./when.ts")).when, run: "${COUNT}" })`);
    const setWhen = (when) =>
      home.write(
        "when.ts",
        `import fs from "node:fs"; fs.appendFileSync("${home.at("loads")}", "x\\n"); export const when: string = "${when}";`,
      );
    setWhen("@yearly");
    for (const minute of ["00", "01", "02"]) await home.run(["tick"], at(`2026-05-01T04:${minute}Z`));
    expect(home.lines("loads")).toHaveLength(1);
    await home.run(["tick"], at("2026-05-01T04:20Z"));
    expect(home.lines("loads")).toHaveLength(2);
    setWhen("* * * * *");
    expect(statuses(await home.json(["tick"], at("2026-05-01T04:21Z")))).toEqual(["ok"]);
  });

  it("loads zod only when it has a config to check", async () => {
    const home = homeWithJobs({});
    const recorder = home.write(
      "record.cjs",
      `process.on("exit", () => require("fs").writeFileSync("loaded", Object.keys(require.cache).join("\\n")))`,
    );
    const loadsZod = async () => {
      await home.run(["tick"], { preload: `--require ${recorder}` });
      const parts = home.read("loaded").split("\n");
      return parts.some((file) => home.read(file).includes("_zod.parse"));
    };
    expect([await loadsZod(), await loadsZod()]).toEqual([true, false]);
  });

  it("sets damaged state aside with a warning, and goes on", async () => {
    const home = homeWithJobs({ count: { schedule: "* * * * *", run: COUNT } });
    await home.run(["tick"], at("2026-05-01T04:00Z"));
    const state = path.join(home.stateFolder(), "jobs/count/state.json");
    const remembered = fs.readdirSync(home.at(".local/state/agentcron/configs"));
    for (const file of [
      state,
      path.join(home.stateFolder(), "heartbeat.json"),
      home.at(".local/state/agentcron/configs", remembered[0]),
    ])
      home.write(file, '{"version":1,"runs":[{');
    const { exitCode, stderr } = await home.run(["tick"], at("2026-05-01T04:01Z"));
    expect([exitCode, home.lines("ran").length]).toEqual([0, 2]);
    expect(stderr).toContain("state.json is damaged and was set aside");
    expect(fs.existsSync(`${state}.damaged`)).toBe(true);
  });

  it("ages out the state of a job that left the config 90 days ago", async () => {
    const home = homeWithJobs({ kept: { run: "true" }, removed: { run: "true" } });
    await home.run(["run", "kept", "removed"]);
    home.setJobs({ kept: { run: "true" } });
    const jobsAfter = async (days) => {
      await home.run(["tick"], at(Date.now() + days * 86_400_000));
      return fs.readdirSync(path.join(home.stateFolder(), "jobs")).sort();
    };
    await jobsAfter(0);
    const oldCache = home.write(".local/state/agentcron/code-cache/build/for_tick/main", "compiled");
    expect(await jobsAfter(80)).toEqual(["kept", "removed"]);
    expect(fs.existsSync(oldCache)).toBe(false);
    expect(await jobsAfter(100)).toEqual(["kept"]);
  });
});
