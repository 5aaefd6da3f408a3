import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { makeHome } from "../../support/home.js";
import { countIn, createSaver } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const FILLER = "Some words to fill a line.\n".repeat(10_000);

function longSession() {
  const home = makeHome();
  const session = new ClaudeTranscript(home).title("Long");
  const saver = createSaver(home);
  const said = [];
  const grow = (turns) => {
    for (let turn = 0; turn < turns; turn++) {
      said.push(`said${said.length}x`);
      session.prompt(said.at(-1)).tool("Bash", { command: "ls" }).reply(FILLER);
    }
  };
  const parts = () => saver.notes().sort((a, b) => (a.properties.part ?? 1) - (b.properties.part ?? 1));
  const saved = () => parts().flatMap(({ dialogue }) => dialogue.match(/said\d+x/g) ?? []);
  return { home, session, grow, said, saved, parts, ...saver };
}

test("past 2 MB a note continues in linked parts", async () => {
  const { session, grow, save, forget, parts, said, saved } = longSession();
  for (const turns of [5, 12, 1, 1]) {
    grow(turns);
    await save();
    if (turns === 1) forget();
  }
  const [first, second, third] = parts();
  expect(saved()).toEqual(said);
  expect(parts().map(({ text }) => Buffer.byteLength(text) <= 2e6)).toEqual([true, true, true]);
  expect(first.properties.messages).toBe(parts().flatMap(({ text }) => text.match(/^\*\*\w+\*\*$/gm)).length);
  expect(first.text.endsWith("Continued in [[2026-03-01 Long (part 2)]].\n")).toBe(true);
  expect(second.text).toContain(`[[${third.stem}]]`);
  expect(third.text).toContain("Part 3 of [[2026-03-01 Long]].");
  expect(third.properties).toEqual({ about: session.id, part: 3, agentcron: expect.any(String) });
});

test("a moved part is followed, and a deleted one stays deleted", async () => {
  const { home, grow, save, parts, said, saved } = longSession();
  grow(9);
  await save();
  fs.renameSync(parts()[1].file, home.at("2ndBrain/Moved.md"));
  grow(1);
  await save();
  expect([parts().length, saved()]).toEqual([2, said]);
  const kept = parts()[0].dialogue.match(/said\d+x/g);
  fs.rmSync(parts()[1].file);
  grow(1);
  await save();
  expect(saved()).toEqual([...kept, said.at(-1)]);
});

test("a 12 MB paste is split whole, and its code stays code", async () => {
  const { session, save, parts } = longSession();
  const line = "#include <é.h> [[x]]\n";
  session.prompt(`Look:\n\n\`\`\`c\n${line.repeat(550_000)}\`\`\`\n\nThe end`).reply("Seen.");
  await save();
  expect(parts().reduce((sum, { transcript }) => sum + countIn(transcript, line), 0)).toBe(550_000);
  expect(parts().every(({ text }) => Buffer.byteLength(text) <= 2e6)).toBe(true);
  expect(parts().at(-1).transcript).toMatch(/\n```\n\nThe end\n.*Seen\.\n$/s);
});

test("whichever write is the last, the next run completes the note", async () => {
  const build = () => {
    const long = longSession();
    long.grow(9);
    long.session.prompt("word ".repeat(900_000));
    long.grow(1);
    return long;
  };
  const shapeOf = ({ parts }) => parts().map(({ name, transcript }) => [name, transcript.length]);
  const reference = build();
  await reference.save();

  const { renameSync } = fs;
  for (let allowed = 1; allowed <= reference.parts().length; allowed++) {
    const long = build();
    let left = allowed;
    const rename = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
      if (left-- <= 0) throw Object.assign(new Error("cut off"), { syscall: "rename", code: "EIO" });
      renameSync(from, to);
    });
    await expect(long.save()).rejects.toThrow("cut off");
    rename.mockRestore();
    await long.save();
    expect(shapeOf(long)).toEqual(shapeOf(reference));
    expect(long.parts()[0].properties.messages).toBe(reference.parts()[0].properties.messages);
  }
});

test("a large session goes on from its checkpoint, to the same note as a fresh read gives", async () => {
  const { home, session, save, note, warnings } = longSession();
  session.prompt("Start the work").tool("Read", { file_path: "big" }, { result: "x".repeat(5e6) });
  session.tool("Bash", { command: "npm test" }, { failed: true });
  await save();
  // Were the start read again, this line would be missed as damaged.
  const original = fs.readFileSync(session.file, "utf8");
  fs.writeFileSync(session.file, original.replace("xxxxxxxx", '"'.repeat(8)));
  session.tool("Edit", { file_path: "/home/dev/app/a.ts" }).reply("Done with it.");
  await save();
  expect(warnings).toEqual([]);

  const { text } = note();
  fs.writeFileSync(session.file, fs.readFileSync(session.file, "utf8").replace('"'.repeat(8), "xxxxxxxx"));
  for (const folder of ["2ndBrain", ".llm"]) fs.rmSync(home.at(folder), { recursive: true });
  await save();
  expect(note().text).toBe(text);
});

test("a session too long to hold in memory is still refused if it ends in an excluded directory", async () => {
  const { home, session, grow, notes } = longSession();
  grow(65);
  session.prompt("Now there", { cwd: "/home/dev/secret" });
  await createSaver(home, { settings: { exclude: ["/home/dev/secret"] } }).save();
  expect(notes()).toEqual([]);
});

test("a small session gets a checkpoint only if it is in use, whatever its file's time", async () => {
  const home = makeHome();
  const { save } = createSaver(home);
  const checkpoints = () =>
    fs.readdirSync(home.at(".llm"), { recursive: true }).filter((name) => name.includes("checkpoints/"));
  const ended = new ClaudeTranscript(home).prompt("An old question").reply(FILLER);
  await save();
  expect(checkpoints()).toHaveLength(0);
  new ClaudeTranscript(home).at(Date.now()).prompt("A new question").reply(FILLER);
  await save();
  expect(checkpoints()).toHaveLength(1);
  ended.prompt("One more thing");
  await save();
  expect(checkpoints()).toHaveLength(2);
});
