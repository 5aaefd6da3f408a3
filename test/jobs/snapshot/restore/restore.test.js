import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { quoteCommand } from "../../../../src/base/quote.ts";
import { FIXTURES, until } from "../../../support/home.js";
import { describeNeeding } from "../../../support/needs.js";
import { writeTranscript } from "../../../support/tmux/sessions.js";
import { MAIN_FILE, makeTmuxHome, sessionId } from "../../../support/tmux.js";

const WITHOUT_LAYOUT = path.join(FIXTURES, "stored/snapshot/without-layout.json");
const LOG_START = 'printf "%s\\t%s\\0" "$PWD" "$(basename "$0") $*" >>~/started; read x';

const resume = (number) => `claude --resume ${sessionId(number)}`;
const commandsStarted = (home) => home.takeStarts().map(([, command]) => command);
const reasons = ({ rows }) => rows.map(({ action, reason }) => `${action}: ${reason}`);

/** A snapshot with no layout. A number stands for a Claude session in ~/app. */
function writeSnapshot(home, ...rows) {
  fs.mkdirSync(home.at("app"), { recursive: true });
  const agentRow = (number) => {
    writeTranscript(home.at(".claude"), { id: sessionId(number), cwd: home.at("app") });
    return { tool: "claude", command: resume(number), cwd: "~/app", session_id: sessionId(number) };
  };
  const document = {
    schema: "resume-after-reboot/v1",
    rows: rows.map((row) => (Number.isInteger(row) ? agentRow(row) : row)),
  };
  return home.write("saved.json", JSON.stringify(document));
}

/** Two agents side by side in ~/app, and a third in the next window. Their server has ended. */
async function homeAfterReboot() {
  const home = makeTmuxHome();
  const first = await (await home.window()).startAgent("claude", 1);
  await (await first.split("app", "-h")).startAgent("claude", 2);
  await (await home.window()).startAgent("claude", 3);
  await home.tmux("move-window", "-d", "-s", "main:1", "-t", "main:5");
  await home.succeed(["snapshot"]);
  await home.kill();
  home.takeStarts();
  return home;
}

describeNeeding(["tmux", "bash", "vim"], "restore never types into", () => {
  it("vim, a waiting script, `read`, a suspended agent or synchronized panes", async () => {
    const home = makeTmuxHome();
    const file = writeSnapshot(home, 1);
    home.program("waiting", 'echo asking; read answer; echo "$answer" >~/answered');
    const busy = [];
    for (const [line, sign] of [
      ["vim -u NONE -n -c startinsert notes", '"notes"'],
      ["bash ~/bin/waiting", "asking"],
      [". ~/bin/waiting", "asking"],
      ["read -p $((6*7))? answer", "42?"],
      ["claude", "is ready"],
    ]) {
      busy.push(await home.window());
      await busy.at(-1).run(line);
      await busy.at(-1).waitFor(sign);
    }
    await busy.at(-1).keys("C-z");
    await busy.at(-1).waitFor("Stopped");
    busy.push(await busy[0].split("app"));
    await home.tmux("set-option", "-w", "-t", busy[0].id, "synchronize-panes", "on");
    // The suspended agent holds another session.
    writeTranscript(home.at(".claude"), { id: sessionId(9), cwd: home.at("app"), ageMs: -60_000 });
    home.takeStarts();

    expect((await home.json("restore", file, "--go")).rows).toMatchObject([{ action: "start", status: "running" }]);
    expect(commandsStarted(home)).toEqual([resume(1)]);
    for (const pane of busy) expect(await pane.screen()).not.toMatch(/--resume|\^C/);
    expect(fs.existsSync(home.at("answered"))).toBe(false);
  });

  it.each([
    "cat ~/ask | sh",
    "sh <~/ask",
    "read -sn1 -p ask''ing key",
    "x=$(vim -u NONE -n ask''ing </dev/tty >/dev/tty)",
  ])("`%s`, which has the command line of a prompt", async (line) => {
    const home = makeTmuxHome();
    const file = writeSnapshot(home, 1);
    home.write("ask", "echo asking; read answer </dev/tty\n");
    const [busy, nested] = [await home.window(), await home.window()];
    await busy.run(line);
    await nested.run("PS1=nest''ed sh");
    await Promise.all([busy.waitFor("asking"), nested.waitFor("nested")]);

    expect((await home.json("restore", file, "--go")).rows).toMatchObject([{ pane: nested.id, status: "running" }]);
    expect(await busy.screen()).not.toMatch(/--resume|\^C/);
  });

  it("a half-typed line, an open quote or copy mode: it clears them first", async () => {
    const home = makeTmuxHome();
    const file = writeSnapshot(home, 1, 2, 3, 4);
    const panes = [await home.window(), await home.window(), await home.window(), await home.window()];
    await panes[0].keys("touch half ", "Left", "Left");
    await panes[1].keys("touch 'open", "Enter");
    await panes[2].keys("set -o vi", "Enter", "touch vi ", "Escape");
    await Promise.all([panes[0].waitFor("half"), panes[1].waitFor("\n>"), panes[2].waitFor("touch vi")]);
    await home.tmux("copy-mode", "-t", panes[3].id);

    const { rows } = await home.json("restore", file, "--go");
    expect(rows.map(({ pane, status }) => [pane, status])).toEqual(panes.map(({ id }) => [id, "running"]));
    expect(commandsStarted(home)).toEqual([1, 2, 3, 4].map(resume));
    expect(fs.readdirSync(home.at("app"))).toEqual([]);
  });

  it("a start-up file that asks a question: it waits for the prompt, then returns to the directory", async () => {
    const home = makeTmuxHome();
    home.write(".tmux.conf", "set -g default-command 'exec bash --rcfile ~/rc'\n");
    home.write("rc", 'read -p "Update? " answer; echo "[$answer]" >~/answered; cd /\n');
    const restoring = home.json("restore", writeSnapshot(home, 1), "--go");
    await until(home.isRunning);
    await home.pane("main").waitFor("Update?");
    await home.pane("main").run("no");

    expect((await restoring).rows).toMatchObject([{ status: "running" }]);
    expect(home.read("answered")).toBe("[no]\n");
    expect(home.takeStarts()).toEqual([[home.at("app"), resume(1)]]);
  });
});

describeNeeding(["tmux", "bash"], "restore", () => {
  it("only shows the plan without --go", async () => {
    const home = await homeAfterReboot();
    expect(await home.succeed(["restore"])).toContain("Would start 3 agents. Nothing was changed");
    expect(reasons(await home.json("restore", "--go", "--dry-run"))).toEqual(Array(3).fill("start: in a new window"));
    expect(await home.isRunning()).toBe(false);
  });

  it("starts nothing on a second run, or on one that races it", async () => {
    const home = await homeAfterReboot();
    await Promise.all([home.succeed(["restore", "--go"]), home.succeed(["restore", "--go"])]);
    expect(commandsStarted(home)).toEqual([1, 2, 3].map(resume));
    await home.pane("main:5").keys("C-d");
    await home.pane("main:5").waitFor("ready\nready>");
    await home.pane("main:5").run("cd /");

    expect(reasons(await home.json("restore", "--go"))).toEqual([
      expect.stringContaining("skip: already running in %"),
      expect.stringContaining("skip: already running in %"),
      "skip: already started by an earlier restore",
    ]);
    expect(commandsStarted(home)).toEqual([]);
    expect(await home.list("#{pane_id}")).toHaveLength(3);
  });

  it("fills the panes that tmux-resurrect made, though it renumbered the windows", async () => {
    const home = await homeAfterReboot();
    const first = await home.window();
    const panes = [first, await first.split("app", "-h"), await home.window()];

    const { rows } = await home.json("restore", "--go");
    expect(rows.map(({ pane }) => pane)).toEqual(panes.map(({ id }) => id));
    for (const [position, pane] of panes.entries()) expect(await pane.screen()).toContain(resume(position + 1));
    expect(await home.list("#{pane_id}")).toHaveLength(3);
  });

  it("adds the missing split, and starts in its own pane once it has exited", async () => {
    const home = await homeAfterReboot();
    const own = await home.window();
    await own.run("agentcron restore --go");
    await own.waitFor("claude is ready");

    expect(await own.screen()).toMatch(/starts in this pane when restore exits[\s\S]*Started 3 agents[\s\S]*is ready/);
    expect(commandsStarted(home)).toEqual([1, 2, 3].map(resume));
    expect(await home.list("#{window_index}.#{pane_index}")).toEqual(["0.0", "0.1", "5.0"]);
  });

  it("says on the status line what it could not start in its own pane", async () => {
    const home = makeTmuxHome();
    const socket = await (await home.window()).show("#{socket_path}");
    const terminal = await home.server("terminal").window();
    await terminal.run("TMUX= tmux attach");
    await until(() => home.tmux("list-clients"));
    const request = { socket, paneId: "%99", line: "less 100%d#S", directory: "/", mark: "a" };
    await home.succeed(["restore-own-pane", JSON.stringify(request)]);
    await terminal.waitFor("Start this yourself");
    expect(await terminal.screen()).toContain("agentcron: its pane closed. Start this yourself: less 100%d#S");
  });

  it("leaves out --skip slots, and a session that has a client elsewhere, without guessing again", async () => {
    const home = await homeAfterReboot();
    const elsewhere = home.server("elsewhere");
    await (await elsewhere.window()).startAgent("claude", 2);
    writeTranscript(home.at(".claude"), { id: sessionId(9), cwd: home.at("app") });
    home.takeStarts();

    expect(reasons(await home.json("restore", "--go", "--skip", "3"))).toEqual([
      "start: resumed",
      "skip: already running in %0",
      "skip: left out by --skip",
    ]);
    expect(commandsStarted(home)).toEqual([resume(1)]);
    expect(await home.run(["restore", "--skip", "1,7"])).toMatchObject({ exitCode: 2 });
  });

  it("starts one fallback for an agent and directory, and none that would open a session that is taken", async () => {
    const home = makeTmuxHome();
    fs.mkdirSync(home.at("lib"));
    const fallback = (cwd) => ({ tool: "claude", command: "claude --continue", cwd, session_id: null });
    const file = writeSnapshot(home, fallback("~/app"), 1, 1, fallback("~/lib"), fallback("~/lib"));

    expect(reasons(await home.json("restore", file, "--go"))).toEqual([
      "skip: its fallback would open the newest session: slot 2 resumes the same session",
      "start: resumed",
      "skip: slot 2 resumes the same session",
      "start: running, but has not shown which session it holds",
      "skip: only one claude fallback starts in a directory",
    ]);
    await home.succeed(["restore", file, "--go"]);
    expect(commandsStarted(home)).toEqual([resume(1), "claude --continue"]);
  });

  it("takes a file with no layout, whose commands are not quoted", async () => {
    const home = makeTmuxHome();
    for (const name of ["less", "just", "git"]) home.program(name, LOG_START);
    writeTranscript(home.at(".claude"), { id: sessionId(1), cwd: home.at("app") });
    fs.mkdirSync(home.at("lib"));
    const windows = [await home.window(), await home.window(), await home.window()];

    const { rows } = await home.json("restore", WITHOUT_LAYOUT, "--go");
    expect(rows.map(({ action }) => action)).toEqual(["skip", "start", "start", "start", "skip", "skip"]);
    expect(rows[1].pane).toBe(windows[1].id);
    const started = [];
    const untilStarted = (count) => until(() => started.push(...commandsStarted(home)) === count);
    await untilStarted(3);
    expect(started.sort()).toEqual([resume(1), "codex resume --last", "less a;touch x"]);
    expect(fs.readdirSync(home.at("app"))).toEqual([]);

    await home.succeed(["restore", WITHOUT_LAYOUT, "--go", "--commands", "--skip", "6"]);
    await untilStarted(4);
    expect(started.at(-1)).toBe("just dev");
  });

  it("goes on past bad rows, and says what is wrong with each", async () => {
    const home = makeTmuxHome();
    const gone = { tool: "claude", command: resume(2), cwd: "~/gone", session_id: sessionId(2) };
    const file = writeSnapshot(home, gone, null, { tool: "codex", command: "codex", cwd: 7 }, 1);

    const { exitCode, stdout } = await home.run(["restore", file, "--go", "--json"]);
    expect(exitCode).toBe(1);
    expect(reasons(JSON.parse(stdout))).toEqual([
      "skip: the directory ~/gone does not exist",
      "skip: the row has no command",
      "skip: the row has no cwd",
      "start: resumed",
    ]);
  });

  it("reports an agent at a dialog and one that exits, which stays pending and is tried again", async () => {
    const home = await homeAfterReboot();
    const standIn = path.join(FIXTURES, "../support/tmux/claude");
    home.program(
      "claude",
      `case $2 in 00000001*) echo "No conversation found"; exit 1;; 00000002*) echo "enter to confirm"; read x;; esac
      exec "${standIn}" "$@"`,
    );
    const first = await home.run(["restore", "--go", "--json"]);
    expect(first.exitCode).toBe(1);
    expect(JSON.parse(first.stdout).rows.map(({ status }) => status)).toEqual(["failed", "dialog", "running"]);
    expect(await home.succeed(["restore", "--list"])).toMatch(/^pending/);

    home.program("claude", `exec "${standIn}" "$@"`);
    expect((await home.json("restore", "--go")).rows.map(({ action }) => action)).toEqual(["start", "skip", "skip"]);
    expect(await home.succeed(["restore", "--list"])).not.toContain("pending");
    expect(await home.list("#{pane_id}")).toHaveLength(3);
  });

  it.each([
    ["unconfirmed", "printf '\\033[?1049h\\033[H'; sleep 999"],
    ["unconfirmed", "while :; do echo $((count += 1)); sleep 0.2; done"],
    ["failed", "printf '\\033[H\\033[K'"],
  ])("reports %s without sitting out its 45 seconds for an agent that runs `%s`", async (status, script) => {
    const home = makeTmuxHome();
    home.program("claude", script);
    const { stdout } = await home.run(["restore", writeSnapshot(home, 1), "--go", "--json"], { timeout: 40_000 });
    expect(JSON.parse(stdout).rows).toMatchObject([{ status }]);
  });

  it("names a file that still starts the commands after the job has run, however full the history is", async () => {
    const home = makeTmuxHome();
    home.program("just", `echo serving; ${LOG_START}`);
    const server = await (await (await home.window()).startAgent("claude", 1)).split("app");
    await server.run("just dev");
    await server.waitFor("serving");
    await home.succeed(["snapshot"]);
    await home.kill();
    for (let day = 10; day < 30; day++) {
      home.write(`.llm/agentcron/snapshots/history/299901${day}T000000Z-0.json`, home.read(MAIN_FILE));
    }

    const [, file] = /agentcron restore (\S+) --go --commands/.exec(await home.succeed(["restore", "--go"]));
    expect(fs.existsSync(file)).toBe(true);
    await home.succeed(["run", "snapshot"]);
    const { rows } = await home.json("restore", file, "--go", "--commands");
    expect(rows.map(({ action }) => action)).toEqual(["skip", "start"]);
    expect(await home.list("#{pane_id}")).toHaveLength(2);
    expect(await home.succeed(["restore", file, "--commands"])).not.toContain("add --go");
  });

  it("as a login job starts a server that outlives the run, with none of the run's or an agent's variables", async () => {
    const home = await homeAfterReboot();
    home.configure({ jobs: { restore: { type: "restore", on: ["login"] } } });
    const unwanted = {
      CLAUDECODE: "1",
      CODEX_THREAD_ID: "x",
      GIT_EDITOR: "true",
      AGENTCRON_X: "1",
      INVOCATION_ID: "1",
    };
    const output = await home.succeed(["hook", "login", "--json"], {
      env: { ...unwanted, CLAUDE_CODE_USE_BEDROCK: "1" },
    });

    expect(JSON.parse(output)).toMatchObject([{ job: "restore", status: "ok", summary: "Started 3 agents" }]);
    const names = (await home.tmux("show-environment", "-g")).split("\n").map((line) => line.split("=")[0]);
    const expected = [...Object.keys(home.env), "CLAUDE_CODE_USE_BEDROCK"];
    expect(names.filter((name) => !/^(NODE_OPTIONS|PWD|SHLVL|_)$/.test(name)).sort()).toEqual(expected.sort());
    expect(await home.json("run", "restore")).toMatchObject([{ status: "unchanged" }]);
    expect(await home.list("#{pane_current_command}")).not.toContain("bash");
  });

  it.each([
    ['{"schema":"resume-after-reboot/v2"}', 'has the schema "resume-after-reboot/v2"'],
    ['{"schema":"resume-after-reboot/v1","rows":[{', "is damaged: it is not valid JSON"],
    ['{"schema":"resume-after-reboot/v1","rows":null}', '"rows" is not a list'],
    ["", "is damaged: it is empty"],
    [undefined, "There is no snapshot at"],
    [10 * 2 ** 20 + 1, "over the limit of 10 MB"],
  ])("refuses the file %j with a short message", async (content, message) => {
    const home = makeTmuxHome();
    if (content !== undefined) home.write(MAIN_FILE, Number.isInteger(content) ? " ".repeat(content) : content);
    const { exitCode, stderr } = await home.run(["restore", "--go"]);
    expect([exitCode, stderr.split("\n")]).toEqual([1, [expect.stringContaining(message)]]);
  });

  it.skipIf(
    ["/usr/local/bin", "/opt/homebrew/bin", "/opt/local/bin"].some((folder) => fs.existsSync(`${folder}/tmux`)),
  )("says that tmux is missing, which the job minds only if there is a server", async () => {
    const home = makeTmuxHome();
    const env = { PATH: home.at("bin") };
    for (const args of [["restore", writeSnapshot(home, 1), "--go"], ["snapshot"]]) {
      expect(await home.run(args, { env })).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining("tmux is not on PATH"),
      });
    }
    expect(await home.run(["run", "snapshot"], { env })).toMatchObject({ exitCode: 0 });
    await home.window();
    expect(await home.run(["run", "snapshot"], { env })).toMatchObject({ exitCode: 1 });
  });
});

for (const [shell, command] of Object.entries({ dash: "dash", zsh: "zsh -f", fish: "fish --no-config" })) {
  describeNeeding(["tmux", shell], `restore into ${shell}`, () => {
    it("clears a half-typed line, and gets awkward words through", async () => {
      const home = makeTmuxHome();
      home.write(".tmux.conf", `set -g default-command 'exec ${command}'\n`);
      home.program("less", LOG_START);
      const name = "é \\';touch x;' $(touch y) !! %s";
      const file = writeSnapshot(home, 1, { tool: "command", command: quoteCommand(["less", name]), cwd: "~/app" });
      await home.tmux("new-session", "-d", "-s", "main", "-c", home.at("app"));
      await home.pane("%0").run("echo un''til ready");
      await home.pane("%0").waitFor("until ready");
      await home.pane("%0").keys("touch half ");
      await home.pane("%0").waitFor("half");

      expect((await home.json("restore", file, "--go")).rows).toMatchObject([{ pane: "%0", status: "running" }, {}]);
      const started = [];
      await until(() => started.push(...commandsStarted(home)) === 2);
      expect(started.sort()).toEqual([resume(1), `less ${name}`]);
      expect(fs.readdirSync(home.at("app"))).toEqual([]);
    });
  });
}
