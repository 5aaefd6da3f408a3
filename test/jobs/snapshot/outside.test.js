import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { parseSnapshot, renderSnapshot } from "../../../jobs/snapshot/document.ts";
import { FIXTURES, until } from "../../support/home.js";
import { describeNeeding, ROOT } from "../../support/needs.js";
import { writeTranscript } from "../../support/tmux/sessions.js";
import { MAIN_FILE, makeTmuxHome, sessionId } from "../../support/tmux.js";

const OUTSIDE_FILE = ".llm/agentcron/snapshots/outside.json";
const resume = (number) => `claude --resume ${sessionId(number)}`;
const sample = (name) => fs.readFileSync(path.join(FIXTURES, "stored/snapshot", name), "utf8");

/** Starts a stand-in with no pane, and gives the function that closes it. */
async function startOutside(home, number, args = []) {
  const cwd = home.at("my app");
  fs.mkdirSync(cwd, { recursive: true });
  const rows = [{ type: "user", uuid: "u1", cwd, message: { role: "user", content: `Fix bug ${number}` } }];
  writeTranscript(home.at(".claude"), { id: sessionId(number), cwd, rows });
  const env = { ...home.env, SESSION: sessionId(number) };
  const agent = execa("claude", args, { cwd, env, extendEnv: false, reject: false });
  const close = () => agent.stdin.end() && agent;
  onTestFinished(close);
  await new Promise((resolve) => agent.stdout.once("data", resolve));
  return close;
}

const after = (home, minutes, ...args) =>
  home.succeed(args, {
    preload: `--require ${path.join(ROOT, "test/support/shift-clock.cjs")}`,
    env: { CLOCK_SHIFT_MS: String(minutes * 60_000) },
  });

function reboot(home) {
  home.write(OUTSIDE_FILE, home.read(OUTSIDE_FILE).replace(/"boot":"\w+"/g, '"boot":"earlier"'));
  home.takeStarts();
}

const offered = async (home) => (await home.json("restore")).rows.map(({ command }) => command).sort();

describeNeeding(["linux", "tmux", "bash"], "an agent outside tmux", () => {
  it("is pending after a reboot, and comes back once, in a window of its own", async () => {
    const home = makeTmuxHome();
    const close = await startOutside(home, 1);
    await (await home.window()).startAgent("claude", 2);
    await home.succeed(["run", "snapshot"]);
    const { rows, outside } = JSON.parse(home.read(MAIN_FILE));
    expect([rows, outside]).toMatchObject([[{ command: resume(2) }], [{ command: resume(1), cwd: "~/my app" }]]);
    expect(await home.succeed(["status"])).not.toContain("pending");

    await home.kill();
    await close();
    reboot(home);
    // Neither a new agent nor an idle shell in its directory takes anything's place.
    await startOutside(home, 3);
    await home.window("my app", { session: "other" });
    await home.succeed(["run", "snapshot"]);
    expect(home.mainRows()).toEqual(rows);
    expect(await home.succeed(["status"])).toMatch(/1 agent outside tmux, .*cut off by a reboot/);
    expect((await home.succeed(["sessions"])).match(/^cut off.*/gm)).toEqual([expect.stringContaining("Fix bug 1")]);
    const cutOff = (await home.json("sessions")).filter(({ waiting_for }) => waiting_for === "restore");
    expect(cutOff).toMatchObject([{ state: "stopped", title: "Fix bug 1" }]);
    expect(await home.succeed(["report"])).toMatch(/## Needs you\n\n- \*\*Fix bug 1.*: cut off/);
    const picker = await home.server("terminal").window();
    await picker.run("agentcron resume");
    await until(async () => /cut off.*Fix bug 1/.test(await picker.screen()));

    home.takeStarts();
    await home.succeed(["restore", "--go"]);
    await home.succeed(["restore", "--go"]);
    expect(home.takeStarts().map(([, command]) => command)).toEqual([resume(2), resume(1)]);
    expect(await home.list("#{session_name} #{window_name}")).toContain("restored my app");
    expect(await home.succeed(["status"])).not.toContain("pending");
  });

  it("returns only if it was live in the last five minutes, also when only looks saw that", async () => {
    const home = makeTmuxHome();
    const [early, late, atShutdown] = [
      await startOutside(home, 1),
      await startOutside(home, 2),
      await startOutside(home, 3),
    ];
    await after(home, 0, "run", "snapshot");
    await early();
    await after(home, 2, "run", "snapshot");
    home.configure({
      jobs: { "session-save": false, archive: false, snapshot: { type: "snapshot", schedule: "* * * * *" } },
    });
    await after(home, 10, "tick");
    const stored = home.read(OUTSIDE_FILE);
    await after(home, 30, "tick");
    expect(home.read(OUTSIDE_FILE)).toBe(stored);
    await late();
    await after(home, 32, "tick");
    await atShutdown();
    await after(home, 33, "hook", "shutdown");
    reboot(home);
    expect(await offered(home)).toEqual([resume(2), resume(3)]);
    await home.succeed(["restore", "--forget"]);
    expect(await home.succeed(["status"])).not.toContain("pending");
  });

  it("is no longer pending once it has been resumed by hand", async () => {
    const home = makeTmuxHome();
    const closers = [await startOutside(home, 1), await startOutside(home, 2)];
    await home.succeed(["snapshot"]);
    await Promise.all(closers.map((close) => close()));
    reboot(home);
    const close = await startOutside(home, 1);
    await home.succeed(["run", "snapshot"]);
    await close();
    expect(await offered(home)).toEqual([resume(2)]);

    const shell = await home.server("terminal").window();
    await shell.run(`agentcron resume ${sessionId(2)}; echo agent ended`);
    await shell.waitFor("claude is ready");
    await shell.stopAgent();
    expect(await home.succeed(["sessions"])).not.toContain("cut off");
  });

  it("is left out if it is headless or another home's", async () => {
    const [home, other] = [makeTmuxHome(), makeTmuxHome()];
    await startOutside(other, 1);
    home.program("codex", "echo ready; read -r line");
    const headless = execa("codex", ["exec", "Hello"], { env: home.env, extendEnv: false, reject: false });
    onTestFinished(() => headless.stdin.end() && headless);
    await until(() => headless.stdout.readableLength > 0 || headless.stdout.bytesRead > 0);
    expect(await home.run(["snapshot"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("no agent") });
  });

  it.skipIf(["/usr/local/bin", "/opt/homebrew/bin", "/opt/local/bin"].some((bin) => fs.existsSync(`${bin}/tmux`)))(
    "is recorded where there is no tmux, and restore prints its command",
    async () => {
      const home = makeTmuxHome();
      const env = { PATH: home.at("bin") };
      const close = await startOutside(home, 1);
      await home.succeed(["snapshot"], { env });
      await close();
      reboot(home);
      expect(await home.succeed(["restore", "--go"], { env })).toContain(`cd '${home.at("my app")}' && ${resume(1)}`);
      expect(await home.succeed(["status"], { env })).toContain("cut off");
    },
  );
});

it("opens the stored samples of agents outside tmux", async () => {
  const text = sample("with-outside.json");
  expect(renderSnapshot(parseSnapshot(text, "file"))).toBe(text);
  const home = makeTmuxHome();
  home.write(OUTSIDE_FILE, sample("outside.json"));
  const minutes = (JSON.parse(sample("outside.json")).outside[0].seenMs - Date.now()) / 60_000;
  const { snapshots } = JSON.parse(await after(home, Math.ceil(minutes), "restore", "--list", "--json"));
  expect(snapshots).toMatchObject([{ state: "pending", agents: 2 }]);
});
