import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { identifyProcess } from "../../src/os/process-identity.ts";
import { BIN, until } from "../support/home.js";
import { homeWithJobs, homeWithScript, statuses, WAIT_FOR_GO } from "../support/runner.js";
import { STEERED_CLOCK, startStay } from "../support/staying.js";

const minute = (count) => Date.parse("2026-05-01T04:00:05Z") + count * 60_000;
const COUNT = { schedule: "* * * * *", run: "echo x >> ran" };
const untilRuns = (home, count) => until(async () => (await home.json(["history"])).length === count);

describe("tick --stay", () => {
  it("ticks at once and each minute, makes one run of a sleep, and leaves within the hour", async () => {
    const home = homeWithJobs({ count: COUNT });
    const stay = await startStay(home, minute(0));
    await untilRuns(home, 1);
    await stay.moveTo(minute(0) + 20_000);
    for (const [done, next] of [1, 30].entries()) {
      await stay.moveTo(minute(next));
      await untilRuns(home, done + 2);
    }
    expect(stay.hasLeft()).toBe(false);
    await stay.moveTo(minute(59));
    expect(await stay.ended).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
    await untilRuns(home, 4);
  });

  it.each(["SIGTERM", "SIGKILL"])("leaves a run going when it gets %s", async (signal) => {
    const home = homeWithJobs({ slow: { schedule: "* * * * *", run: WAIT_FOR_GO } });
    const stay = await startStay(home, minute(0));
    const pid = await home.pidIn("started");
    stay.child.kill(signal);
    await stay.ended;
    expect(identifyProcess(pid)).toBeDefined();
    home.write("go", "");
    await until(async () => statuses(await home.json(["history"])).includes("ok"));
  });

  it("leaves when the config has changed, and the minute that has just begun runs by the new one", async () => {
    const home = homeWithJobs({});
    const stay = await startStay(home, minute(0));
    home.setJobs({ count: COUNT });
    await stay.moveTo(minute(1));
    expect((await stay.ended).exitCode).toBe(0);
    await untilRuns(home, 1);
  });

  it("leaves when a file that the config imports has changed", async () => {
    const home = homeWithScript(`a: command({ schedule: (await import("./when.ts")).when, run: "true" })`);
    home.write("when.ts", 'export const when = "@yearly";');
    const stay = await startStay(home, minute(0));
    home.write("when.ts", 'export const when = "@monthly";');
    await stay.moveTo(minute(1));
    expect(stay.hasLeft()).toBe(true);
  });

  it("loads a script with the timer's own variables each time", async () => {
    const home = homeWithScript(`a: command({ run: "true", cwd: (process.env.GROWING += "x") })`);
    const stay = await startStay(home, minute(0), { env: { GROWING: "x" } });
    await stay.moveTo(minute(20));
    expect(stay.hasLeft()).toBe(false);
  });

  it("leaves when agentcron is upgraded in place", async () => {
    const home = homeWithJobs({});
    fs.cpSync(path.dirname(BIN), home.at("dist"), { recursive: true });
    const stay = await startStay(home, minute(0), { bin: home.at("dist/agentcron.js") });
    fs.appendFileSync(home.at("dist/main.js"), "\n");
    await stay.moveTo(minute(0) + 10_000);
    expect((await stay.ended).exitCode).toBe(0);
  });

  it("leaves when the clock is set back", async () => {
    const stay = await startStay(homeWithJobs({}), minute(0));
    await stay.moveTo(minute(-90));
    expect((await stay.ended).exitCode).toBe(0);
  });

  it("does not stay with a broken config", async () => {
    const home = homeWithJobs({});
    await home.run(["tick"]);
    home.setJobs({ a: { typo: 1 } });
    const { exitCode, stderr } = await home.run(["tick", "--stay"]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("typo")]);
  });

  it("is ended when a look blocks, after which the other jobs run again", async () => {
    const home = homeWithJobs({ count: COUNT, watcher: { type: "shadow", timeout: "1s" } });
    // Reading a pipe that nobody writes to blocks as a dead mount does.
    const watch = home.write(".llm/agentcron/shadow/watches/stuck/watch.json", "");
    fs.rmSync(watch);
    execFileSync("mkfifo", [watch]);
    const env = { NODE_OPTIONS: STEERED_CLOCK, CLOCK_FILE: home.write("clock", "0"), WATCHDOG_STEP_MS: "1000" };
    const { signal, stderr } = await home.start(["tick", "--stay"], { env });
    expect([signal, stderr]).toEqual(["SIGKILL", expect.stringContaining("A tick was stuck")]);
    expect(statuses(await home.json(["tick"]))).toEqual(expect.arrayContaining(["ok", "timeout"]));
  });
});
