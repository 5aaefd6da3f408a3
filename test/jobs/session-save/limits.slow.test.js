import fs from "node:fs";
import { expect, test } from "vitest";
import { makeHome } from "../../support/home.js";
import { readNotes } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=96" } };

test("a line over 128 MB is skipped with a warning, in a small heap", async () => {
  const home = makeHome();
  const session = new ClaudeTranscript(home).prompt("Before");
  fs.truncateSync(session.file, 129 * 2 ** 20);
  session.raw("\n").reply("After");
  const { stderr } = await home.run(["save", "--all"], SMALL_HEAP);
  expect(stderr).toContain("Skipped 1 line");
  expect(readNotes(home)[0].transcript).toMatch(/Before.*After/s);
});

test("a transcript over 512 MiB, more than a string can hold, is streamed in a small heap", async () => {
  const home = makeHome();
  const session = new ClaudeTranscript(home).prompt("Before");
  const bulk = `${JSON.stringify({ type: "progress", data: "x".repeat(2 ** 22) })}\n`;
  for (let row = 0; row < 130; row++) session.raw(bulk);
  session.reply("After");
  expect((await home.run(["save", "--all"], SMALL_HEAP)).exitCode).toBe(0);
  expect(readNotes(home)[0].transcript).toMatch(/Before.*After/s);
});

test("more message text than the heap holds is saved whole", async () => {
  const home = makeHome();
  const session = new ClaudeTranscript(home).title("Long");
  for (let turn = 0; turn < 240; turn++) session.prompt(`said${turn}x`).reply("Plain words. ".repeat(40_000));
  expect((await home.run(["save", "--all"], SMALL_HEAP)).exitCode).toBe(0);
  expect(readNotes(home).flatMap(({ dialogue }) => dialogue.match(/said\d+x/g) ?? [])).toHaveLength(240);
});

test.each([
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["bare carriage returns", (text) => text.replaceAll("\n", "\r")],
])("a transcript saved with %s fails by name, instead of passing as empty", async (_, convert) => {
  const home = makeHome();
  const { file } = new ClaudeTranscript(home).prompt("Hello");
  fs.writeFileSync(file, convert(home.read(file)));
  const { exitCode, stderr } = await home.run(["save", "--all"]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("not UTF-8 JSON, one row to a line")]);
});
