import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { until } from "../support/home.js";
import { at, homeWithJobs, homeWithScript, runnerHome, untilGone, WAIT_FOR_GO } from "../support/runner.js";

const brief = (runs) => runs.map(({ job, trigger, status }) => `${job} ${trigger} ${status}`);
const CHANGE = { run: "echo change >> changes" };

describe("after", () => {
  it("runs a chain behind a job that ends ok, whatever started it but a shutdown, and waits for it", async () => {
    const home = homeWithJobs(
      {
        save: { schedule: "0 * * * *", on: ["login", "shutdown"], run: "true" },
        commit: { after: ["save"], run: "true" },
        push: { after: ["commit"], run: "exit 1" },
        never: { after: ["push"], run: "true" },
      },
      { shutdownBudget: "1m" },
    );
    const chain = (trigger) => [`save ${trigger} ok`, "commit after ok", "push after failed"];
    expect(brief(await home.json(["tick"], at("2026-05-01T10:00Z")))).toEqual(chain("schedule"));
    expect(brief(await home.json(["hook", "login"]))).toEqual(chain("login"));
    const { exitCode, stdout } = await home.run(["run", "save", "--json"]);
    expect([exitCode, brief(JSON.parse(stdout))]).toEqual([1, chain("manual")]);
    expect(brief(await home.json(["hook", "shutdown"]))).toEqual(["save shutdown ok"]);
    expect(await home.json(["run", "save", "--dry-run"])).toHaveLength(4);
    expect(await home.json(["tick"], at("2026-05-01T10:01Z"))).toEqual([]);
  });

  it.each([["run", "commit"], ["tick"]])("counts `%s` as the run that was owed", async (...command) => {
    const commit = { after: ["save"], schedule: "0 * * * *", run: "true" };
    const home = homeWithJobs({ save: { run: "true" }, commit });
    for (const step of ["pause commit", "run save", "unpause"]) await home.run(step.split(" "));
    expect((await home.json(command, at("2026-05-01T10:00Z"))).map(({ job }) => job)).toEqual(["commit"]);
    expect(await home.json(["tick"], at("2026-05-01T10:01Z"))).toEqual([]);
  });

  it("does not count `unchanged`, and works in TypeScript", async () => {
    const home = homeWithScript(`look: { run: () => ({ unchanged: !fs.existsSync("news") }) },
      tell: defineJob({ after: ["look"], run: ({ trigger }) => ({ summary: trigger }) })`);
    expect(brief(await home.json(["run", "look"]))).toEqual(["look manual unchanged"]);
    home.write("news", "");
    expect(await home.json(["run", "look"])).toMatchObject([{ status: "ok" }, { job: "tell", summary: "after" }]);
  });

  it("does not follow a run from before it was configured, and shows in status", async () => {
    const home = runnerHome();
    home.write("agentcron.config.yaml", "jobs:\n  save: { type: command, run: 'true' }\n");
    await home.run(["run", "save"]);
    fs.appendFileSync(
      home.at("agentcron.config.yaml"),
      "  commit: { type: command, run: 'true', after: [save, snapshot] }\n",
    );
    expect((await home.json(["tick", "--dry-run"])).map(({ trigger }) => trigger)).not.toContain("after");
    expect((await home.json(["status"])).jobs.at(-1)).toMatchObject({
      after: ["save", "snapshot"],
      description: "After save or snapshot",
    });
  });

  it("runs once more for all the changes that found it busy", async () => {
    const home = homeWithJobs({ save: CHANGE, commit: { after: ["save"], run: WAIT_FOR_GO } });
    const first = home.start(["run", "save", "--json"]);
    await home.pidIn("started");
    for (const _ of [1, 2]) {
      const { exitCode, stdout } = await home.run(["run", "save", "--json"]);
      expect([exitCode, brief(JSON.parse(stdout))]).toEqual([0, ["save manual ok", "commit after busy"]]);
    }
    expect(await home.json(["tick"])).toEqual([]);
    home.write("go", "");
    expect(brief(JSON.parse((await first).stdout))).toEqual(["save manual ok", "commit after ok", "commit after ok"]);
  });

  it("is made up for by exactly one of several racing ticks when its runner was killed", async () => {
    const home = homeWithJobs({ save: CHANGE, commit: { after: ["save"], run: WAIT_FOR_GO } });
    const runner = home.start(["run", "save"]);
    const pid = await home.pidIn("started");
    runner.kill("SIGKILL");
    await Promise.all([runner, untilGone(pid)]);
    home.write("go", "");
    await Promise.all([1, 2, 3].map(() => home.run(["tick"])));
    expect(brief(await home.json(["history", "commit"]))).toEqual(["commit after interrupted", "commit after ok"]);
  });

  it("never overlaps, and ends up having seen every change, under racing ticks and kills", async () => {
    // A run that finds the last one's shell still alive has overlapped it.
    const commit = `last=$(cat pid); [ -n "$last" ] && ps -o stat= -p "$last" | grep -qv Z && echo $$ >> overlaps
      echo $$ > pid; cat a b > seen; echo $$ >> started; sleep 0.3`;
    const home = homeWithJobs({
      a: { schedule: "* * * * *", run: "echo a >> a" },
      b: { run: "echo b >> b" },
      commit: { after: ["a", "b"], run: commit },
    });
    for (const minute of [0, 1, 2, 3]) {
      const before = home.lines("started").length;
      const time = at(`2026-05-01T10:0${minute}Z`);
      const racers = [["tick"], ["tick"], ["run", "b"]].map((args) => home.start(args, time));
      await until(() => home.lines("started").length > before && home.lines("a").length > minute);
      // The last round kills nobody: a leader that is cut off has not ended ok, so its change is owed no run.
      racers[minute]?.kill("SIGKILL");
      await Promise.all(racers);
    }
    await until(async () => (await home.json(["tick"], at("2026-05-01T10:03:30Z"))).length === 0);
    expect(home.lines("overlaps")).toEqual([]);
    expect(home.lines("seen")).toEqual([...home.lines("a"), ...home.lines("b")]);
  });

  it.each([
    [{ a: ["snapshot"] }, 'jobs.a.after: There is no job "snapshot".'],
    [{ backup: [], a: ["bakup"] }, 'jobs.a.after: There is no job "bakup". Did you mean "backup"?'],
    [{ a: ["a"] }, "jobs.a.after: It would run for ever: a after a."],
    [{ a: ["b"], b: ["c"], c: ["b"] }, "jobs.b.after: It would run for ever: b after c after b."],
    [{ a: "b" }, "jobs.a.after: Expected a list of jobs"],
  ])("refuses %j", async (afters, message) => {
    const jobs = Object.entries(afters).map(([name, after]) => [name, { after, run: "true" }]);
    const result = await homeWithJobs(Object.fromEntries(jobs)).run(["status"]);
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });
});
