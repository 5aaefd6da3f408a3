import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { text as readText } from "node:stream/consumers";
import { expect, it, onTestFinished, vi } from "vitest";
import { createApp } from "../../../bin/app.ts";
import { runAttention } from "../../../jobs/attention/run.ts";
import { keepGoing, listPlans, lookForDue } from "../../../jobs/keep-going/run.ts";
import { NUDGES_FORMAT } from "../../../src/catalog/stopped.ts";
import { parseConfig } from "../../../src/config/parse.ts";
import { whyUnreachable } from "../../../src/live/send.ts";
import { peekState } from "../../../src/os/versioned.ts";
import { FOR_GOOD_MS, pauseAll } from "../../../src/runner/pause.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { homeWithJobs } from "../../support/runner.js";
import { startStay } from "../../support/staying.js";
import { writeRows } from "../../support/tmux/sessions.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const MINUTE = 60_000;
const OPTIONS = { text: "Go on.", maxTimes: 3 };
const JOB = { name: "keep-going", type: "keep-going", maxTimes: 3 };
const OVERLOADED = ["API Error: 529 Overloaded", { error: "server_error" }];
const limitFor = (minutes) => [
  "You've hit your 5-hour limit",
  { quotaLimits: { resetsAt: (Date.now() + minutes * MINUTE) / 1000 } },
];

/** A Claude session that this process holds, with an inbox that writes the client's row. The clock moves only by `after`. */
async function makeAgent(settings) {
  const home = makeHome();
  vi.stubEnv("TMUX_TMPDIR", home.dir);
  vi.stubEnv("TMUX", undefined);
  const bootMs = Date.now() - os.uptime() * 1000;
  vi.spyOn(os, "uptime").mockImplementation(() => (Date.now() - bootMs) / 1000);
  // Well after this process began, which would otherwise pass for a restored client.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + MINUTE });
  onTestFinished(() => vi.useRealTimers().restoreAllMocks());
  const transcript = new ClaudeTranscript(home, { cwd: "/home/dev/api" });
  const now = () => transcript.at(Date.now());
  const [received, notices] = [[], []];
  const inbox = net.createServer(async (connection) => {
    const { content } = JSON.parse(await readText(connection)).message;
    received.push(content);
    const message = { content: `Another Claude session sent a message:\n${content}\n\nThis came from a peer.` };
    now().row({ type: "user", message, isMeta: true, origin: { kind: "peer" } });
  });
  inbox.listen(home.at("inbox"));
  onTestFinished(() => inbox.close());
  const { context, save, note } = createSaver(home, { settings: { keepGoing: JOB, ...settings } });
  context.notify = async (_, message) => notices.push(message);
  const agent = {
    received,
    notices,
    context,
    saved: async () => (await save()) && note().dialogue,
    prompt: (text) => now().prompt(text),
    say: (content) => now().row({ type: "system", subtype: "informational", content }),
    fail([text, fields]) {
      const message = { model: "<synthetic>", content: [{ type: "text", text }] };
      now().row({ type: "assistant", message, isApiErrorMessage: true, ...fields });
    },
    report(fields) {
      const pidFile = { sessionId: transcript.id, status: "idle", messagingSocketPath: home.at("inbox"), ...fields };
      writeRows(home.at(`.claude/sessions/${process.pid}.json`), [pidFile]);
    },
    /** Moves the clock, ticks, and gives the number of prompts so far. */
    async after(minutes) {
      vi.setSystemTime(Date.now() + minutes * MINUTE);
      if (!(await lookForDue(context, OPTIONS))) await keepGoing(context, OPTIONS);
      return received.length;
    },
  };
  agent.prompt("Rotate the keys");
  agent.report();
  await agent.after(0);
  return agent;
}

it("sends one prompt after the reset, also when two runs race, and the note marks it", async () => {
  const agent = await makeAgent();
  agent.fail(limitFor(60));
  expect(await agent.after(59)).toBe(0);
  expect(await listPlans(agent.context.settings, OPTIONS)).toEqual([expect.stringMatching(/will be told to go on at/)]);
  vi.setSystemTime(Date.now() + 2 * MINUTE);
  expect((await keepGoing({ ...agent.context, dryRun: true }, OPTIONS)).summary).toMatch(
    /Claude would be told "Go on."/,
  );
  expect(agent.received).toEqual([]);
  agent.notices.length = 0;
  await Promise.all([keepGoing(agent.context, OPTIONS), keepGoing(agent.context, OPTIONS)]);
  expect(agent.received).toEqual(["Go on.\n\n(Sent by agentcron)"]);
  expect(agent.notices).toEqual(['api "Rotate the keys": Claude was told "Go on." after its limit (1 of 3)']);
  expect(await agent.saved()).toMatch(/\*\*User\*\*\n\n\*Sent by agentcron:\*\n\nGo on\.\n$/);
});

it("promises that an agent goes on only while the job is scheduled and not paused", async () => {
  const { context, fail, notices } = await makeAgent();
  const tell = () => runAttention(context, { waitingFor: MINUTE, finishedAfter: false });
  fail(limitFor(60));
  await tell();
  await pauseAll({ ...context, jobs: [], warn: expect.unreachable }, FOR_GOOD_MS);
  await tell();
  expect(notices).toEqual([expect.stringContaining("then goes on"), expect.stringContaining("will not go on")]);
  expect(await listPlans(context.settings, OPTIONS)).toEqual([]);

  const settingsWith = async (more) => {
    const jobs = { "keep-going": { type: "keep-going", ...more }, queue: { type: "queue", ...more } };
    const { settings } = await parseConfig({ jobs }, { home: "/home/dev", env: {} }, createApp("agentcron.js").types);
    return [settings.keepGoing, settings.hasQueue];
  };
  expect(await settingsWith({})).toEqual([JOB, true]);
  expect(await settingsWith({ schedule: false })).toEqual([undefined, undefined]);
});

it("waits longer after each error, and gives up until the user has spoken", async () => {
  const agent = await makeAgent();
  for (const [sent, minutes] of [1, 4, 16].entries()) {
    agent.fail(OVERLOADED);
    expect(await agent.after(minutes - 0.5)).toBe(sent);
    expect(await agent.after(0.5)).toBe(sent + 1);
  }
  agent.fail(OVERLOADED);
  expect(await agent.after(600)).toBe(3);
  agent.prompt("Try again");
  agent.fail(OVERLOADED);
  expect(await agent.after(1)).toBe(4);
});

it("gives way to the client's own wait until that is five minutes overdue", async () => {
  const agent = await makeAgent();
  agent.fail(limitFor(60));
  agent.say("Usage limit reached · set to continue automatically at 5am");
  expect(await agent.after(64)).toBe(0);
  expect(await agent.after(2)).toBe(1);
});

it.each([
  ["a wait that the user cancelled", {}, (agent) => agent.say("Automatic continue cancelled")],
  [
    "a cancelled wait, though a worker's report has met the limit since",
    {},
    (agent) => agent.say("Automatic continue cancelled") && agent.fail(limitFor(5)),
  ],
  ["an excluded project", { exclude: ["/home/dev/api"] }, () => {}],
  ["a login error", {}, (agent) => agent.fail(["Please run /login", { error: "authentication_failed" }])],
  ["a session that is at work again", {}, (agent) => agent.report({ status: "busy" })],
  ["a headless run", {}, (agent) => agent.report({ entrypoint: "sdk-cli" })],
  ["a stop from before its first run", {}, ({ context }) => fs.rmSync(context.settings.llmDir, { recursive: true })],
])("leaves alone %s", async (_, settings, change) => {
  const agent = await makeAgent(settings);
  agent.fail(limitFor(5));
  change(agent);
  await agent.after(30);
  expect(await agent.after(30)).toBe(0);
  expect(agent.notices).toEqual([]);
});

it("says once that a menu is in the way, and sends when it has gone", async () => {
  const agent = await makeAgent();
  agent.fail(limitFor(5));
  agent.report({ status: "waiting", waitingFor: "dialog open" });
  await agent.after(6);
  expect(await lookForDue(agent.context, OPTIONS)).toEqual({});
  expect(agent.notices).toEqual([expect.stringMatching(/was not told to go on: a menu is open/)]);
  agent.report();
  expect(await agent.after(1)).toBe(1);
});

it("fails with the cause if the inbox does not answer, and does not try that stop again", async () => {
  const agent = await makeAgent();
  agent.fail(limitFor(5));
  agent.report({ messagingSocketPath: path.join(agent.context.settings.home, "gone") });
  await expect(agent.after(6)).rejects.toThrow(/Claude did not go on. Claude's inbox failed/);
  agent.report();
  expect(await agent.after(60)).toBe(0);
});

it.each([
  [{ agent: "gemini", match: "exact" }, /Gemini has no channel/],
  [{ agent: "codex", match: "guess", background: true, note: "newest" }, /only guessed/],
  [{ agent: "codex", match: "exact", background: true }, /no client shows it/],
])("no prompt is sent to %j", (live, reason) => {
  expect(whyUnreachable(live)).toMatch(reason);
});

it("starts no run in a quiet minute, and lets the tick stay", async () => {
  const home = homeWithJobs({ "keep-going": { type: "keep-going" } });
  await home.run(["run", "keep-going"]);
  const startMs = Date.now();
  const stay = await startStay(home, startMs);
  for (const minute of [1, 2, 3]) await stay.moveTo(startMs + minute * MINUTE);
  expect(stay.hasLeft()).toBe(false);
  expect(await home.json(["history"])).toMatchObject([{ trigger: "manual" }]);
});

it("reads its stored record", () => {
  const { sessions } = peekState(path.join(FIXTURES, "stored/keep-going/nudges-v1.json"), NUDGES_FORMAT);
  expect(Object.values(sessions)).toMatchObject([{ stopMs: 1798873715595, times: 1 }]);
});
