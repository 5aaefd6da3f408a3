// Claude Code tells an unset CLAUDE_CONFIG_DIR from one that names ~/.claude, and keys its login by the value's text.
import { expect, it } from "vitest";
import { makeHome } from "../../support/home.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

it.each([
  [".claude", undefined, ""],
  [".claude", "~/work", "env -u CLAUDE_CONFIG_DIR "],
  [".claude", "~/.claude", "CLAUDE_CONFIG_DIR=~/.claude "],
  ["work", "~/work/", "CLAUDE_CONFIG_DIR=~/work/ "],
  ["work", undefined, "CLAUDE_CONFIG_DIR=~/work "],
])("a session in %s, with the variable %s, resumes after %j", async (root, variable, prefix) => {
  const home = makeHome();
  const inHome = (text) => text?.replace("~", home.dir);
  const { id } = new ClaudeTranscript(home, { root, cwd: home.dir }).prompt("Start").reply("Yes");
  home.configure({ sources: ["~/.claude", "~/work"].map((dir) => ({ agent: "claude", dir })) });
  const { stdout } = await home.run(["resume", id, "--print"], { env: { CLAUDE_CONFIG_DIR: inHome(variable) } });
  expect(stdout).toBe(`cd ${home.dir} && ${inHome(prefix)}claude --resume ${id}`);
});
