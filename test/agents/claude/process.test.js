import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { AGENTS, finalSessionId } from "../../../src/agents/registry.ts";
import { surveyAgents } from "../../../src/live/survey.ts";
import { makeHome } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { makeTable } from "../../support/tmux/process-table.js";
import { sessionId, writeRows, writeTranscript } from "../../support/tmux/sessions.js";

const CWD = "/work space/app_1";

function setUp() {
  const home = makeHome();
  const dir = home.at(".claude");
  const details = { cwd: CWD, environment: { HOME: home.dir } };
  return {
    dir,
    details,
    transcript: (number, options) => writeTranscript(dir, { id: sessionId(number), cwd: CWD, ...options }),
    pidFile: (pid, number, fields, ageMs) =>
      writeRows(`${dir}/sessions/${pid}.json`, [{ sessionId: sessionId(number), procStart: "777", ...fields }], ageMs),
    /** What each pid holds, as `<session number> <match>`. */
    async held(...entries) {
      const table = makeTable(entries.map((entry) => ({ argv: ["claude"], details, ...entry })));
      const panes = entries.filter(({ title }) => title).map(({ pid, title }) => ({ id: `%${pid}`, pid, title }));
      const { holdings } = await surveyAgents([{ agent: "claude", dir }], table, panes);
      const describeHolding = ({ sessionId: id, match, activity, empty }) =>
        [Number.parseInt(id, 10), match, activity, empty && "empty"].filter(Boolean).join(" ");
      return Object.fromEntries(
        holdings
          .filter(({ background }) => !background)
          .map((holding) => [holding.client.process.pid, describeHolding(holding)]),
      );
    },
  };
}

const beganWithClear = (agoMs, ...later) => [
  {
    type: "user",
    cwd: CWD,
    timestamp: new Date(Date.now() - agoMs),
    message: { content: "<command-name>/clear</command-name>" },
  },
  ...later,
];

describe("a Claude Code client", () => {
  it("holds what its pid file says, whatever its arguments and the newest transcript", async () => {
    const { transcript, pidFile, held } = setUp();
    for (const number of [1, 2, 3]) transcript(number, { ageMs: 9000 - number * 1000 });
    pidFile(10, 2, { status: "busy" });
    pidFile(11, 1, { status: "waiting" });
    pidFile(12, 4, { status: "idle" });
    expect(await held({ pid: 10, argv: ["claude", "--resume", sessionId(1)] }, { pid: 11 }, { pid: 12 })).toEqual({
      10: "2 exact working",
      11: "1 exact waiting",
      12: "4 exact idle empty",
    });
  });

  it("is known by its pid file under any name, but not by that of an earlier process with its pid", async () => {
    const { transcript, pidFile, held } = setUp();
    for (const number of [1, 2, 3, 4]) transcript(number);
    pidFile(10, 1);
    pidFile(11, 2, { procStart: "776" });
    pidFile(12, 3);
    pidFile(13, 4, {}, 600_000);
    const argv = ["/versions/2.1.358"];
    const onMacOs = { argv, startTicks: undefined };
    expect(await held({ pid: 10, argv }, { pid: 11, argv }, { pid: 12, ...onMacOs }, { pid: 13, ...onMacOs })).toEqual({
      10: "1 exact",
      12: "3 exact",
    });
  });

  it("is interactive if its pid file says so, whatever its prompt looks like on macOS", async () => {
    const { dir, details, pidFile } = setUp();
    pidFile(10, 1);
    const table = makeTable([{ pid: 10, argv: "claude explain mkdir -p".split(" "), splitAtSpaces: true, details }]);
    const { clients } = await surveyAgents([{ agent: "claude", dir }], table);
    expect(clients.map(({ launch }) => launch.role)).toEqual(["terminal"]);
  });

  it("is followed past a /clear that its pid file missed", async () => {
    const { transcript, pidFile, held } = setUp();
    transcript(1, { ageMs: 30_000 });
    transcript(2, { rows: beganWithClear(30_000) });
    pidFile(10, 1, { updatedAt: Date.now() });
    expect(await held({ pid: 10 })).toEqual({ 10: "2 guess" });
  });

  it.each([
    ["was left", ({ transcript }) => transcript(2, { rows: beganWithClear(30_000, { type: "cost-state" }) })],
    ["a killed client's pid file names", ({ pidFile }) => pidFile(99, 2)],
    ["began before its own last wrote", ({ transcript }) => transcript(1)],
    ["began while it said nothing", ({ pidFile }) => pidFile(10, 1, { updatedAt: Date.now() - 40_000 })],
  ])("is not taken to be in a cleared session that %s", async (_, change) => {
    const scene = setUp();
    scene.transcript(1, { ageMs: 45_000 });
    scene.transcript(2, { rows: beganWithClear(30_000) });
    scene.pidFile(10, 1);
    change(scene);
    expect(await scene.held({ pid: 10 })).toEqual({ 10: "1 exact" });
  });

  it("is guessed from its arguments, then the newest transcript, and no session is given twice", async () => {
    const { transcript, pidFile, held } = setUp();
    for (const number of [1, 2, 3]) transcript(number, { ageMs: number * 1000 });
    pidFile(10, 1);
    const resumes = (number) => ["claude", `--resume=${sessionId(number)}`];
    expect(await held({ pid: 10 }, { pid: 11, argv: resumes(2) }, { pid: 12 }, { pid: 13, argv: resumes(1) })).toEqual({
      10: "1 exact",
      11: "2 guess",
      13: "3 guess",
    });
  });

  it("is never guessed to be in a worker's, a one-shot's or a like-named directory's transcript", async () => {
    const { transcript, held } = setUp();
    transcript(1, { ageMs: 9000 });
    transcript(2, { id: "agent-a1b2c3d4" });
    transcript(3, { rows: [{ cwd: CWD, entrypoint: "sdk-cli" }] });
    transcript(4, { cwd: "/work/space/app/1" });
    expect(await held({ pid: 10 }, { pid: 11, argv: ["claude", "-p", "x"] })).toEqual({ 10: "1 guess", 11: "3 guess" });
  });

  it("is found in a directory whose folder name was cut, and past a damaged pid file", async () => {
    const { dir, details, held } = setUp();
    details.cwd = `/${"a".repeat(250)}`;
    writeRows(`${dir}/projects/-${"a".repeat(199)}-ibzssv/${sessionId(1)}.jsonl`, [{ cwd: details.cwd }]);
    writeRows(`${dir}/sessions/10.json`, [{ sessionId: "; touch x" }]);
    expect(await held({ pid: 10 })).toEqual({ 10: "1 guess" });
  });
});

const said = { type: "user", cwd: CWD, message: { content: "Hello" } };
const movedTo = (number) => ({ type: "continued-in", continuedInSessionId: sessionId(number) });
const job = (name, status) => ({ kind: "bg", jobId: name.padEnd(8, "0"), name, status });

describe("a background session", () => {
  function setUpJobs() {
    const scene = setUp();
    scene.transcript(1, { rows: [said, movedTo(2)] });
    for (const number of [2, 3, 4]) scene.transcript(number);
    scene.pidFile(10, 1, { parkedJobId: "first000", status: "idle" });
    scene.pidFile(20, 2, job("first", "busy"));
    scene.pidFile(21, 3, job("second", "waiting"));
    scene.pidFile(22, 5, { ...job("spare"), spare: true });
    const helper = (pid, name) => ({ pid, parentPid: 10, argv: ["claude", name] });
    const jobs = [helper(19, "bg-pty-host"), ...[20, 21, 22].map((pid) => helper(pid, "bg-spare"))];
    return { ...scene, jobs };
  }

  it("is shown by the client that parked it and by `claude attach`, and no helper holds any other", async () => {
    const { held, jobs } = setUpJobs();
    const attach = (pid, target) => ({ pid, argv: ["/bin/claude.exe", "attach", target] });
    expect(
      await held({ pid: 10, title: "first" }, attach(11, "second00"), attach(12, "ECON"), attach(13, "x"), ...jobs),
    ).toEqual({
      10: "2 exact working",
      11: "3 exact waiting",
      12: "3 exact waiting",
      20: "2 exact working",
      21: "3 exact waiting",
    });
  });

  it("is known by the pane's title once the user has opened it from the list", async () => {
    const { held, jobs } = setUpJobs();
    const list = (pid, title) => ({ pid, title, argv: ["claude", "agents"] });
    const holdings = await held({ pid: 10, title: "✳ second" }, list(11, "first"), list(12, "claude agents"), ...jobs);
    expect([holdings[10], holdings[11], holdings[12]]).toEqual(["3 title waiting", "2 title working", undefined]);
  });

  it("is still found after its process has died: by the old transcript, or by its job's folder", async () => {
    const { dir, held } = setUpJobs();
    expect(await held({ pid: 10 })).toEqual({ 10: "2 exact" });
    writeRows(`${dir}/jobs/first000/state.json`, [{ sessionId: sessionId(2), resumeSessionId: sessionId(4) }]);
    expect(await held({ pid: 10 })).toEqual({ 10: "4 exact" });
  });
});

describe("the session that a conversation continued in", () => {
  const exit = { type: "user", message: { content: "<command-name>/exit</command-name>" } };
  it.each([
    ["is the last of several moves", { 1: [said, movedTo(2)], 2: [said, movedTo(3)], 3: [said] }, 3],
    [
      "is found after the old one was opened and left",
      { 1: [said, movedTo(2), exit, { type: "cost-state" }], 2: [said] },
      2,
    ],
    ["is the old one if the user went on there", { 1: [said, movedTo(2), said], 2: [said] }, 1],
    ["is the old one if the new one has gone", { 1: [said, movedTo(2)] }, 1],
    ["is itself if there is no transcript", {}, 1],
    ["is found though the moves form a ring", { 1: [movedTo(2)], 2: [movedTo(1)] }, 2],
  ])("%s", (_, transcripts, expected) => {
    const { dir, transcript } = setUp();
    for (const [number, rows] of Object.entries(transcripts)) transcript(number, { rows });
    expect(finalSessionId({ agent: "claude", dir }, sessionId(1))).toBe(sessionId(expected));
  });
});

describeNeeding(["linux"], "a pid file whose process is not to be seen", () => {
  it("is out of sight if it is from another pid namespace of this machine, and else left by a crash", () => {
    const { dir, pidFile } = setUp();
    const machine = fs.existsSync("/etc/machine-id") ? fs.readFileSync("/etc/machine-id", "utf8").trim() : "";
    pidFile(11, 1, { pidDomain: `linux:${machine}:pid:[1]` });
    pidFile(12, 2, { pidDomain: `linux:${machine}:${fs.readlinkSync("/proc/self/ns/pid")}` });
    pidFile(13, 3, { pidDomain: "linux:another-machine:pid:[1]" });
    pidFile(14, 4);
    expect(AGENTS.claude.clients.outOfSight(dir, makeTable([]))).toEqual([sessionId(1)]);
  });
});
