// A report of all time, once the catalog knows the sessions and each has its note.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { generateCorpus } from "./corpus/generate.js";
import { agentcron, EMPTY_NODE, measure } from "./measure.js";
import { ratioRow } from "./rows.js";

export default async function* ({ scratch }) {
  generateCorpus(scratch, { sessions: 1000, mb: 200 });
  const env = { HOME: scratch, TMUX_TMPDIR: scratch };
  const allTime = ["report", "--since", "2000-01-01"];
  for (const [node, ...args] of [agentcron("run", "session-save"), agentcron(...allTime)])
    execFileSync(node, args, { env, cwd: scratch });
  const after = ({ stdout }) => assert.match(stdout, /^1000 sessions, .*\$[1-9]/m);
  const { node, ...results } = await measure(
    {
      "`report` of all time, 1,000 sessions, repeated": { argv: agentcron(...allTime), env, after },
      "The same with `--by day`": { argv: agentcron(...allTime, "--by", "day"), env, after },
      node: EMPTY_NODE,
    },
    { runs: 15 },
  );
  for (const [work, { cpuMs }] of Object.entries(results))
    yield ratioRow(work, { ms: cpuMs, baselineMs: node.cpuMs, against: "`node -e 0`", limit: 10 });
}
