import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { defaultSources } from "../../src/agents/sources.ts";
import { listSessions } from "../../src/catalog/list.ts";
import { readFacts } from "../../src/sessions/store.ts";
import { makeHome } from "../support/home.js";
import { createSaver } from "../support/notes.js";
import { ClaudeTranscript, CodexTranscript } from "../support/transcripts.js";

const promptsIn = ({ transcript }) => [...transcript.matchAll(/^\*\*User\*\*\n\n(.*)/gm)].map(([, text]) => text);
const at = (minute) => Date.UTC(2026, 2, 1, 10, minute);

function copy(from, to) {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.copyFileSync(from, to);
}

test.each([
  ["a sync conflict", (_, file) => file.replace(".jsonl", ".sync-conflict-20261226-101010-ABCDEFG.jsonl")],
  ["an old archived file", (home, file) => home.at(".codex/archived_sessions", path.basename(file))],
])("%s of a Codex rollout neither repeats nor hides a turn", async (_, placeOf) => {
  const home = makeHome();
  const { save, notes } = createSaver(home);
  const thread = new CodexTranscript(home).prompt("first").reply("one");
  await save();
  copy(thread.file, placeOf(home, thread.file));
  for (const text of ["second", "third"]) {
    thread.prompt(text).reply("ok");
    fs.utimesSync(placeOf(home, thread.file), new Date(), new Date(Date.now() + 5000));
    await save();
  }
  expect(notes().map(promptsIn)).toEqual([["first", "second", "third"]]);
  const { stdout } = await home.run(["seq", "sessions", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject([{ path: thread.file }]);
});

test("turns added to either of two folders arrive once", async () => {
  const home = makeHome();
  const { save, notes } = createSaver(home);
  const first = new ClaudeTranscript(home).prompt("hello").reply("hi");
  const second = new ClaudeTranscript(home, { id: first.id, cwd: "/home/dev/moved" });
  copy(first.file, second.file);
  first.at(at(1)).prompt("old folder").reply("long ".repeat(500));
  await save();
  second.at(at(5)).prompt("new folder").reply("ok");
  await save();
  first.at(at(9)).prompt("old again").reply("ok");
  await save();
  expect(notes().map(promptsIn)).toEqual([["hello", "old folder", "new folder", "old again"]]);
});

test("a copy that worked in an excluded directory keeps the whole session out", async () => {
  const home = makeHome();
  const { save, notes } = createSaver(home, { settings: { exclude: ["/secret"] } });
  const { id } = new ClaudeTranscript(home).prompt("hello");
  new ClaudeTranscript(home, { id, cwd: "/secret" }).prompt("hush");
  await save();
  expect(notes()).toEqual([]);
});

test("two machines that go on with one session both get their turns into the shared note", async () => {
  const [desktop, laptop] = [makeHome(), makeHome()];
  const saveOn = (home) => createSaver(home, { settings: { vault: desktop.at("2ndBrain") } }).save();
  const here = new ClaudeTranscript(desktop).prompt("hello").reply("hi");
  const there = new ClaudeTranscript(laptop, { id: here.id });
  copy(here.file, there.file);
  there.at(at(5)).prompt("laptop").reply("ok");
  here.at(at(10)).prompt("desktop").reply("ok");
  await saveOn(desktop);
  await saveOn(laptop);
  there.at(at(20)).prompt("laptop again").reply("ok");
  here.at(at(15)).prompt("desktop again").reply("ok");
  for (const home of [laptop, desktop, laptop, desktop]) await saveOn(home);
  expect(createSaver(desktop).notes().map(promptsIn)).toEqual([
    ["hello", "desktop", "laptop", "laptop again", "desktop again"],
  ]);
});

test("reading forks lists the rollouts once", () => {
  const home = makeHome();
  const parent = new CodexTranscript(home).prompt("first");
  const meta = { forked_from_id: parent.id, history_base: { thread_id: parent.id, end_ordinal_exclusive: 9 } };
  for (const text of ["a", "b", "c"]) new CodexTranscript(home, { meta }).prompt(text);
  const { sessions } = listSessions(defaultSources({}, home.dir));
  const listing = vi.spyOn(fs, "readdirSync");
  expect(sessions.map((ref) => readFacts(ref).turns).sort()).toEqual([1, 2, 2, 2]);
  expect(listing).not.toHaveBeenCalled();
  listing.mockRestore();
});
