// `search` in vaults of 1,000 and 10,000 notes of about 15 KB.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createRandom } from "./corpus/random.js";
import { createText } from "./corpus/text.js";
import { agentcron, EMPTY_NODE, measure } from "./measure.js";
import { memoryRow, ratioRow } from "./rows.js";

const LIMITS = [
  [1000, 6],
  [10_000, 25],
];
/** One note in this many holds the rare word. The common one is in every note, dozens of times. */
const RARITY = 50;

export default async function* ({ scratch }) {
  const text = createText(createRandom(1));
  const folder = path.join(scratch, "2ndBrain/Claude-sessions/2026");
  fs.mkdirSync(folder, { recursive: true });
  const config = path.join(scratch, ".config/agentcron");
  fs.mkdirSync(config, { recursive: true });
  fs.writeFileSync(
    `${config}/agentcron.config.json`,
    JSON.stringify({ jobs: { "session-save": false, snapshot: false, archive: false } }),
  );
  let written = 0;
  for (const [notes, limit] of LIMITS) {
    for (; written < notes; written++) fs.writeFileSync(`${folder}/2026-03-01 ${written}.md`, makeNote(text, written));
    const more =
      (count) =>
      ({ stderr }) =>
        assert.match(stderr, new RegExp(`^${count - 10} more matches`));
    const env = { HOME: scratch };
    const rare = { argv: agentcron("search", "timeout", "hatchling"), env, after: more(notes / RARITY) };
    // Where agentcron is installed, a tick has checked the config within the last minute.
    const [node, ...tick] = agentcron("tick", "--detach");
    const before = () => execFileSync(node, tick, { env, cwd: scratch });
    const forget = () => fs.rmSync(path.join(scratch, ".local"), { recursive: true, force: true });
    const times = await measure({
      unticked: { ...rare, before: forget },
      rare: { ...rare, before, memory: true },
      common: { argv: agentcron("search", "timeout"), env, after: more(notes) },
      node: EMPTY_NODE,
    });
    const work = `\`search\` for a common and a rare word, ${notes.toLocaleString("en")} notes`;
    const row = (name, { cpuMs }, most) =>
      ratioRow(name, { ms: cpuMs, baselineMs: times.node.cpuMs, against: "`node -e 0`", limit: most });
    yield row(work, times.rare, limit);
    yield memoryRow(work, { peakMb: times.rare.peakMb, limit: 150 });
    yield row("The same for a word that every note holds", times.common);
    yield row("The same where no tick has checked the config", times.unticked);
  }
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
