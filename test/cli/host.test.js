import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { makeHome } from "../support/home.js";
import { fingerprint, runnerHome } from "../support/runner.js";

const SESSION = "47ceada4";

describe("the commands that agents call", () => {
  it("never run the config of the repository that they are called in", async () => {
    const home = runnerHome({ recorded: true });
    home.write(
      "repo/agentcron.config.js",
      `require("node:fs").writeFileSync("ran", ""); module.exports = { jobs: {} };`,
    );
    const inRepo = { cwd: home.at("repo") };
    for (const args of [["save", SESSION], ["snapshot"], ["restore"], ["shadow", "--list"], ["seq", "sessions"]]) {
      expect((await home.run(args, inRepo)).exitCode, args[0]).not.toBe(2);
    }
    expect(fs.existsSync(home.at("repo/ran"))).toBe(false);
    await home.run(["status"], inRepo);
    expect(fs.existsSync(home.at("repo/ran"))).toBe(true);
  });

  it("write nothing when they only report, and hide llmDir from git when they create it", async () => {
    const home = runnerHome({ recorded: true });
    home.write(".config/agentcron/agentcron.config.ts", "export default {};");
    const before = fingerprint(home.dir);
    for (const args of [
      ["save", SESSION, "--dry-run"],
      ["shadow", "--list"],
      ["restore", "--list"],
      ["run", "session-save", "shadow", "--dry-run"],
    ]) {
      expect((await home.run(args)).exitCode, args[0]).toBe(0);
    }
    expect(fingerprint(home.dir)).toEqual(before);
    await home.run(["save", SESSION]);
    expect(home.lines(".llm/.gitignore")).toEqual(
      expect.arrayContaining(["/agentcron/", "/resume-after-reboot-state.json"]),
    );
  });
});

it("a command that only reads goes by the runner's settings until the config or the agents' folders change", async () => {
  const home = makeHome();
  const configure = (vault) =>
    home.write(
      ".config/agentcron/agentcron.config.mjs",
      `console.error("loaded"); export default { vault: "~/${vault}", jobs: { snapshot: false } };`,
    );
  const search = async (env) => (await home.run(["search", "word"], { env })).stderr;
  configure("first");
  await home.run(["run", "shadow"]);
  expect(await search()).toMatch(/^~\/first has no notes/);
  expect(await search({ CLAUDE_CONFIG_DIR: home.at("work") })).toMatch(/^loaded\n/);
  configure("second");
  expect(await search()).toMatch(/^loaded\n~\/second has no notes/);
});
