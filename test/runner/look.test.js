// A tick settles a slot without a worker when nothing has changed. That must never hold back a save or a snapshot.
import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { lockHolder } from "../../src/os/lock.ts";
import { readJobState, writeJobState } from "../../src/runner/job-state.ts";
import { passQuietJobs } from "../../src/runner/look.ts";
import { jobPath } from "../../src/runner/runner.ts";
import { FIXTURES, makeHome, until } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { readNotes } from "../support/notes.js";
import { startStay } from "../support/staying.js";
import { MAIN_FILE, makeTmuxHome, sessionId } from "../support/tmux.js";
import { ClaudeTranscript, CodexTranscript } from "../support/transcripts.js";

const MINUTE_MS = 60_000;
const JOBS = ["session-save", "snapshot"];

/** A home in use. Each of its `changes` also updates what the notes and the snapshot must then hold. */
async function busyHome() {
  const home = makeTmuxHome();
  const config = { vault: "~/vault", exclude: ["/private"], notify: { desktop: false } };
  const schedule = "*/2 * * * *";
  const configure = (changes) => {
    const jobs = Object.fromEntries(JOBS.map((type) => [type, { type, schedule }]));
    return home.configure(Object.assign(config, { jobs }, changes));
  };
  const configFile = configure();
  const pane = await home.window();
  const spare = await home.window();
  const said = ["First words"];
  const session = new ClaudeTranscript(home).prompt(said[0]).reply("Yes.");
  new ClaudeTranscript(home, { cwd: "/private" }).prompt("Once private").reply("Yes.");
  const say = (words) => said[said.push(words) - 1];
  const notes = () => readNotes(home, config.vault.slice(2));
  const shown = { names: [], agents: [], panes: 2 };
  let firstNote;

  const changes = {
    growTranscript: () => session.prompt(say("Later words")).reply("Yes."),
    addTranscript: () => new CodexTranscript(home).prompt(say("Another client")).reply("Yes."),
    putOldNoteBack() {
      notes()
        .find(({ text }) => text.includes(said[0]))
        .edit(() => firstNote);
    },
    moveVault: () => configure({ vault: "~/other-vault" }),
    liftExclusion: () => configure({ exclude: [] }) && say("Once private"),
    renameWindow: () => home.tmux("rename-window", "-t", spare.id, "renamed").then(() => shown.names.push("renamed")),
    splitPane: () => spare.split("app").then(() => shown.panes++),
    startAgent: () => pane.startAgent("claude", 7).then(() => shown.agents.push(sessionId(7))),
    deleteSnapshot: () => fs.rmSync(home.at(MAIN_FILE)),
  };
  function expectUpToDate() {
    firstNote ??= notes()[0].text;
    const saved = notes().map(({ transcript }) => transcript);
    expect(said.filter((words) => !saved.some((text) => text.includes(words)))).toEqual([]);
    const rows = home.mainRows();
    expect(rows).toHaveLength(shown.panes);
    expect(rows.map(({ name }) => name)).toEqual(expect.arrayContaining(shown.names));
    expect(rows.flatMap((row) => row.session_id ?? [])).toEqual(shown.agents);
  }
  return { home, changes, expectUpToDate, settings: { configFile, llmDir: home.at(".llm") } };
}

describeNeeding(["tmux"], "the timer's ticks", () => {
  it("skip idle slots, yet save every change in the first slot after it", { timeout: 300_000 }, async () => {
    const { home, changes, expectUpToDate, settings } = await busyHome();
    const { growTranscript, ...others } = changes;
    const steps = [...Object.values(others), ...Array(4).fill(() => {})];
    const [shuffled] = fc.sample(fc.shuffledSubarray(steps, { minLength: steps.length }), { seed: 17, numRuns: 1 });
    const stateOf = (job) => readJobState(settings, job, { warn: expect.unreachable, readOnly: true });
    const skipped = { "session-save": 0, snapshot: 0 };
    // The hourly archive falls in the same slot, whenever the test runs.
    const startMs = new Date().setUTCMinutes(60 + 50, 0, 0);
    let stay;

    // The note grows first, so that an old copy of it lacks something.
    for (const [slot, change] of [() => {}, growTranscript, ...shuffled].entries()) {
      await change();
      const slotMs = startMs + slot * 2 * MINUTE_MS;
      // As the timer does. A changed config makes the last one leave.
      if (!stay || stay.hasLeft()) stay = await startStay(home, slotMs);
      else await stay.moveTo(slotMs);
      for (const job of JOBS) {
        await until(() => stateOf(job).runs.length > slot && !lockHolder(jobPath(settings, job, "lock")));
        const { runs, previous } = stateOf(job);
        expect(runs).toHaveLength(slot + 1);
        expect(runs[slot].status).toMatch(/^(ok|unchanged)$/);
        if (runs[slot].startedAt !== previous.startedAt) skipped[job]++;
      }
      expectUpToDate();
    }
    expect(Math.min(...Object.values(skipped))).toBeGreaterThanOrEqual(6);
  });
});

describe("a look for changes", () => {
  const NOW = Date.parse("2026-12-26T10:30:00Z");
  const job = { name: "job", type: "looker", schedule: "* * * * *", catchUp: true };

  function setUp({ look = async () => ({ summary: "Nothing new" }), status = "ok", minutesAgo = 5, polls } = {}) {
    vi.useFakeTimers({ toFake: ["Date"], now: NOW });
    const settings = { llmDir: makeHome().dir, redact: [{ source: "new", flags: "" }] };
    const startedAt = new Date(NOW - minutesAgo * MINUTE_MS).toISOString();
    const runs = [{ job: "job", trigger: "schedule", status, startedAt, durationMs: 1, summary: "" }];
    writeJobState(settings, "job", { told: {}, runs, previous: { startedAt } });
    const runner = { settings, app: { types: [{ type: "looker", triggers: {}, look, polls }] } };
    const read = () => readJobState(settings, "job", { warn: expect.unreachable });
    return { settings, read, pass: () => passQuietJobs(runner, [job]) };
  }

  it("uses up the slot, and is in the history once, also after the state is next written", async () => {
    const { settings, read, pass } = setUp();
    const { passed } = await pass();
    expect(passed).toMatchObject([{ status: "unchanged", summary: "Nothing [redacted]" }]);
    expect((await pass()).passed).toEqual([]);
    const state = read();
    expect(state).toMatchObject({ slot: { doneUntilMs: NOW }, runs: [{ status: "ok" }, ...passed] });
    writeJobState(settings, "job", state);
    expect(read()).toEqual(state);
  });

  it("gives way to a real run after 24 quiet slots", async () => {
    const { pass } = setUp();
    let quietSlots = 0;
    while (quietSlots < 99 && (await pass()).passed.length > 0) vi.setSystemTime(NOW + ++quietSlots * MINUTE_MS);
    expect(quietSlots).toBe(24);
  });

  it("leaves no history without a summary", async () => {
    const { read, pass } = setUp({ look: async () => ({}) });
    expect(await pass()).toEqual({ passed: [], rest: [] });
    expect(read().runs).toHaveLength(1);
  });

  it("hands its state on, and keeps one line for a job that polls", async () => {
    const look = async ({ previous }) => ({ summary: "Same", state: (previous.state ?? 0) + 1 });
    const { read, pass } = setUp({ look, polls: true });
    for (let slot = 0; slot < 30; slot++) {
      vi.setSystemTime(NOW + slot * MINUTE_MS);
      await pass();
    }
    expect(read()).toMatchObject({ previous: { state: 30 }, runs: [{ status: "ok" }, { status: "unchanged" }] });
  });

  it("still counts when version 1 stored it", () => {
    const { settings, read } = setUp();
    fs.copyFileSync(`${FIXTURES}/stored/runner/quiet-runs-v1.json`, jobPath(settings, "job", "quiet.json"));
    expect(read().runs.map(({ status }) => status)).toEqual(["ok", "unchanged"]);
  });

  it.each([
    ["it sees a change", { look: async () => undefined }],
    ["it fails", { look: () => Promise.reject(new Error("no")) }],
    ["it warns", { look: async ({ log }) => log.warn("odd") ?? {} }],
    ["it notifies", { look: ({ notify }) => notify("attention", "News").then(() => ({})) }],
    ["the last run failed", { status: "failed" }],
    ["the last real run was a day ago", { minutesAgo: 24 * 60 }],
    ["the clock went back", { minutesAgo: -10 }],
  ])("leaves the job to run if %s", async (_, options) => {
    const { read, pass } = setUp(options);
    expect(await pass()).toEqual({ passed: [], rest: [job] });
    expect(read().slot).toBeUndefined();
  });
});
