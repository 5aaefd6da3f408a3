// What the tick of every minute costs.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { agentcron, EMPTY_NODE, measure } from "./measure.js";
import { ratioRow } from "./rows.js";

// February 29 keeps the two busy jobs from coming due in the middle of a measurement. shadow is left as it is.
const CONFIG = `import { command, defineConfig, sessionSave, snapshot } from "agentcron";
const schedule: string = "0 0 29 2 *";
export default defineConfig({
  jobs: {
    "session-save": sessionSave({ schedule }),
    snapshot: snapshot({ schedule }),
    backup: command({ schedule, run: ["true"] }),
  },
});
`;

export default async function* ({ scratch }) {
  const homeWithConfig = (name) => {
    const home = path.join(scratch, name);
    fs.mkdirSync(home);
    fs.writeFileSync(path.join(home, "agentcron.config.ts"), CONFIG);
    return { cwd: home, env: { HOME: home } };
  };
  const idle = { argv: agentcron("tick", "--json"), after: ({ stdout }) => assert.deepEqual(JSON.parse(stdout), []) };
  const reloading = homeWithConfig("reloading");
  const touchConfig = () => fs.utimesSync(path.join(reloading.cwd, "agentcron.config.ts"), new Date(), new Date());
  const times = await measure(
    {
      node: EMPTY_NODE,
      idle: { ...idle, ...homeWithConfig("idle") },
      reloading: { ...idle, ...reloading, before: touchConfig },
    },
    { runs: 21 },
  );
  const row = (work, { cpuMs }, limit) =>
    ratioRow(work, { ms: cpuMs, baselineMs: times.node.cpuMs, against: "`node -e 0`", limit });
  yield row("`tick` with nothing due and a TypeScript config", times.idle, 4.5);
  yield row("The same when it reloads the config (after an edit, or 15 minutes)", times.reloading);
}
