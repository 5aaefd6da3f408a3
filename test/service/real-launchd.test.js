// launchd has one set of agents for each user, whatever HOME says, so this runs only with AGENTCRON_TEST_LAUNCHD=1.
import fs from "node:fs";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { until } from "../support/home.js";
import { MAIN_FILE, makeTmuxHome, sessionId } from "../support/tmux.js";

const LABELS = ["agentcron.tick", "agentcron.shutdown", "agentcron.probe", "agentcron.login"];
const PATIENCE = { timeoutMs: 240_000 };

async function listLoaded() {
  const print = (label) => execa("/bin/launchctl", ["print", `gui/${process.getuid()}/${label}`], { reject: false });
  const answers = await Promise.all(LABELS.map(print));
  return LABELS.filter((_, index) => answers[index].exitCode === 0);
}

describe.runIf(process.env.AGENTCRON_TEST_LAUNCHD === "1")("the real launchd", () => {
  it("runs a tick and a snapshot after install, and holds nothing after uninstall", { timeout: 900_000 }, async () => {
    expect(process.platform).toBe("darwin");
    expect(await listLoaded(), "agentcron is installed for this user, and the test would replace it").toEqual([]);
    const home = makeTmuxHome();
    home.program("launchctl", 'exec /bin/launchctl "$@"');
    const mark = { type: "command", schedule: "* * * * *", run: ["touch", home.at("ticked")] };
    home.configure({ notify: { desktop: false }, jobs: { mark, snapshot: { schedule: "* * * * *" } } });
    await (await home.window()).startAgent("claude", 1);
    onTestFinished(() => home.run(["uninstall"]));

    expect(await home.succeed(["install", "--yes"])).toMatch(/ok +timer +launchd ran a tick/);
    // The login agent is loaded only by the next login.
    expect(await listLoaded()).toEqual(LABELS.slice(0, -1));
    await until(() => fs.existsSync(home.at("ticked")), PATIENCE);
    await until(() => fs.existsSync(home.at(MAIN_FILE)) && home.read(MAIN_FILE).includes(sessionId(1)), PATIENCE);

    await home.succeed(["uninstall"]);
    await until(async () => (await listLoaded()).length === 0);
    expect(fs.readdirSync(home.at("Library/LaunchAgents"))).toEqual([]);
  });
});
