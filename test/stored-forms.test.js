// Forms that 0.2.0 added to its stored formats. It wrote each sample, in a home that is now called /home/dev.
import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readArchiveState } from "../src/archive/state.ts";
import { shortHash } from "../src/base/hash.ts";
import { openCatalog } from "../src/catalog/catalog.ts";
import { installRecordFile } from "../src/config/install-record.ts";
import { Ledger } from "../src/notes/ledger.ts";
import { vaultStatePath } from "../src/vault/vault.ts";
import { ARCHIVE, createArchiver } from "./jobs/archive/archiver.js";
import { makeManagedHome } from "./service/managed-home.js";
import { FIXTURES, makeHome } from "./support/home.js";
import { createSaver } from "./support/notes.js";
import { ClaudeTranscript } from "./support/transcripts.js";

const idOf = (digit) => `aaaaaaaa-0000-4000-8000-00000000000${digit}`;
const [LARGE, WITH_TASKS, GONE, GEMINI, PARENT, WORKER] = [1, 2, 3, 4, 5, 6].map(idOf);
const sample = (...parts) => path.join(FIXTURES, "stored", ...parts);
const saved = (name) => sample("session-save/v2-marks-and-bookmarks", name);

/** Gives the text of a sample as it would be in this home. */
const movedTo = (home, file) => fs.readFileSync(file, "utf8").replaceAll("/home/dev/.", `${home.dir}/.`);

test("an archived copy keeps its directory, and a task that its session deleted is not put back", () => {
  const home = makeHome();
  const stored = sample("archive/v1-cwd-and-deleted");
  fs.cpSync(stored, home.at(ARCHIVE), { recursive: true });
  for (const record of [`claude@${WITH_TASKS}/session.json`, `gemini@${GEMINI}/session.json`])
    home.write(path.join(ARCHIVE, record), movedTo(home, path.join(stored, record)));
  const archiver = createArchiver(home);
  const catalog = openCatalog(archiver.context, true);
  expect(catalog.describe(catalog.byId(GEMINI)).facts.cwd).toBe("/home/dev/app");
  archiver.putBack({ id: WITH_TASKS });
  expect(fs.readdirSync(home.at(".claude/tasks", WITH_TASKS))).toEqual(["2.json"]);
  expect(readArchiveState(archiver.dir)).toMatchObject({ bytes: 20618, sweptMs: 1798882617722, differing: [] });
});

function savedHome() {
  const home = makeHome();
  const saver = createSaver(home);
  const state = vaultStatePath(saver.context.settings);
  for (const agent of ["claude", "codex", "gemini"]) fs.cpSync(saved(agent), home.at(`.${agent}`), { recursive: true });
  fs.cpSync(saved("vault"), home.at("2ndBrain"), { recursive: true });
  fs.cpSync(saved("state"), state, { recursive: true });
  // Only a large session gets a bookmark, so its sample is packed.
  const file = home.at(`.claude/projects/-home-dev-app/${LARGE}.jsonl`);
  fs.writeFileSync(file, gunzipSync(fs.readFileSync(`${file}.gz`)));
  fs.rmSync(`${file}.gz`);
  home.write(`${state}/checkpoints/${shortHash(LARGE + file)}.json`, fs.readFileSync(saved("checkpoint-v4.json")));
  home.write(".llm/agentcron/catalog.json", movedTo(home, saved("catalog-v2.json")));
  return { home, ...saver };
}

test("a ledger keeps its marks, its workers and the sessions that have gone", () => {
  const ledger = new Ledger(savedHome().context.settings, {}, { warn: expect.unreachable });
  expect(ledger.entries.get(GEMINI).ownMarks).toEqual(["0Cxe", "t5Iq"]);
  expect(ledger.entries.get(GONE).goneSinceMs).toBe(1798882617909);
  expect(ledger.workersOf(PARENT)).toEqual([WORKER]);
});

test("a session goes on from bookmarks that hold a secret's trace, and a repeat of the secret is hidden", async () => {
  const { home, context, save, notes, warnings } = savedHome();
  const before = notes().map(({ transcript }) => transcript);
  new ClaudeTranscript(home, { id: LARGE, start: "2026-03-01T10:00:00Z" }).prompt("Try Zk3vq9Lm2Xw8Tt5r again");
  const catalog = openCatalog(context, true);
  expect(catalog.describe(catalog.byId(LARGE)).facts.turns).toBe(2);
  await save();
  const added = notes().map(({ transcript }, index) => transcript.replace(before[index], ""));
  const block = "\n---\n\n### 10:00 Try \\[redacted\\] again\n\n**User**\n\nTry [redacted] again\n";
  expect([added, warnings]).toEqual([[block, "", "", "", ""], []]);
});

test("an install record with only skills lets `uninstall` remove those that were not edited", async () => {
  const home = makeManagedHome();
  home.write(installRecordFile(home.dir), movedTo(home, sample("service/install-v1-only-skills.json")));
  const text = fs.readFileSync(sample("service/installed-skill.md"), "utf8");
  const untouched = home.write(".claude/skills/agentcron-save/SKILL.md", text);
  const edited = home.write(".codex/skills/agentcron-save/SKILL.md", `${text}Mine\n`);
  expect((await home.run(["uninstall"])).exitCode).toBe(0);
  expect([[untouched, edited].map(fs.existsSync), home.state().calls]).toEqual([[false, true], []]);
});
