import fs from "node:fs";
import { execa } from "execa";
import { parse as parsePlist } from "plist";
import { describe, expect, test } from "vitest";
import { BIN, FIXTURES } from "../support/home.js";
import { ROOT } from "../support/needs.js";
import { NO_DEFAULT_JOBS } from "../support/runner.js";
import { makeManagedHome } from "./managed-home.js";

const FOLDERS = { systemd: ".config/systemd/user", launchd: "Library/LaunchAgents" };

function setUp({ config, ...options } = {}) {
  const home = makeManagedHome(options);
  // Nothing is scheduled, so that no detached run outlives a test.
  home.configure({ jobs: NO_DEFAULT_JOBS, ...config });
  return home;
}

describe.each(["systemd", "launchd"])("with %s", (platform) => {
  const install = (home, ...flags) => home.run(["install", "--yes", "--platform", platform, ...flags]);
  const folder = FOLDERS[platform];

  test("says what goes where, and proves a tick and the vault from inside a service, under an awkward path", async () => {
    const home = makeManagedHome();
    const config = home.write(`a b %h $X & "it's"/c.json`, JSON.stringify({ vault: "~/Notes", jobs: NO_DEFAULT_JOBS }));
    const { exitCode, stdout } = await install(home, "--config", config);
    expect(stdout).toMatch(/Notes go to +~\/Notes\n/);
    expect(stdout).toMatch(new RegExp(`ok +timer +${platform} ran a tick`));
    expect(stdout).toContain(`A service can write to ${home.at("Notes")}.`);
    expect(exitCode).toBe(0);
    expect(fs.existsSync(home.at("Notes"))).toBe(false);
    expect((await home.run(["doctor"])).stdout).toMatch(/ok +config +.*c\.json/);
  });

  test("installing twice changes nothing, and never runs the login jobs", async () => {
    const home = setUp({
      config: { jobs: { ...NO_DEFAULT_JOBS, mark: { type: "command", run: "touch ~/ran", on: ["login"] } } },
    });
    const look = () => [home.state().active, home.list(folder).map((name) => fs.statSync(home.at(folder, name)).size)];
    await install(home);
    const first = look();
    expect((await install(home)).exitCode).toBe(0);
    expect(look()).toEqual(first);
    expect(fs.existsSync(home.at("ran"))).toBe(false);
    expect(home.state().calls.join("\n")).not.toMatch(/(start|bootstrap) .*agentcron.login|restart .*agentcron-stop/);
  });

  test("--print and --dry-run change nothing, and no secret is recorded", async () => {
    const home = setUp();
    const env = { ANTHROPIC_API_KEY: "made-up-secret", CODEX_HOME: "/codex-home" };
    const { stdout } = await home.run(["install", "--print", "--platform", platform], { env });
    expect(stdout).toContain("/codex-home");
    expect(stdout).toContain(BIN);
    expect(stdout).not.toContain("made-up-secret");
    expect((await install(home, "--dry-run")).stdout).toContain(`Would write ~/${folder}/agentcron`);
    expect([home.list(folder), home.state().calls]).toEqual([[], []]);
    expect(home.list(".local/state/agentcron")).not.toContain("install.json");
  });

  test("an unwritable vault fails the install with its cause, but leaves the timer running", async () => {
    const home = setUp({ config: { vault: "~/file/vault" } });
    home.write("file", "");
    const { exitCode, stdout } = await install(home);
    expect(stdout).toMatch(
      /fail +service access .*file\/vault: part of that path is a file.*\n +Fix: Make that folder writable/,
    );
    expect(stdout).toMatch(/ok +timer/);
    expect(exitCode).toBe(1);
  });

  test("without the manager it writes nothing, and offers the daemon and a crontab line that works", async () => {
    const home = makeManagedHome({ faults: ["no manager"] });
    const config = home.write("50% it's/c.json", JSON.stringify({ jobs: NO_DEFAULT_JOBS }));
    const { exitCode, stderr } = await install(home, "--config", config);
    expect([exitCode, home.list(folder)]).toEqual([1, []]);
    expect(stderr).toContain("agentcron daemon");
    const [, line] = /\* \* \* \* \* (.*)/.exec(stderr);
    expect(line).not.toMatch(/[^\\]%/);
    await execa("/bin/sh", ["-c", line.replaceAll("\\%", "%")], { env: { HOME: home.dir }, extendEnv: false });
    expect((await home.run(["doctor", "--config", config])).stdout).toMatch(/ok +timer .*something else ticked/);
  });

  test("uninstall removes what install made and nothing else, even with a broken config", async () => {
    const home = setUp();
    home.write(`${folder}/mine`, "");
    await install(home);
    home.write(".config/agentcron/agentcron.config.json", "{");
    expect((await home.run(["uninstall", "--dry-run"])).stdout).toContain("Would remove");
    expect(home.list(folder).length).toBeGreaterThan(4);
    expect((await home.run(["uninstall"])).exitCode).toBe(0);
    expect(home.list(folder)).toEqual(["mine"]);
    expect(home.state()).toMatchObject({ active: [], enabled: [] });
    expect(await home.run(["uninstall"])).toMatchObject({ exitCode: 0, stdout: "Nothing is installed." });
  });
});

test("install fails if no tick ran, although one had run before", async () => {
  const home = setUp({ faults: ["silent tick"] });
  await home.run(["tick"]);
  const { exitCode, stdout } = await home.run(["install", "--platform", "systemd"]);
  expect(stdout).toMatch(/fail +timer .*none ran\.\n +Fix: See `journalctl/);
  expect(exitCode).toBe(1);
});

test("a service file that the user wrote is neither replaced nor removed", async () => {
  const home = setUp();
  const mine = home.write(".config/systemd/user/agentcron-tick.service", "mine");
  expect(await home.run(["install", "--platform", "systemd"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(mine),
  });
  await home.run(["uninstall"]);
  expect([home.read(mine), home.state().calls]).toEqual(["mine", []]);
});

test("launchd: an agent that was disabled is loaded all the same, and the login agent waits for the next login", async () => {
  const home = setUp();
  home.change({ disabled: ["agentcron.tick", "agentcron.login"] });
  await home.run(["install", "--platform", "launchd"]);
  expect(home.state()).toMatchObject({
    disabled: [],
    active: ["agentcron.probe", "agentcron.shutdown", "agentcron.tick"],
  });
  expect(parsePlist(home.read("Library/LaunchAgents/agentcron.login.plist")).RunAtLoad).toBe(true);
});

test("--skills installs them for the agents that are there, and an edited one survives install and uninstall", async () => {
  const home = setUp();
  home.write(".claude/skills/mine/SKILL.md", "mine");
  const install = () => home.run(["install", "--skills", "--platform", "systemd"]);
  await install();
  const skills = [...fs.readdirSync(`${ROOT}/skills`), "mine"].map((name) => `${name}/SKILL.md`);
  expect(home.list(".claude/skills").filter((name) => name.endsWith("SKILL.md"))).toEqual(skills);
  expect(fs.existsSync(home.at(".codex"))).toBe(false);

  const edited = home.write(".claude/skills/agentcron-save/SKILL.md", "my words");
  expect((await install()).stdout).toContain("agentcron-save/SKILL.md holds your own text");
  await home.run(["uninstall"]);
  expect(home.read(edited)).toBe("my words");
  expect(home.list(".claude/skills")).toEqual(["agentcron-save", "agentcron-save/SKILL.md", "mine", "mine/SKILL.md"]);
});

test("uninstall removes the skills from a folder that the agents share", async () => {
  const home = setUp();
  home.write(".claude/skills/mine/SKILL.md", "mine");
  fs.mkdirSync(home.at(".codex"));
  fs.symlinkSync(home.at(".claude/skills"), home.at(".codex/skills"));
  await home.run(["install", "--skills", "--platform", "systemd"]);
  expect((await home.run(["uninstall"])).exitCode).toBe(0);
  expect([home.list(".claude/skills"), home.state().active]).toEqual([["mine", "mine/SKILL.md"], []]);
});

test.each([
  ["vault", 'process.env.PLACE ?? "~/2ndBrain"'],
  ["exclude", "process.env.PLACE ? [process.env.PLACE] : []"],
])("install and doctor fail if %s rests on a variable that services lack", async (key, value) => {
  const home = makeManagedHome();
  const config = home.write("c.mjs", `export default { ${key}: ${value}, jobs: ${JSON.stringify(NO_DEFAULT_JOBS)} };`);
  for (const command of [["install", "--platform", "systemd", "--config", config], ["doctor"]]) {
    const { exitCode, stdout } = await home.run(command, { env: { PLACE: home.at("place") } });
    expect(stdout).toMatch(/fail +service access .*than this shell does.*\n +Fix: Write those values/);
    expect(exitCode).toBe(1);
  }
});

test("launchd: a vault that macOS keeps from services is told apart from one that is merely unwritable", async () => {
  const home = setUp({ config: { vault: "~/Documents/Notes" } });
  fs.mkdirSync(home.at("Documents/Notes"), { recursive: true });
  home.change({ faults: ["guarded Documents"] });
  fs.symlinkSync(process.execPath, home.at("bin/node"));
  const env = { PATH: [home.at("bin"), home.env.PATH].join(":") };
  const { exitCode, stdout } = await home.run(["install", "--platform", "launchd"], { env });
  expect(stdout).toMatch(/fail +service access .*\n +Fix: .*Full Disk Access.*again after each upgrade of Node/);
  expect(stdout).toContain(`Give ${process.execPath} Full Disk Access`);
  expect(exitCode).toBe(1);
});

test("without a service manager the skills are still installed, and uninstalled", async () => {
  const home = setUp({ faults: ["no manager"] });
  home.write(".claude/settings.json", "{}");
  const install = (...flags) => home.run(["install", "--skills", "--platform", "systemd", ...flags]);
  expect((await install("--dry-run")).stdout).toContain("Would write ~/.claude/skills/agentcron-recall/SKILL.md");
  expect(home.list(".claude")).toHaveLength(1);
  const { exitCode, stderr } = await install();
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("no timer was installed")]);
  expect(home.read(".claude/skills/agentcron-recall/SKILL.md")).toContain("agentcron search");
  expect((await home.run(["doctor"])).stdout).toContain("No timer is installed");
  expect((await home.run(["uninstall"])).exitCode).toBe(0);
  expect(home.list(".claude/skills")).toEqual([]);
});

test("says when the crontab line is too long for cron", async () => {
  const home = setUp({ faults: ["no manager"] });
  const folders = Array.from({ length: 40 }, (_, index) => `/mnt/c/Program Files/Tool ${index}`);
  const env = { PATH: [home.env.PATH, ...folders].join(":") };
  expect((await home.run(["install", "--platform", "systemd"], { env })).stderr).toContain("too long for cron");
});

test("opens the stored record of an installation by version 0.1", async () => {
  const home = setUp();
  fs.cpSync(`${FIXTURES}/stored/service/install-v1.json`, home.at(".local/state/agentcron/install.json"));
  const { stdout } = await home.run(["doctor"]);
  expect(stdout).toContain("The services start Node from /opt/homebrew/opt/node@20/bin/node, which has gone.");
});
