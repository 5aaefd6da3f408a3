import fs from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { quoteCommand } from "../../src/base/quote.ts";
import { readChoices } from "../../src/cli/setup/init.ts";
import { BIN, makeHome, until } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { makeManagedHome } from "./managed-home.js";

const CONFIG = ".config/agentcron/agentcron.config.ts";
const describePlan = async (home) => (await home.run(["install", "--dry-run", "--platform", "systemd"])).stdout;

test("lists the projects, picks the vault that Obsidian opened last, and writes a config that works", async () => {
  const home = makeManagedHome({ recorded: true });
  for (const name of ["Old", 'My "new" notes', "Documents/Synced"]) home.write(`${name}/.obsidian/app.json`, "{}");
  const vaults = {
    a: { path: home.at("Old"), ts: 1 },
    b: { path: home.at('My "new" notes'), ts: 2 },
    c: { path: "/gone", ts: 3 },
  };
  home.write(".config/obsidian/obsidian.json", JSON.stringify({ vaults }));

  const { stdout, exitCode } = await home.run(["init"]);
  expect(exitCode).toBe(0);
  expect(stdout).toContain('1  ~/My "new" notes\n   2  ~/Old\n   3  ~/Documents/Synced\n');
  const counts = [...stdout.matchAll(/(\d+) sessions? +\/home\/dev/g)].map((match) => Number(match[1]));
  expect(counts.reduce((sum, count) => sum + count)).toBe(27);
  expect(stdout).toMatch(/Next: agentcron install$/);
  expect(await describePlan(home)).toMatch(/Notes go to +~\/My "new" notes\n/);
});

test("every setting that it leaves commented out works", async () => {
  const home = makeManagedHome();
  await home.run(["init"]);
  home.write(CONFIG, home.read(CONFIG).replace(/\/\/ ([\w"-]+: )/g, "$1"));
  expect(await describePlan(home)).toMatch(/Jobs .*restore, attention, keep-going, backup/);
});

test("init and install add a base to an Obsidian vault that has none, and then leave it to the user", async () => {
  const home = makeManagedHome();
  const base = "Notes/Agent sessions.base";
  home.write("Notes/.obsidian/app.json", "{}");
  await home.run(["init"]);
  expect(parse(home.read(base)).views.map(({ name }) => name)).toEqual(["Recent", "By project", "This day"]);
  fs.mkdirSync(home.at("Notes/Tables"));
  fs.renameSync(home.at(base), home.at("Notes/Tables/Agent sessions.base"));
  expect(await describePlan(home)).not.toContain(".base");
  fs.rmSync(home.at("Notes/Tables"), { recursive: true });
  await home.run(["install", "--platform", "systemd"]);
  expect(parse(home.read(base)).filters.and[0]).toContain('"Claude-session", "Codex-session"');
});

test("never overwrites a config or adds a rival, and --dry-run writes none", async () => {
  const home = makeManagedHome();
  expect((await home.run(["init", "--dry-run"])).stdout).toContain("defineConfig({");
  const mine = home.configure({});
  expect(await home.run(["init"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("agentcron.config.json exists"),
  });
  expect([home.read(mine), home.list(".config/agentcron")]).toEqual(["{}", ["agentcron.config.json"]]);
});

test("says so when a config in the working directory would win", async () => {
  const home = makeManagedHome();
  home.write("agentcron.config.json", "{}");
  expect((await home.run(["init"])).stdout).toContain(`Next: agentcron install --config ${home.at(CONFIG)}`);
  expect(await describePlan(home)).toContain(`~/${CONFIG} will not be used`);
});

test.each([
  ["", []],
  ["None", []],
  ["1 3", ["/a", "/c"]],
  ["1 - 2,3, 3,", ["/a", "/b", "/c"]],
  ["2, '~/client work', /x/{y,z}", ["/b", "~/client work", "/x/{y,z}"]],
])("reads the answer %j", (answer, expected) => {
  expect(readChoices(answer, ["/a", "/b", "/c"])).toEqual(expected);
});

test.each(["0", "4", "3-1", "secret", "1 ~/x"])("refuses the answer %j", (answer) => {
  expect(() => readChoices(answer, ["/a", "/b", "/c"])).toThrow("neither a number from the list nor a path");
});

test.each(["/x/a /x/b", "~/a ~/b", "'/x/a' '/x/b'", "/x/a 2"])("does not take %j for one path", (answer) => {
  expect(() => readChoices(answer, ["/a", "/b"])).toThrow("Put a comma between");
});

test("takes a folder that exists, whatever its name looks like", () => {
  const folder = makeHome().at("client 2");
  fs.mkdirSync(folder);
  expect(readChoices(folder, [])).toEqual([folder]);
});

describeNeeding(["linux", "script"], "on a terminal", () => {
  async function converse(home, args, answers) {
    const command = quoteCommand([process.execPath, BIN, ...args]);
    const terminal = execa("script", ["-qec", command, "/dev/null"], {
      env: home.env,
      extendEnv: false,
      cwd: home.dir,
      reject: false,
    });
    let screen = "";
    terminal.stdout.on("data", (chunk) => {
      screen += chunk;
    });
    for (const [question, answer] of answers) {
      await until(() => screen.includes(question));
      screen = "";
      terminal.stdin.write(answer);
    }
    return terminal;
  }

  test("init asks for the vault and the exclusions, and again after a mistake", async () => {
    const home = makeManagedHome({ recorded: true });
    home.write("bin/claude", "#!/bin/sh\n", { mode: 0o755 });
    await converse(
      home,
      ["init"],
      [
        ["which vault?", "~/Notes\r"],
        ["which projects?", "99\r"],
        ["which projects?", "1\r"],
        ["write the briefs?", "y\r"],
        ["waits for you?", "\r"],
        ["your quota.", "y\r"],
      ],
    );
    expect(home.read(CONFIG)).toMatch(/^ {4}attention: attention\(.*^ {4}"keep-going": keepGoing/ms);
    expect(home.read(CONFIG)).toMatch(/^ {2}model: \{ via: "claude" \},$.*^ {6}brief: "model",$/ms);
    expect(await describePlan(home)).toMatch(/Except those in +\/home\/dev\/proj\/app\nNotes go to +~\/Notes\n/);
  });

  test.each([["n\r"], ["\x03"], ["\x04"]])("install stops at the answer %j", async (answer) => {
    const home = makeManagedHome();
    const { exitCode } = await converse(home, ["install", "--platform", "systemd"], [["Install?", answer]]);
    expect([exitCode, fs.existsSync(home.at(".config/systemd"))]).toEqual([1, false]);
  });
});
