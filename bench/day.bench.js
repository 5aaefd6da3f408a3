// What the timer's ticks cost with the default jobs: an idle hour and a busy one, over 1,000 sessions and 20 tmux panes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ClaudeTranscript } from "../test/support/transcripts.js";
import { agentcron, EMPTY_NODE, measure } from "./measure.js";
import { megabytesRow, ratioRow } from "./rows.js";

const [PANES, AGENTS, MINUTE_MS, HOUR_MS] = [20, 12, 60_000, 3_600_000];
/** The turns that each growing session starts with. A turn is about 50 KB. */
const GROWING_TURNS = [20, 60, 200];
const STAND_INS = path.resolve(import.meta.dirname, "../test/support/tmux");
const PRELOAD = `--require ${JSON.stringify(path.join(import.meta.dirname, "day-preload.cjs"))}`;

export default async function* ({ scratch, corpus }) {
  fs.cpSync(await corpus({ sessions: 1000, mb: 30 }), scratch, { recursive: true });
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

  try {
    await openPanes(tmux, sessions, at);
    const startMs = Math.ceil(Date.now() / HOUR_MS) * HOUR_MS;
    // Not counted, since they come once: each job's first run and first look, which also fill the code cache.
    for (const minute of [-61, -60, -10, -8, -5, 0]) await tickAt(startMs + minute * MINUTE_MS, env);
    assert.equal(notesWith("session_id").length, 1000 + AGENTS);
    assert.ok(sessions.every(({ id }) => snapshot().includes(id)));

    const idle = await tickForAnHour(startMs, env, () => {});
    const busy = await tickForAnHour(startMs + HOUR_MS, env, (minute) => {
      for (const session of sessions.slice(0, GROWING_TURNS.length)) addTurn(session, `Grown ${minute} times`);
      if (minute % 15 === 0) tmux("rename-window", "-t", "main:15", `renamed at ${minute}`);
    });
    assert.equal(notesWith("Grown 60 times").length, GROWING_TURNS.length, "the notes fell behind");
    assert.match(snapshot(), /renamed at 60/, "the snapshot fell behind");

    const against = "`node -e 0`";
    yield ratioRow("A minute of an idle day", { ...idle, against, limit: 4.5 });
    yield ratioRow("A minute while three sessions grow", { ...busy, against, limit: 7.5 });
    if (process.platform === "linux") {
      yield megabytesRow("An idle day", { measured: "written to disk", mb: (24 * idle.bytes) / 1e6, limit: 14 });
    }
  } finally {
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

/** Gives the mean times of a minute, and the bytes written in all. */
async function tickForAnHour(startMs, env, beforeTick) {
  const hour = { ms: 0, baselineMs: 0, bytes: 0 };
  for (let minute = 1; minute <= 60; minute++) {
    beforeTick(minute);
    const { tick, node, bytes } = await tickAt(startMs + minute * MINUTE_MS, env);
    hour.ms += tick.cpuMs / 60;
    hour.baselineMs += node.cpuMs / 60;
    hour.bytes += bytes;
  }
  return hour;
}

async function tickAt(timeMs, env) {
  const clock = { NODE_OPTIONS: PRELOAD, CLOCK_SHIFT_MS: timeMs - Date.now() };
  let bytes = 0;
  const tick = {
    argv: agentcron("tick", "--detach"),
    env: { ...env, ...clock },
    before: () => (bytes -= bytesWritten()),
    after: () => (bytes += bytesWritten()),
  };
  const times = await measure({ tick, node: EMPTY_NODE }, { runs: 1, warmups: 0 });
  return { ...times, bytes };
}

/** By this process and every descendant that has been waited for. */
function bytesWritten() {
  if (process.platform !== "linux") return 0;
  return Number(/^write_bytes: (\d+)/m.exec(fs.readFileSync("/proc/self/io", "utf8"))[1]);
}
