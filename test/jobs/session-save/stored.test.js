// The samples were written by the first release. Never regenerate them: add new ones beside them.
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
