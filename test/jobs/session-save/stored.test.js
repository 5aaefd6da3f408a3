// Each sample was written by the release that brought its version. Never regenerate them: add new ones beside them.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { vaultStatePath } from "../../../src/vault/vault.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const V1 = path.join(FIXTURES, "stored/session-save/v1");
const idOf = (digit) => `aaaaaaaa-0000-4000-8000-00000000000${digit}`;
const [PLAIN, PARTED, FOREIGN, DELETED] = [1, 2, 3, 4].map(idOf);

test.each([true, false])("version 1 notes go on where they stopped (with their state: %s)", async (withState) => {
  const home = makeHome();
  fs.cpSync(path.join(V1, "claude"), home.at(".claude"), { recursive: true });
  fs.cpSync(path.join(V1, "vault"), home.at("2ndBrain"), { recursive: true });
  const state = vaultStatePath({ vault: home.at("2ndBrain"), llmDir: home.at(".llm") });
  if (withState) fs.cpSync(path.join(V1, "state"), state, { recursive: true });
  const { save, notes, warnings } = createSaver(home);
  const before = notes();
  for (const id of [PLAIN, PARTED, FOREIGN, DELETED]) {
    new ClaudeTranscript(home, { id, start: "2026-03-02T09:00:00Z" }).prompt("A later prompt");
  }
  await save();

  const after = (name) => notes().find((note) => note.stem.endsWith(name));
  const added = (name) => after(name).transcript.replace(before.find(({ stem }) => stem.endsWith(name)).transcript, "");
  const block = "\n---\n\n### 2026-03-02 09:00 A later prompt\n\n**User**\n\nA later prompt\n";
  expect(["Plain", "Parted", "(part 2)"].map(added)).toEqual([block, "", block]);
  expect(added("Foreign").split("\n%%")[0]).toBe(block);
  expect(after("Plain").properties).toMatchObject({
    messages: 3,
    updated: expect.stringContaining("03-0"),
    brief: "digest",
  });
  expect(after("Plain").brief.at(-1)).toMatch(/the last prompt had no reply/i);
  expect([after("Deleted") === undefined, warnings]).toEqual([withState, []]);
});

function storedHome(version) {
  const home = makeHome();
  const stored = path.join(FIXTURES, "stored/session-save", version);
  const state = vaultStatePath({ vault: home.at("2ndBrain"), llmDir: home.at(".llm") });
  fs.cpSync(path.join(stored, "claude"), home.at(".claude"), { recursive: true });
  fs.cpSync(path.join(stored, "vault"), home.at("2ndBrain"), { recursive: true });
  fs.cpSync(path.join(stored, "state"), state, { recursive: true });
  return { home, ...createSaver(home) };
}

test("the job leaves an unchanged version 1 note alone, and `save` gives it today's brief and properties", async () => {
  const { home, save, notes } = storedHome("v1");
  const plain = () => notes().find(({ stem }) => stem.endsWith("Plain"));
  plain().edit((text) => text.replace("project: app", "project: mine"));
  const before = plain();
  await save();
  expect(plain().text).toBe(before.text);
  await home.run(["save", PLAIN]);
  expect(plain()).toMatchObject({ transcript: before.transcript, properties: { project: "mine", output_tokens: 20 } });
  expect(plain().brief[0]).toBe("- Asked: “Fix the parser”");
});

test("a version 2 note goes on where it stopped, and a deleted one stays deleted", async () => {
  const { home, save, notes, note, warnings } = storedHome("v2");
  const { transcript } = note();
  for (const id of [PLAIN, DELETED]) new ClaudeTranscript(home, { id, start: "2026-03-01T10:00:00Z" }).prompt("Later");
  await save();
  expect([notes().length, warnings]).toEqual([1, []]);
  expect(note()).toMatchObject({
    transcript: `${transcript}\n---\n\n### 10:00 Later\n\n**User**\n\nLater\n`,
    properties: { messages: 3, brief: "digest" },
  });
});
