import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, vi } from "vitest";
import { checkChannels } from "../../../jobs/attention/doctor.ts";
import { recall, recallShownOn } from "../../../jobs/attention/memory.ts";
import { runAttention } from "../../../jobs/attention/run.ts";
import { redactorOf } from "../../../src/redact/redactor.ts";
import { FIXTURES, makeHome, until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { at, NO_DEFAULT_JOBS, runnerHome, untilGone } from "../../support/runner.js";
import { startStay } from "../../support/staying.js";
import { writeRows, writeTranscript } from "../../support/tmux/sessions.js";
import { makeTmuxHome, sessionId } from "../../support/tmux.js";

const MINUTE = 60_000;
const SECRET = ["ghp", "a1B2".repeat(9)].join("_");
const PASSWORD = "plum7Harbour9";
const ID = sessionId(1);

const prompt = (text = "Rotate the keys") => ({ type: "user", message: { role: "user", content: text } });
const say = (block, stop_reason) => ({
  type: "assistant",
  message: { role: "assistant", content: [block], stop_reason },
});
const call = (name, input) => say({ type: "tool_use", id: `call-${name}`, name, input }, "tool_use");
const result = (name) => prompt([{ type: "tool_result", tool_use_id: `call-${name}`, content: "ok" }]);
const done = () => say({ type: "text", text: "Done." }, "end_turn");

/** A Claude session in ~/api that the process `pid` holds. Times are in minutes before it was made. */
function makeSession(home, { pid = process.pid, ...settings } = {}) {
  vi.stubEnv("TMUX_TMPDIR", home.dir);
  vi.stubEnv("TMUX", undefined);
  const [dir, cwd, nowMs, rows] = [home.at(".claude"), home.at("api"), Date.now(), []];
  const context = {
    settings: { sources: [{ agent: "claude", dir }], llmDir: home.at(".llm"), exclude: [], redact: [], ...settings },
    redact: redactorOf({ redact: [] }),
    log: { warn: expect.unreachable },
  };
  return {
    write(minutesAgo, ...more) {
      const timestamp = new Date(nowMs - minutesAgo * MINUTE);
      for (const row of more) {
        const chain = { uuid: `u${rows.length}`, parentUuid: rows.at(-1)?.uuid ?? null };
        rows.push({ ...chain, timestamp, cwd, entrypoint: "cli", ...row });
      }
      writeTranscript(dir, { id: ID, cwd, rows });
    },
    report(status, minutesAgo, fields) {
      const statusUpdatedAt = nowMs - minutesAgo * MINUTE;
      const file = `${dir}/sessions/${pid}.json`;
      writeRows(file, [{ sessionId: ID, cwd, status, statusUpdatedAt, ...fields }]);
      // A tick with a shifted clock would otherwise find the file older than its process, and so stale.
      fs.utimesSync(file, new Date(), new Date(nowMs + 60 * MINUTE));
    },
    /** Runs the job, and gives what it sent. */
    async look({ dryRun, ...thresholds } = {}) {
      const notices = [];
      const notify = async (_, message) => notices.push(message);
      const options = { waitingFor: MINUTE, finishedAfter: 5 * MINUTE, ...thresholds };
      const { state } = await runAttention({ ...context, notify, dryRun }, options);
      if (!dryRun) context.previous = { state: JSON.parse(JSON.stringify(state)) };
      return notices;
    },
  };
}

const about = (words) => [expect.stringMatching(new RegExp(`^api .*"Rotate the keys": Claude ${words}$`))];

describe("a wait", () => {
  it("gives one notice once it is long enough, and the next wait gives another", async () => {
    const session = makeSession(makeHome());
    session.write(4, prompt(), call("Bash", { command: "npm publish" }));
    session.report("waiting", 3);
    expect(await session.look({ waitingFor: 4 * MINUTE })).toEqual([]);
    expect(await session.look({ dryRun: true })).toEqual([]);
    expect(await session.look()).toEqual(about("has waited 3m to run `npm publish`"));
    expect(await session.look()).toEqual([]);
    session.write(2, result("Bash"), call("Edit", { file_path: "/app/a.ts" }));
    session.report("waiting", 2);
    expect(await session.look()).toEqual(about("has waited 2m to edit /app/a.ts"));
  });

  const question = call("AskUserQuestion", { questions: [{ question: "Which\nkey?", options: [{ label: "Old" }] }] });
  const plan = call("ExitPlanMode", { plan: "# Plan" });
  const long = `${"x ".repeat(70)}${SECRET} ${"y".repeat(99)}`;
  it.each([
    ["for an answer: Which key\\?", [question]],
    ["for approval of its plan", [plan]],
    ["to run `ls`", [plan, result("ExitPlanMode"), call("Bash", { command: "ls" })]],
    ["to run `(x ){70}\\[redacted\\]…`", [call("Bash", { command: long })]],
    ["to use WebFetch: https://example.com", [call("WebFetch", { url: "https://example.com" })]],
    ["for you", [call("Agent", { description: "Count", prompt: "Count" })]],
  ])("is described as waiting %s", async (words, rows) => {
    const session = makeSession(makeHome());
    session.write(3, prompt(), ...rows);
    session.report("waiting", 2);
    expect(await session.look()).toEqual(about(`has waited 2m ${words}`));
  });

  it.each([
    ["a menu that the user opened", { waitingFor: "dialog open" }, {}],
    ["a headless run", { entrypoint: "sdk-cli" }, {}],
    ["a session that once worked in an excluded directory", {}, { cwd: "/clients/acme" }],
  ])("is not announced for %s", async (_, fields, row) => {
    const session = makeSession(makeHome(), { exclude: ["/clients/*"] });
    session.write(3, prompt(), { ...call("Bash", { command: "ls" }), ...row });
    session.report("waiting", 2, fields);
    expect(await session.look()).toEqual([]);
  });
});

describe("a turn that has ended", () => {
  it("gives one notice if it was long, also if a background task then adds to it", async () => {
    const session = makeSession(makeHome());
    session.write(30, prompt(), call("Bash", { command: "make" }));
    session.report("busy", 30);
    expect(await session.look()).toEqual([]);
    session.write(14, result("Bash"), done());
    session.report("idle", 14);
    expect(await session.look({ finishedAfter: false })).toEqual([]);
    expect(await session.look()).toEqual(about("finished after 16m"));
    session.write(8, done());
    expect(await session.look()).toEqual([]);
    session.write(7, prompt("Again"));
    session.write(1, done());
    expect(await session.look()).toEqual(about("finished after 6m"));
  });

  it("says once that an error ended it, however short it was", async () => {
    const session = makeSession(makeHome());
    session.write(1, prompt());
    session.write(1, { ...say({ type: "text", text: "API Error: 529" }), isApiErrorMessage: true });
    session.report("idle", 1);
    const notice = about("stopped with an error, and will not go on by itself: API Error: 529");
    expect(await session.look({ finishedAfter: false })).toEqual(notice);
    expect(await session.look()).toEqual([]);
  });

  it("tells of a limit for as long as it lasts", async () => {
    const session = makeSession(makeHome());
    const limit = { isApiErrorMessage: true, quotaLimits: { resetsAt: Math.round(Date.now() / 1000) + 3600 } };
    session.write(60, prompt(), { ...say({ type: "text", text: "You've hit your 5-hour limit" }), ...limit });
    session.report("waiting", 60, { waitingFor: "dialog open" });
    const notice = about(
      "is stopped by a usage limit until \\d\\d:\\d\\d, and will not go on by itself. To go on now: agentcron resume \\w{8} --in AGENT",
    );
    expect(await session.look()).toEqual(notice);
    expect(await session.look()).toEqual([]);
  });

  it.each([
    ["long", 20, "19m"],
    ["short", 7, "6m"],
  ])("tells once, when the background command of a %s turn has ended", async (_, began, took) => {
    const session = makeSession(makeHome());
    session.write(began, prompt());
    session.write(3, done());
    session.report("shell", 3);
    expect([await session.look(), await session.look()]).toEqual([[], []]);
    session.report("idle", 1);
    session.write(1, done());
    expect(await session.look()).toEqual(about(`finished after ${took}`));
    expect(await session.look()).toEqual([]);
  });

  it("waits only ten minutes for a server, and not at all in later turns", async () => {
    const session = makeSession(makeHome());
    session.write(30, prompt());
    session.write(11, done());
    session.report("shell", 11);
    expect(await session.look()).toEqual(about("finished after 19m, but a background command still runs"));
    expect(await session.look()).toEqual([]);
    session.write(8, prompt("Again"));
    session.write(1, done());
    expect(await session.look()).toEqual(about("finished after 7m, but a background command still runs"));
  });

  it.each([
    ["waiting", call("Bash", { command: `echo ${PASSWORD}` })],
    ["idle", { ...say({ type: "text", text: `API Error: 500 near ${PASSWORD}` }), isApiErrorMessage: true }],
  ])("hides the repeat of a secret when it is %s", async (status, row) => {
    const session = makeSession(makeHome());
    session.write(4, prompt(), done(), prompt(`DB_PASSWORD=${PASSWORD}`), done(), prompt("Go on"), row);
    session.report(status, 3);
    expect(await session.look()).toEqual([expect.stringMatching(/(echo|near) \[redacted]/)]);
  });

  it.each([
    ["was short", 5, 1, done()],
    ["ended long ago", 60, 20, done()],
    ["was interrupted", 9, 1, prompt("[Request interrupted by user]")],
  ])("gives none if it %s", async (_, began, ended, row) => {
    const session = makeSession(makeHome());
    session.write(began, prompt());
    session.write(ended, row);
    session.report("idle", ended);
    expect(await session.look()).toEqual([]);
  });

  it("gives none if it was long only by waiting for the user", async () => {
    const session = makeSession(makeHome());
    session.write(10, prompt(), call("Bash", { command: "ls" }));
    session.report("waiting", 10);
    expect(await session.look()).toHaveLength(1);
    session.write(0, result("Bash"), done());
    session.report("idle", 0);
    expect(await session.look()).toEqual([]);
  });
});

describeNeeding(["linux", "tmux", "bash"], "the pane that the user is looking at", () => {
  it("gives no notice until they move to another, or leave the keyboard", async () => {
    const home = makeTmuxHome();
    const pane = await (await home.window("api")).startAgent("claude", 1);
    await home.window();
    await (await home.server("terminal").window()).run("TMUX= tmux attach");
    await until(() => home.tmux("list-clients"));
    const [pidFile] = fs.readdirSync(home.at(".claude/sessions"));
    const { pid, procStart } = JSON.parse(home.read(`.claude/sessions/${pidFile}`));
    const session = makeSession(home, { pid });
    session.write(3, prompt(), call("Bash", { command: "ls" }));
    session.report("waiting", 3, { procStart });
    expect(await session.look()).toEqual([]);
    await home.tmux("select-window", "-t", "main:1");
    expect(await session.look()).toEqual(['api (main:0.0) "Rotate the keys": Claude has waited 3m to run `ls`']);

    await home.tmux("select-window", "-t", pane.id);
    session.report("waiting", 2, { procStart });
    expect(await session.look()).toEqual([]);
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 6 * MINUTE);
    expect(await session.look()).toEqual(about("has waited 8m to run `ls`"));
  });
});

describeNeeding(["linux", "tmux", "bash"], "under a staying tick", () => {
  /** The job has had its first run, which is always a real one. */
  async function setUp(server = (home) => home) {
    const home = makeTmuxHome();
    const notify = { desktop: false, command: ["sh", "-c", "cat >> ~/notified"] };
    home.configure({ notify, jobs: { ...NO_DEFAULT_JOBS, attention: { type: "attention" } } });
    const tmux = server(home);
    await tmux.window();
    await (await tmux.window("api")).startAgent("claude", 1);
    const [pidFile] = fs.readdirSync(home.at(".claude/sessions"));
    const { pid, procStart } = JSON.parse(home.read(`.claude/sessions/${pidFile}`));
    const session = makeSession(home, { pid });
    const report = (status, minutesAgo) => session.report(status, minutesAgo, { procStart });
    session.write(1, prompt());
    report("busy", 1);
    await home.run(["run", "attention"]);
    const startMs = Date.now();
    const stay = await startStay(home, startMs);
    return {
      home,
      pid,
      write: session.write,
      report,
      tickAt: (minute) => stay.moveTo(startMs + minute * MINUTE),
      shown: () => tmux.tmux("show-options", "-gqv", "@agentcron"),
    };
  }

  it("keeps @agentcron at what `sessions --count` prints", async () => {
    const { home, write, report, tickAt, shown } = await setUp();
    const both = async () => [await shown(), (await home.run(["sessions", "--count"])).stdout];
    expect(await both()).toEqual(["1 working", "1 working"]);
    report("waiting", -1);
    await tickAt(1);
    expect(await both()).toEqual(["1 waiting", "1 waiting"]);
    write(0, done());
    report("idle", 1);
    await home.run(["run", "attention", "--dry-run"]);
    expect(await shown()).toBe("1 waiting");
    await tickAt(2);
    expect(await both()).toEqual(["", ""]);
  });

  it("clears @agentcron on another server when its last agent has gone", async () => {
    const { pid, tickAt, shown } = await setUp((home) => home.server("other"));
    expect(await shown()).toBe("1 working");
    process.kill(pid, "SIGKILL");
    await untilGone(pid);
    await tickAt(1);
    expect(await shown()).toBe("");
  });

  it("sees a transcript grow between two listings, and tells of it once", async () => {
    const { home, write, report, tickAt } = await setUp();
    for (const minute of [5, 6]) await tickAt(minute);
    write(-6, done());
    report("idle", -6);
    await tickAt(7);
    await until(async () => (await home.run(["history"])).stdout.includes("finished after 7m"));
    await tickAt(8);
    expect(home.read("notified").trim().split("\n")).toHaveLength(1);
  });
});

describe("the job", () => {
  it("runs from a YAML config, and keeps one line of history for any number of quiet minutes", async () => {
    const home = runnerHome();
    const off = Object.keys(NO_DEFAULT_JOBS).map((name) => `${name}: false`);
    home.write(
      "agentcron.config.yaml",
      `notify: { desktop: false, command: [sh, -c, cat >>notified] }
jobs: { ${off.join(", ")}, mind: { type: attention, finishedAfter: false } }`,
    );
    const session = makeSession(home);
    session.write(3, prompt(), call("Bash", { command: "ls" }));
    session.report("waiting", 2);
    for (const minute of [0, 1, 2, 3]) await home.run(["tick"], at(Date.now() + minute * MINUTE));
    expect(home.lines("notified").map(JSON.parse)).toEqual([
      { job: "mind", event: "attention", message: about("has waited 2m to run `ls`")[0] },
    ]);
    expect((await home.json(["history"])).map(({ status }) => status).sort()).toEqual(["ok", "unchanged"]);
  });

  it("fails while its channel does, in one line of history, and then sends each notice once", async () => {
    const home = runnerHome();
    const notify = { desktop: false, command: ["sh", "-c", "test -e online && cat >>notified"] };
    home.setJobs({ mind: { type: "attention" } }, { notify });
    const session = makeSession(home);
    session.write(3, prompt(), call("Bash", { command: "ls" }));
    session.report("waiting", 2);
    const tick = (minute) => home.run(["tick"], at(Date.now() + minute * MINUTE));
    for (const minute of [0, 1]) await tick(minute);
    const summary = expect.stringMatching(/^1 notice reached nobody/);
    expect(await home.json(["history"])).toMatchObject([{ status: "failed", summary }]);
    home.write("online", "");
    for (const minute of [2, 3]) await tick(minute);
    expect(home.lines("notified").map(JSON.parse)).toMatchObject([{ event: "attention" }]);
  });

  it.each([
    [{ finishedAfter: true }, 'jobs.mind.finishedAfter: Expected a duration such as "5m", or false'],
    [{ finishedAfter: "5" }, "jobs.mind.finishedAfter: "],
    [{ waitingfor: "1m" }, "waitingFor"],
  ])("refuses the options %j", async (options, message) => {
    const home = runnerHome();
    home.setJobs({ mind: { type: "attention", ...options } });
    expect(await home.run(["run", "mind"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });

  it("has doctor warn if no notice can arrive", () => {
    expect(checkChannels({ notify: { desktop: false } })).toMatchObject([{ status: "warn" }]);
    expect(checkChannels({ notify: { desktop: false, command: ["true"] } })).toEqual([]);
  });

  it("reads its stored state, and forgets a session a day after it was last live", () => {
    const state = JSON.parse(fs.readFileSync(path.join(FIXTURES, "stored/attention/state-v1.json"), "utf8"));
    const { seenMs } = state.sessions[ID];
    expect(Object.fromEntries(recall(state, seenMs))).toEqual(state.sessions);
    expect(recall(state, seenMs + 25 * 60 * MINUTE).size).toBe(0);
    const later = JSON.parse(fs.readFileSync(path.join(FIXTURES, "stored/attention/state-v1-shown-on.json"), "utf8"));
    expect([recallShownOn(state), recallShownOn(later)]).toEqual([[], ["/tmp/tmux-1000/default"]]);
  });
});
