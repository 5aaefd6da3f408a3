// What a day costs with the default jobs, `attention` and `keep-going`, over 1,000 sessions and 20 tmux panes. An idle
// home and a busy one run side by side, in real time, since a process that wakes once a minute finds every cache cold.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ClaudeTranscript } from "../test/support/transcripts.js";
import { agentcron, EMPTY_NODE, measure, median } from "./measure.js";
import { megabytesRow, ratioRow } from "./rows.js";

const [PANES, AGENTS, WARM_UP_MINUTES, MINUTES, MINUTE_MS] = [20, 12, 2, 10, 60_000];
/** The turns that each growing session starts with. A turn is about 50 KB. */
const GROWING_TURNS = [20, 60, 200];
const STAND_INS = path.resolve(import.meta.dirname, "../test/support/tmux");

export default async function* ({ scratch, corpus }) {
  if (process.platform !== "linux") return console.error("The day is skipped: it reads CPU times from /proc.");
  const sessions = await corpus({ sessions: 1000, mb: 30 });
  const days = await Promise.allSettled(
    ["idle", "busy"].map((name) => {
      fs.cpSync(sessions, path.join(scratch, name), { recursive: true });
      return measureDay(path.join(scratch, name), name === "busy");
    }),
  );
  const [idle, busy] = days.map(({ value, reason }) => value ?? assert.fail(reason));
  const against = "`node -e 0`";
  yield ratioRow("A minute of an idle day", { ...idle, against, limit: 2 });
  yield ratioRow("A minute while three sessions grow", { ...busy, against, limit: 7 });
  const mb = Math.max(idle.residentBytes, busy.residentBytes) / 1e6;
  yield megabytesRow("The staying tick", { measured: "resident memory", mb, limit: 100 });
  yield megabytesRow("An idle day", { measured: "written to disk", mb: (1440 * idle.bytes) / 1e6, limit: 50 });
}

async function measureDay(scratch, isBusy) {
  const at = (...parts) => path.join(scratch, ...parts);
  const env = { HOME: scratch, TMUX_TMPDIR: scratch, SHELL: "/bin/sh", PATH: `${STAND_INS}:${process.env.PATH}` };
  const tmux = (...args) => execFileSync("tmux", args, { env });
  const sessions = Array.from({ length: AGENTS }, (_, number) => {
    const session = new ClaudeTranscript({ at }, { cwd: at(`app${number}`) });
    for (let turn = GROWING_TURNS[number] ?? 1; turn > 0; turn--) addTurn(session, `Step ${turn}`);
    return session;
  });
  const read = (...parts) => fs.readFileSync(at(...parts), "utf8");
  const notesWith = (words) =>
    fs
      .readdirSync(at("2ndBrain"), { recursive: true })
      .filter((name) => name.endsWith(".md") && read("2ndBrain", name).includes(words));
  const snapshot = () => read(".llm/resume-after-reboot-state.json");

  // The hourly archive is kept out of the ten minutes, where it would weigh six times too much or nothing.
  const archive = { type: "archive", schedule: `${(new Date().getUTCMinutes() + 58) % 60} * * * *`, timezone: "UTC" };
  const jobs = { attention: { type: "attention" }, "keep-going": { type: "keep-going" }, archive };
  const config = { notify: { desktop: false, command: ["true"] }, jobs };
  fs.writeFileSync(at("agentcron.config.json"), JSON.stringify(config));
  let tick;
  try {
    await openPanes(tmux, sessions, at);
    const [node, ...firstRuns] = agentcron("run", "session-save", "archive", "snapshot");
    execFileSync(node, firstRuns, { env, cwd: scratch });
    assert.equal(notesWith("session_id").length, 1000 + AGENTS);
    assert.ok(sessions.every(({ id }) => snapshot().includes(id)));

    await untilHalfMinute();
    tick = spawn(node, agentcron("tick", "--stay").slice(1), { env, cwd: scratch, stdio: "inherit" });
    const server = Number(tmux("display-message", "-p", "#{pid}"));
    const totals = () => ({ ms: cpuMs(tick.pid) + cpuMs(server), bytes: procField(tick.pid, "io", "write_bytes") });
    for (let minute = 0; minute < WARM_UP_MINUTES; minute++) await untilHalfMinute();
    const before = totals();
    const baselines = [];
    for (let minute = 1; minute <= MINUTES; minute++) {
      for (const session of isBusy ? sessions.slice(0, GROWING_TURNS.length) : [])
        addTurn(session, `Grown ${minute} times`);
      if (isBusy && minute === MINUTES - 2) tmux("rename-window", "-t", "main:15", "renamed");
      baselines.push((await measure({ node: EMPTY_NODE }, { runs: 3, warmups: 0 })).node.cpuMs);
      await untilHalfMinute();
    }
    const after = totals();
    if (isBusy) {
      assert.equal(notesWith(`Grown ${MINUTES - 4} times`).length, GROWING_TURNS.length, "the notes fell behind");
      assert.match(snapshot(), /renamed/, "the snapshot fell behind");
    }
    return {
      ms: (after.ms - before.ms) / MINUTES,
      baselineMs: median(baselines),
      bytes: (after.bytes - before.bytes) / MINUTES,
      residentBytes: 1024 * procField(tick.pid, "status", "VmRSS"),
    };
  } finally {
    tick?.kill();
    tmux("kill-server");
  }
}

function addTurn(session, prompt) {
  session.prompt(prompt);
  for (let call = 0; call < 5; call++) {
    session.tool("Bash", { command: `npm test -- case${call}` }, { result: "  ok: handles a request\n".repeat(400) });
  }
  session.reply("The retry queue drops a job when the `socket` closes early, so check the handler. ".repeat(10));
}

async function openPanes(tmux, sessions, at) {
  fs.mkdirSync(at(".claude/sessions"));
  for (let number = 0; number < PANES; number++) {
    const { id, cwd } = sessions[number % AGENTS];
    fs.mkdirSync(cwd, { recursive: true });
    tmux(...(number === 0 ? ["new-session", "-s", "main"] : ["new-window"]), "-d", "-c", cwd, "HISTFILE= bash --norc");
    if (number < AGENTS) tmux("send-keys", "-t", `main:${number}`, `claude --resume ${id}`, "Enter");
  }
  for (let waitedMs = 0; fs.readdirSync(at(".claude/sessions")).length < AGENTS; waitedMs += 100) {
    assert.ok(waitedMs < 60_000, "the stand-in agents did not start");
    await sleep(100);
  }
}

/** By then a minute's runs have ended. */
const untilHalfMinute = () => sleep(MINUTE_MS - ((Date.now() + MINUTE_MS / 2) % MINUTE_MS) + 50);

/** Of the process, and of every descendant that has been waited for. */
function cpuMs(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return fields.slice(11, 15).reduce((sum, hundredths) => sum + 10 * hundredths, 0);
}

function procField(pid, file, name) {
  return Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(fs.readFileSync(`/proc/${pid}/${file}`, "utf8"))[1]);
}
