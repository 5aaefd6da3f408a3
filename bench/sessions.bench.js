import assert from "node:assert/strict";
import { agentcron, EMPTY_NODE, measure } from "./measure.js";
import { ratioRow } from "./rows.js";

export default async function* ({ scratch, corpus }) {
  const home = await corpus();
  const env = { HOME: scratch, CLAUDE_CONFIG_DIR: `${home}/.claude`, CODEX_HOME: `${home}/.codex` };
  const after = ({ stdout }) => assert.equal(stdout.match(/^(stopped|unknown) /gm).length, 500);
  const { list, node } = await measure(
    { list: { argv: agentcron("seq", "sessions"), env, after }, node: EMPTY_NODE },
    { runs: 15 },
  );
  yield ratioRow("`seq sessions`, 500 sessions, cached", {
    ms: list.cpuMs,
    baselineMs: node.cpuMs,
    against: "`node -e 0`",
    limit: 14.5,
  });
}
