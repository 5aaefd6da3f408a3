// An upgrade in place removes the files of dist/ that a running process has yet to load.
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { setUp } from "../jobs/prompt/stand-in.js";
import { BIN } from "../support/home.js";
import { describeNeeding, ROOT } from "../support/needs.js";
import { homeWithJobs, runnerHome } from "../support/runner.js";

/** The next release names its parts differently. */
const UPGRADE = "for part in ~/package/dist/*-*.js; do mv $part $part.new; done";
/** npm takes the whole package away before it unpacks the new one. */
const BEGIN_UPGRADE = "rm -r ~/package/dist";

/** Gives a function that runs a copy of the package, which lies in the home. */
function install(home) {
  fs.cpSync(path.dirname(BIN), home.at("package/dist"), { recursive: true });
  fs.symlinkSync(path.join(ROOT, "node_modules"), home.at("package/node_modules"));
  const options = { cwd: home.dir, env: home.env, extendEnv: false, reject: false, stdin: "ignore" };
  return (...args) => execa(process.execPath, [home.at("package/dist/agentcron.js"), ...args], options);
}

describeNeeding(["git", "ps"], "a prompt that runs through an upgrade", () => {
  it("commits its worktree, saves its note and notifies", async () => {
    const { home, work, branches, notes, notices } = setUp({
      allow: "edit",
      worktree: true,
      notify: true,
      on: ["login"],
    });
    work(`echo two >> README.md; ${UPGRADE}`);
    const { stdout, stderr } = await install(home)("hook", "login", "--json");
    expect([JSON.parse(stdout), stderr]).toMatchObject([[{ status: "ok" }], ""]);
    expect([branches().length, notes().length, notices().length]).toEqual([1, 1, 1]);
  });
});

describe("an upgrade", () => {
  it.each([UPGRADE, BEGIN_UPGRADE])("leaves a failed run recorded and told of, after `%s`", async (upgrade) => {
    const notify = { desktop: false, command: ["sh", "-c", "cat >> ~/notices"] };
    const home = homeWithJobs({ long: { run: `${upgrade}; echo late; exit 7`, on: ["login"] } }, { notify });
    const { stderr } = await install(home)("hook", "login");
    expect(stderr).not.toMatch(/Cannot find module|bug/);
    expect(await home.json(["history", "long"])).toMatchObject([{ status: "failed" }]);
    expect(home.lines("notices").map(JSON.parse)).toMatchObject([{ job: "long", event: "failure" }]);
  });

  it("is named by a command that cannot go on", async () => {
    const home = runnerHome();
    const config = `import { execSync } from "node:child_process"; execSync(${JSON.stringify(UPGRADE)}); export default {};`;
    home.write("agentcron.config.ts", config);
    expect(await install(home)("status")).toMatchObject({
      exitCode: 1,
      stderr: "agentcron: agentcron was upgraded or removed while this was running. Run it again.",
    });
  });
});
