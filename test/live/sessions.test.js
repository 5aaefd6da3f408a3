import fs from "node:fs";
import { execa } from "execa";
import { expect, it, onTestFinished, vi } from "vitest";
import { findLiveSessions, sessionInPane, sessionOfAncestor } from "../../src/live/sessions.ts";
import { makeHome, until } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { sessionId, writeRollout, writeRows } from "../support/tmux/sessions.js";
import { makeTmuxHome } from "../support/tmux.js";

const listLive = async (sources) =>
  [...(await findLiveSessions(sources)).values()].sort((a, b) => a.sessionId.localeCompare(b.sessionId));
const sourcesOf = (home) => ["claude", "codex"].map((agent) => ({ agent, dir: home.at(`.${agent}`) }));

describeNeeding(["tmux", "bash"], "live sessions", () => {
  it("are found with their panes and activity, in these sources only, until their clients go", async () => {
    const home = makeTmuxHome();
    const claude = await (await home.window()).startAgent("claude", 1, { prefix: "STATUS=busy" });
    await (await home.server("other").window()).startAgent("codex", 2, { args: "exec" });
    const socket = home.at(`tmux-${process.getuid()}/default`);
    vi.stubEnv("TMUX_TMPDIR", home.dir);
    vi.stubEnv("TMUX", undefined);

    expect(await listLive(sourcesOf(home))).toMatchObject([
      { sessionId: sessionId(1), match: "exact", activity: "working", cwd: home.at("app"), pane: { id: "%0", socket } },
      { sessionId: sessionId(2), match: "exact", activity: undefined, headless: true },
    ]);
    expect(await listLive(sourcesOf(makeHome()))).toEqual([]);
    expect(await sessionInPane(sourcesOf(home), "%0")).toMatchObject({ sessionId: sessionId(1) });
    await claude.stopAgent();
    expect(await sessionInPane(sourcesOf(home), "%0")).toBeUndefined();
  });

  it("show what a pane's title says, also on a tmux server that only the agent's variables name", async () => {
    const home = makeTmuxHome();
    const other = home.server("other");
    const pane = await (await other.window()).startAgent("codex", 1);
    await other.tmux("select-pane", "-t", pane.id, "-T", "[ ! ] Action Required | app");
    const sessions = await home.json("seq", "sessions");
    expect(sessions).toMatchObject([{ session_id: sessionId(1), state: "running", activity: "waiting" }]);
  });

  it("say since when they have waited, and take no open menu for a wait", async () => {
    const home = makeTmuxHome();
    const pane = await (await home.window()).startAgent("codex", 1);
    vi.stubEnv("TMUX_TMPDIR", home.dir);
    vi.stubEnv("TMUX", undefined);
    const rollout = home.at(`.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${sessionId(1)}.jsonl`);
    const startMs = Date.now() + 5000;
    const item = (fields) => ({ type: "item_completed", item: fields });
    const alert = "[ ! ] Action Required | app";
    const steps = [
      [{ type: "task_started" }, "app", undefined],
      [{ type: "custom_tool_call", call_id: "a", name: "exec" }, "app", undefined],
      [{ type: "token_count" }, alert, 1],
      [{ type: "custom_tool_call_output", call_id: "a" }, "app", undefined],
      [{ type: "function_call", call_id: "b", name: "request_user_input" }, "app", 4],
      [{ type: "function_call_output", call_id: "b" }, "app", undefined],
      [item({ type: "AgentMessage", questions: [{ title: "Which?" }] }), alert, 6],
      [{ type: "custom_tool_call", call_id: "c", name: "exec" }, alert, 6],
      [item({ type: "Plan" }), "app", undefined],
      [{ type: "task_complete" }, "app", 9],
      [{ type: "task_started" }, "app", undefined],
    ];
    for (const [step, [payload, title, askedAt]] of steps.entries()) {
      fs.appendFileSync(rollout, `${JSON.stringify({ timestamp: new Date(startMs + step), payload })}\n`);
      await home.tmux("select-pane", "-t", pane.id, "-T", title);
      const [{ activity, activitySinceMs }] = await listLive(sourcesOf(home));
      expect([step, activity, activitySinceMs]).toEqual([step, askedAt && "waiting", askedAt && startMs + askedAt]);
    }

    const claudeWaitingFor = async (waitingFor) => {
      const fields = { sessionId: sessionId(2), status: "waiting", waitingFor, statusUpdatedAt: 7 };
      writeRows(home.at(`.claude/sessions/${process.pid}.json`), [fields]);
      return (await listLive(sourcesOf(home)))[1];
    };
    expect(await claudeWaitingFor("input needed")).toMatchObject({ activity: "waiting", activitySinceMs: 7 });
    expect((await claudeWaitingFor("dialog open")).activity).toBeUndefined();
  });

  it("include that of an agent above this process", async () => {
    const home = makeHome();
    expect(await sessionOfAncestor(sourcesOf(home))).toBeUndefined();
    writeRows(home.at(`.claude/sessions/${process.ppid}.json`), [{ sessionId: sessionId(1) }]);
    expect(await sessionOfAncestor(sourcesOf(home))).toBe(sessionId(1));
  });
});

describeNeeding(["linux", "flock"], "a Codex thread", () => {
  it("is live while its lock is held, not while the lock file exists", async () => {
    const home = makeHome();
    writeRollout(home.at(".codex"), { id: sessionId(1), cwd: "/app" });
    const lock = writeRows(home.at(`.codex/thread-writer-locks/${sessionId(1)}.lock`), []);
    const holder = execa("flock", [lock, "cat"], { reject: false });
    onTestFinished(() => holder.stdin.end());

    const live = await until(async () => (await listLive(sourcesOf(home)))[0]);
    expect(live).toMatchObject({ agent: "codex", sessionId: sessionId(1), pid: holder.pid, match: "exact" });
    holder.stdin.end();
    await holder;
    expect(await listLive(sourcesOf(home))).toEqual([]);
  });
});
