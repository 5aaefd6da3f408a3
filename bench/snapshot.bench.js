// 50 panes of stand-in agents, beside 2,000 Codex rollouts and 2,000 Claude transcripts of other directories.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sessionId, writeRollout, writeTranscript } from "../test/support/tmux/sessions.js";
import { agentcron, EMPTY_NODE, measure } from "./measure.js";
import { ratioRow } from "./rows.js";

const PANES = 50;
const OTHER_SESSIONS = 2000;
const STAND_INS = path.resolve(import.meta.dirname, "../test/support/tmux");
/** Real rollouts open with the whole system prompt. */
const META = { base_instructions: { text: "x".repeat(16_000) } };

export default async function* ({ scratch }) {
  const env = { HOME: scratch, TMUX_TMPDIR: scratch, SHELL: "/bin/sh", PATH: `${STAND_INS}:${process.env.PATH}` };
  const tmux = (...args) => spawnSync("tmux", args, { env, encoding: "utf8" });
  const log = path.join(scratch, "started");
  const startedCount = () => fs.readFileSync(log, "utf8").split("\0").length - 1;
  const stopServer = async () => {
    while (tmux("kill-server").status === 0) await sleep(500);
    fs.writeFileSync(log, "");
  };
  const untilAllStarted = async () => {
    for (let waitedMs = 0; startedCount() < PANES; waitedMs += 20) {
      if (waitedMs > 60_000) throw new Error(`Only ${startedCount()} of ${PANES} stand-ins started.`);
      await sleep(20);
    }
  };
  const script = prepare(scratch);

  const saved = path.join(scratch, "saved.json");
  const expectAgents = ({ stdout }) => {
    if (!stdout.includes(`${PANES} agents`)) throw new Error(`Not every agent was seen:\n${stdout}`);
  };

  try {
    await stopServer();
    spawnSync("sh", [script], { env });
    await untilAllStarted();
    const snapshots = await measure({
      command: { argv: agentcron("snapshot"), env, after: expectAgents },
      job: { argv: agentcron("run", "snapshot"), env, after: expectAgents },
      node: EMPTY_NODE,
    });
    const perNode = { baselineMs: snapshots.node.cpuMs, against: "`node -e 0`", limit: 16 };
    yield ratioRow("Snapshot of 50 panes", { ms: snapshots.command.cpuMs, ...perNode });
    yield ratioRow("The same as a supervised job", { ms: snapshots.job.cpuMs, ...perNode });

    fs.copyFileSync(path.join(scratch, ".llm/resume-after-reboot-state.json"), saved);
    tmux("new-window", "-d", "-c", scratch, "codex");
    const worst = await measure({ command: { argv: agentcron("snapshot"), env }, node: EMPTY_NODE });
    const unmatched = { ...perNode, ms: worst.command.cpuMs, baselineMs: worst.node.cpuMs };
    yield ratioRow("The same with a Codex that matches none of 2,000 rollouts", unmatched);

    const fromNothing = { env, before: stopServer, after: untilAllStarted };
    const { restore, plain } = await measure(
      {
        restore: { argv: agentcron("restore", saved, "--go"), ...fromNothing },
        plain: { argv: ["sh", script], ...fromNothing },
      },
      { runs: 5 },
    );
    const perScript = { baselineMs: plain.wallMs, against: "a plain script", limit: 3 };
    yield ratioRow("Restore of 50 agents, each checked (wall time)", { ms: restore.wallMs, ...perScript });
  } finally {
    await stopServer();
  }
}

/** Writes the sessions, and gives a script that opens each pane and types its command, without waiting or checking. */
function prepare(home) {
  const [claudeDir, codexDir] = [".claude", ".codex"].map((name) => path.join(home, name));
  fs.writeFileSync(path.join(home, ".tmux.conf"), "set -g default-command 'exec bash --noprofile --norc'\n");
  for (let number = PANES; number < PANES + OTHER_SESSIONS; number++) {
    const session = { id: sessionId(number), cwd: `/other/${number % 100}` };
    writeRollout(codexDir, { ...session, meta: META, name: `Thread ${number}` });
    writeTranscript(claudeDir, session);
  }
  const lines = Array.from({ length: PANES }, (_, number) => {
    const session = { id: sessionId(number), cwd: path.join(home, `project-${number % 10}`) };
    fs.mkdirSync(session.cwd, { recursive: true });
    if (number % 2) writeRollout(codexDir, { ...session, meta: META });
    else writeTranscript(claudeDir, session);
    return `tmux ${number === 0 ? "new-session -s main" : "new-window"} -d -c '${session.cwd}'
tmux send-keys -t main:${number} '${number % 2 ? "codex resume" : "claude --resume"} ${session.id}' Enter\n`;
  });
  const script = path.join(home, "plain.sh");
  fs.writeFileSync(script, lines.join(""));
  return script;
}
