// What sync tools, formatters and moves do to a vault.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeHome } from "../../support/home.js";
import { countIn, createSaver } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

async function savedSession() {
  const home = makeHome();
  const session = new ClaudeTranscript(home).prompt("Fix the *parser*").reply("Fixed it.").title("Parser");
  const saver = createSaver(home);
  await saver.save();
  const growAndSave = () => session.prompt("Now add a test for it").reply("Added one.") && saver.save();
  return { home, session, growAndSave, ...saver };
}

test("a deleted note stays deleted when the vault is moved", async () => {
  const { home, save, note } = await savedSession();
  new ClaudeTranscript(home).prompt("Keep me").title("Stays");
  await save();
  fs.rmSync(note().file);
  await save();
  fs.renameSync(home.at("2ndBrain"), home.at("Moved"));
  await createSaver(home, { settings: { vault: home.at("Moved") } }).save();
  expect(fs.readdirSync(home.at("Moved/Claude-sessions/2026"))).toEqual(["2026-03-01 Stays.md"]);
});

test("a deleted message stays deleted when the note's record is deleted too", async () => {
  const { note, growAndSave } = await savedSession();
  note().edit((text) => text.replace(/^agentcron: .*\n/m, "").replace("\nFixed it.\n", "\n"));
  await growAndSave();
  expect(["Fixed it.", "Added one."].map((part) => countIn(note().transcript, part))).toEqual([0, 1]);
});

test.each([
  [
    "a formatter's bullets and emphasis leave it ours",
    (text) => text.replace(/^- /gm, "* ").replace("*parser*", "_parser_"),
    "digest",
  ],
  ["a highlight makes it the user's", (text) => text.replace("“Fixed it.”", "“==Fixed it.==”"), "user"],
])("in the brief, %s", async (_, edit, source) => {
  const { note, session, save } = await savedSession();
  note().edit(edit);
  session.prompt("Now add a test for it").tool("Write", { file_path: "/home/dev/app/parser.test.js" });
  await save();
  expect([note().properties.brief, note().brief.join().includes("Changed")]).toEqual([source, source === "digest"]);
});

test("new messages go above the user's section, also after a highlight in the last one", async () => {
  const { note, growAndSave } = await savedSession();
  note().edit((text) => `${text.replace(/Fixed it.\n$/, "==Fixed== it, they say.\n")}\n## Mine\n\nA thought.\n`);
  await growAndSave();
  expect(note().transcript).toMatch(/they say\..*Added one\.\n\n## Mine\n\nA thought\.\n$/s);
});

test("a folder that differs only in case is the same folder", async () => {
  const home = makeHome();
  home.write("2ndBrain/claude-Sessions/Mine.md", "");
  new ClaudeTranscript(home).prompt("Hello");
  await createSaver(home).save();
  expect(fs.readdirSync(home.at("2ndBrain"))).toEqual(["claude-Sessions"]);
});

test("a note that iCloud has evicted is neither deleted nor written again, and is named once it is needed", async () => {
  const { note, notes, save, growAndSave } = await savedSession();
  const { file, text } = note();
  const stub = path.join(path.dirname(file), `.${path.basename(file)}.icloud`);
  fs.renameSync(file, stub);
  expect((await save()).unchanged).toBe(true);
  await expect(growAndSave()).rejects.toThrow("is in iCloud");
  expect(notes()).toEqual([]);
  fs.rmSync(stub);
  fs.writeFileSync(file, text);
  await save();
  expect(note().transcript).toContain("Added one.");
});

test("a conflict copy does not take over from a renamed note, and doctor names it", async () => {
  const { home, note, growAndSave } = await savedSession();
  const { file, text } = note();
  const copy = home.write("2ndBrain/P.sync-conflict-20260301-090000-ABCDEFG.md", text);
  fs.renameSync(file, home.at("2ndBrain/A much longer name that the user gave to this note one day.md"));
  await growAndSave();
  expect([home.read(copy), note().transcript.includes("Added one.")]).toEqual([text, true]);
  expect((await home.run(["doctor"])).stdout).toContain("P.sync-conflict");
});

test("a vault that holds only .obsidian is an error, not a deletion of every note", async () => {
  const { home, save, note, growAndSave } = await savedSession();
  home.write("2ndBrain/.obsidian/app.json", "{}");
  fs.renameSync(home.at("2ndBrain/Claude-sessions"), home.at("away"));
  await expect(growAndSave()).rejects.toThrow("though it was in use");
  fs.renameSync(home.at("away"), home.at("2ndBrain/Claude-sessions"));
  await save();
  expect(note().transcript).toContain("Added one.");
});

test("a part that has not synced yet gets no second file", async () => {
  const { session, save, forget, notes, growAndSave } = await savedSession();
  for (let turn = 0; turn < 3; turn++)
    session.prompt(`More ${turn}`).reply("Some words to fill a line.\n".repeat(30_000));
  await save();
  fs.rmSync(notes().find(({ stem }) => stem.includes("part 2")).file);
  forget();
  await expect(growAndSave()).rejects.toThrow(/Part 2 of .* is missing/);
  expect(notes()).toHaveLength(1);
});
