// `search` in vaults of 1,000 and 10,000 notes, on a home where no timer has run and nothing is cached.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { generateCorpus } from "./corpus/generate.js";
import { createRandom } from "./corpus/random.js";
import { createText } from "./corpus/text.js";
import { agentcron, EMPTY_NODE, measure } from "./measure.js";
import { memoryRow, ratioRow } from "./rows.js";

const LIMITS = new Map([
  [1000, 9],
  [10_000, 30],
]);
/** One note in this many holds the rare word. The common one is in every note, dozens of times. */
const RARITY = 50;
const CONFIG = { exclude: ["~/private"], jobs: { backup: { type: "command", schedule: "@daily", run: "true" } } };

export default async function* ({ scratch }) {
  const config = path.join(scratch, "config.json");
  fs.writeFileSync(config, JSON.stringify(CONFIG));
  yield* searchSynced(path.join(scratch, "synced"), config);
  yield* searchSaved(path.join(scratch, "saved"), config);
}

/** Notes of about 15 KB, with no transcripts and no state. */
async function* searchSynced(home, config) {
  const text = createText(createRandom(1));
  const folder = path.join(home, "2ndBrain/Claude-sessions/2026");
  fs.mkdirSync(folder, { recursive: true });
  const before = () => {
    for (const state of [".llm", ".local"]) fs.rmSync(path.join(home, state), { recursive: true, force: true });
  };
  let written = 0;
  for (const [notes, limit] of LIMITS) {
    for (; written < notes; written++) fs.writeFileSync(`${folder}/2026-03-01 ${written}.md`, makeNote(text, written));
    const search = (words, matches, env) => ({
      argv: agentcron("search", ...words),
      env: { HOME: home, ...env },
      before,
      after: ({ stderr }) => assert.match(stderr, new RegExp(`^${matches - 10} more matches`)),
    });
    const work = `\`search\` for a common and a rare word, ${notes.toLocaleString("en")} synced notes, no state`;
    const everywhere = "The same with no config, for a word that every note holds";
    const results = yield* compare(limit, {
      [work]: search(["timeout", "hatchling"], notes / RARITY),
      "The same with a JSON config": search(["timeout", "hatchling"], notes / RARITY, { AGENTCRON_CONFIG: config }),
      [everywhere]: { ...search(["timeout"], notes), memory: true },
    });
    yield* compareForgiving(notes, search);
    yield memoryRow(everywhere, { peakMb: results[everywhere].peakMb, limit: 150 });
  }
}

/** The misspelt word is the only rare one, so every note has to be searched for it to its end. */
async function* compareForgiving(notes, search) {
  const question = "why did the hatchlnig worker end in a timeout?".split(" ");
  const after = ({ stdout }) => assert.equal(stdout.match(/has "hatchlnig" in another spelling/g)?.length, 10);
  const { near, exact } = await measure(
    { near: { ...search(question), after }, exact: search(["--exact", "timeout", "hatchling"], notes / RARITY) },
    { runs: 11 },
  );
  const work = `\`search\` for a question with a typo, ${notes.toLocaleString("en")} notes`;
  yield ratioRow(work, { ms: near.cpuMs, baselineMs: exact.cpuMs, against: "an exact search", limit: 1.5 });
}

/** The notes that a save has just written, beside their transcripts. */
async function* searchSaved(home, config) {
  generateCorpus(home, { sessions: 1000, mb: 200 });
  const env = { HOME: home, TMUX_TMPDIR: home };
  const [node, ...save] = agentcron("run", "session-save");
  execFileSync(node, save, { env, cwd: home });
  const search = { argv: agentcron("search", "timeout"), after: ({ stderr }) => assert.match(stderr, /more matches/) };
  yield* compare(LIMITS.get(1000), {
    "`search` for a common word, 1,000 notes just saved": { ...search, env },
    "The same with a JSON config": { ...search, env: { ...env, AGENTCRON_CONFIG: config } },
  });
}

/** Yields a row for each case, and returns what was measured. */
async function* compare(limit, cases) {
  const { node, ...results } = await measure({ ...cases, node: EMPTY_NODE }, { runs: 15 });
  for (const [work, { cpuMs }] of Object.entries(results))
    yield ratioRow(work, { ms: cpuMs, baselineMs: node.cpuMs, against: "`node -e 0`", limit });
  return results;
}

function makeNote(text, number) {
  const turn = () =>
    `### 09:00 ${text.words(6)}\n\n**User**\n\n${text.prompt()}\n\n---\n\n**Claude**\n\n${text.answer(2200)}\n\n[→ Bash: ${text.words(4)}]\n`;
  return `---
date: '2026-03-01'
time: '09:00:00'
session: ${text.words(5)}
session_id: 00000000-0000-4000-8000-${String(number).padStart(12, "0")}
cwd: /home/dev/app
tags:
  - Claude-session
agent: claude
project: app
updated: '2026-03-01T10:00:00'
---

## Executive Brief

- ${text.sentence(8, 20)}

---

## Session Transcript

${Array.from({ length: 6 }, turn).join("\n---\n\n")}
It ends in a timeout${number % RARITY === 0 ? " in hatchling" : ""}.
`;
}
