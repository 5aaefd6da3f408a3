// The archive job as the timer runs it: `run` and its supervised worker, both counted.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { appendPrompt, makeHome } from "./home.js";
import { agentcron, EMPTY_NODE, measure, yardstick } from "./measure.js";
import { memoryRow, ratioRow } from "./rows.js";

const RECORDED = path.resolve(import.meta.dirname, "../test/fixtures/recorded");

export default async function* ({ scratch, corpus }) {
  const homeOver = (name, ...corpora) => makeHome(path.join(scratch, name), corpora);
  const once = { runs: 1, warmups: 0 };
  const usual = await corpus();
  const first = await measure(
    { archive: firstArchive(homeOver("usual", usual), 500), yardstick: yardstick(usual), gzip: gzipAlone(usual) },
    { runs: 3 },
  );
  const work = "First archive, 500 sessions in 500 MB";
  const byYardstick = { baselineMs: first.yardstick.cpuMs, against: "the yardstick" };
  yield ratioRow(work, { ms: first.archive.cpuMs, ...byYardstick, limit: 3.75 });
  yield ratioRow("Only gzipping those files at level 1", { ms: first.gzip.cpuMs, ...byYardstick });
  yield memoryRow(work, { peakMb: first.archive.peakMb, limit: 200 });

  const giant = await corpus({ sessions: 1, mb: 1050, codex: 0 });
  const { one } = await measure({ one: firstArchive(homeOver("giant", giant), 1) }, once);
  yield memoryRow("First archive, one 1 GB transcript", { peakMb: one.peakMb, limit: 200 });

  const growing = path.join(scratch, "growing");
  fs.cpSync(await corpus({ sessions: 1, mb: 210, codex: 0 }), growing, { recursive: true });
  const { idle, append, node } = await measure({
    idle: archiveIn(path.join(scratch, "usual"), /Nothing new/),
    append: { ...archiveIn(homeOver("append", usual, growing), /Archived/), before: () => appendPrompt(growing) },
    node: EMPTY_NODE,
  });
  yield ratioRow("Archive with nothing changed", { ms: idle.cpuMs, baselineMs: node.cpuMs, against: "`node -e 0`" });
  const byIdle = { baselineMs: idle.cpuMs, against: "nothing changed", limit: 1.5 };
  yield ratioRow("Archive after a small append to 200 MB", { ms: append.cpuMs, ...byIdle });

  const recorded = homeOver("recorded", RECORDED);
  await measure({ recorded: archiveIn(recorded, /Archived/) }, once);
  const [packed, plain] = [bytesUnder(path.join(recorded, ".llm/agentcron-archive")), bytesUnder(RECORDED, /\.jsonl$/)];
  yield {
    work: "Archive of the real clients' recorded sessions",
    measured: `${Math.round(packed / 1024)} KB against ${Math.round(plain / 1024)} KB`,
    value: packed / plain,
    limit: 0.33,
    result: `${(packed / plain).toFixed(2)} × their size`,
    unit: "×",
  };
}

/** What plain compression costs, with nothing written. */
function gzipAlone(corpus) {
  const script = `for (const name of fs.readdirSync(".", { recursive: true }))
    if (name.endsWith(".jsonl")) zlib.gzipSync(fs.readFileSync(name), { level: 1 });`;
  return { argv: [process.execPath, "-e", script], cwd: corpus };
}

function archiveIn(home, says) {
  const after = ({ stdout }) => assert.match(stdout, says);
  return { argv: agentcron("run", "archive"), env: { HOME: home }, cwd: home, after };
}

function firstArchive(home, sessions) {
  const llmDir = path.join(home, ".llm");
  let round = 0;
  return {
    ...archiveIn(home, /Archived/),
    memory: true,
    // Moved aside, not deleted: some file systems are slow to make files while others are freshly deleted.
    before: () => fs.existsSync(llmDir) && fs.renameSync(llmDir, `${llmDir}-${round++}`),
    after: ({ stdout }) => assert.ok(Number(/Archived (\d+)/.exec(stdout)[1]) >= sessions, stdout),
  };
}

function bytesUnder(folder, pattern = /\.(?:gz|json)$/) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => pattern.test(name));
  return names.reduce((sum, name) => sum + fs.statSync(path.join(folder, name)).size, 0);
}
