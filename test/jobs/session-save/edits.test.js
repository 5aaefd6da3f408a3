import fs from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { makeHome } from "../../support/home.js";
import { countIn, createSaver } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

async function savedSession() {
  const home = makeHome();
  const session = new ClaudeTranscript(home).prompt("Fix the parser").reply("Fixed it.").title("Parser");
  const saver = createSaver(home);
  await saver.save();
  const grow = () => session.prompt("Now add a test for it").reply("Added one.");
  const growAndSave = () => grow() && saver.save();
  return { home, session, grow, growAndSave, ...saver };
}

describe("what the user typed stays", () => {
  test("a property, a tag, a comment and a title, while the other properties move on", async () => {
    const { note, session, growAndSave } = await savedSession();
    note().edit((text) =>
      text
        .replace("session: Parser", "session: My title\n# why I kept this\nrating: 5")
        .replace("  - Claude-session", "  - Claude-session\n  - mine")
        .replace("  output: 10", "  output: 10 # cheap"),
    );
    session.title("A new title");
    await growAndSave();
    expect(note().properties).toMatchObject({ session: "My title", rating: 5, messages: 4 });
    expect(note().properties.tags).toEqual(["Claude-session", "mine"]);
    expect(note().text).toMatch(/# why I kept this.*# cheap/s);
  });

  test("an edited brief, which is then marked as theirs", async () => {
    const { note, growAndSave } = await savedSession();
    note().edit((text) => text.replace("- Result:", "- The bug was mine.\n- Result:"));
    const { brief } = note();
    await growAndSave();
    expect(note()).toMatchObject({ brief, properties: { brief: "user" } });
    expect(note().transcript).toContain("Added one.");
  });

  test("a section beside the brief, which goes on being updated", async () => {
    const { note, grow, save } = await savedSession();
    note().edit((text) => text.replace("\n---\n\n## Session", "\n## Thoughts\n\nHm.\n\n---\n\n## Session"));
    grow().tool("Write", { file_path: "/home/dev/app/parser.test.js" }).reply("Done.");
    await save();
    expect(note().body).toContain("- Changed `parser.test.js`.\n\n## Thoughts\n\nHm.\n");
  });

  test("a section at the bottom, with new messages above it", async () => {
    const { note, growAndSave } = await savedSession();
    note().edit((text) => `${text}\nGood.\n\n## Follow-up\n\n- ask about it`);
    await growAndSave();
    await growAndSave();
    expect(note().transcript).toMatch(/Fixed it.\n\nGood.\n\n---\n.*Added one.\n\n## Follow-up\n\n- ask about it$/s);
    expect(countIn(note().transcript, "Added one.")).toBe(2);
  });

  test("a section at the bottom that quotes the last reply", async () => {
    const { session, note, save, growAndSave } = await savedSession();
    session.prompt("Sum up").reply("One.\n\nTwo.\n\nThree.");
    await save();
    const section = "\n## Highlights\n\n**Claude**\n\nOne.\n\nTwo.\n\nThree.\n";
    note().edit((text) => text + section);
    await growAndSave();
    await growAndSave();
    expect(note().text.slice(-section.length - "Added one.\n".length)).toBe(`Added one.\n${section}`);
  });

  test("a highlight, a deleted message and an unclosed fence in the transcript", async () => {
    const { note, growAndSave } = await savedSession();
    note().edit(
      (text) => `${text.replace("\nFix the parser\n", "\n").replace("\nFixed it.", "\n==Fixed it.==")}\n\`\`\`js\nx`,
    );
    const { transcript } = note();
    await growAndSave();
    expect(note().transcript.startsWith(`${transcript}\n\`\`\`\n\n---\n\n### 09:00 Now add`)).toBe(true);
  });

  test("a highlight in a last message that reads like an earlier one", async () => {
    const { session, note, save, growAndSave } = await savedSession();
    session.prompt("Plan").reply("Intro\n\n## Plan\n\nSteps").prompt("Go").reply("Fixed it.");
    await save();
    note().edit((text) => text.replace(/Fixed it.\n$/, "==Fixed it.==\n"));
    const { transcript } = note();
    await growAndSave();
    expect(note().transcript.startsWith(`${transcript}\n---\n`)).toBe(true);
  });

  test("an edit made while the note is being written", async () => {
    const { note, growAndSave } = await savedSession();
    const fsync = vi
      .spyOn(fs, "fsyncSync")
      .mockImplementationOnce(() => note().edit((text) => `${text}\nJust typed.\n`));
    await growAndSave();
    fsync.mockRestore();
    expect(note().transcript).toMatch(/Just typed\..*Added one\./s);
  });
});

describe("a note that another program saved again", () => {
  test.each([
    ["in Obsidian's style", (yaml) => stringify(parse(yaml), { lineWidth: 20, nullStr: "" })],
    [
      "sorted and quoted",
      (yaml) => stringify(parse(yaml), { sortMapEntries: true, defaultStringType: "QUOTE_DOUBLE" }),
    ],
  ])("%s is still kept current", async (_, restyle) => {
    const { note, notes, forget, growAndSave } = await savedSession();
    note().edit((text) => text.replace(/^---\n(.*?\n)---\n/s, (__, yaml) => `---\n${restyle(yaml)}---\n`));
    forget();
    await growAndSave();
    expect(notes()).toHaveLength(1);
    expect(note().properties).toMatchObject({ messages: 4, tokens: { output: 20 }, brief: "digest" });
    expect(countIn(note().transcript, "Fixed it.")).toBe(1);
  });

  test("with CRLF and a byte order mark keeps both", async () => {
    const { note, grow, save } = await savedSession();
    note().edit((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
    grow().tool("Write", { file_path: "/home/dev/app/parser.test.js" });
    await save();
    expect(note().text).toMatch(/^\ufeff---\r\n/);
    expect(note().text).not.toMatch(/[^\r]\n/);
    expect(note().properties).toMatchObject({ messages: 4, brief: "digest" });
    expect(note().brief).toContain("- Changed `parser.test.js`.");
  });

  test("from an older copy gets its messages back, though the session is idle", async () => {
    const { note, save, growAndSave } = await savedSession();
    const older = note().text;
    await growAndSave();
    note().edit(() => older.replace("\nFixed it.", "\nFixed it. (Really?)"));
    await save();
    expect(note().transcript).toMatch(/\(Really\?\).*Added one\./s);
  });

  test.each([
    ["broken YAML", (text) => text.replace("agent: claude", "agent: [claude"), /not valid YAML/],
    ["text above the frontmatter", (text) => `Oops\n${text}`, /not valid YAML/],
    ["bytes that are not UTF-8", (text) => Buffer.from(`${text}caf\xe9`, "latin1"), /not UTF-8/],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le"), /not UTF-8/],
    ["a newer record", (text) => text.replace("agentcron: v2", "agentcron: v3"), /newer agentcron/],
  ])("with %s is left alone and named", async (_, damage, reason) => {
    const { note, notes, save, forget, growAndSave } = await savedSession();
    const { file, text } = note();
    note().edit(damage);
    const damaged = fs.readFileSync(file);
    forget();
    await expect(growAndSave()).rejects.toThrow(reason);
    expect([notes().length, fs.readFileSync(file)]).toEqual([1, damaged]);
    fs.writeFileSync(file, text);
    await save();
    expect(note().transcript).toContain("Added one.");
  });
});

describe("a note's place", () => {
  test("follows a move and a rename, and survives a new name pattern", async () => {
    const { home, note, notes, grow } = await savedSession();
    fs.mkdirSync(home.at("2ndBrain/Projects"));
    fs.renameSync(note().file, home.at("2ndBrain/Projects/Mine.md"));
    grow();
    await createSaver(home, { options: { fileName: "{id}" } }).save();
    expect(notes()).toMatchObject([{ name: "Projects/Mine.md", properties: { messages: 4 } }]);
  });

  test("stays with the known path when there is a copy, also once that is forgotten", async () => {
    const { home, note, forget, growAndSave } = await savedSession();
    const { text } = note();
    const copy = home.write("2ndBrain/A.md", text);
    await growAndSave();
    forget();
    await growAndSave();
    expect(home.read(copy)).toBe(text);
  });

  test("can be a symlink, which stays one, as does the note's mode", async () => {
    const { home, note, growAndSave } = await savedSession();
    const { file } = note();
    fs.renameSync(file, home.at("elsewhere.md"));
    fs.chmodSync(home.at("elsewhere.md"), 0o660);
    fs.symlinkSync(home.at("elsewhere.md"), file);
    await growAndSave();
    expect(home.read("elsewhere.md")).toContain("Added one.");
    expect(fs.statSync(file).mode & 0o777).toBe(0o660);
  });

  test("in the trash counts as deleted, until it comes back or is asked for", async () => {
    const { home, note, notes, save, growAndSave } = await savedSession();
    const { file, text } = note();
    const trashed = home.write("2ndBrain/.trash/note.md", text);
    fs.rmSync(file);
    await growAndSave();
    expect(notes().map(({ text }) => text)).toEqual([text]);
    fs.renameSync(trashed, file);
    await save();
    expect(note().properties.messages).toBe(4);
    fs.rmSync(file);
    await save();
    expect(notes()).toEqual([]);
    await save({ revive: true });
    expect(note().properties.messages).toBe(4);
  });

  test("is found again within an hour if it comes back somewhere else", async () => {
    const { home, note, save, growAndSave } = await savedSession();
    const { file, text } = note();
    fs.rmSync(file);
    await growAndSave();
    home.write("2ndBrain/Back.md", text);
    fs.symlinkSync("loop", home.at("2ndBrain/loop"));
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3_600_000);
    await save().finally(() => clock.mockRestore());
    expect(home.read("2ndBrain/Back.md")).toContain("Added one.");
  });

  test("is not confused by a title that quotes a session_id", async () => {
    const { session, notes, save, forget, growAndSave } = await savedSession();
    session.title('Why does {"session_id": "abc", about: x} fail?');
    await save();
    forget();
    await growAndSave();
    expect(notes()).toMatchObject([{ properties: { messages: 4 } }]);
  });

  test("is never that of one of the user's own notes, whatever its case", async () => {
    const home = makeHome();
    const own = home.write("2ndBrain/Claude-sessions/2026/2026-03-01 PARSER.md", "Mine");
    const { id } = new ClaudeTranscript(home).prompt("Hello").title("Parser");
    const { save, notes } = createSaver(home);
    await save();
    expect(notes().map(({ stem }) => stem)).toContain(`2026-03-01 Parser ${id.slice(-8)}`);
    expect(home.read(own)).toBe("Mine");
  });

  test.each(["missing", "empty"])("in a vault that is now %s is an error", async (state) => {
    const { home, notes, growAndSave } = await savedSession();
    fs.renameSync(home.at("2ndBrain"), home.at("unmounted"));
    if (state === "empty") fs.mkdirSync(home.at("2ndBrain"));
    await expect(growAndSave()).rejects.toThrow(`is ${state}, though it was in use`);
    expect([notes(), fs.existsSync(home.at("2ndBrain"))]).toEqual([[], state === "empty"]);
  });
});

describe("a note that something else wrote", () => {
  test("is only appended to, with what it lacks", async () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("go on").reply("First.").prompt("Queued").prompt("go on");
    const theirs = `---\nsession: Fix: it\nsession_id: ${session.id}\n---\n\n**User**: go on\n\n---\n\n**Claude**\n\n==First.==`;
    home.write("2ndBrain/Theirs.md", theirs);
    const { save, forget, notes, note } = createSaver(home);
    await save();
    const { text } = note();
    session.reply("Second.");
    forget();
    await save();
    expect([notes().length, text.startsWith(theirs), note().text.startsWith(text)]).toEqual([1, true, true]);
    expect(
      ["go on", "First.", "Queued", "Second."].map((part) => countIn(note().text.replace(/^### .*/gm, ""), part)),
    ).toEqual([2, 1, 1, 1]);
  });

  test("includes ours once its record is deleted", async () => {
    const { note, save, growAndSave } = await savedSession();
    note().edit((text) => text.replace(/^agentcron: .*\n/m, ""));
    expect((await save()).unchanged).toBe(true);
    await growAndSave();
    expect(["Fixed it.", "Added one."].map((part) => countIn(note().transcript, part))).toEqual([1, 1]);
  });
});

describe("a note outlives its transcript", () => {
  test("when that is deleted, emptied or cut short", async () => {
    const { session, note, save, growAndSave } = await savedSession();
    const start = fs.readFileSync(session.file);
    await growAndSave();
    const { text } = note();
    for (const shrink of [(file) => fs.writeFileSync(file, start), fs.truncateSync, fs.rmSync]) {
      shrink(session.file);
      await save();
      expect(note().text).toBe(text);
    }
  });

  test("and takes what is new in one that lost its start", async () => {
    const { session, note, growAndSave } = await savedSession();
    session.prompt("More").reply("Yes.", { output: 500 });
    await growAndSave();
    fs.truncateSync(session.file);
    await growAndSave();
    expect(countIn(note().transcript, "Added one.")).toBe(2);
    expect(note().properties).toMatchObject({ session: "Parser", messages: 8, tokens: { output: 520 } });
  });

  test("a rewind of saved turns appends a callout", async () => {
    const { session, note, save, growAndSave } = await savedSession();
    await growAndSave();
    const { transcript } = note();
    session.rewind(1).prompt("Rather, the docs");
    await save();
    expect(note().transcript.replace(transcript, "")).toBe(
      "\n---\n\n> [!quote]- Rewound\n> The session went back here, abandoning the last turn above.\n" +
        "\n---\n\n### 09:00 Rather, the docs\n\n**User**\n\nRather, the docs\n",
    );
  });
});
