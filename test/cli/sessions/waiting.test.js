import fs from "node:fs";
import { expect, it } from "vitest";
import { makeHome } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { makeTmuxHome, sessionId } from "../../support/tmux.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const HOUR_MS = 3_600_000;

/** An agent in a pane of its own that has waited for so many hours to run `command`. */
async function startWaiting(home, number, { hours, command = "npm publish" }) {
  const pane = await (await home.window()).startAgent("claude", number, { prefix: "STATUS=waiting" });
  const start = new Date(Date.now() - (hours + 0.5) * HOUR_MS).toISOString();
  const transcript = new ClaudeTranscript(home, { id: sessionId(number), cwd: home.at("app"), start });
  transcript.prompt(`Task ${number}`).tool("Bash", { command }, { pending: true });
  return { pane, transcript };
}

it("takes no session for working because its file was just copied", async () => {
  const home = makeHome();
  const copied = new ClaudeTranscript(home).prompt("Rename the table");
  const fresh = new ClaudeTranscript(home, { start: new Date().toISOString() }).prompt("Rename the column");
  // Clients this old keep no pid file.
  for (const { file } of [copied, fresh])
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/"version":"[^"]+"/g, '"version":"2.1.20"'));
  expect(JSON.parse((await home.run(["sessions", "--json"])).stdout)).toMatchObject([
    { session_id: fresh.id, activity: "working" },
    { session_id: copied.id, state: "unknown" },
  ]);
});

describeNeeding(["tmux"], "agents that wait", () => {
  it("send no control sequence in a tool's name to the terminal", async () => {
    const home = makeTmuxHome();
    await (await home.window()).startAgent("claude", 1, { prefix: "STATUS=waiting" });
    const transcript = new ClaudeTranscript(home, { id: sessionId(1), cwd: home.at("app") }).prompt("Deploy");
    transcript.tool("mcp__ship__\x1b[2Jdeploy", {}, { pending: true });
    expect(await home.succeed(["sessions"])).toContain("to use mcp__ship__deploy");
  });

  it("are listed with how long and for what, redacted, and are visited in turn", async () => {
    const home = makeTmuxHome();
    const { pane: recent } = await startWaiting(home, 1, { hours: 1, command: "DB_PASSWORD=Zq8vLm3xTk92 ./migrate" });
    const { pane: longest } = await startWaiting(home, 2, { hours: 3 });
    expect((await home.json("sessions")).map((row) => row.waiting_for)).toEqual([
      "to run `npm publish`",
      "to run `DB_PASSWORD=[redacted] ./migrate`",
    ]);
    const own = await home.window();
    await own.run("clear; agentcron sessions; echo listed $?");
    await own.waitFor("listed 0");
    expect(await own.screen()).toMatch(new RegExp(`^waiting ${longest.id} 3h .* Task 2\n +└ to run .npm publish`));

    const TMUX = `${await own.show("#{socket_path}")},0,0`;
    const visit = async (env) => {
      await home.succeed(["resume", "--waiting"], { env: { TMUX, ...env } });
      return home.tmux("display", "-p", "-t", "main:", "#{pane_id}");
    };
    expect(await visit({ TMUX_PANE: own.id })).toBe(longest.id);
    // As from a key binding, which names no pane.
    expect(await visit()).toBe(recent.id);
    expect(await visit()).toBe(longest.id);
  });

  it("still wait after each restore, until their next prompt", async () => {
    const home = makeTmuxHome();
    const { transcript } = await startWaiting(home, 1, { hours: 3 });
    for (let crash = 0; crash < 2; crash++) {
      await home.succeed(["snapshot"]);
      await home.kill();
      await home.succeed(["restore", "--go"]);
      expect(await home.json("sessions")).toMatchObject([{ activity: "waiting", waiting_for: "to run `npm publish`" }]);
    }
    transcript.at(Date.now()).prompt("Do not publish").reply("I will not.");
    expect(await home.json("sessions")).toMatchObject([{ activity: "idle", waiting_for: null }]);
  });
});
