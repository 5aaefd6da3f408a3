import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { createFinders } from "../../../src/notes/scrub/finders.ts";
import { scrubMarkdown } from "../../../src/notes/scrub/saved-text.ts";
import { createRedactor } from "../../../src/redact/redactor.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { countIn, createSaver } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const scrub = (home, ...flags) => home.run(["save", "--scrub", ...flags]);
const suggestsScrub = async (home) => (await home.run(["doctor"])).stdout.includes("--scrub");

test("takes a word out of all that was generated, keeps the user's edits, and the note goes on updating", async () => {
  const home = makeHome();
  const session = new ClaudeTranscript(home)
    .prompt("Rename Bluebird in the docs")
    .tool("Bash", { command: "grep Bluebird" })
    .reply("Renamed Bluebird everywhere.");
  const { save, note } = createSaver(home);
  await save();
  note().edit((text) => `${text.replace("agent:", "rating: 5\nagent:")}\n## Mine\n\nAsk about Bluebird.\n`);
  const before = note().text;
  expect(await suggestsScrub(home)).toBe(false);
  home.configure({ redact: ["Bluebird", "Claude"] });
  expect(await suggestsScrub(home)).toBe(true);

  expect((await scrub(home, "--dry-run")).stdout).toContain("Would scrub 1 of 1 note.");
  expect(note().text).toBe(before);
  const { stdout, exitCode } = await scrub(home);
  expect([exitCode, stdout.split("\n").map((line) => line.replace(note().name, "NOTE"))]).toEqual([
    0,
    [
      "Scrubbed NOTE",
      "Your own text holds a match, and stays as it is: NOTE",
      "The name holds a match, so rename it in Obsidian: NOTE",
      "Scrubbed 1 of 1 note.",
    ],
  ]);
  expect(note().body.replaceAll("\\", "")).toBe(
    before.slice(before.indexOf("\n## Executive")).replace(/Bluebird(?!\.)/g, "[redacted]"),
  );
  expect(note().properties).toMatchObject({ session: "Rename [redacted] in the docs", rating: 5 });
  expect([await suggestsScrub(home), (await scrub(home)).stdout]).toEqual([false, expect.stringContaining("0 of 1")]);

  session.prompt("Now add a test for it").tool("Write", { file_path: "/home/dev/app/name.test.js" });
  session.reply("Added one.").title("Renaming");
  await home.run(["run", "session-save"]);
  expect(note().properties).toMatchObject({ session: "Renaming", brief: "digest", messages: 4 });
  expect(note().brief).toContain("- Changed `name.test.js`.");
  expect(note().transcript).toMatch(/Added one\.\n\n## Mine/);
  expect(countIn(note().text, "Bluebird")).toBe(1);
});

test("leaves no start of a secret in a heading that was cut inside it", async () => {
  const home = makeHome();
  new ClaudeTranscript(home).prompt(`${"word ".repeat(9)}the Acme Rocket Skates deal`).title("Deal");
  const { save, note } = createSaver(home);
  await save();
  expect(note().transcript).toMatch(/^### .* Acme…$/m);
  home.configure({ redact: ["Acme Rocket Skates"] });
  await scrub(home);
  expect(note().text).not.toContain("Acme");
});

test("a note of the first release keeps its place", async () => {
  const home = makeHome();
  const stored = path.join(FIXTURES, "stored/session-save/v1");
  fs.cpSync(path.join(stored, "claude"), home.at(".claude"), { recursive: true });
  fs.cpSync(path.join(stored, "vault"), home.at("2ndBrain"), { recursive: true });
  home.configure({ redact: ["parser", "Fixed"] });
  await scrub(home);
  new ClaudeTranscript(home, { id: "aaaaaaaa-0000-4000-8000-000000000001", start: "2026-03-02T09:00:00Z" }).prompt(
    "Later",
  );
  await home.run(["run", "session-save"]);
  const { text, properties } = createSaver(home)
    .notes()
    .find(({ stem }) => stem.endsWith("Plain"));
  expect([/parser|Fixed/.test(text), properties.messages, properties.brief]).toEqual([false, 3, "digest"]);
});

test("names a note that it cannot read, scrubs the rest, and goes on being suggested", async () => {
  const home = makeHome();
  for (const title of ["A", "B"]) new ClaudeTranscript(home).prompt("Bluebird").title(title);
  const { save, notes } = createSaver(home);
  await save();
  notes()[0].edit((text) => text.replace("agent: claude", "agent: [claude"));
  home.configure({ redact: ["Bluebird"] });
  expect(await scrub(home)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("A.md are not valid YAML") });
  expect([notes()[1].text.includes("Bluebird"), await suggestsScrub(home)]).toEqual([false, true]);
});

test.each([
  ["a \\#top\\_secret b\\*", "a [redacted] b\\*"],
  ["> #top_secret\n> on", "> [redacted]\n> on"],
  ["&#35;top_secret(x)", "[redacted]\u200b(x)"],
  ["==a #top==_secret b", "==a [redacted]== b"],
  ["[→ Bash: echo #top_s…]", "[→ Bash: echo [redacted]…]"],
  ["[#top_secret]", "[\u200b[redacted]]"],
  ["```\nf[#top_secret] #top\\_secret\n```", "```\nf[[redacted]] #top\\_secret\n```"],
])("%j becomes %j", (markdown, scrubbed) => {
  expect(scrubMarkdown(markdown, createFinders(createRedactor([{ source: "#top_secret", flags: "" }]), ""))).toBe(
    scrubbed,
  );
});

test("finds anchored patterns, backslashes and cut secrets, with CRLF and without the transcript's heading", async () => {
  const home = makeHome();
  new ClaudeTranscript(home)
    .prompt("gnus lost my key")
    .tool("Bash", { command: `echo ${"x".repeat(106)} Zebra-20260301 more` })
    .reply("Zebra-20260301 is in `C:\\gnu\\.ssh`.")
    .prompt("PIN 4711");
  const { save, note } = createSaver(home);
  await save();
  note().edit((text) => text.replace("## Session Transcript", "## Chat").replaceAll("\n", "\r\n"));
  home.configure({ redact: ["Zebra-\\d{8}", "C:\\\\gnu\\\\\\.ssh", "^PIN \\d+$", "gnus"] });
  await scrub(home);
  expect(`${note().properties.session}${note().body}`.match(/.*(?:Zebra|gnu|PIN).*/gi)).toBeNull();
});

test("names a file whose title gave the word a capital", async () => {
  const home = makeHome();
  new ClaudeTranscript(home).prompt("bluebird needs a new login page").reply("Done.");
  await home.run(["run", "session-save"]);
  home.configure({ redact: ["bluebird"] });
  expect((await scrub(home)).stdout).toMatch(/^The name holds a match.* Bluebird needs/m);
});
