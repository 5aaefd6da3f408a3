// One user's story on one machine, told in order: each test goes on from where the last one left the guest.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { quoteWord } from "../../src/base/quote.ts";
import { describeNeeding } from "../support/needs.js";
import { createGuest } from "./guest.js";
import { packPayload } from "./payload.js";

const SESSIONS = [
  "de134590-82d1-4d74-b11d-0e94cfac7539",
  "cf75eb4b-c658-4e7f-af7b-44d337ba09e0",
  "da367c84-1f5e-4b1f-b670-72ec7bdfee71",
];
const IN_PLAIN_TERMINAL = "47ceada4-287a-4e38-90a1-cf943e7646b2";
const TRANSCRIPTS = "/home/dev/.claude/projects/-home-dev-proj-app";
const AWKWARD_CONFIG = quoteWord(`/home/dev/a b %h $X & "it's"/agentcron.config.ts`);
const TICK_PID = "systemctl --user show --value -p MainPID agentcron-tick.service";
const LAST_TICK = "stat -c %Y ~/.llm/agentcron/runner/*/heartbeat.json | sort | tail -1";
const SNAPSHOT = "/home/dev/.llm/resume-after-reboot-state.json";

describeNeeding(["root", "qemu-system-x86_64", "mmdebstrap", "mke2fs"], "in a guest with a real systemd", () => {
  let folder;
  let guest;

  beforeAll(async () => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-guest-"));
    guest = await createGuest(folder, await packPayload(folder));
  });

  afterEach(async ({ task }) => {
    if (task.result.state !== "fail") return;
    const journal = guest.asRoot(`
      journalctl --no-pager -n 80 _UID=1000
      for report in history logs; do runuser -u dev /home/dev/.local/bin/agentcron $report; done`);
    console.error(await journal.catch(String));
  });

  afterAll(async () => {
    await guest?.destroy();
    fs.rmSync(folder, { recursive: true, force: true });
  });

  const history = async (job) =>
    JSON.parse(await guest.asUser(`agentcron history ${job} --json --config ${AWKWARD_CONFIG}`));
  const doctor = async () => JSON.parse(await guest.asUser("agentcron doctor --json || true"));
  // By process, since a shutdown may kill an agent before it has erased its pid file.
  const liveAgents = (count) =>
    guest.waitUntil(
      `[ $(pgrep -x claude | xargs -I @ find /home/dev/.claude/sessions -name @.json | wc -l) = ${count} ]`,
    );
  const startAgent = (pane, session) =>
    guest.asUser(`tmux ${pane} -c ~/proj/app \\; send-keys 'SESSION=${session} claude' Enter`);
  const nextTick = () =>
    guest.asUser(`seen=$(${LAST_TICK}); for _ in $(seq 35); do [ $(${LAST_TICK}) -gt $seen ] && break; sleep 2; done
      [ $(${LAST_TICK}) -gt $seen ]`);
  /** Does something that should end the staying tick, and gives the seconds until another has taken its place. */
  const secondsToReplace = async (action) => {
    const output = await guest.asUser(`old=$(${TICK_PID}); ${action}; start=$SECONDS
      for _ in $(seq 60); do new=$(${TICK_PID}); [ $new != 0 ] && [ $new != $old ] && break; sleep 2; done
      echo $((SECONDS - start))`);
    return Number(output.split("\n").at(-1));
  };
  const resumed = async () => (await guest.asRoot("cat /home/dev/resumed; rm /home/dev/resumed")).split("\n").sort();

  test("a new user installs the package, and init, install and status take under two minutes", async () => {
    await guest.boot("2030-01-07T09:05:00");
    await guest.logIn();
    await guest.asUser(`
      cp /payload/npmrc ~/.npmrc; cp -r /payload/npm-cache ~/.npm
      npm install --global /payload/agentcron.tgz
      mkdir -p ~/proj/app ~/.claude/sessions ${TRANSCRIPTS}`);

    const output = await guest.asUser("agentcron init; agentcron install; agentcron status; echo $SECONDS");
    expect(output).toMatch(/ok +timer +systemd ran a tick/);
    expect(output).toContain("A service can write to /home/dev/2ndBrain.");
    expect(output).toMatch(/ok +shutdown hook/);
    // In the guest's seconds, which count instructions and so do not depend on the host's load.
    expect(Number(output.split("\n").at(-1))).toBeLessThan(120);
  });

  test("installing again, with a config at an awkward path, runs neither the login nor the shutdown jobs", async () => {
    await guest.asUser(`
      install -D /payload/agentcron.config.ts ${AWKWARD_CONFIG}
      loginctl enable-linger
      agentcron install --config ${AWKWARD_CONFIG}`);
    expect((await history("")).filter(({ trigger }) => trigger !== "schedule")).toEqual([]);
  });

  test("the timer saves a session with nobody logged in, while the listener holds its lock in under 60 MB", async () => {
    await guest.logOut();
    await guest.waitUntil("! loginctl list-sessions | grep ttyS2");
    await guest.asRoot(
      `install -o dev ${SESSIONS.map((id) => `/payload/transcripts/${id}.jsonl`).join(" ")} ${TRANSCRIPTS}`,
    );
    await guest.waitUntil(`grep -rq 'session_id: .*${SESSIONS[0]}' /home/dev/2ndBrain/Claude-sessions`);

    expect(await guest.asRoot("systemd-inhibit --list")).toMatch(/agentcron +1000 +dev .*shutdown .*delay/);
    const kilobytes = Number(await guest.asRoot("ps -o rss= $(pgrep -f '^[^ ]*node .*watch-shutdown')"));
    console.log(`The listener holds ${Math.round(kilobytes / 1024)} MB.`);
    expect(kilobytes / 1024).toBeLessThan(60);
  });

  test("agents started from a login shell after the last periodic snapshot are resumed after systemctl reboot", async () => {
    await guest.logIn();
    await startAgent("new-session -d", SESSIONS[0]);
    await startAgent("split-window", SESSIONS[1]);
    await liveAgents(2);
    await guest.asRoot(`test ! -e ${SNAPSHOT}; grep -q 'session-.*scope' /proc/$(pgrep 'tmux: server')/cgroup`);
    await guest.goDown("systemctl reboot");

    await guest.boot("2030-01-07T13:05:00");
    await liveAgents(2);
    expect(await resumed()).toEqual(SESSIONS.slice(0, 2).sort());
    await guest.logIn();
    const hookRun = (await history("snapshot")).find(({ trigger }) => trigger === "shutdown");
    expect(hookRun).toMatchObject({ status: "ok", summary: expect.stringContaining("2 agents") });
  });

  test("four slots missed while the guest was off give one run", async () => {
    await guest.waitUntil("test -e /home/dev/hourly");
    // The job takes ten seconds, so a second run would have ended by then.
    await nextTick();
    await guest.asUser("sleep 15");
    expect(await guest.asUser("cat ~/hourly")).toBe("13");
    expect(await history("hourly")).toMatchObject([{ trigger: "schedule", status: "ok" }]);
    expect(await history("restore")).toMatchObject([{ trigger: "login", status: "ok" }]);
  });

  test("an agent on a plain terminal is cut off by a reboot, and restore --go brings it back once", async () => {
    await guest.asUser(`install /payload/transcripts/${IN_PLAIN_TERMINAL}.jsonl ${TRANSCRIPTS}; cd ~/proj/app
      sleep infinity | SESSION=${IN_PLAIN_TERMINAL} script -qc claude /dev/null >/dev/null 2>&1 &`);
    await liveAgents(3);
    await guest.asUser(`agentcron run snapshot --config ${AWKWARD_CONFIG}`);
    // For the next test, which shares this reboot.
    await startAgent("new-window", SESSIONS[2]);
    await liveAgents(4);
    // The login job would restore it before it could be listed.
    await guest.asRoot("loginctl disable-linger dev");
    await guest.goDown("systemctl start --no-block reboot.target");
    await guest.boot("2030-01-07T13:30:00");

    // In a tmux server apart, which leaves the default one for the login job to start.
    const agentcron = (args) =>
      guest.asRoot(`runuser -u dev -- env TMUX_TMPDIR=/home/dev /home/dev/.local/bin/agentcron ${args}`);
    expect(await agentcron("status")).toMatch(/1 agent outside tmux, .*cut off/);
    expect((await agentcron("sessions")).match(/^.*cut off.*$/gm)).toEqual([
      expect.stringContaining(IN_PLAIN_TERMINAL.slice(-8)),
    ]);
    const restored = await agentcron("restore /home/dev/.llm/agentcron/snapshots/outside.json --go");
    expect(restored).toMatch(/restored:0\.0.*Started 1 agent/s);
    await liveAgents(1);
    expect(await resumed()).toEqual([IN_PLAIN_TERMINAL]);
    expect(await agentcron("sessions")).not.toContain("cut off");
  });

  test("the stop unit caught that shutdown, which bypassed logind", async () => {
    await guest.asRoot("loginctl enable-linger dev");
    await liveAgents(4);
    expect(await resumed()).toEqual([...SESSIONS].sort());
  });

  test("doctor finds nothing wrong, and then that polkit has gone", async () => {
    await guest.logIn();
    await guest.asUser(`until [ "$(${TICK_PID})" -gt 0 ]; do sleep 2; done; sleep 10`);
    expect((await doctor()).filter(({ status }) => status === "fail")).toEqual([]);
    await guest.asRoot(
      "systemctl stop polkit; rm /usr/share/dbus-1/system-services/*PolicyKit1*; systemctl reload dbus",
    );
    expect((await doctor()).filter(({ status }) => status === "fail")).toMatchObject([
      { name: "shutdown hook", fix: expect.stringContaining("Install polkit") },
    ]);
  });

  test("the timer leaves a staying tick alone, and replaces a killed one within a minute", async () => {
    const pid = await guest.asUser(TICK_PID);
    await nextTick();
    expect(await guest.asUser("pgrep -f '[t]ick --stay'")).toBe(pid);
    expect(await secondsToReplace("kill -KILL $old")).toBeLessThan(65);
  });

  test("a changed config and an upgraded package each bring a new tick", async () => {
    const job = 'added: command({ schedule: "* * * * *", run: "touch ~/added" }),';
    expect(await secondsToReplace(`sleep 10; sed -i '/restore:/i ${job}' ${AWKWARD_CONFIG}`)).toBeLessThan(75);
    await guest.waitUntil("test -e /home/dev/added");
    expect(await secondsToReplace("npm install --global /payload/agentcron.tgz; rm -f ~/added")).toBeLessThan(75);
    await guest.waitUntil("test -e /home/dev/added");
  });

  test("uninstall leaves no unit behind, runs no job, and leaves the agents running", async () => {
    const hookRuns = async () => (await history("snapshot")).filter(({ trigger }) => trigger === "shutdown").length;
    const before = await hookRuns();
    await guest.asUser("agentcron uninstall");
    expect(
      await guest.asUser("find ~/.config/systemd ~/.local/share -name '*agentcron*' -o -name 'tmux-spawn*' || true"),
    ).not.toMatch(/agentcron|tmux/);
    // A run that was under way keeps its unit listed until it ends.
    await guest.waitUntil("! pgrep -f '[b]in/agentcron|[a]gentcron.js'");
    const units = await guest.asUser("systemctl --user list-units --all --plain --no-legend 'agentcron*'");
    // That scope is the user's restored tmux server, and goes when the server does.
    expect(units.match(/^\S+/gm)).toEqual(["agentcron-tmux.scope"]);
    expect(await guest.asRoot("systemd-inhibit --list")).not.toContain("agentcron");
    expect(await hookRuns()).toBe(before);
    await liveAgents(4);
  });
});
