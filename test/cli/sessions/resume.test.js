import fs from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { createArchiver } from "../../jobs/archive/archiver.js";
import { makeHome, until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { makeTmuxHome, sessionId } from "../../support/tmux.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";

it("puts a session back and builds its command from the transcript, whatever its note says", async () => {
  const home = makeHome();
  const archiver = createArchiver(home);
  const cwd = home.at("it's here");
  fs.mkdirSync(cwd);
  const old = new ClaudeTranscript(home, { cwd }).prompt("Start").reply("Yes");
  await archiver.save();
  const note = archiver.note();
  note.edit((text) => text.replace(/^resume: .*/m, "resume: touch wrong").replace(/^cwd: .*/m, "cwd: /"));
  const moved = new ClaudeTranscript(home, { cwd }).prompt("Go on").reply("Yes");
  old.raw({ type: "continued-in", continuedInSessionId: moved.id });
  await archiver.run();
  fs.rmSync(home.at(".claude"), { recursive: true });
  const record = `${archiver.folderOf(moved)}/session.json`;
  fs.writeFileSync(record, `\ufeff${fs.readFileSync(record, "utf8").replaceAll("\n", "\r\n")}`);

  expect((await home.run(["resume", note.file, "--dry-run"])).stderr).toContain("would come back");
  expect(fs.existsSync(home.at(".claude"))).toBe(false);
  expect(await home.run(["resume", note.file, "--print"])).toMatchObject({
    stdout: `cd '${home.dir}/it'\\''s here' && claude --resume ${moved.id}`,
    stderr: `Claude had deleted this session; it is back from the archive.\nThis conversation went on as ${moved.id}.`,
  });

  fs.writeFileSync(old.file, "");
  expect((await home.run(["resume", note.file])).stderr).toContain(`The archive has rows that ${old.file} no longer`);

  fs.rmSync(old.file);
  fs.writeFileSync(`${archiver.folderOf(old)}/session.json`, "{");
  expect(await home.run(["resume", note.file])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("session.json is damaged"),
  });
  fs.rmSync(archiver.dir, { recursive: true });
  expect((await home.run(["resume", note.file])).stderr).toContain("no transcript or archived copy");
});

it("says that an archive's disk is not mounted, and starts no other in its place", async () => {
  const home = makeHome();
  home.configure({ jobs: { archive: { type: "archive", dir: "~/mnt/sessions" } } });
  const deleted = new ClaudeTranscript(home, { cwd: home.dir }).prompt("Start").reply("Yes");
  await home.run(["run", "archive", "session-save"]);
  fs.rmSync(deleted.file);
  new ClaudeTranscript(home).prompt("Another").reply("Yes");
  fs.renameSync(home.at("mnt"), home.at("disk"));
  fs.mkdirSync(home.at("mnt"));

  const gone = expect.stringContaining("~/mnt/sessions is missing or empty, though it was in use");
  for (const command of ["run archive --json", `resume ${deleted.id}`, `archive --forget ${deleted.id}`])
    expect(await home.run(command.split(" "), { all: true })).toMatchObject({ exitCode: 1, all: gone });
  const checks = JSON.parse((await home.run(["doctor", "--json"])).stdout);
  expect(checks).toContainEqual(expect.objectContaining({ status: "fail", message: gone }));
  expect(fs.readdirSync(home.at("mnt"))).toEqual([]);

  fs.renameSync(home.at("disk"), home.at("mnt"));
  expect((await home.run(["resume", deleted.id, "--print"])).stderr).toContain("back from the archive");
});

it("says how to go on if the directory is gone, in the folder that the session lies in", async () => {
  const home = makeHome();
  const { id } = new CodexTranscript(home, { cwd: "/gone" }).prompt("Start").reply("Yes");
  fs.renameSync(home.at(".codex"), home.at("work"));
  home.configure({ sources: [{ agent: "codex", dir: "~/work" }] });
  const { exitCode, stderr } = await home.run(["resume", id]);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/directory \/gone is gone.*--cwd/)]);
  const { stdout } = await home.run(["resume", id, "--print", "--cwd", "."]);
  expect(stdout).toBe(`cd ${home.dir} && CODEX_HOME=${home.at("work")} codex resume ${id} -C .`);
});

describeNeeding(["tmux"], "resume in tmux", () => {
  it("tells panes of two servers apart, and believes no pane id that an agent only inherited", async () => {
    const home = makeTmuxHome();
    const shell = await home.window();
    const other = await (await home.server("work").window()).startAgent("claude", 1);
    expect(await home.succeed(["sessions", "--live"])).toContain(`idle work/${other.id} `);

    const inherited = `TMUX=${await shell.show("#{socket_path},#{pid},0")} TMUX_PANE=${shell.id}`;
    const editor = home.server("editor");
    onTestFinished(() => editor.kill());
    await (await editor.window()).startAgent("claude", 2, { prefix: inherited });
    expect(await home.run(["resume", sessionId(2), "--print"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("no tmux pane shows it"),
    });
  });

  it("goes to a live session's pane or the longest wait, and starts a client only when none is left", async () => {
    const home = makeTmuxHome();
    const own = await home.window(".");
    const first = await (await home.window()).startAgent("claude", 1);
    const second = await (await first.split("app")).startAgent("claude", 2);
    home.takeStarts();
    const isShown = (pane) =>
      until(async () => (await home.tmux("display", "-p", "-t", "main:", "#{pane_id}")) === pane.id);
    await own.run(`agentcron resume ${sessionId(1)}`);
    await isShown(first);

    expect((await home.run(["resume", "--waiting"])).stderr).toBe("agentcron: No agent is waiting for you.");
    for (const name of fs.readdirSync(home.at(".claude/sessions"))) {
      const pidFile = JSON.parse(home.read(`.claude/sessions/${name}`));
      const statusUpdatedAt = Date.now() - (pidFile.sessionId === sessionId(2) ? 60_000 : 0);
      home.write(`.claude/sessions/${name}`, JSON.stringify({ ...pidFile, status: "waiting", statusUpdatedAt }));
    }
    await own.run("agentcron resume --waiting");
    await isShown(second);
    expect(home.takeStarts()).toEqual([]);

    await first.stopAgent();
    await own.run(`agentcron resume ${sessionId(1)}`);
    await own.waitFor("claude is ready");
    expect(home.takeStarts()).toEqual([[home.at("app"), `claude --resume ${sessionId(1)}`]]);
  });
});
