// Panes that tmux or a program's name describes wrongly.
import fs from "node:fs";
import { execaSync } from "execa";
import { expect, it } from "vitest";
import { captureServer } from "../../../jobs/snapshot/capture.ts";
import { surveyAgents } from "../../../src/live/survey.ts";
import { makeHome, until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { makeTable } from "../../support/tmux/process-table.js";
import { writeRollout, writeRows, writeTranscript } from "../../support/tmux/sessions.js";
import { MAIN_FILE, makeTmuxHome, sessionId } from "../../support/tmux.js";

/** Puts a tmux on PATH that first runs `edit`, a line of bash, on each argument `$word`. */
function wrapTmux(home, edit) {
  const real = execaSync("sh", ["-c", "command -v tmux"]).stdout;
  const script = `for word; do ${edit}; words+=("$word"); last=$word; done; exec ${real} "\${words[@]}"`;
  home.write("bin/tmux", `#!/usr/bin/env bash\n${script}\n`, { mode: 0o755 });
}

it("an agent whose variables macOS hides returns with the folder of its pid file", async () => {
  const home = makeHome();
  const dir = home.at("work");
  writeTranscript(dir, { id: sessionId(1), cwd: "/app" });
  writeRows(`${dir}/sessions/10.json`, [{ sessionId: sessionId(1), procStart: "777" }]);
  const table = makeTable([{ pid: 10, argv: ["claude"], details: { cwd: "/app" } }]);
  const panes = [{ id: "%0", pid: 10, title: "", cwd: "/app", alsoIn: [] }];
  const survey = await surveyAgents(
    [home.at(".claude"), dir].map((one) => ({ agent: "claude", dir: one })),
    table,
    panes,
  );
  expect(captureServer({ panes }, { table, survey, home: home.dir, keepFlags: [] })).toMatchObject([
    { command: `CLAUDE_CONFIG_DIR=${dir} claude --resume ${sessionId(1)}` },
  ]);
});

describeNeeding(["tmux", "bash"], "a snapshot", () => {
  it("knows an agent under any name by the transcript that it writes, but not a program that reads one", async () => {
    const home = makeTmuxHome();
    const rollout = (number) => writeRollout(home.at(".codex"), { id: sessionId(number), cwd: home.at("app") });
    await (await home.window()).run(`cat 7>>${rollout(1)}`, "cat");
    await (await home.window()).run(`cat 7<${rollout(2)}`, "cat");
    expect((await home.json("snapshot")).rows).toMatchObject([
      { command: `codex resume ${sessionId(1)}`, match: "exact" },
      { tool: "shell", note: "not captured: cat" },
    ]);
  });

  it("takes the shell's directory where tmux reports none, as it can on macOS", async () => {
    const home = makeTmuxHome();
    await (await home.window("lib")).run("echo x | sleep 900");
    wrapTmux(home, `word=\${word//'#{pane_current_path}'/}`);
    expect((await home.json("snapshot")).rows).toMatchObject([{ cwd: "~/lib" }]);
  });

  it("of tmux 3.7 restores the layout around a floating pane, and a backslash in a window's name", async () => {
    const home = makeTmuxHome();
    const first = await (await home.window()).startAgent("claude", 1);
    await first.split("app", "-h", "-l", "30");
    await home.tmux("rename-window", "-t", first.id, "a\\b");
    const shapes = () => home.list("#{window_name} #{pane_width}x#{pane_height}");
    const before = await shapes();
    const floating = await (await home.window()).startAgent("claude", 2);
    await home.succeed(["snapshot"]);
    await home.kill();

    const snapshot = JSON.parse(home.read(MAIN_FILE));
    const [{ tmux: place }] = snapshot.rows;
    const cell = `80x12,4,2,${floating.id.slice(1)}`;
    const window = {
      window: place.window,
      window_id: place.window_id,
      layout: place.layout.replace(/}$/, `,${cell}}<${cell}>`),
    };
    for (const row of snapshot.rows) Object.assign(row.tmux, window);
    wrapTmux(home, `[ "$last" = -n ] && word=\${word//\\\\/\\\\\\\\}`);
    const { rows } = await home.json("restore", home.write("saved.json", JSON.stringify(snapshot)), "--go");

    expect(rows.map(({ status }) => status)).toEqual(["running", undefined, "running"]);
    expect((await shapes()).slice(0, 2)).toEqual(before);
  });

  it("of tmux 3.7 brings back an idle floating pane, once, and a window's empty name", async () => {
    const home = makeTmuxHome();
    const first = await (await home.window()).startAgent("claude", 1);
    await home.tmux("rename-window", "-t", first.id, "");
    fs.mkdirSync(home.at("lib"));
    const floating = await first.split("lib");
    await home.succeed(["snapshot"]);
    await home.kill();

    const snapshot = JSON.parse(home.read(MAIN_FILE));
    for (const row of snapshot.rows) row.tmux.layout += `<80x12,4,2,${floating.id.slice(1)}>`;
    const file = home.write("saved.json", JSON.stringify(snapshot));
    for (const _ of ["first", "again"]) {
      await home.succeed(["restore", file, "--go"]);
      expect(await home.list("#{b:pane_current_path} [#{window_name}]")).toEqual([
        "app []",
        expect.stringMatching(/^lib /),
      ]);
    }
  });
});

describeNeeding(["linux", "tmux", "bash", "script", "setpriv"], "a shell inside a wrapper such as Kiro CLI's", () => {
  it("is saved with its own directory, and gets its agent back", async () => {
    const home = makeTmuxHome();
    const inner = 'HISTFILE= PS1="ready> " exec bash --noprofile --norc';
    home.write("wrapper", `exec -a "bash (kiro-cli-term)" script -qc '${inner}' /dev/null`);
    // `script` would outlive its tmux server.
    home.write(".tmux.conf", "set -g default-command 'exec setpriv --pdeathsig KILL bash ~/wrapper'\n");
    await (await home.window()).startAgent("claude", 1);
    fs.mkdirSync(home.at("lib"));
    const moved = await home.window();
    await moved.run("cd ~/lib; echo mo''ved");
    await moved.waitFor("moved");
    expect((await home.json("snapshot")).rows).toMatchObject([{ tool: "claude" }, { cwd: "~/lib", note: "" }]);
    await home.kill();

    const asking = await home.window();
    await asking.run("read -p $((6*7))? answer");
    await asking.waitFor("42?");
    expect((await home.json("restore", "--go")).rows[0]).toMatchObject({ status: "running", reason: "resumed" });
    expect(await asking.screen()).not.toMatch(/--resume|\^C/);
  });
});

describeNeeding(["tmux", "bash", "dash"], "a shell with no line editor", () => {
  it("is not typed into while it runs `read`", async () => {
    const home = makeTmuxHome();
    await (await home.window()).startAgent("claude", 1);
    const file = home.at("saved.json");
    await home.succeed(["snapshot", "--output", file]);
    await home.kill();
    const panes = [];
    for (const line of ["echo as''king; read answer", "printf 'as''king? [y/N] '; read answer", "echo as''king"]) {
      const pane = await home.window();
      await pane.run("exec dash", "dash");
      await pane.run(line);
      await until(async () => (await pane.screen()).includes("asking"));
      panes.push(pane);
    }
    expect((await home.json("restore", file, "--go")).rows).toMatchObject([{ pane: panes[2].id, status: "running" }]);
  });
});
