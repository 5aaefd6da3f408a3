import { expect, it } from "vitest";
import { describeNeeding } from "../support/needs.js";
import { makeTmuxHome } from "../support/tmux.js";
import { ClaudeTranscript } from "../support/transcripts.js";

describeNeeding(["tmux", "bash"], "seq on a terminal", () => {
  it("shows what was run and said, and leaves out the ids and paths", async () => {
    const home = makeTmuxHome();
    const [prompt, command] = ["Find out why the parser drops the last row", "pytest -k parser"];
    const { id } = new ClaudeTranscript(home).prompt(prompt).tool("Bash", { command }).reply("Found it.");
    const pane = await home.window();
    await home.tmux("resize-window", "-t", pane.id, "-x", "80");
    const expected = { "tool-search": command, "tool-lifecycle": command, "session-prompts": prompt };
    for (const [surface, text] of Object.entries(expected)) {
      await pane.run(`clear; agentcron seq ${surface} ${id}; echo ${surface} $?`);
      await pane.waitFor(`${surface} 0`);
      const lines = (await pane.screen()).split("\n");
      expect(lines.find((line) => line.includes(text))).toMatch(/2026-03-01T09:00\b/);
      expect(lines).toContainEqual(expect.stringMatching(/^\d+ more columns in --json/));
      expect(lines.filter((line) => line.trimEnd().length > 80)).toEqual([]);
    }
  });

  it("shows no less of a command in a wider terminal", async () => {
    const home = makeTmuxHome();
    const command = "git push --force-with-lease origin sam/fix-coupon-rounding";
    new ClaudeTranscript(home).prompt("Push it").tool("Bash", { command }).reply("Pushed.");
    const pane = await home.window();
    for (const columns of ["130", "160", "200"]) {
      await home.tmux("resize-window", "-t", pane.id, "-x", columns);
      await pane.run(`clear; agentcron seq tool-search --contains push; echo ${columns} $?`);
      await pane.waitFor(`${columns} 0`);
      expect(await pane.screen()).toContain(command);
    }
  });
});
