import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { NO_DEFAULT_JOBS } from "../../support/runner.js";
import { ClaudeTranscript } from "../../support/transcripts.js";
import { holdSession, makeWatchedHome, readAll } from "../../support/watching.js";

async function watchDetached(...flags) {
  const watched = makeWatchedHome();
  const { home, session, shadow } = watched;
  const client = await holdSession(home, session.prompt("Go").id);
  const started = await shadow("--detach", ...flags);
  return { ...watched, client, started, listed: () => listWatches(home) };
}

const listWatches = async (home) => JSON.parse((await home.run(["shadow", "--list", "--json"])).stdout);

function pretendReboot({ home, watchFile }) {
  const watch = JSON.parse(home.read(watchFile()));
  home.write(watchFile(), JSON.stringify({ ...watch, run: { ...watch.run, bootId: "earlier" } }));
}

describe("the shadow job", () => {
  it("does not run, or fill the history, without a watch of its own", async () => {
    const { home, session, cycle, tick } = makeWatchedHome();
    expect(await tick()).toEqual([]);
    await holdSession(home, session.prompt("Go").id);
    await cycle();
    expect(await tick()).toEqual([]);
    expect((await home.run(["history", "--json"])).stdout).toBe("[]");
  });

  it("advances a detached watch by tick alone, and never polls after it has finished", async () => {
    const { home, session, client, started, tick, listed, notes, notices, watchFile } = await watchDetached();
    expect(started).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("No timer or daemon") });
    expect(await listed()).toMatchObject([{ session: session.id, status: "detached", cycles: 0 }]);
    expect(await tick()).toMatchObject([{ job: "shadow", status: "ok" }]);
    expect(await tick()).toMatchObject([{ status: "unchanged" }]);
    client.become("waiting");
    expect(await tick()).toMatchObject([{ summary: expect.stringContaining("needs_user_approval") }]);
    expect((await home.run(["status"])).stdout).toContain("waits for your approval");
    await client.kill();
    await tick();
    expect(await listed()).toMatchObject([{ status: "finished", ended: "stopped", cycles: 4 }]);
    expect(notes()).toHaveLength(1);
    expect(notices().map(({ event }) => event)).toEqual(["needs_user_approval", "watch_ended"]);

    const finished = home.read(watchFile());
    await holdSession(home, session.prompt("Resumed").id);
    expect(await tick()).toEqual([]);
    await home.run(["run", "shadow"]);
    expect(home.read(watchFile())).toBe(finished);
  });

  it.each([
    [["--max-cycles", "2"], 1, { ended: "max-cycles", cycles: 2 }],
    [[], 240, { ended: "max-duration", cycles: 2 }],
    [["--interval", "10m"], 1, { status: "detached", cycles: 1 }],
  ])("holds a detached watch to the bounds %j", async (flags, minutes, expected) => {
    const { tick, listed } = await watchDetached(...flags);
    await tick();
    await tick({ minutes });
    expect(await listed()).toMatchObject([expected]);
  });

  it("runs a watch that the config declares, once and for all", async () => {
    const { home, session, configure, tick, notes } = makeWatchedHome();
    await holdSession(home, session.prompt("Go").id);
    const review = { type: "shadow", session: session.id, skill: "$greet", mode: "observe", maxCycles: 2 };
    configure({ jobs: { ...NO_DEFAULT_JOBS, review } });
    expect([await tick(), await tick(), await tick()]).toMatchObject([[{ job: "review" }], [{ job: "review" }], []]);
    expect(readAll(notes())).toContain("--max-cycles was reached");
  });

  it("finds a declared session by its title, and so the skills of its project", async () => {
    const { home, configure, tick } = makeWatchedHome();
    home.write("app/.claude/skills/local/SKILL.md", "Be brief.");
    new ClaudeTranscript(home, { cwd: home.at("app") }).prompt("Go").reply("Done").title("My task");
    const review = { type: "shadow", session: "My task", skill: "local" };
    configure({ jobs: { ...NO_DEFAULT_JOBS, review } });
    expect(await tick()).toMatchObject([{ status: "ok", summary: expect.stringContaining("session stopped") }]);
  });

  it("refuses a declared watch without a skill", async () => {
    const { home, configure } = makeWatchedHome();
    configure({ jobs: { review: { type: "shadow", session: "abc" } } });
    const { exitCode, stderr } = await home.run(["run", "review"]);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/jobs\.review\.skill.*no default/s)]);
  });

  it("waits 15 minutes after a reboot for the session to be restored", async () => {
    const watched = await watchDetached();
    const { home, session, tick, listed } = watched;
    await tick();
    await watched.client.kill();
    pretendReboot(watched);
    await tick({ uptimeSeconds: 14 * 60 });
    expect(await listed()).toMatchObject([{ status: "detached", cycles: 1 }]);
    const restored = await holdSession(home, session.id, "idle");
    await tick({ uptimeSeconds: 14 * 60 });
    await restored.kill();
    await tick({ uptimeSeconds: 14 * 60 });
    expect(await listed()).toMatchObject([{ ended: "stopped", cycles: 3 }]);
  });

  it("gives up on a session that is not restored in time", async () => {
    const watched = await watchDetached();
    await watched.client.kill();
    pretendReboot(watched);
    await watched.tick({ uptimeSeconds: 16 * 60 });
    expect(await watched.listed()).toMatchObject([{ ended: "stopped" }]);
  });

  it("finds a session in a folder that only the detaching command was told of", async () => {
    const { home, session, tick } = makeWatchedHome({ session: { root: "work-claude" } });
    session.prompt("Go").reply("Done");
    const env = { CLAUDE_CONFIG_DIR: home.at("work-claude") };
    await home.run(["shadow", session.id, "--skill", "greet", "--detach"], { env });
    expect(await tick()).toMatchObject([{ summary: expect.stringContaining("watched session stopped") }]);
  });

  it("says in the job's summary that the model failed", async () => {
    const { client, configure, tick } = await watchDetached();
    configure({ model: { command: ["false"] } });
    client.become("idle");
    expect(await tick()).toMatchObject([{ summary: expect.stringContaining("The model gave no opinion") }]);
  });

  it("stops at --cancel", async () => {
    const { home, session, tick, listed } = await watchDetached();
    const { stdout } = await home.run(["shadow", "--cancel", session.id, "--dry-run", "--json"]);
    expect(JSON.parse(stdout)).toEqual([{ session: session.id, skill: "greet" }]);
    expect((await home.run(["shadow", "other", "--cancel", session.id])).exitCode).toBe(2);
    expect(await listed()).toMatchObject([{ status: "detached" }]);
    await home.run(["shadow", "--cancel", session.file]);
    expect([await tick(), await listed()]).toMatchObject([[], [{ ended: "cancelled", cycles: 0 }]]);
    expect((await home.run(["shadow", "--cancel", session.id])).exitCode).toBe(1);
  });

  it("runs once more after a failure though no work is left, so that the failure does not stand for ever", async () => {
    const { home, client, tick, notices } = await watchDetached();
    home.write("2ndBrain", "a file");
    await client.kill();
    expect(await tick()).toMatchObject([{ status: "failed" }]);
    fs.rmSync(home.at(".llm/agentcron/shadow"), { recursive: true });
    expect([await tick(), await tick()]).toMatchObject([[{ status: "unchanged" }], []]);
    expect(notices().at(-1)).toMatchObject({ job: "shadow", event: "recovery" });
  });

  it("fails while the vault is unusable, then writes the note without polling again", async () => {
    const { home, client, tick, listed, notes } = await watchDetached();
    home.write("2ndBrain", "a file");
    await client.kill();
    expect(await tick()).toMatchObject([{ status: "failed", summary: expect.stringContaining("vault") }]);
    fs.rmSync(home.at("2ndBrain"));
    expect(await tick()).toMatchObject([{ status: "ok" }]);
    expect([notes().length, await listed()]).toMatchObject([1, [{ cycles: 1 }]]);
  });

  it("sets a damaged watch aside, and then has nothing to do", async () => {
    const { home, tick, watchFile } = await watchDetached();
    const file = home.write(watchFile(), "{torn");
    await tick();
    expect([fs.existsSync(`${file}.damaged`), await tick()]).toEqual([true, []]);
  });
});
