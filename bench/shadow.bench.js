// A poll must cost what the news costs, whatever the session's size.
import fs from "node:fs";
import path from "node:path";
import { ClaudeTranscript } from "../test/support/transcripts.js";
import { agentcron, measure } from "./measure.js";
import { memoryRow, ratioRow } from "./rows.js";

const MB = 1e6;

export default async function* ({ scratch }) {
  const [small, large] = [1, 200].map((megabytes) => growingSession(path.join(scratch, `${megabytes}`), megabytes));
  const polls = await measure({ small: small.poll, large: large.poll });
  const times = { ms: polls.large.cpuMs, baselineMs: polls.small.cpuMs };
  yield ratioRow("Shadow poll of a 200 MB session", { ...times, against: "a poll of a 1 MB one", limit: 2 });

  const { turns } = await measure({ turns: { ...large.lastTurns, memory: true } }, { runs: 1, warmups: 0 });
  yield memoryRow("`seq turns --limit 20` on that session", { peakMb: turns.peakMb });
}

function growingSession(dir, megabytes) {
  const session = new ClaudeTranscript({ at: (...parts) => path.join(dir, ...parts) });
  fs.mkdirSync(path.join(dir, ".claude/skills/greet"), { recursive: true });
  fs.writeFileSync(path.join(dir, ".claude/skills/greet/SKILL.md"), "Greet the user.\n");
  const result = "a line of a build's output\n".repeat(500);
  for (let turn = 1; turn === 1 || fs.statSync(session.file).size < megabytes * MB; turn++) {
    session
      .prompt(`Build part ${turn}`)
      .tool("Bash", { command: `make part-${turn}` }, { result })
      .reply("Built.");
  }
  // An old client keeps no pid file, so its fresh, open turn counts as running with no process to hold it.
  const asOldClient = () => ({ version: "1.0.100", timestamp: new Date().toISOString() });
  const append = () => session.tool("Bash", { command: "make" }, { failed: true }).prompt("Again", asOldClient());
  const env = { HOME: dir };
  return {
    poll: {
      argv: agentcron("shadow", session.id, "--skill", "greet", "--once", "--json"),
      env,
      before: append,
      after({ stdout }) {
        const { delta, state } = JSON.parse(stdout);
        if (delta !== "tool_failed" || state !== "running") throw new Error(`The poll missed the append: ${stdout}`);
      },
    },
    lastTurns: { argv: agentcron("seq", "turns", session.id, "--limit", "20"), env },
  };
}
