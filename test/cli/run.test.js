import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { identifyProcess } from "../../src/os/process-identity.ts";
import { BIN, until } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { homeWithJobs, homeWithScript, statuses, untilGone, WAIT_FOR_GO } from "../support/runner.js";

describe("run", () => {
  it("prints each run with exactly the documented keys", async () => {
    const home = homeWithJobs({ hello: { run: "echo one; echo two" } });
    expect(await home.json(["run", "hello"])).toEqual([
      {
        job: "hello",
        trigger: "manual",
        status: "ok",
        startedAt: expect.stringMatching(/^\d{4}-.*Z$/),
        durationMs: expect.any(Number),
        summary: "two",
      },
    ]);
  });

  it("finds a stopped holder's lock busy, and a killed holder's free at once", async () => {
    const home = homeWithJobs({ slow: { run: WAIT_FOR_GO } });
    const holder = home.start(["run", "slow"]);
    const pid = await home.pidIn("started");
    process.kill(holder.pid, "SIGSTOP");
    await sleep(2500);
    const busy = await home.run(["run", "slow"]);
    expect(busy.exitCode).toBe(75);
    expect(busy.stdout).toMatch(/slow +busy .* Already running for .* \(pid \d+\)/);

    holder.kill("SIGKILL");
    await untilGone(pid);
    home.write("go", "");
    expect(statuses(await home.json(["run", "slow"]))).toEqual(["ok"]);
    expect(statuses(await home.json(["history"]))).toEqual(["interrupted", "ok"]);
  });

  it("stays busy while the stopped worker of a killed runner exists", async () => {
    const home = homeWithScript(
      `slow: defineJob({ run() { fs.appendFileSync("started", process.pid + "\\n"); return new Promise((done) => setTimeout(done, 100_000)); } })`,
    );
    const holder = home.start(["run", "slow"]);
    const worker = await home.pidIn("started");
    process.kill(-worker, "SIGSTOP");
    try {
      holder.kill("SIGKILL");
      await holder;
      expect((await home.run(["run", "slow"])).exitCode).toBe(75);
    } finally {
      process.kill(-worker, "SIGCONT");
    }
    await untilGone(worker);
  });

  it("stays busy while the stopped program of a killed runner exists", async () => {
    const home = homeWithJobs({ slow: { run: `echo $PPID >> worker; ${WAIT_FOR_GO}` } });
    const holder = home.start(["run", "slow"]);
    const program = await home.pidIn("started");
    await until(() => fs.readdirSync(`${home.stateFolder()}/jobs/slow/lock`).length === 3);
    process.kill(-program, "SIGSTOP");
    try {
      holder.kill("SIGKILL");
      await untilGone(await home.pidIn("worker"));
      expect((await home.run(["run", "slow"])).exitCode).toBe(75);
    } finally {
      process.kill(-program, "SIGCONT");
    }
    await untilGone(program);
  });

  it("ends grandchildren that ignore SIGTERM, and a job that spins, at the timeout", async () => {
    const home = homeWithScript(`
      parent: command({ timeout: "8s", run: "trap '' TERM; sleep 999 & echo $! >> grandchild; wait" }),
      spin: defineJob({ timeout: "8s", run() { fs.appendFileSync("spinner", process.pid + "\\n"); for (;;); } })`);
    const { exitCode, stdout } = await home.run(["run", "parent", "spin", "--json"]);
    expect([exitCode, statuses(JSON.parse(stdout))]).toEqual([1, ["timeout", "timeout"]]);
    await untilGone(await home.pidIn("grandchild"));
    expect(identifyProcess(await home.pidIn("spinner"))).toBeUndefined();
  });

  it("does not count time asleep against the timeout", async () => {
    const home = homeWithJobs({ slow: { timeout: "12s", run: WAIT_FOR_GO } });
    const runner = home.start(["run", "slow", "--json"]);
    await home.pidIn("started");
    process.kill(runner.pid, "SIGSTOP");
    await sleep(13_000);
    process.kill(runner.pid, "SIGCONT");
    await sleep(300);
    home.write("go", "");
    expect(statuses(JSON.parse((await runner).stdout))).toEqual(["ok"]);
  });

  it("lets a job clean up at Ctrl-C, and records it as interrupted", async () => {
    const home = homeWithJobs({ slow: { run: `trap 'touch cleaned; exit' TERM; ${WAIT_FOR_GO}`, retries: 3 } });
    const runner = home.start(["run", "slow"]);
    await home.pidIn("started");
    runner.kill("SIGINT");
    expect((await runner).exitCode).toBe(1);
    expect(fs.existsSync(home.at("cleaned"))).toBe(true);
    expect(await home.json(["history"])).toMatchObject([{ status: "interrupted", summary: "Stopped by SIGINT" }]);
  });

  it("retries until an attempt works, or the retries are used up", async () => {
    const thirdTime = (file) => `echo x >> ${file}; [ $(wc -l < ${file}) -ge 3 ]`;
    const home = homeWithJobs({
      enough: { run: thirdTime("a"), retries: 5, retryDelay: "10ms" },
      "too-few": { run: thirdTime("b"), retries: 1, retryDelay: "10ms" },
    });
    expect(statuses(await home.json(["run", "enough", "too-few"]))).toEqual(["ok", "failed"]);
    expect([home.lines("a").length, home.lines("b").length]).toEqual([3, 2]);
  });

  it("names an llmDir that cannot be used, without a stack", async () => {
    const home = homeWithJobs({ hello: { run: "true" } }, { llmDir: "~/file" });
    home.write("file", "");
    const { exitCode, stdout, stderr } = await home.run(["run", "hello"]);
    expect(exitCode).toBe(1);
    expect(stdout).toContain("part of that path is a file");
    expect(stderr).not.toContain("    at ");
  });

  it("works from a working directory that has been deleted", async () => {
    const home = homeWithJobs({ hello: { run: "true" } });
    const script = 'mkdir gone; cd gone; rmdir ../gone; exec "$@" run hello --config ~/agentcron.config.json';
    const { stdout } = await execa("sh", ["-c", script, "sh", process.execPath, BIN], {
      cwd: home.dir,
      env: home.env,
      extendEnv: false,
    });
    expect(stdout).toMatch(/^hello +ok/);
  });

  it("keeps what it creates private, and keeps a command's environment out of it", async () => {
    const home = homeWithJobs({ hello: { schedule: "* * * * *", run: "echo hi", env: { KEY: "open-sesame" } } });
    await home.run(["tick"]);
    const created = [".llm", ".local"].flatMap((top) =>
      ["", ...fs.readdirSync(home.at(top), { recursive: true })].map((name) => home.at(top, name)),
    );
    expect(created.length).toBeGreaterThan(10);
    for (const entry of created) {
      const stats = fs.statSync(entry);
      expect(stats.mode & 0o777, entry).toBe(stats.isFile() ? 0o600 : 0o700);
      if (stats.isFile()) expect(home.read(entry)).not.toContain("open-sesame");
    }
  });
});

describeNeeding(["git"], "llmDir inside a repository", () => {
  const untracked = async (home) => {
    const git = (...args) => execa("git", args, { cwd: home.dir, env: home.env, extendEnv: false });
    home.write(".llm/resume-after-reboot-state.json", "{}");
    await git("init");
    return (await git("ls-files", "--others", "--exclude-standard", ".llm")).stdout;
  };

  it("is invisible to git", async () => {
    const home = homeWithJobs({ hello: { run: "true" } });
    await home.run(["run", "hello"]);
    expect(await untracked(home)).toBe("");
  });

  it("keeps the user's own .gitignore and files", async () => {
    const home = homeWithJobs({ hello: { run: "true" } });
    home.write(".llm/.gitignore", "mine.txt");
    home.write(".llm/plan.md", "");
    await home.run(["run", "hello"]);
    await home.run(["run", "hello"]);
    expect(home.read(".llm/.gitignore")).toBe(
      "mine.txt\n/agentcron/\n/agentcron-archive/\n/resume-after-reboot-state.json\n",
    );
    expect(await untracked(home)).toBe(".llm/.gitignore\n.llm/plan.md");
  });
});
