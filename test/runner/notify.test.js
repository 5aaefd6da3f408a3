import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { desktopCommand } from "../../src/runner/notify.ts";
import { describeNeeding } from "../support/needs.js";
import { at, homeWithJobs, NO_DEFAULT_JOBS, runnerHome, statuses } from "../support/runner.js";

const NOTIFY = { notify: { desktop: false, command: ["sh", "-c", "[ ! -e offline ] && cat >> notices"] } };
const MOODY = { moody: { schedule: "* * * * *", run: ". ./mood" } };
const noticesIn = (home) => home.lines("notices").map((line) => JSON.parse(line));
const eventsIn = (home) => noticesIn(home).map(({ event }) => event);

describe("notifications", () => {
  it("tell of a job that keeps failing once a day, of a new failure at once, and of recovery once", async () => {
    const home = homeWithJobs(MOODY, NOTIFY);
    const tick = async (time, mood) => {
      home.write("mood", mood);
      expect(await home.json(["tick"], at(time))).toHaveLength(1);
      return eventsIn(home).length;
    };
    const offline = (time) => `echo "host down at ${time}, pid 1$$$$" >&2; exit 1`;
    expect(await tick("2026-05-01T10:00Z", offline("10:00:01"))).toBe(1);
    expect(await tick("2026-05-01T10:01Z", offline("10:01:02"))).toBe(1);
    expect(await tick("2026-05-02T09:50Z", offline("09:50:00"))).toBe(1);
    expect(await tick("2026-05-02T10:10Z", offline("10:10:00"))).toBe(2);
    expect(await tick("2026-05-02T10:12Z", "echo disk full >&2; exit 1")).toBe(3);
    expect(await tick("2026-05-02T10:14Z", "echo Copied")).toBe(4);
    expect(await tick("2026-05-02T10:16Z", "echo Copied")).toBe(4);
    expect(noticesIn(home).slice(2)).toEqual([
      { job: "moody", event: "failure", message: "Exited with code 1: disk full" },
      { job: "moody", event: "recovery", message: "Working again. Copied" },
    ]);
  });

  it("are not sent for a manual run, and are sent again if they did not get through", async () => {
    const home = homeWithJobs(MOODY, NOTIFY);
    home.write("mood", "exit 1");
    await home.run(["run", "moody"]);
    home.write("offline", "");
    expect((await home.run(["tick"], at("2026-05-01T10:00Z"))).stderr).toContain("Could not notify through sh");
    expect(eventsIn(home)).toEqual([]);
    home.setJobs(MOODY, { notify: { desktop: false, command: ["sh", "-c", "cat >> notices"] } });
    await home.run(["tick"], at("2026-05-01T10:02Z"));
    expect(eventsIn(home)).toEqual(["failure"]);
  });

  it("tell of the same failure again once a run by hand has worked", async () => {
    const home = homeWithJobs(MOODY, NOTIFY);
    const steps = ["false tick", "true run moody", "false tick", "true run moody", "true tick"];
    for (const [minute, step] of steps.entries()) {
      const [mood, ...command] = step.split(" ");
      home.write("mood", mood);
      await home.run(command, at(`2026-05-01T10:0${minute}Z`));
    }
    expect(eventsIn(home)).toEqual(["failure", "failure", "recovery"]);
  });

  it("tell of a broken config once, and of its repair, through the last valid settings", async () => {
    const home = homeWithJobs({ mine: { schedule: "* * * * *", run: "true" } }, NOTIFY);
    const valid = home.read("agentcron.config.json");
    await home.run(["tick"], at("2026-05-01T10:00Z"));
    home.write("agentcron.config.json", valid.replace("schedule", "schedul"));
    for (const time of ["2026-05-01T10:02Z", "2026-05-01T10:04Z"]) {
      expect(await home.run(["tick", "--json"], at(time))).toMatchObject({ exitCode: 2, stdout: "[]" });
    }
    home.write("agentcron.config.json", valid);
    expect(statuses(await home.json(["tick"], at("2026-05-01T10:06Z")))).toEqual(["ok"]);
    expect(noticesIn(home)).toEqual([
      { job: "agentcron", event: "failure", message: expect.stringContaining('Did you mean "schedule"?') },
      { job: "agentcron", event: "recovery", message: "The config loads again." },
    ]);
  });

  it("tell once of a config that fails because a file it reads has gone, and of recovery only when that is back", async () => {
    const home = runnerHome();
    const jobs = { ...NO_DEFAULT_JOBS, mine: { type: "command", schedule: "*/2 * * * *", run: "true" } };
    home.write(
      "agentcron.config.mjs",
      `import fs from "node:fs"; fs.readFileSync("token"); export default ${JSON.stringify({ ...NOTIFY, jobs })};`,
    );
    const tick = async (minute) => (await home.run(["tick"], at(`2026-05-01T10:0${minute}Z`))).exitCode;
    home.write("token", "");
    expect(await tick(0)).toBe(0);
    fs.rmSync(home.at("token"));
    expect([await tick(2), await tick(3), await tick(4), eventsIn(home)]).toEqual([2, 2, 2, ["failure"]]);
    home.write("token", "");
    expect([await tick(5), eventsIn(home)]).toEqual([0, ["failure", "recovery"]]);
  });

  it("tell once a day of an llmDir that cannot be written, where no record of the telling can be kept", async () => {
    const home = homeWithJobs(MOODY, { ...NOTIFY, llmDir: "~/file" });
    home.write("file", "");
    for (const hours of [0, 1, 25]) {
      expect((await home.run(["tick"], at(Date.now() + hours * 3_600_000))).exitCode).toBe(1);
    }
    const notice = { job: "agentcron", event: "failure", message: expect.stringContaining("is a file, not a folder") };
    expect(noticesIn(home)).toEqual([notice, notice]);
  });

  it("tell of a job that cannot start because its own state is unreadable", async () => {
    const home = homeWithJobs({ mine: { schedule: "* * * * *", run: "true" } }, NOTIFY);
    await home.run(["run", "mine"]);
    fs.writeFileSync(`${home.stateFolder()}/jobs/mine/state.json`, '{ "version": 99 }');
    expect(statuses(await home.json(["tick"]))).toEqual(["failed"]);
    await home.run(["tick"]);
    expect(noticesIn(home)).toMatchObject([{ event: "failure", message: expect.stringContaining("newer agentcron") }]);
    expect((await home.run(["logs", "mine"])).stdout).toContain("Run failed (schedule)");
  });

  it("carry a job's own message, redacted, even if it is not awaited, but not in a dry run", async () => {
    const home = runnerHome();
    const job = `{ run({ notify }) { notify("Uploaded with hunter2"); } }`;
    const settings = JSON.stringify({ ...NOTIFY, redact: ["hunter2"] });
    home.write("agentcron.config.mjs", `export default { ...${settings}, jobs: { up: ${job} } };`);
    await home.run(["run", "up", "--dry-run"]);
    await home.run(["run", "up"]);
    expect(noticesIn(home)).toEqual([{ job: "up", event: "message", message: "Uploaded with [redacted]" }]);
  });

  it("give osascript the text as arguments, never as script", () => {
    const message = '" & (do shell script "touch x") & "';
    const argv = desktopCommand({ job: "backup", event: "failure", message }, "darwin");
    expect(argv.slice(-2)).toEqual(["agentcron: backup", message]);
    expect(argv.slice(0, -2).join(" ")).not.toMatch(/backup|touch/);
  });
});

describeNeeding(["linux"], "desktop notifications", () => {
  it("reach notify-send by default, redacted and as data", async () => {
    const home = homeWithJobs(MOODY, { notify: {}, redact: ["hunter2"] });
    home.write("bin/notify-send", '#!/bin/sh\nprintf "%s\\n" "$@" >> ~/arguments', { mode: 0o755 });
    home.write("mood", "echo '$(touch x) <b>hunter2</b>' >&2; exit 1");
    await home.run(["tick"], { env: { PATH: `${home.at("bin")}:${home.env.PATH}` } });
    expect(home.lines("arguments")).toEqual([
      "--app-name=agentcron",
      "--",
      "agentcron: moody",
      "Exited with code 1: $(touch x) &lt;b&gt;[redacted]&lt;/b&gt;",
    ]);
  });
});
