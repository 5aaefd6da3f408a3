import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { makeHome, until } from "../../support/home.js";
import { EXPECTED } from "../../support/sessions.js";
import { filesUnder, holdSession, jsonLines, makeWatchedHome, readAll, SKILL_TEXT } from "../../support/watching.js";

const silence = (file, minutes) => fs.utimesSync(file, new Date(), new Date(Date.now() - minutes * 60_000));

async function watchLive() {
  const watched = makeWatchedHome();
  watched.session.prompt("Go");
  return { ...watched, client: await holdSession(watched.home, watched.session.id) };
}

function loadSkill(session) {
  const text = "Base directory for this skill: /home/dev/.claude/skills/greet\n\nGreet the user warmly.";
  session.tool("Skill", { skill: "greet" });
  return session.row({ type: "user", isMeta: true, message: { role: "user", content: [{ type: "text", text }] } });
}

describe("a transcript that is out of step with its client's status", () => {
  const answer = (session, timeMs) => session.at(timeMs - 1000).tool("Bash", { command: "ls" });

  it("gives one alert a request, whenever the result of the call before it is written", async () => {
    const { session, client, cycle, notices } = await watchLive();
    const beforeTheWait = Date.now();
    client.become("waiting");
    expect(await cycle()).toMatchObject({ finding: "needs_user_approval" });
    answer(session, beforeTheWait);
    expect(await cycle()).toMatchObject({ activity: "waiting", delta: "tool_completed", finding: "not_judged" });
    answer(session, Date.now());
    expect(await cycle()).toMatchObject({ finding: "needs_user_approval" });
    expect(await cycle()).toMatchObject({ finding: "no_new_evidence" });
    expect(notices()).toHaveLength(2);
  });

  it("takes no answer that is newer than the status for a sign of another request", async () => {
    const { session, client, cycle } = await watchLive();
    client.become("waiting");
    await cycle();
    answer(session, Date.now() + 600_000);
    expect(await cycle()).toMatchObject({ delta: "tool_completed", finding: "not_judged" });
  });

  it("is not idle until the turn's end is written, or is past hoping for", async () => {
    const { session, client, cycle } = await watchLive();
    // Ahead of the clock, so that the allowance outlasts a slow start of the command.
    client.become("idle", { statusUpdatedAt: Date.now() + 4000 });
    expect(await cycle("--until", "idle")).toMatchObject({ activity: "working" });
    session.reply("Done").row({ type: "system", subtype: "turn_duration" });
    expect(await cycle()).toMatchObject({ activity: "idle" });
    session.prompt("Interrupted before any reply");
    client.become("idle", { statusUpdatedAt: Date.now() - 6000 });
    expect(await cycle()).toMatchObject({ activity: "idle" });
  });

  it.each(["idle", "waiting"])("has not stalled when work begins after an hour spent %s", async (status) => {
    const { session, client, cycle, shadow, tick, reports } = await watchLive();
    client.become(status);
    silence(session.file, 60);
    await cycle();
    client.become("busy");
    expect(await cycle()).toMatchObject({ activity: "working", finding: "not_judged" });
    await shadow("--detach");
    await tick({ minutes: 11 });
    expect(readAll(reports())).toContain("The session has stalled");
  });
});

describe("the rules lens", () => {
  it("reports each change once, across restarts, and never calls it aligned", async () => {
    const { session, client, cycle, notices } = await watchLive();
    const steps = [
      [() => {}, "turn_added", "not_judged"],
      [() => {}, "none", "no_new_evidence"],
      [() => session.reply("Looking", { stop: "tool_use" }), "assistant_message_added", "not_judged"],
      [() => session.tool("Bash", { command: "ls" }), "tool_completed", "not_judged"],
      [() => session.tool("Bash", { command: "make" }, { failed: true }), "tool_failed", "tool_failed"],
      [() => session.tool("Bash", { command: "rm x" }, { pending: true }), "tool_started", "not_judged"],
      [() => client.become("waiting"), "session_state_changed", "needs_user_approval"],
      [() => {}, "none", "no_new_evidence"],
      [() => client.become("idle"), "session_state_changed", "not_judged"],
      [() => client.kill(), "session_state_changed", "watched_session_stopped"],
      [() => {}, "none", "no_new_evidence"],
    ];
    let last;
    for (const [index, [happen, delta, finding]] of steps.entries()) {
      await happen();
      last = await cycle();
      expect(last).toMatchObject({ cycle: index + 1, delta, finding });
    }
    expect(Object.keys(last)).toEqual(["cycle", "state", "activity", "cursor", "delta", "finding", "action", "next"]);
    expect(last.cursor).toEqual({
      last_seen_turn_index: 1,
      last_seen_assistant_message_index: 1,
      last_seen_assistant_timestamp: "2026-03-01T09:00:03.000Z",
      last_seen_tool_call_id: expect.stringMatching(/^toolu_/),
      last_seen_tool_end_timestamp: "2026-03-01T09:00:07.000Z",
      last_seen_session_state: "stopped",
      last_reported_finding: "watched_session_stopped",
    });
    expect(notices()).toMatchObject([
      { event: "needs_user_approval", message: expect.stringContaining("waits for approval") },
    ]);
  });

  it("takes a mention for no activation, and a load by the client for one", async () => {
    const { session, shadow } = await watchLive();
    session.reply("I am using $greet").prompt("Please use $greet").reply("I used the greet skill");
    expect((await shadow("--once")).stdout).toMatch(
      /has not been activated[\s\S]*missed_activation: Turn 2 named greet/,
    );
    loadSkill(session.prompt("Use the greet skill")).reply("Hello");
    const { stdout } = await shadow("--once");
    expect(stdout).toContain("not_judged: greet was activated in turn 3");
    expect(stdout).not.toContain("missed_activation");
  });

  it("does not call it a miss when the agent read the skill's file", async () => {
    const { session, cycle } = await watchLive();
    session.prompt("Use $greet").tool("Bash", { command: "cat ~/.codex/skills/greet/SKILL.md" }).reply("Hello");
    expect(await cycle()).toMatchObject({ finding: "not_judged" });
  });

  it("reports an unasked activation of a skill that allows only explicit invocation", async () => {
    const { home, session, cycle } = await watchLive();
    home.write(".claude/skills/greet/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    loadSkill(session);
    expect(await cycle()).toMatchObject({ finding: "false_activation" });
  });

  it("notifies once of a call that keeps failing, but not of one that recovered", async () => {
    const { session, cycle, notices } = await watchLive();
    const run = (command, ...outcomes) => outcomes.map((failed) => session.tool("Bash", { command }, { failed }));
    run("flaky", true, true, true, false);
    run("broken", true, true);
    await cycle();
    expect(notices()).toEqual([]);
    for (let more = 0; more < 2; more++) {
      run("broken", true);
      await cycle();
    }
    expect(notices()).toMatchObject([{ message: expect.stringContaining("Bash call keeps failing: 3 times") }]);
  });

  it("reports an unanswered call as pending with its age, and a long silence as a stall and not a stop", async () => {
    const { session, shadow, cycle } = await watchLive();
    session.tool("Bash", { command: "make world" }, { pending: true });
    expect((await shadow("--once")).stdout).toMatch(/- Tool pending: Bash, for \d/);
    silence(session.file, 45);
    expect((await shadow("--once")).stdout).toMatch(/state: running \(working\)[\s\S]*stalled: .* nothing for 45m/);
    expect(await cycle()).toMatchObject({ state: "running", finding: "no_new_evidence" });
  });

  it("proposes a seq tuning brief where seq cannot tell the state, but not in observe mode", async () => {
    const { session, shadow, cycle } = makeWatchedHome();
    session.prompt("Go", { entrypoint: "sdk-cli" }).raw("{damaged\n");
    fs.writeFileSync(session.file, fs.readFileSync(session.file, "utf8").replaceAll("2.1.358", "1.0.100"));
    silence(session.file, 5);
    const { stdout } = await shadow("--once");
    expect(stdout).toMatch(
      /state_unknown[\s\S]*proposed \$tune-on-\$seq brief\n- Target skill: seq\n\n {2}Tuning goal:/,
    );
    expect(stdout).toContain("seq could not read part of the transcript");
    expect(await cycle("--mode", "observe")).toMatchObject({ finding: "state_unknown", action: "none" });
    expect((await shadow("--once")).exitCode).toBe(4);
  });

  it("does not report old evidence again when the transcript is rewritten, and says when it shrank", async () => {
    const { session, cycle } = await watchLive();
    const early = fs.readFileSync(session.file);
    session.tool("Bash", { command: "make" }, { failed: true });
    await cycle();
    fs.writeFileSync(session.file, fs.readFileSync(session.file, "utf8").replaceAll("\n", "\r\n"));
    expect(await cycle()).toMatchObject({ delta: "none" });
    fs.writeFileSync(session.file, early);
    expect(await cycle()).toMatchObject({ delta: "unknown", finding: "seq_tuning_gap" });
  });

  it.each(EXPECTED.filter(({ worker }) => worker?.id))(
    "reports the worker of $tool apart, and only on request",
    async ({ id, worker }) => {
      const home = makeHome({ recorded: true });
      home.write(".agents/skills/greet/SKILL.md", SKILL_TEXT);
      const watch = (...flags) => home.run(["shadow", id, "--skill", "$greet", "--dry-run", ...flags]);
      expect((await watch()).stdout).toMatch(/Delta: worker_added(?![\s\S]*Linked worker)[\s\S]*greet was activated/);
      expect((await watch("--include-workers")).stdout).toContain(
        `Linked worker evidence:\n- Worker ${worker.id}:\n  - 1 turn began`,
      );
    },
  );

  it("loses only a worker's evidence if that worker cannot be read", async () => {
    const home = makeHome({ recorded: true });
    home.write(".agents/skills/greet/SKILL.md", SKILL_TEXT);
    const { id, worker } = EXPECTED.find((session) => session.tool === "codex" && session.worker);
    fs.rmSync(home.at(worker.files[0]));
    home.write(`${worker.files[0]}.zst`, "not compressed");
    const { stdout, exitCode } = await home.run([
      "shadow",
      id,
      "--skill",
      "greet",
      "--include-workers",
      "--interval=1ms",
    ]);
    expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/state: stopped[\s\S]*seq_tuning_gap: .*worker/)]);
  });

  it("does not report what a failed poll had read, since the next poll reads it again", async () => {
    const home = makeHome({ recorded: true });
    home.write(".agents/skills/greet/SKILL.md", SKILL_TEXT);
    const file = filesUnder(home.at(".codex/archived_sessions"))[0];
    // Enough frames that the first are handed over before the damage is reached.
    fs.writeFileSync(file, Buffer.concat([...Array(100).fill(fs.readFileSync(file)), Buffer.alloc(64, "x")]));
    const { stdout, exitCode } = await home.run([
      "shadow",
      /.{36}(?=\.jsonl)/.exec(file)[0],
      "--skill",
      "greet",
      "--interval=1ms",
    ]);
    expect([exitCode, stdout.match(/turns? began/g)]).toEqual([4, null]);
  });

  it("goes on after the session stops only with --until workers, and only while one works", async () => {
    const home = makeHome({ recorded: true });
    home.write(".agents/skills/greet/SKILL.md", SKILL_TEXT);
    const { id, files, worker } = EXPECTED.find((session) => session.tool === "codex" && session.worker);
    const wholeWorker = home.read(worker.files[0]);
    const cutBefore = (file, pattern, keep = () => false) => {
      const lines = home
        .read(file)
        .replaceAll('"codex-tui"', '"codex_exec"')
        .replace(/"timestamp":"[^"]+"/g, `"timestamp":"${new Date().toISOString()}"`)
        .split(/(?<=\n)/);
      const end = lines.findLastIndex((line) => pattern.test(line));
      home.write(file, lines.filter((line, index) => index < end || keep(line)).join(""));
    };
    cutBefore(worker.files[0], /task_complete/);
    cutBefore(files[0], /"name":"wait_agent"/, (line) => /task_complete/.test(line));
    const watch = (...flags) => home.run(["shadow", id, "--skill", "greet", "--once", "--json", ...flags]);
    const next = async (...flags) => JSON.parse((await watch(...flags)).stdout).next;
    expect(await next("--include-workers")).toBe("stop because watched session stopped");
    expect(await next("--until", "workers")).toBe("reinvoke for continued monitoring");
    home.write(worker.files[0], wholeWorker);
    expect(await next("--until", "workers")).toBe("stop because watched session stopped");

    home.configure({ model: { command: ["sh", "-c", `echo '{"finding":"aligned","interpretation":"Fine."}'`] } });
    cutBefore(worker.files[0], /task_complete/);
    const watching = home.run([
      "shadow",
      id,
      "--skill=greet",
      "--mode=observe",
      "--until=workers",
      "--interval=100ms",
      "--json",
    ]);
    await until(() => readAll(filesUnder(home.at(".llm")).filter((file) => file.endsWith(".md"))).includes("aligned"));
    fs.appendFileSync(
      home.at(worker.files[0]),
      wholeWorker.split(/(?<=\n)/).findLast((line) => /task_complete/.test(line)),
    );
    expect(jsonLines((await watching).stdout).at(-1), "the model judges the workers' end").toMatchObject({
      finding: "aligned",
    });
  });

  it("stores a report only for a cycle with something to say", async () => {
    const { cycle, reports } = await watchLive();
    await cycle();
    await cycle();
    expect(reports()).toHaveLength(1);
    expect(readAll(reports())).toMatch(/^<!-- agentcron shadow report, version 1 -->\nShadowing:/);
    expect(fs.statSync(reports()[0]).mode & 0o777).toBe(0o600);
  });
});
