import fs from "node:fs";
import { expect, it } from "vitest";
import { describeNeeding } from "../../../support/needs.js";
import { writeRows, writeTranscript } from "../../../support/tmux/sessions.js";
import { makeTmuxHome, sessionId } from "../../../support/tmux.js";

const SECRET = ["ghp", "a1B2".repeat(9)].join("_");
const GO_ON = expect.stringMatching(/ -- A restart cut off your last turn\. /);
const resume = (number) => `claude --resume ${sessionId(number)}`;
const commandsStarted = (home) => home.takeStarts().map(([, command]) => command);

function writeConversation(home, number, prompt, ...later) {
  const cwd = home.at("app");
  const rows = [{ type: "user", uuid: "u1", cwd, message: { role: "user", content: prompt } }, ...later];
  writeTranscript(home.at(".claude"), { id: sessionId(number), cwd, rows });
}

/** One agent at work, one at an approval and one idle. */
async function homeWithThreeAgents() {
  const home = makeTmuxHome();
  const prompts = { busy: "Move the billing tests to the new fixtures", waiting: `Use ${SECRET}`, idle: "Add docs" };
  for (const [position, [status, prompt]] of Object.entries(prompts).entries()) {
    await (await home.window()).startAgent("claude", position + 1, { prefix: `STATUS=${status}` });
    writeConversation(home, position + 1, prompt);
  }
  home.takeStarts();
  return home;
}

describeNeeding(["tmux", "bash"], "restore says who was cut off", () => {
  it("with each title and activity, also in --list and in 80 columns, but puts no title in a notification", async () => {
    const home = await homeWithThreeAgents();
    await home.succeed(["snapshot"]);
    await home.kill();
    const expected = [
      { title: "Move the billing tests to the new fixtures", was: "working" },
      { title: "Use [redacted]", was: "waiting" },
      { title: "Add docs", was: "idle" },
    ];
    expect((await home.json("restore")).rows).toMatchObject(expected);
    expect((await home.json("restore", "--list")).snapshots[0].sessions).toMatchObject(expected);
    expect(await home.succeed(["restore", "--list"])).toContain("Use [redacted] (waiting)");

    const terminal = home.server("terminal");
    const pane = await terminal.window();
    await terminal.tmux("resize-window", "-x", "80");
    await pane.run("agentcron restore");
    await pane.waitFor("Add --continue");
    const lines = (await pane.screen()).split("\n").map((line) => line.trimEnd());
    expect(lines).toContainEqual(
      expect.stringMatching(/^1 +main:0.0 +Move the billing tests.* working +start in a new window$/),
    );
    expect(lines.filter((line) => line.length > 80)).toEqual([]);

    home.configure({
      notify: { command: ["sh", "-c", "cat >>~/notified"] },
      jobs: { restore: { type: "restore", on: ["login"] } },
    });
    home.program("claude", "echo enter to confirm; read x");
    await home.succeed(["hook", "login"]);
    expect(JSON.parse(home.read("notified")).message).toMatch(/Started 3 agents; slots 1, 2, 3 waiting at a dialog$/);
  });

  it("and whose transcript has gone, unless the archive has it", async () => {
    const home = await homeWithThreeAgents();
    await home.succeed(["snapshot"]);
    await home.kill();
    const [project] = fs.readdirSync(home.at(".claude/projects"));
    const remove = (number) => fs.rmSync(home.at(".claude/projects", project, `${sessionId(number)}.jsonl`));
    remove(2);
    await home.succeed(["run", "archive"]);
    remove(3);
    const plan = await home.succeed(["restore"]);
    expect(plan.match(/^Slot .*/gm)).toEqual([
      "Slot 2 may not resume: its transcript was not found, and the archive has no copy.",
    ]);
    expect(plan).toMatch(/^3 .*from the archive$/m);
  });

  it("and --continue prompts only the one that was working, with no key sent to any agent", async () => {
    const home = await homeWithThreeAgents();
    await home.succeed(["snapshot"]);
    await home.kill();

    expect(await home.succeed(["restore", "--go", "--continue"])).toContain(
      "Started 3 agents; slot 1 told to go on; slot 2 cut off while waiting for you.",
    );
    expect(commandsStarted(home)).toEqual([GO_ON, resume(2), resume(3)]);
    await home.succeed(["restore", "--go", "--continue"]);
    expect(commandsStarted(home)).toEqual([]);
    expect(fs.existsSync(home.at("typed-into-agent"))).toBe(false);
  });

  it("and --continue prompts no guess, no session that kept running, and no row of an old snapshot", async () => {
    const home = makeTmuxHome();
    fs.mkdirSync(home.at("app"));
    const row = (number, fields) => {
      writeConversation(home, number, "Hello");
      return { tool: "claude", command: resume(number), cwd: "~/app", session_id: sessionId(number), ...fields };
    };
    writeRows(home.at(`.claude/sessions/${process.pid}.json`), [{ sessionId: sessionId(2), kind: "bg" }]);
    const rows = [
      row(1, { was: "working", match: "guess" }),
      row(2, { was: "working", match: "exact" }),
      row(3, { match: "exact" }),
    ];
    const file = home.write("saved.json", JSON.stringify({ schema: "resume-after-reboot/v1", rows }));

    expect((await home.json("restore", file, "--go", "--continue")).rows.map(({ reason }) => reason)).toEqual([
      "resumed; not told to go on, since its session is a guess",
      "resumed; it kept running in the background",
      "resumed",
    ]);
    expect(commandsStarted(home)).toEqual([1, 2, 3].map(resume));
  });

  it("and follows a conversation that moved to a new id after the snapshot", async () => {
    const home = makeTmuxHome();
    await (await home.window()).startAgent("claude", 1);
    await home.succeed(["snapshot"]);
    await home.kill();
    home.takeStarts();
    writeConversation(home, 1, "Old", { type: "continued-in", continuedInSessionId: sessionId(2) });
    writeConversation(home, 2, "New");

    expect((await home.json("restore", "--go")).rows).toMatchObject([
      { command: resume(2), title: "New", reason: "resumed" },
    ]);
    expect(commandsStarted(home)).toEqual([resume(2)]);
    expect(await home.succeed(["restore", "--list"])).not.toContain("pending");
  });
});

describeNeeding(["tmux", "bash"], "what an agent was doing", () => {
  it("is kept current by the job, but is no change and adds nothing to the history", async () => {
    const home = makeTmuxHome();
    const pane = await (await home.window()).startAgent("codex", 1);
    const rollout = home.at(`.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${sessionId(1)}.jsonl`);
    const seen = [];
    for (const [title, marker] of [
      ["⠹ Name | app", "task_started"],
      ["[ ! ] Action Required | Name | app", "token_count"],
      ["A title with no activity", "token_count"],
      ["New name | app", "task_complete"],
    ]) {
      await home.tmux("select-pane", "-t", pane.id, "-T", title);
      fs.appendFileSync(rollout, `${JSON.stringify({ type: "event_msg", payload: { type: marker } })}\n`);
      seen.push([(await home.json("run", "snapshot"))[0].status, home.mainRows()[0].was]);
    }
    expect(seen).toEqual([
      ["ok", "working"],
      ["unchanged", "waiting"],
      ["unchanged", undefined],
      ["unchanged", "idle"],
    ]);
    expect(fs.existsSync(home.at(".llm/agentcron/snapshots/history"))).toBe(false);
  });
});
