import fs from "node:fs";
import { expect, it } from "vitest";
import { until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { MAIN_FILE, makeTmuxHome, sessionId } from "../../support/tmux.js";

const STATE_FILE = ".llm/agentcron/snapshots/state.json";
const DAY_MS = 86_400_000;

const runJob = async (home) => (await home.json("run", "snapshot"))[0];
const savedIds = (home) => home.mainRows().map((row) => row.session_id);
const pending = async (home) =>
  (await home.json("restore", "--list")).snapshots.filter(({ state }) => state === "pending");
const startedIds = (home) => home.takeStarts().map(([, command]) => command.split(" ").at(-1));

async function homeWithTwoAgents() {
  const home = makeTmuxHome();
  home.configure({ shutdownBudget: "1m" });
  const first = await (await home.window()).startAgent("claude", 1);
  const second = await (await first.split("lib", "-h")).startAgent("codex", 2);
  home.takeStarts();
  return { home, first, second };
}

function letHoldsExpire(home) {
  const state = JSON.parse(home.read(STATE_FILE));
  for (const server of Object.values(state.servers)) server.heldUntilMs = Date.now() - 1;
  home.write(STATE_FILE, JSON.stringify(state));
}

describeNeeding(["tmux", "bash"], "a good snapshot", () => {
  it("survives a run with no server", async () => {
    const { home } = await homeWithTwoAgents();
    expect(await runJob(home)).toMatchObject({ status: "ok", summary: "Saved 2 agents in 2 panes" });
    expect(await runJob(home)).toMatchObject({ status: "unchanged" });
    const saved = home.read(MAIN_FILE);
    await home.kill();

    expect(await runJob(home)).toMatchObject({ status: "unchanged", summary: "No tmux server is running" });
    await home.succeed(["hook", "shutdown"]);
    const command = await home.run(["snapshot"]);

    expect([command.exitCode, command.stderr]).toEqual([1, expect.stringContaining("No tmux server is running")]);
    expect(home.read(MAIN_FILE)).toBe(saved);
    expect(await home.succeed(["status"])).toContain("A snapshot is pending: 2 agents in 2 panes");
  });

  it("survives a listing that cannot be read, and the job fails", async () => {
    const { home } = await homeWithTwoAgents();
    await runJob(home);
    const saved = home.read(MAIN_FILE);
    home.program("tmux", "echo %0_main_1");

    const { exitCode, stdout } = await home.run(["run", "snapshot", "--json"]);
    fs.rmSync(home.at("bin/tmux"));

    expect(exitCode).toBe(1);
    expect(JSON.parse(stdout)[0]).toMatchObject({
      status: "failed",
      summary: expect.stringContaining("cannot be read"),
    });
    expect(home.read(MAIN_FILE)).toBe(saved);
  });

  it("survives agents dying before their panes at shutdown", async () => {
    const { home, first, second } = await homeWithTwoAgents();
    const shell = await second.split("lib", "-v", "-l", "7");
    await runJob(home);
    const shapes = () => home.list("#{window_index} #{pane_left},#{pane_top} #{pane_width}x#{pane_height}");
    const third = await (await home.window("late")).startAgent("claude", 3);
    const before = await shapes();
    await first.stopAgent();
    await home.succeed(["hook", "shutdown"]);
    await home.tmux("kill-pane", "-t", second.id, ";", "kill-pane", "-t", shell.id);
    await third.stopAgent();
    await runJob(home);
    await home.succeed(["hook", "shutdown"]);

    expect(savedIds(home)).toEqual([sessionId(1), sessionId(2), null, sessionId(3)]);
    await home.kill();
    home.takeStarts();
    await home.succeed(["restore", "--go"]);
    expect(startedIds(home)).toEqual([1, 3, 2].map(sessionId));
    expect(await shapes()).toEqual(before);
  });

  it("keeps an exact row when Claude Code has removed its pid file but not yet exited", async () => {
    const { home } = await homeWithTwoAgents();
    await runJob(home);
    fs.rmSync(home.at(".claude/sessions"), { recursive: true });
    await home.succeed(["hook", "shutdown"]);
    expect(home.mainRows()[0]).toMatchObject({ session_id: sessionId(1), match: "exact" });
  });

  it("loses no agent for an hour after the command, but gains and updates them", async () => {
    const { home, first, second } = await homeWithTwoAgents();
    await home.succeed(["snapshot"]);
    await first.stopAgent();
    await second.stopAgent();
    await second.startAgent("codex", 4);
    await (await home.window()).startAgent("claude", 3);

    await runJob(home);
    expect(savedIds(home)).toEqual([1, 4, 3].map(sessionId));
    letHoldsExpire(home);
    await runJob(home);
    expect(savedIds(home)).toEqual([null, sessionId(4), sessionId(3)]);
    const { snapshots } = await home.json("restore", "--list");
    expect(snapshots.map(({ state, agents }) => `${state} ${agents}`).sort()).toEqual([
      "earlier 2",
      "earlier 3",
      "latest 2",
    ]);
  });

  it.each([
    [["hook", "shutdown"], "working"],
    [["run", "snapshot"], undefined],
  ])("that %j first finds without a working agent keeps it as %s", async (command, was) => {
    const home = makeTmuxHome();
    home.configure({ shutdownBudget: "1m" });
    const pane = await (await home.window()).startAgent("claude", 1, { prefix: "STATUS=busy" });
    await home.succeed(["snapshot"]);
    await pane.stopAgent();
    await home.succeed(command);
    await home.succeed(["hook", "shutdown"]);
    expect(home.mainRows().map((row) => [row.session_id, row.was])).toEqual([[sessionId(1), was]]);
  });

  it("is not joined at shutdown by agents that were closed long before", async () => {
    const { home, first, second } = await homeWithTwoAgents();
    await runJob(home);
    await first.stopAgent();
    await second.stopAgent();
    await runJob(home);
    await first.startAgent("claude", 3);
    await home.succeed(["hook", "shutdown"]);
    expect(savedIds(home)).toEqual([sessionId(3), null]);
  });

  it("survives the timer firing after the reboot, and a second reboot with no restore between", async () => {
    const { home } = await homeWithTwoAgents();
    await runJob(home);
    const saved = home.read(MAIN_FILE);
    for (const _reboot of [1, 2]) {
      await home.kill();
      await home.window("elsewhere", { session: "fresh" });
      expect(await runJob(home)).toMatchObject({ status: "unchanged" });
      await home.succeed(["hook", "shutdown"]);
    }
    expect((await home.run(["snapshot"])).stderr).toContain("was kept");
    expect(home.read(MAIN_FILE)).toBe(saved);

    await home.succeed(["restore", "--go"]);
    expect(startedIds(home)).toEqual([1, 2].map(sessionId));
    expect(await pending(home)).toEqual([]);
  });

  it("stays pending behind a newer one, and is named", async () => {
    const { home } = await homeWithTwoAgents();
    await runJob(home);
    await home.kill();
    await (await home.window("new", { session: "second" })).startAgent("claude", 3);
    await runJob(home);
    await home.kill();
    home.takeStarts();

    const { older } = await home.json("restore", "--go");
    expect(startedIds(home)).toEqual([sessionId(3)]);
    expect((await pending(home)).map(({ file }) => file)).toEqual(older);
    await home.succeed(["restore", older[0], "--go"]);
    expect(startedIds(home)).toEqual([1, 2].map(sessionId));
    expect(await pending(home)).toEqual([]);
  });

  it("survives the deletion of the state folder, and damaged state", async () => {
    const { home } = await homeWithTwoAgents();
    await runJob(home);
    await home.kill();
    fs.rmSync(home.at(".llm/agentcron"), { recursive: true });
    home.write(STATE_FILE, '{"version":1,"servers":{"x":null},"sockets":{}}');
    await (await home.window()).startAgent("claude", 3);

    await runJob(home);
    expect(savedIds(home)).toEqual([sessionId(3)]);
    expect(await pending(home)).toMatchObject([{ agents: 2 }]);
    expect(fs.existsSync(home.at(`${STATE_FILE}.damaged`))).toBe(true);
  });

  it("stops being pending when it is forgotten, or 30 days old", async () => {
    const { home } = await homeWithTwoAgents();
    await runJob(home);
    await home.kill();
    const [{ file }] = await pending(home);
    const setAge = (days) => {
      const captured = new Date(Date.now() - days * DAY_MS).toISOString();
      for (const name of [file, MAIN_FILE])
        home.write(name, JSON.stringify({ ...JSON.parse(home.read(name)), captured }));
    };
    setAge(31);
    expect(await pending(home)).toEqual([]);
    setAge(29);
    expect(await home.succeed(["restore", "--forget", "--dry-run"])).toContain("Would forget 2 agents");
    expect((await home.run(["restore", "--forget", "--skip", "1"])).exitCode).toBe(2);
    expect(await home.succeed(["restore", "--forget"])).toContain("Forgot 2 agents");
    expect(await pending(home)).toEqual([]);

    await home.window();
    await runJob(home);
    expect(savedIds(home)).toEqual([null]);
    expect(await pending(home)).toEqual([]);
  });

  it("of a server that only the caller knew is kept current by the timer", async () => {
    const home = makeTmuxHome();
    const pane = await home.server("other").window();
    await pane.run("agentcron snapshot");
    await pane.waitFor("Saved 0 agents in 1 pane");
    expect(home.mainRows()).toMatchObject([{ tool: "shell", note: "" }]);
    await until(async () => (await pane.show("#{pane_current_command}")) === "bash");
    await pane.startAgent("claude", 1);
    await runJob(home);
    expect(savedIds(home)).toEqual([sessionId(1)]);
  });
});
