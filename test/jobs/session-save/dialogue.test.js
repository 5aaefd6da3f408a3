// What was said reaches the note however it travelled, and what the client added does not.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { FIXTURES, makeHome } from "../../support/home.js";
import { countIn, createSaver } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const DIALOGUE = path.join(FIXTURES, "recorded-dialogue");
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));
const unescaped = (text) => text.replace(/\\(?=[!-/:-@[-`{-~])|\u200b/g, "");

function expectTexts(text, { contains = [], lacks = [] }) {
  expect(contains.filter((part) => !unescaped(text).includes(part))).toEqual([]);
  expect(lacks.filter((part) => unescaped(text).includes(part))).toEqual([]);
}

test("recorded questions, answers, plans, refusals, recaps and task lists are kept", async () => {
  const home = makeHome();
  fs.cpSync(DIALOGUE, home.dir, { recursive: true });
  const { save, notes } = createSaver(home);
  await save();
  const sessions = readJson(DIALOGUE, "expected.json");
  expect(notes()).toHaveLength(sessions.length);
  const noteOf = (id) => notes().find(({ properties }) => properties.session_id.startsWith(id));
  for (const session of sessions) expectTexts(noteOf(session.id).transcript, session);
  expect(noteOf("3cb7aaf1").dialogue).toContain(
    "[→ Bash: touch marker.txt] (denied)\n\n---\n\n**User**\n\nNo, call it flag.txt instead\n",
  );
  expect(noteOf("08f1d727").dialogue).toMatch(/\*\*Claude\*\*\n\nWhich database[^*]+\*\*User\*\*\n\nSQLite\n/);
});

test.each(readJson(FIXTURES, "dialogue-cases.json"))("$name", async ({ files, frontmatter = {}, ...expected }) => {
  const home = makeHome();
  for (const [name, rows] of Object.entries(files)) {
    home.write(name, rows.map((row) => `${typeof row === "string" ? row : JSON.stringify(row)}\n`).join(""));
  }
  const { save, notes } = createSaver(home);
  await save();
  expect(notes()).toHaveLength(expected.notes);
  expectTexts(
    notes()
      .map(({ name, text }) => name + text)
      .join(""),
    expected,
  );
  const wanted = Object.entries(frontmatter).map(([key, value]) => [
    key,
    value?.has ? expect.stringContaining(value.has) : value,
  ]);
  const found = notes().map(({ properties }) => ({ ...properties, ...properties.tokens }));
  if (wanted.length > 0) expect(found).toContainEqual(expect.objectContaining(Object.fromEntries(wanted)));
});

test("a prompt in an unknown wrapper is kept, and doctor names the wrapper", async () => {
  const home = makeHome();
  new ClaudeTranscript(home)
    .prompt("<voice-note>Call the bank</voice-note>")
    .prompt("Hi", { origin: { kind: "watch" } });
  const { save, note } = createSaver(home);
  await save();
  expect(countIn(note().dialogue, "Call the bank")).toBe(1);
  expect((await home.run(["doctor"])).stdout.replace(/\s+/g, " ")).toMatch(
    /unknown wrapper .*voice-note.* origin watch/,
  );
});
