import fs from "node:fs";
import { expect, it } from "vitest";
import { describeNeeding } from "../../support/needs.js";
import { writeTranscript } from "../../support/tmux/sessions.js";
import { MAIN_FILE, makeTmuxHome, sessionId } from "../../support/tmux.js";

const readTree = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => `${entry.parentPath}/${entry.name}`);

describeNeeding(["tmux", "bash"], "agentcron snapshot", () => {
  it("writes the keys of resume-after-reboot/v1 in their order, privately", async () => {
    const home = makeTmuxHome();
    await (await home.window("app", { flags: ["-n", "webapp"] })).startAgent("claude", 1);
    await (await home.window()).run("tail -f /dev/null", "tail");
    await home.succeed(["snapshot"], { env: { TZ: "Asia/Kolkata" } });

    const { rows, ...head } = JSON.parse(home.read(MAIN_FILE));
    expect(Object.entries(head)).toEqual([
      ["schema", "resume-after-reboot/v1"],
      ["captured", expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+05:30$/)],
      ["backend", "tmux"],
      ["session", "main"],
    ]);
    expect(Object.entries(rows[0]).slice(0, 8)).toEqual([
      ["slot", 1],
      ["name", "webapp"],
      ["tool", "claude"],
      ["command", `claude --resume ${sessionId(1)}`],
      ["cwd", "~/app"],
      ["session_id", sessionId(1)],
      ["note", "pid file"],
      ["match", "exact"],
    ]);
    expect(rows[1]).toMatchObject({ slot: 2, tool: "command", session_id: null, restore_default: false });
    expect(new Set(readTree(home.at(".llm")).map((file) => fs.statSync(file).mode & 0o777))).toEqual(new Set([0o600]));
  });

  it("flags guesses, fallbacks, best-effort commands and what it did not capture", async () => {
    const home = makeTmuxHome();
    writeTranscript(home.at(".claude"), { id: sessionId(1), cwd: home.at("app") });
    for (const line of ["claude", "claude"]) {
      const pane = await home.window();
      await pane.run(line);
      await pane.waitFor("is ready");
    }
    await (await home.window()).run("tail -f /dev/null", "tail");
    await (await home.window()).run("sleep 900", "sleep");

    const lines = (await home.succeed(["snapshot"])).split("\n");
    expect(lines[1]).toMatch(/claude --continue +FALLBACK: no transcript/);
    expect(lines[2]).toMatch(/claude --resume 0{7}1\S+ +GUESS: session mtime/);
    expect(lines[3]).toContain("best-effort");
    expect(lines[4]).toContain("not captured: sleep");
    expect(home.mainRows().map(({ match }) => match)).toEqual(["none", "guess", undefined, undefined]);
  });

  it("writes only where --output says, and nowhere with --dry-run", async () => {
    const home = makeTmuxHome();
    await (await home.window()).startAgent("claude", 1);
    expect(await home.succeed(["snapshot", "--dry-run"])).toContain("Would save 1 agent in 1 pane");
    expect(JSON.parse(await home.succeed(["snapshot", "--output", "-"])).rows).toHaveLength(1);
    await home.succeed(["snapshot", "--output", "new/folder/state.json"]);
    expect(JSON.parse(home.read("new/folder/state.json")).rows).toHaveLength(1);
    expect(fs.existsSync(home.at(MAIN_FILE))).toBe(false);
    expect(await home.run(["snapshot", "--output", "new"])).toMatchObject({ exitCode: 2 });
  });

  it("narrows to one tmux session, and refuses one that is not there", async () => {
    const home = makeTmuxHome();
    await home.window("app", { session: "one" });
    await home.window("lib", { session: "two" });
    await home.tmux("new-session", "-d", "-s", "mirror", "-t", "two");
    const viewer = await home.server("outer").window();
    await viewer.run("TMUX= tmux attach -t mirror");
    await viewer.waitFor("[mirror]");

    for (const flags of [["--tmux-session", "two"], ["--attached"]]) {
      expect((await home.json("snapshot", ...flags)).rows).toMatchObject([{ slot: 1, cwd: "~/lib" }]);
    }
    const { exitCode, stderr } = await home.run(["snapshot", "--tmux-session", "tw"]);
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringContaining('no tmux session named "tw". The sessions are: one, two'),
    ]);
  });

  it("keeps a secret in a command line for the restore, and shows or logs it nowhere", async () => {
    const home = makeTmuxHome();
    const secret = ["ghp", "a1B2".repeat(9)].join("_");
    home.program("watch", "echo watching; read x");
    home.configure({
      notify: { command: ["sh", "-c", "cat >>~/.llm/notified"] },
      jobs: { restore: { type: "restore", on: ["login"], commands: true } },
    });
    const pane = await home.window();
    await pane.run(`watch curl -u me:${secret}`);
    await pane.waitFor("watching");
    await home.tmux("rename-window", "-t", pane.id, `curl -u me:${secret}`);
    await (await home.window("gone")).startAgent("claude", 1, { args: `--settings=${secret} -x${secret}` });

    const outputs = [];
    const collect = async (...commands) => {
      for (const args of commands) outputs.push((await home.run(args, { all: true })).all);
    };
    await collect(["run", "snapshot"], ["snapshot"], ["snapshot", "--json"]);
    await home.kill();
    fs.rmSync(home.at("gone"), { recursive: true });
    await collect(["restore"], ["restore", "--json"], ["hook", "login"], ["status"], ["history"], ["logs"]);

    expect(await home.pane("main:0").screen()).toContain(secret);
    expect(home.read(".llm/notified")).toContain("slot 2 not restored");
    expect(outputs.join("\n")).not.toContain(secret);
    const holders = readTree(home.at(".llm")).filter((file) => fs.readFileSync(file, "utf8").includes(secret));
    expect(holders.filter((file) => !/resume-after-reboot|\/snapshots\/(servers|history)\//.test(file))).toEqual([]);
  });

  it("has doctor check tmux, the caller's socket and Codex's title", async () => {
    const home = makeTmuxHome();
    const doctor = async (env) => (await home.run(["doctor"], { env })).stdout;
    home.write(".codex/config.toml", '[tui]\n# terminal_title = ["thread-id"]\n');
    const socket = home.at("other");
    const before = await doctor({ TMUX: `${socket},1,0` });
    expect(before).toContain('terminal_title = ["activity", "thread-id", "project-name"]');
    expect(before).toContain(`sockets: ["${socket}"]`);

    home.write(".codex/config.toml", '[tui]\r\nterminal_title = [\r\n  "thread-id",\r\n]\r\n');
    home.program("tmux", "echo tmux 2.9a");
    const after = await doctor();
    fs.rmSync(home.at("bin/tmux"));
    expect(after).toContain("Codex shows its thread id");
    expect(after).toContain("tmux 2.9a is too old");
  });
});
