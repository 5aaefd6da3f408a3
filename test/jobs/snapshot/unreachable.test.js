import fs from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { MAIN_FILE, makeTmuxHome, sessionId } from "../../support/tmux.js";

const runJob = async (home) => JSON.parse((await home.run(["run", "snapshot", "--json"])).stdout)[0];
const savedIds = (home) => home.mainRows().map((row) => row.session_id);
const states = async (home) => (await home.json("restore", "--list")).snapshots.map(({ state }) => state);
const HANG_UP = 'echo "server exited unexpectedly" >&2; exit 1';

describeNeeding(["tmux", "bash"], "a tmux server that runs but cannot be reached", () => {
  it("fails the job if its socket was removed, and the fix that it names works", async () => {
    const home = makeTmuxHome();
    const pane = await (await home.window()).startAgent("claude", 1);
    const [pid, socket] = (await pane.show("#{pid} #{socket_path}")).split(" ");
    await runJob(home);
    fs.rmSync(socket);
    const failed = await runJob(home).finally(async () => {
      const listed = await states(home).finally(() => process.kill(Number(pid), "SIGUSR1"));
      expect(listed).toEqual(["latest"]);
    });

    expect(failed).toMatchObject({ status: "failed", summary: expect.stringContaining(`kill -USR1 ${pid}`) });
    await until(home.isRunning);
    expect(await runJob(home)).toMatchObject({ status: "unchanged", summary: "Still 1 agent in 1 pane" });
  });

  it("fails the job if it is of another tmux version, and hides no snapshot of an earlier server", async () => {
    const home = makeTmuxHome();
    await (await home.window()).startAgent("claude", 1);
    await runJob(home);
    const saved = home.read(MAIN_FILE);
    await home.kill();
    await home.window();
    home.program("tmux", HANG_UP);
    onTestFinished(() => fs.rmSync(home.at("bin/tmux")));

    expect(await runJob(home)).toMatchObject({ status: "failed", summary: expect.stringContaining("was upgraded") });
    expect(home.read(MAIN_FILE)).toBe(saved);
    expect(await states(home)).toEqual(["pending", "latest"]);
  });

  it("keeps its rows while it hangs, and the other server is saved before any wait for it", async () => {
    const home = makeTmuxHome();
    home.configure({ shutdownBudget: "4m", jobs: { snapshot: { type: "snapshot", sockets: ["other"] } } });
    const stuck = await (await home.server("other").window()).startAgent("claude", 2);
    await runJob(home);
    await (await home.window()).startAgent("claude", 1);
    const pid = Number(await stuck.show("#{pid}"));
    process.kill(pid, "SIGSTOP");
    const hook = home.run(["hook", "shutdown", "--json"]);
    try {
      await until(() => savedIds(home).length === 2, { timeoutMs: 25_000 });
      expect(savedIds(home)).toEqual([1, 2].map(sessionId));
    } finally {
      process.kill(pid, "SIGCONT");
    }
    expect(JSON.parse((await hook).stdout)).toMatchObject([{ status: "ok", summary: "Saved 2 agents in 2 panes" }]);
  });
});
