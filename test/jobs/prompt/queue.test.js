import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, vi } from "vitest";
import { describeTime, parseLaterTime } from "../../../src/base/time.ts";
import { FIXTURES } from "../../support/home.js";
import { describeNeeding, ROOT } from "../../support/needs.js";
import { CodexTranscript } from "../../support/transcripts.js";
import { KILL_WORKER, setUp } from "./stand-in.js";

const ASK = ["prompt", "--agent", "claude", "--cwd", "app"];

describe("a time for later", () => {
  it.each([
    ["03:00", "2027-03-14 03:00"],
    ["21:45", "2027-03-13 21:45"],
    ["21:30", "2027-03-14 21:30"],
    [" 12 AM", "2027-03-14 00:00"],
    ["Tomorrow at 12:15pm", "2027-03-14 12:15"],
    ["2027-04-01T9:05", "2027-04-01 09:05"],
    ["2027-04-01T09:05:00Z", "2027-04-01 05:05"],
    ["in 1h30m", "2027-03-13 23:00"],
    ...["3", "tomorow 7am", "2027-04-01", "13pm", "24:00", "2027-02-30 01:00", "02:30", ""].map((text) => [text]),
  ])("reads %j as %s, on the eve of daylight saving", (text, expected) => {
    vi.stubEnv("TZ", "America/New_York");
    const atMs = parseLaterTime(text, Date.parse("2027-03-13T21:30:10-05:00"));
    const read = atMs && describeTime(atMs);
    vi.unstubAllEnvs();
    expect(read).toBe(expected);
  });
});

describeNeeding(["git", "ps"], "agentcron prompt", () => {
  it("runs now, and then knows the agent and can continue the session", async () => {
    const { home, json, calls, notes } = setUp();
    expect((await home.run(["prompt", "Hi"])).stderr).toContain("name one with --agent");
    const { stdout } = await home.run([...ASK, "-"], { input: "\ufeffSort\r\nthem\r\n" });
    expect(stdout).toBe(`Done. ~/2ndBrain/${notes()[0]}`);
    await home.run(["prompt", "Again"], { cwd: home.at("app") });
    await home.run(["prompt", "More", "--session", calls()[0].id.slice(0, 8)]);
    expect(calls()).toMatchObject([
      { input: "Sort\nthem" },
      { input: "Again" },
      { id: calls()[0].id, cwd: home.at("app") },
    ]);
    home.write("work", "false");
    expect((await home.run([...ASK, "Fail"])).exitCode).toBe(1);
    const runs = ["ok", "ok", "ok", "failed"].map((status) => ({ job: "prompt", trigger: "manual", status }));
    expect(await json(["history"])).toMatchObject(runs);
  });

  it("puts back from the archive the deleted parent of a fork that it continues", async () => {
    const { home } = setUp(undefined, { jobs: { archive: { type: "archive" } } });
    const cwd = home.at("app");
    const parent = new CodexTranscript(home, { cwd }).prompt("First");
    const fork = new CodexTranscript(home, { cwd, meta: { history_base: { thread_id: parent.id } } }).prompt("Fork");
    home.write("bin/codex", "#!/bin/sh\n", { mode: 0o755 });
    await home.run(["run", "archive"]);
    fs.rmSync(parent.file);
    await home.run(["prompt", "More", "--session", fork.id]);
    expect(fs.existsSync(parent.file)).toBe(true);
  });

  it.each([
    ["Hi --at 2020-01-01T10:00", "is in the past"],
    ["Hi --at soon", "is not a clear time"],
    ["Hi --at reset", "No session of Claude shows a limit"],
    ["Hi --at 1h --worktree", 'Set `allow` to "edit"'],
    ["Hi --at 1h --cwd nowhere", "There is no folder"],
    ["--cancel 123", 'No prompt "123" is queued'],
  ])("refuses %s", async (line, cause) => {
    const { exitCode, stderr } = await setUp().home.run([...ASK, ...line.split(" ")]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
  });

  it("queues, lists and cancels, and runs each prompt once under racing ticks", async () => {
    const { home, json, work, tickAfter, calls, notices } = setUp();
    const { stdout, stderr } = await home.run([...ASK, "First", "--at", "1h"]);
    expect(stdout).toMatch(/^Queued \w+ for [\d-]+ [\d:]+: Claude, allowed to read, in ~\/app\.$/);
    expect(stderr).toContain("No timer");
    const [second] = await json([...ASK, "Second", "--at", "61m"]);
    const [{ id }] = await json([...ASK, "Never", "--at", "62m"]);
    await home.run(["prompt", "--cancel", id]);
    expect(Object.keys(second)).toEqual(["id", "at", "agent", "cwd", "session_id", "text"]);
    expect(await json(["prompt", "--list"])).toMatchObject([{ text: "First" }, second]);
    expect((await home.run(["status"])).stdout).toContain("2 prompts queued");
    expect(await tickAfter(0)).toEqual([]);
    await home.run(["pause"]);
    expect(await tickAfter(2)).toEqual([]);
    await home.run(["unpause"]);
    work("mkdir ~/busy; sleep 0.3; rmdir ~/busy");
    await Promise.all([2, 2, 2.1, 2.2].map(tickAfter));
    expect(calls().map(({ input }) => input)).toEqual(["First", "Second"]);
    expect(notices()).toEqual([expect.stringContaining(": Done."), expect.stringContaining(`${second.id}: Done.`)]);
    expect(await json(["prompt", "--list"])).toEqual([]);
  });

  it("does what the README's command says", async () => {
    const { home, work, tickAfter, branches } = setUp();
    const [, text, flags] = /`agentcron prompt "(.*?)" (.*?)`/.exec(
      fs.readFileSync(path.join(ROOT, "README.md"), "utf8"),
    );
    await home.run([...ASK, "Hello"]);
    const { stdout } = await home.run(["prompt", text, ...flags.split(" "), "--json"], { cwd: home.at("app") });
    const [{ at }] = JSON.parse(stdout);
    expect(at).toContain("T03:00:00");
    work("echo 4 > version");
    await tickAfter((Date.parse(at) - Date.now()) / 3_600_000);
    expect(branches()).toEqual([expect.stringMatching(/^agentcron\/prompt-/)]);
  });

  it("reports a prompt that was killed, and runs the next but not that one again", async () => {
    const { json, work, tickAfter, calls, notices } = setUp();
    const [{ id }] = await json([...ASK, "First", "--at", "1h"]);
    await json([...ASK, "Second", "--at", "61m"]);
    work(KILL_WORKER);
    await tickAfter(2);
    work("");
    await tickAfter(3);
    expect(calls().map(({ input }) => input)).toEqual(["First", "Second"]);
    expect(notices()).toContain(`${id}: It was cut off after it had started, and will not run again.`);
  });

  it("reports once each prompt that is late, damaged or timed out, and keeps the text in the log", async () => {
    const { home, json, work, tickAfter, calls, notices } = setUp();
    home.write(
      ".llm/agentcron/queue/0a1b2c.json",
      fs.readFileSync(path.join(FIXTURES, "stored/prompt/queued-v1.json")),
    );
    home.write(".llm/agentcron/queue/ffffff.json", "{");
    await json([...ASK, "Slow", "--at", "1h", "--timeout", "3s"]);
    work("sleep 60");
    expect(await tickAfter(2)).toMatchObject([{ job: "queue", status: "failed" }]);
    expect(notices()).toEqual(
      ["ffffff.json is damaged", "12 hours late", "Timed out after 3s"].map((text) => expect.stringContaining(text)),
    );
    expect(calls().map(({ input }) => input)).not.toContain("Upgrade Vitest");
    expect((await home.run(["logs", "queue"])).stdout).toContain("The text of 0a1b2c: Upgrade Vitest");
  });

  it("leaves a user's own job named queue alone, and warns that nothing will run the prompt", async () => {
    const { home, json } = setUp(undefined, { jobs: { queue: { type: "command", run: "echo mine" } } });
    expect(await json(["run", "queue"])).toMatchObject([{ summary: "mine" }]);
    expect((await home.run([...ASK, "Hi", "--at", "1h"])).stderr).toContain("Add a job of the type queue");
  });
});

describeNeeding(["git"], "a job that a limit cuts off", () => {
  const JOB = { allow: "edit", worktree: true, retries: 2, retryDelay: "1ms" };

  it("goes on three times in the same session and worktree, and leaves one branch", async () => {
    const { home, sh, json, work, run, tickAfter, calls, branches, notices } = setUp(JOB);
    home.write("limit", "");
    work("echo more >> README.md");
    expect((await run()).summary).toMatch(/hit your 5-hour limit\. It goes on at .* \+1 −0\./);
    const [[waiting], [atReset]] = [
      await json(["prompt", "--list"]),
      await json([...ASK, "Hi", "--at", "reset", "--dry-run"]),
    ];
    expect([waiting.session_id, waiting.at]).toEqual([calls()[0].id, atReset.at]);
    for (const hours of [0.9, 2, 4, 6, 8]) await tickAfter(hours);
    expect(calls().map(({ id, cwd }) => [id, cwd])).toEqual(Array(4).fill([calls()[0].id, calls()[0].cwd]));
    expect(notices().at(-1)).toContain("It will not go on, because it has already gone on 3 times.");
    expect(branches().map((branch) => sh(`git show ${branch}:README.md`))).toEqual([`one${"\nmore".repeat(4)}`]);
    expect(fs.existsSync(calls()[0].cwd)).toBe(false);
  });

  it.each([
    [{ schedule: "*/30 * * * *" }, {}, "the job's next run comes first"],
    [{}, { jobs: { queue: false } }, "the queue job is off"],
  ])("does not go on with %j %j", async (job, settings, reason) => {
    const { home, run, calls } = setUp({ ...JOB, ...job }, settings);
    home.write("limit", "");
    expect((await run()).summary).toContain(`It will not go on, because ${reason}.`);
    expect(calls()).toHaveLength(1);
  });

  it("is no longer failed once it has gone on and finished, and its follower runs", async () => {
    const { home, json, run, tickAfter, calls } = setUp(
      { context: "echo news" },
      { jobs: { next: { type: "command", after: ["tidy"], run: "echo >> ~/followed" } } },
    );
    const limit = home.write("limit", "");
    await run();
    fs.rmSync(limit);
    await tickAfter(2);
    await tickAfter(2.1);
    expect(home.read("followed")).toBe("\n");
    expect(calls()[1].input).toMatch(/^You were stopped.*where you were\.$/);
    const { lastRun, recent } = (await json(["status"])).jobs.find(({ job }) => job === "tidy");
    expect([recent, lastRun.summary]).toEqual([["failed", "ok"], expect.stringMatching(/^Done\./)]);
  });

  it('gives way to a new run, which with "previous" has the same session', async () => {
    const { home, sh, json, run, calls } = setUp({ ...JOB, session: "previous" });
    const limit = home.write("limit", "");
    await run();
    fs.rmSync(limit);
    expect(await run()).toMatchObject({ status: "ok" });
    expect(calls()[1]).toMatchObject({ id: calls()[0].id, input: "Tidy up" });
    expect(await json(["prompt", "--list"])).toEqual([]);
    expect(sh("git worktree list").split("\n")).toHaveLength(1);
  });
});
