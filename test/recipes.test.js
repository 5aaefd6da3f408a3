// Runs the examples of docs/recipes.md as they stand there.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { until } from "./support/home.js";
import { describeNeeding, ROOT } from "./support/needs.js";
import { makeTmuxHome } from "./support/tmux.js";
import { ClaudeTranscript } from "./support/transcripts.js";

const PAGE = fs.readFileSync(path.join(ROOT, "docs/recipes.md"), "utf8");
const EXAMPLES = [...PAGE.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code);
const [COMMIT, MORNING, PHONE, STATUS_BAR, KEY, DAILY] = EXAMPLES;

function homeWith(...examples) {
  const home = makeTmuxHome();
  const imports = 'import { command, defineConfig, prompt } from "agentcron";';
  home.write(
    ".config/agentcron/agentcron.config.ts",
    `${imports}\nexport default defineConfig({${examples.join("")}});`,
  );
  return home;
}

it("has a test for each recipe", () => expect(EXAMPLES).toHaveLength(6));

describeNeeding(["git", "curl", "tmux"], "the recipes", () => {
  it("commit the vault after a save", async () => {
    const home = homeWith(COMMIT);
    home.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
    const git = async (...args) =>
      (await execa("git", args, { cwd: home.dir, env: home.env, extendEnv: false })).stdout;
    await git("init", "2ndBrain");
    new ClaudeTranscript(home).prompt("Go").reply("Done").title("My task");
    expect(await home.run(["run", "session-save"])).toMatchObject({ exitCode: 0 });
    expect(await home.run(["run", "commit"])).toMatchObject({ exitCode: 0 });
    const log = await git("-C", "2ndBrain", "log", "--format=%s", "--name-only");
    expect(log).toBe("Save sessions\n\nClaude-sessions/2026/2026-03-01 My task.md");
  });

  it("send a morning prompt's answer, and a test notice, to a phone", async () => {
    const posts = [];
    const server = http.createServer(async (request, response) => {
      posts.push(`${request.url} ${await text(request)}`);
      response.end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    const phone = PHONE.replace(/https:\/\/[^/]+/, `http://127.0.0.1:${server.address().port}`);
    const home = homeWith(MORNING, phone.replace("{", "{ desktop: false,"));
    const { id } = new ClaudeTranscript(home).prompt("Go").reply("Fix the login").title("morning");
    const result = JSON.stringify({ type: "result", session_id: id, result: "Fix the login" });
    home.write("bin/claude", `#!/bin/sh\ncat > prompt; echo '${result}'`, { mode: 0o755 });
    home.write("app/TODO.md", "");
    await home.run(["run", "morning"]);
    expect(home.read("app/prompt")).toMatch(/^Read TODO.md/);
    expect(posts).toEqual([
      "/YOUR-TOPIC morning: Fix the login. ~/2ndBrain/Claude-sessions/2026/2026-03-01 morning.md\n",
    ]);
    await home.run(["doctor", "--notify"]);
    expect(posts).toHaveLength(2);
  });

  it("count the agents in the status bar, jump to the one that waits, and pick one in a popup", async () => {
    const home = homeWith('jobs: { attention: { type: "attention" } }');
    home.write(
      ".tmux.conf",
      `${home.read(".tmux.conf")}set -g status-interval 1\nset -g display-time 0\n${STATUS_BAR}${KEY}`,
    );
    const [work, screen] = [home.server("work"), home.server("screen")];
    const agent = await (await work.window()).startAgent("claude", 1, { prefix: "STATUS=waiting" });
    await work.tmux("new-window");
    const terminal = await screen.window();
    await home.run(["run", "attention"]);
    await terminal.run("TMUX= tmux -L work attach");
    await terminal.waitFor("1 waiting");
    expect(await agent.show("#{window_active}")).toBe("0");
    await terminal.keys("C-b", "W");
    await until(async () => (await agent.show("#{window_active}")) === "1");
    await terminal.waitFor("claude is ready");

    await work.tmux("next-window");
    await terminal.keys("C-b", "A");
    await terminal.waitFor("enter go to pane");
    await terminal.keys("Enter");
    await until(async () => (await agent.show("#{window_active}")) === "1");
    // The popup outlasts the picker's text, and takes every key until its border has gone.
    await until(async () => !/[─q-]{40}/.test(await terminal.screen()));
    await agent.stopAgent();
    await terminal.keys("C-b", "W");
    await terminal.waitFor("No agent is waiting for you.");

    new ClaudeTranscript(home, { cwd: home.at("app") }).prompt("Tidy up").reply("Tidied.");
    await terminal.keys("C-b", "A");
    await terminal.waitFor("Tidy up");
    await terminal.keys("Enter");
    await until(async () => (await work.list("#{window_index}")).length === 3);
    await work.pane("main:2").waitFor("claude is ready");
  });

  it("append yesterday's report to the daily note", async () => {
    const home = homeWith(DAILY);
    // The recipe calls `date`, which has the real time. In this zone that is about noon, so the day cannot turn.
    const hoursAhead = 12 - new Date().getUTCHours();
    const env = { TZ: `Etc/GMT${hoursAhead > 0 ? "-" : "+"}${Math.abs(hoursAhead)}` };
    const today = new Date().toISOString().slice(0, 10);
    new ClaudeTranscript(home)
      .at(Date.now() - 24 * 3_600_000)
      .prompt("Go")
      .reply("Done")
      .title("Yesterday's task");
    new ClaudeTranscript(home).prompt("Go").reply("Done").title("An old task");
    home.write(`2ndBrain/Daily/${today}.md`, "My plans\n");
    expect(await home.run(["run", "daily"], { env })).toMatchObject({ exitCode: 0 });
    const note = home.read(`2ndBrain/Daily/${today}.md`);
    expect(note).toMatch(/^My plans\n.*Yesterday's task/s);
    expect(note).not.toContain("An old task");
  });
});
