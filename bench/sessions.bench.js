import assert from "node:assert/strict";
import { agentcron, EMPTY_NODE, measure } from "./measure.js";
import { ratioRow } from "./rows.js";

export default async function* ({ scratch, corpus }) {
  const home = await corpus();
  const env = { HOME: scratch, CLAUDE_CONFIG_DIR: `${home}/.claude`, CODEX_HOME: `${home}/.codex` };
  const after = ({ stdout }) => assert.equal(stdout.match(/^(stopped|unknown) /gm).length, 500);
  const search = {
    argv: agentcron("seq", "tool-search", "--tool", "Bash", "--json"),
    env,
    after: ({ stdout }) => assert.equal(JSON.parse(stdout).length, 50),
  };
  const { list, calls, node } = await measure(
    { list: { argv: agentcron("seq", "sessions"), env, after }, calls: search, node: EMPTY_NODE },
    { runs: 15 },
  );
  yield ratioRow("`seq sessions`, 500 sessions, cached", {
    ms: list.cpuMs,
    baselineMs: node.cpuMs,
    against: "`node -e 0`",
    limit: 14.5,
  });
  yield ratioRow("`seq tool-search` for the newest 50 calls in 500 sessions, cached", {
    ms: calls.cpuMs,
    baselineMs: node.cpuMs,
    against: "`node -e 0`",
    limit: 20,
  });
}
