// The picker with 10,000 sessions and their notes, timed by the clock as tmux sees its output arrive.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { agentcron, EMPTY_NODE, median } from "./measure.js";
import { ratioRow } from "./rows.js";

const RUNS = 7;

export default async function* ({ scratch, corpus }) {
  const sources = await corpus({ sessions: 10_000, mb: 100 });
  const folders = { CLAUDE_CONFIG_DIR: `${sources}/.claude`, CODEX_HOME: `${sources}/.codex` };
  const env = { ...folders, HOME: scratch, TMUX_TMPDIR: scratch, PATH: process.env.PATH, TERM: "xterm" };
  for (const [node, ...args] of [agentcron("run", "session-save"), agentcron("sessions", "--limit", "1")])
    execFileSync(node, args, { env, cwd: scratch });

  const tmux = spawn("tmux", ["-u", "-C", "new-session", "cat"], { env, cwd: scratch });
  let output = "";
  tmux.stdout.on("data", (data) => {
    output += data;
  });
  /** Gives a function that waits for a text on the screen, and gives the time since the command. */
  const send = (command) => {
    const startMs = performance.now();
    output = "";
    tmux.stdin.write(`${command}\n`);
    return async (text) => {
      while (!output.includes(text)) await once(tmux.stdout, "data", { signal: AbortSignal.timeout(120_000) });
      return performance.now() - startMs;
    };
  };
  const start = (argv) => send(`respawn-pane -k "${argv.map((word) => `'${word}'`).join(" ")}; echo ended; cat"`);
  const samples = { node: [], frame: [], rows: [], key: [], search: [] };
  try {
    for (let run = 0; run < RUNS; run++) {
      samples.node.push(await start(EMPTY_NODE.argv)("ended"));
      const shows = start(agentcron("resume"));
      samples.frame.push(await shows("quit"));
      samples.rows.push(await shows("claude"));
      await shows("10000 sessions");
      send("send-keys -l timeout");
      await sleep(100);
      // This key comes while the search for the letters before it is under way.
      const answers = send("send-keys -l s");
      samples.key.push(await answers("timeouts"));
      samples.search.push(await answers(" of 10000"));
      await send("send-keys Escape")("ended");
    }
  } finally {
    tmux.stdin.end("kill-server\n");
    await once(tmux, "exit");
  }
  const row = (work, name, limit) =>
    ratioRow(work, { ms: median(samples[name]), baselineMs: median(samples.node), against: "`node -e 0`", limit });
  yield row("The picker's first frame, 10,000 sessions", "frame", 12);
  yield row("Its first rows", "rows");
  const [ms, baselineMs] = [samples.key, samples.search].map(median);
  yield ratioRow("A key drawn during a search", { ms, baselineMs, against: "the wait for its answer", limit: 0.2 });
}
