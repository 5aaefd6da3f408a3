import fs from "node:fs";
import { expect, it } from "vitest";
import { until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { makeTmuxHome, sessionId } from "../../support/tmux.js";

const PLACE = "#{session_name}:#{window_index}.#{pane_index} #{pane_current_path}";
const SHAPE = `${PLACE} #{pane_left},#{pane_top} #{pane_width}x#{pane_height} #{pane_active} #{window_zoomed_flag}`;
const resume = (agent, number) => `${agent} ${agent === "claude" ? "--resume" : "resume"} ${sessionId(number)}`;

async function reboot(home, ...servers) {
  await home.succeed(["snapshot"]);
  for (const server of [home, ...servers]) await server.kill();
  fs.rmSync(home.at(`tmux-${process.getuid()}`), { recursive: true });
  home.takeStarts();
}

describeNeeding(["tmux", "bash"], "a snapshot and a restore, with no locale", () => {
  it("bring back splits, layouts, window numbers, names and the focus", async () => {
    const home = makeTmuxHome();
    const first = await home.window("app", { flags: ["-n", "web | api #1 é"] });
    const right = await first.split("api", "-h", "-l", "37");
    const below = await right.split("app", "-v", "-l", "11");
    await first.split("docs", "-v", "-b", "-l", "5");
    const other = await home.window("app");
    const zoomed = await other.split("lib", "-h");
    await home.tmux("move-window", "-s", other.id, "-t", "main:7", ";", "resize-pane", "-Z", "-t", zoomed.id);
    await home.tmux("move-window", "-d", "-s", first.id, "-t", "main:3", ";", "select-pane", "-t", right.id);
    await first.startAgent("claude", 1);
    await below.startAgent("claude", 2);
    await zoomed.startAgent("codex", 3);
    const format = `${SHAPE} #{window_active} #{automatic-rename} #{?automatic-rename,,#{window_name}}`;
    const before = await home.list(format);

    await reboot(home);
    const { rows } = await home.json("restore", "--go");

    expect(await home.list(format)).toEqual(before);
    const started = rows.filter(({ action }) => action === "start");
    expect(started.map(({ status }) => status)).toEqual(["running", "running", "running"]);
    expect(await home.pane("main:3.1").screen()).toContain(resume("claude", 1));
    expect(await home.pane("main:3.3").screen()).toContain(resume("claude", 2));
    expect(await home.pane("main:7.1").screen()).toContain(resume("codex", 3));
  });

  it("bring back several sessions, grouped sessions and a second socket", async () => {
    const home = makeTmuxHome();
    home.configure({ jobs: { snapshot: { type: "snapshot", sockets: ["work"] } } });
    const work = home.server("work");
    await (await home.window("app", { session: "zeta" })).startAgent("claude", 1);
    await home.tmux("new-session", "-d", "-s", "a mirror", "-t", "zeta");
    await (await home.window("lib", { session: "zet" })).startAgent("codex", 2);
    await home.window("lib", { session: "c#ü $x\\y" });
    await (await work.window("job", { session: "zeta" })).startAgent("claude", 3);
    const format = `${PLACE} #{session_group}`;
    const before = [await home.list(format), await work.list(format)];

    await reboot(home, work);
    expect(home.mainRows().map(({ tmux }) => tmux.mirrors)).toEqual([["a mirror"], [], [], []]);
    await home.succeed(["restore", "--go"]);

    expect([await home.list(format), await work.list(format)]).toEqual(before);
    expect(home.takeStarts()).toEqual([
      [home.at("app"), resume("claude", 1)],
      [home.at("job"), resume("claude", 3)],
      [home.at("lib"), resume("codex", 2)],
    ]);
  });

  it("follow a tmux.conf that makes a session of its own, counts from 1 and renumbers", async () => {
    const home = makeTmuxHome();
    for (const number of [1, 2]) await (await home.window()).startAgent("claude", number);
    await reboot(home);
    const settings = "set -g base-index 1\nset -g pane-base-index 1\nset -g renumber-windows on\nnew -d -s main -c /\n";
    fs.appendFileSync(home.at(".tmux.conf"), settings);

    const { rows } = await home.json("restore", "--go");
    expect(rows.map(({ status }) => status)).toEqual(["running", "running"]);
    expect(await home.list(PLACE)).toEqual([`main:0.1 ${home.at("app")}`, "main:1.1 /", `main:2.1 ${home.at("app")}`]);
  });

  it("keep paths with spaces, quotes, bars, newlines, tmux syntax and non-ASCII", async () => {
    const home = makeTmuxHome();
    const names = [
      "two  spaces ",
      `it's "x"`,
      "a|b",
      "line\nbreak\ttab",
      "café 日本 🎉",
      "#{pid} #(id) #[x] ##",
      "end;",
      "$x \\n",
    ];
    for (const [number, name] of names.entries()) {
      await (await home.window(name)).startAgent(number % 2 ? "codex" : "claude", number);
    }
    const before = await home.list(PLACE);

    await reboot(home);
    await home.succeed(["restore", "--go"]);

    expect(home.mainRows().map(({ cwd }) => cwd)).toEqual(names.map((name) => `~/${name}`));
    expect(await home.list(PLACE)).toEqual(before);
    const expected = names.map((name, number) => [home.at(name), resume(number % 2 ? "codex" : "claude", number)]);
    expect(home.takeStarts()).toEqual(expect.arrayContaining(expected));
  });

  it("give a viewer its very arguments, so that a file named `a;touch x` runs nothing", async () => {
    const home = makeTmuxHome();
    home.program(
      "less",
      `printf '%s\\t%s\\0' "$PWD" "$#:$(echo "$1" | od -c | xargs -0)" >>~/started; echo paging; read x`,
    );
    const files = ["a;touch x", "$(touch x)", "it's", "café.md", "one\ntouch x", "tab\there", "b\\';touch x;'"];
    for (const file of files) {
      const pane = await home.window();
      home.write("name", file);
      await pane.run('less "$(cat ~/name)"');
      await pane.waitFor("paging");
    }
    const before = home.takeStarts();

    await reboot(home);
    await home.succeed(["restore", "--go"]);

    const after = [];
    await until(() => after.push(...home.takeStarts()) === files.length);
    expect(after.sort()).toEqual(before.sort());
    expect(fs.readdirSync(home.at("app"))).toEqual([]);
  });

  it("return a moved config folder and the listed flags, and report the rest as dropped", async () => {
    const home = makeTmuxHome();
    home.configure({ jobs: { snapshot: { type: "snapshot", keepFlags: ["--model", "--add-dir"] } } });
    const dir = home.at("work claude");
    const args = "'a prompt' --model 'o p' --dangerously-skip-permissions --add-dir a b";
    await (await home.window()).startAgent("claude", 1, { dir, args, prefix: `CLAUDE_CONFIG_DIR='${dir}'` });

    expect(await home.succeed(["snapshot"])).toContain("dropped --dangerously-skip-permissions");
    await reboot(home);
    const { rows } = await home.json("restore", "--go");

    expect(rows[0]).toMatchObject({
      command: `CLAUDE_CONFIG_DIR='${dir}' ${resume("claude", 1)} --model 'o p' --add-dir a b`,
      status: "running",
    });
  });

  it("keep the spelling of a config folder, and keep one that restore inherits from an agent that had none", async () => {
    const home = makeTmuxHome();
    const spelt = `${home.at(".claude")}/`;
    await (await home.window()).startAgent("claude", 1, { prefix: `CLAUDE_CONFIG_DIR=${spelt}` });
    await (await home.window()).startAgent("claude", 2);
    await home.succeed(["snapshot"]);
    await reboot(home);

    const { stdout } = await home.run(["restore", "--go", "--json"], { env: { CLAUDE_CONFIG_DIR: home.at("work") } });

    expect(JSON.parse(stdout).rows.filter(({ action }) => action === "start")).toMatchObject([
      { command: `CLAUDE_CONFIG_DIR=${spelt} ${resume("claude", 1)}`, status: "running" },
      { command: resume("claude", 2), status: "running" },
    ]);
    await home.succeed(["snapshot"]);
    const { rows } = await home.json("snapshot", "--output", "-");
    expect(rows.map(({ command }) => command)).toContain(resume("claude", 2));
  });

  it("give an agent that was suspended its own directory and window", async () => {
    const home = makeTmuxHome();
    const pane = await (await home.window("app")).startAgent("claude", 1);
    fs.mkdirSync(home.at("lib"));
    await pane.keys("C-z");
    await pane.waitFor("Stopped");
    await pane.run("cd ../lib");
    await until(async () => (await pane.show("#{pane_current_path}")) === home.at("lib"));
    await pane.startAgent("codex", 2);

    await reboot(home);
    await home.succeed(["restore", "--go"]);

    expect(await home.list(PLACE)).toEqual([`main:0.0 ${home.at("lib")}`, `main:1.0 ${home.at("app")}`]);
    expect(home.takeStarts()).toEqual([
      [home.at("app"), resume("claude", 1)],
      [home.at("lib"), resume("codex", 2)],
    ]);
  });
});
