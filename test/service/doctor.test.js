import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { sendTestNotice } from "../../src/service/check-notify.ts";
import { NO_DEFAULT_JOBS } from "../support/runner.js";
import { makeManagedHome } from "./managed-home.js";

async function installed({ config, faults, platform = "systemd" } = {}) {
  const home = makeManagedHome({ faults });
  home.configure({ jobs: NO_DEFAULT_JOBS, ...config });
  await home.run(["install", "--platform", platform]);
  return home;
}

/** What is not ok, each as "status name: message fix". */
async function complaints(home, ...flags) {
  const { stdout, exitCode } = await home.run(["doctor", "--json", ...flags]);
  const found = JSON.parse(stdout).filter(({ status }) => status !== "ok");
  expect(exitCode).toBe(found.some(({ status }) => status === "fail") ? 1 : 0);
  return found.map(({ status, name, message, fix }) => `${status} ${name}: ${message} ${fix}`);
}

const only = (pattern) => [expect.stringMatching(pattern)];

function editJson(home, name, edit) {
  const file = home.list(".").find((found) => found.endsWith(name));
  const stored = JSON.parse(home.read(file));
  edit(stored);
  home.write(file, JSON.stringify(stored));
}

test.each(["systemd", "launchd"])("a sound installation into %s draws no complaint", async (platform) => {
  expect(await complaints(await installed({ platform }))).toEqual([]);
});

test.each([
  ["systemd", ".config/systemd/user/agentcron-tick.service"],
  ["launchd", "Library/LaunchAgents/agentcron.tick.plist"],
])("the %s files of release 0.1.0, until they are installed again", async (platform, file) => {
  const home = await installed({ platform });
  home.write(file, home.read(file).replace("--stay", "--detach"));
  expect(await complaints(home)).toEqual(only(/^warn service files: An earlier agentcron.*`agentcron install` again/));
  await home.run(["install"]);
  expect(await complaints(home)).toEqual([]);
});

test.each([
  [[], /^fail timer: No timer is installed.* Run `agentcron install`/],
  [["no manager"], /^fail timer: No timer is installed.*`agentcron daemon`/],
])("no timer, on a machine with %j", async (faults, expected) => {
  const home = makeManagedHome({ faults });
  home.configure({ jobs: NO_DEFAULT_JOBS });
  expect(await complaints(home)).toEqual(only(expected));
});

test("a job of the user's that has the name of a default one", async () => {
  const home = await installed({
    config: { jobs: { ...NO_DEFAULT_JOBS, snapshot: { type: "command", run: "true" } } },
  });
  expect(await complaints(home)).toEqual(only(/^warn job snapshot: .* does not run\. Rename your job/));
});

test("a timer and a hook that were stopped", async () => {
  const home = await installed();
  home.change({ active: [] });
  expect(await complaints(home)).toEqual([
    expect.stringMatching(/^fail timer: .*stopped or disabled in systemd.*`agentcron install`/),
    expect.stringMatching(/^fail shutdown hook: agentcron-shutdown.service is not running.*`agentcron install`/),
  ]);
});

test("a timer that would not come back after a reboot", async () => {
  const home = await installed();
  home.change({ enabled: home.state().enabled.filter((unit) => !unit.endsWith(".timer")) });
  expect(await complaints(home)).toEqual(only(/^fail timer: .*disabled.*`agentcron install`/));
});

test.each(["shutdown", "stop", "login"])("a %s service that would not come back after a reboot", async (name) => {
  const home = await installed();
  home.change({ enabled: home.state().enabled.filter((unit) => !unit.includes(name)) });
  expect(await complaints(home)).toEqual(only(new RegExp(`^fail .*${name}.service is disabled.*agentcron install`)));
});

test("an installed config that was moved", async () => {
  const home = await installed();
  fs.renameSync(home.at(".config/agentcron/agentcron.config.json"), home.at("moved.json"));
  expect(await complaints(home)).toEqual(only(/^fail config: .*`agentcron install --config FILE`/s));
  await home.run(["install", "--platform", "systemd", "--config", home.at("moved.json")]);
  expect(await complaints(home)).toEqual([]);
});

test("a timer gone quiet", async () => {
  const home = await installed();
  editJson(home, "heartbeat.json", (beat) => Object.assign(beat, { tickMs: Date.now() - 3 * 86_400_000 }));
  expect(await complaints(home)).toEqual(
    only(/^fail timer: The timer has gone quiet: its last tick was 3d ago.*journalctl/),
  );
});

test("a timer that runs another config", async () => {
  const home = await installed();
  const other = home.write("other.json", JSON.stringify({ jobs: NO_DEFAULT_JOBS }));
  expect(await complaints(home, "--config", other)).toEqual(
    only(/^warn timer: The timer runs .*agentcron.config.json, not this/),
  );
});

test("a Node path that has gone", async () => {
  const home = await installed();
  editJson(home, "install.json", ({ service }) => Object.assign(service, { node: home.at("Cellar/node") }));
  expect(await complaints(home)).toEqual(
    only(/^fail node: .*Cellar\/node, which has gone. Run `agentcron install` again/),
  );
});

test("a vault that has become unwritable", async () => {
  const home = await installed({ config: { vault: "~/vault" } });
  home.write("vault", "a file");
  expect(await complaints(home)).toEqual(only(/^fail service access: .*vault is a file.* Make that folder writable/));
});

test("an unwritable vault, with nothing installed", async () => {
  const home = makeManagedHome();
  home.configure({ vault: home.write("vault", "a file") });
  expect(await complaints(home)).toContainEqual(expect.stringMatching(/^fail vault.*\/vault/));
});

test("a broken config, beside which the rest is still checked", async () => {
  const home = await installed({ faults: ["no linger"] });
  home.configure({ vualt: "~/notes" });
  expect(await complaints(home)).toEqual([
    expect.stringMatching(/^fail config: .*agentcron.config.json.*vualt.*vault.* Correct that file/s),
    expect.stringMatching(/^warn linger: .*`loginctl enable-linger`/),
  ]);
});

test("no polkit", async () => {
  const home = await installed({ faults: ["no polkit"] });
  expect(await complaints(home)).toEqual(only(/^fail shutdown hook: .*without polkit.*Access denied.* Install polkit/));
});

test("a failing job, until it succeeds", async () => {
  const backup = { type: "command", run: "test -e ~/disk || { echo no disk >&2; exit 9; }" };
  const home = await installed({ config: { jobs: { ...NO_DEFAULT_JOBS, backup } } });
  await home.run(["run", "backup"]);
  await home.run(["run", "backup"]);
  expect(await complaints(home)).toEqual(
    only(/^fail job backup: Its last 2 runs failed.*no disk.*`agentcron logs backup`/s),
  );
  fs.mkdirSync(home.at("disk"));
  await home.run(["run", "backup"]);
  expect(await complaints(home)).toEqual([]);
});

test("install and --notify send a test notice, and nothing else does", async () => {
  const notify = { desktop: false, command: ["sh", "-c", "[ ! -e ~/offline ] && cat >> ~/notices"] };
  const home = await installed({ config: { notify } });
  expect([await complaints(home), await complaints(home, "--notify")]).toEqual([[], []]);
  expect(home.read("notices").match(/"event":"test"/g)).toHaveLength(2);
  home.write("offline", "");
  expect(await complaints(home, "--notify")).toEqual(only(/^fail notify: Could not notify through sh.*notify.command/));
  expect(await home.run(["install"])).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/warn +notify/) });
});

test("the test notice says what to do on a Mac, where osascript fails without a word", async () => {
  const settings = { home: "/", redact: [], notify: { command: [process.execPath, "-e", ""] } };
  vi.stubEnv("PATH", makeManagedHome().at("bin"));
  expect(await sendTestNotice(settings, "darwin")).toMatchObject({
    status: "ok",
    message: expect.stringMatching(/If none appeared.*allow Script Editor/),
  });
  expect(await sendTestNotice({ ...settings, notify: {} })).toMatchObject({ status: "fail" });
});
