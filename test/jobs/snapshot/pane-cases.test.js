import fs from "node:fs";
import path from "node:path";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { captureServer } from "../../../jobs/snapshot/capture.ts";
import { surveyAgents } from "../../../src/live/survey.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { makeTable } from "../../support/tmux/process-table.js";
import { writeRollout, writeTranscript } from "../../support/tmux/sessions.js";

const { cases } = JSON.parse(fs.readFileSync(path.join(FIXTURES, "pane-cases.json"), "utf8"));
/** Above any real pid, so that no case is taken for the test's own process. */
const PANE_PID = 5_000_000;

async function captureRow(processes, given = "") {
  const home = makeHome();
  const cwd = home.at("app");
  if (!given.startsWith("no transcript")) {
    writeTranscript(home.at(".claude"), { id: "11111111-1111-4111-8111-111111111111", cwd });
  }
  if (!given.startsWith("no rollout"))
    writeRollout(home.at(".codex"), { id: "22222222-2222-7222-8222-222222222222", cwd });
  const table = makeTable(
    processes.map(({ parent, stopped, ...rest }, position) => ({
      ...rest,
      pid: PANE_PID + position,
      parentPid: parent === null ? 1 : PANE_PID + parent,
      state: stopped ? "stopped" : "sleeping",
      details: { cwd, environment: { HOME: home.dir } },
    })),
  );
  const panes = [{ id: "%0", pid: PANE_PID, title: "host", cwd, alsoIn: [] }];
  const survey = await surveyAgents([], table, panes);
  const rows = captureServer({ panes }, { table, survey, home: home.dir, keepFlags: [] });
  expect(rows).toHaveLength(1);
  return rows[0];
}

const splitByShell = (command) => command && execaSync("sh", ["-c", `printf '%s\\0' ${command}`]).stdout.split("\0");
/** A shell, the typed program, and under it a chain of what that runs. */
const typed = (...argvs) => [
  { parent: null, argv: ["-zsh"], foreground: false },
  ...argvs.map((argv, parent) => ({ parent, argv, foreground: true })),
];

describe("the row for a pane", () => {
  it("is known for 88 command lines", () => expect(cases).toHaveLength(88));

  it.each(cases)("$id: $typed", async ({ processes, given, expected }) => {
    const row = await captureRow(processes, given);
    expect([row.tool, row.restore_default ?? null]).toEqual([expected.tool, expected.restore_default]);
    expect(splitByShell(row.command)).toEqual(splitByShell(expected.command));
  });

  it.each([
    [[["git", "reflog", "expire", "--all"]], "git"],
    [
      [
        ["git", "bisect", "good"],
        ["/usr/lib/git-core/git", "show"],
      ],
      "git",
    ],
    [[["less", "/dev/fd/63"]], "less"],
    [[["bat", "--language", "json"]], "bat"],
    [[["/usr/bin/python3", "/usr/bin/ipython"]], "ipython"],
    [[["node", "/usr/bin/claude", "-p", "x"]], "claude"],
    [[["claude", "agents"]], "claude"],
    [[["claude", "attach", "gone"]], "claude"],
    [[["codex", "debug", "a-later-subcommand"]], "codex"],
    [[["codex", "app-server", "--managed-daemon"]], "codex"],
    [[["mysql --password=hunter2"]], "mysql"],
  ])("names the program and no more for %j", async (argvs, name) => {
    expect(await captureRow(typed(...argvs))).toMatchObject({ tool: "shell", note: `not captured: ${name}` });
  });

  it("looks through a shell inside the shell, and through a pane's start command", async () => {
    const processes = [
      { parent: null, argv: ["sh", "-c", "bash --norc"], foreground: false },
      { parent: 0, argv: ["bash", "+o", "history"], foreground: false },
      { parent: 1, argv: ["fish"], foreground: false },
      { parent: 2, argv: ["python3", "-m", "http.server"], foreground: true },
    ];
    expect(await captureRow(processes)).toMatchObject({ command: "python3 -m http.server", restore_default: false });
  });

  it.each([
    ["codex review this branch", "codex"],
    ["codex update the readme", "codex"],
    ["codex help me with the parser", "codex"],
    ["codex debug the login", "codex"],
    ["claude why does mkdir -p fail", "claude"],
    ["claude install the hooks", "claude"],
    ["codex exec fix the tests", "shell"],
    ["codex review --uncommitted", "shell"],
    ["codex mcp add docs", "shell"],
    ["claude -p sum this up", "shell"],
    ["claude sum this up -p", "shell"],
    ["claude mcp serve", "shell"],
  ])("on macOS, where a prompt reads as many words, is `%s` a %s row", async (line, tool) => {
    const processes = typed(line.split(" ")).map((entry) => ({ ...entry, splitAtSpaces: true }));
    expect(await captureRow(processes)).toSatisfy((row) => row.tool === tool && !row.dropped_flags);
  });

  it("looks through a wrapper that runs the shell on a second terminal, but not into an editor's", async () => {
    const below = (argv) => [
      { parent: null, argv, foreground: true },
      { parent: 0, argv: ["/bin/zsh", "--login"], foreground: false },
      { parent: 1, argv: ["htop"], foreground: true },
    ];
    expect(await captureRow(below(["zsh (qterm)"]))).toMatchObject({ command: "htop" });
    expect(await captureRow(below(["zsh", "(kiro-cli-term)"]))).toMatchObject({ command: "htop" });
    expect(await captureRow(below(["vim"]))).toMatchObject({ note: "not captured: vim" });
  });

  it("leaves out an agent that another agent started", async () => {
    expect(await captureRow(typed(["claude"], ["bash", "-c", "codex"], ["codex"]))).toMatchObject({ tool: "claude" });
  });
});
