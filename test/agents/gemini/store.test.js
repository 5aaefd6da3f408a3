import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { gemini } from "../../../src/agents/gemini/index.ts";
import { makeHome } from "../../support/home.js";
import { countIn, createSaver } from "../../support/notes.js";
import { makeRecordedHome, readRecorded, toLines, truthOf } from "../../support/recorded-more.js";
import { readSession } from "../../support/sessions.js";

const timestamp = "2026-03-01T09:00:00.000Z";
const HEADER = { sessionId: "11111111-2222-4333-8444-555555555555", projectHash: "abc", startTime: timestamp };
const FILE = ".gemini/tmp/app/chats/session-2026-03-01T09-00-11111111.jsonl";
const user = (id, text, more) => ({ id, timestamp, type: "user", content: [{ text }], ...more });
const reply = (id, content, more) => ({ id, timestamp, type: "gemini", content, model: "model", ...more });
const copiedReply = (id, text) => ({ id, timestamp, type: "gemini", content: [{ text }] });
const call = (name, args, output, status = "success") => ({
  ...{ id: `${name}-${output}`, name, args, status },
  result: [{ functionResponse: { response: { output } } }],
});
const read = (...rows) => readSession(makeHome().write(FILE, toLines([HEADER, ...rows])));
const turn = (number, text) => [user(`u${number}`, text), reply(`r${number}`, `Reply ${number}`)];

describe("a Gemini log", () => {
  it("follows a rewind to a turn that compaction copied, and keeps a prompt that is repeated afterwards", () => {
    const { live, rewound } = read(
      ...[...turn(1, "Go on"), ...turn(2, "Go on"), ...turn(3, "Stop")],
      user("summary", "<scratchpad>Hm</scratchpad><state_snapshot>So far</state_snapshot>"),
      ...[copiedReply("c0", "Got it."), user("c2", "Go on"), copiedReply("c3", "Reply 2"), user("c4", "Stop")],
      { $patch: { removeIds: ["u1", "r1", "u2", "r2", "u3", "r3"] } },
      { $rewindTo: "c2" },
      ...turn(4, "Go on"),
    );
    expect(live).toEqual(["Go on", "Reply 1", "Go on", "Reply 4"]);
    expect(rewound).toEqual(["Go on", "Reply 2", "Stop", "Reply 3"]);
  });

  it("takes no rollback of a failed prompt for a rewind, and no restated list for new turns", () => {
    const error = { id: "e", timestamp, type: "error", content: "[API Error]" };
    const { live, ofKind } = read(
      { $set: { messages: turn(1, "Imported") } },
      ...[user("u2", "Fail"), { $rewindTo: "u2" }, error, ...turn(3, "Again")],
      { $set: { messages: turn(9, "Imported") } },
    );
    expect(live).toEqual(["Imported", "Reply 1", "Fail", "Again", "Reply 3"]);
    expect(ofKind("turn-end").map(({ outcome }) => outcome)).toEqual(["complete", "error", "complete"]);
  });

  it.each([
    "Here is the user's editor context as a JSON object. This is for your information only.\n{}",
    "Here is a summary of changes in the user's editor context, in JSON format. This is for your information only.",
    "[System: You successfully executed a tool but returned an empty response. Please analyze the tool output.]",
    "[System: You previously returned an empty response with no text or thoughts.]",
  ])("takes no notice for a prompt: %s", (notice) => {
    expect(read(user("n", notice), ...turn(1, "Go")).live).toEqual(["Go", "Reply 1"]);
  });

  it("says a hint once, with a tool's result or alone, and though compaction copies it", () => {
    const hint = (text) => `User steering update:\n<user_input>\n${text}\n</user_input>\nInternal instruction: Obey.`;
    const withResult = (id) => user(id, "", { content: [{ text: hint("Blue") }, { functionResponse: {} }] });
    const { live } = read(
      ...[...turn(1, "Go"), withResult("h"), ...turn(2, hint("Red"))],
      ...[user("summary", "<state_snapshot>So far</state_snapshot>"), withResult("c1"), user("c2", hint("Red"))],
    );
    expect(live).toEqual(["Go", "Reply 1", "Blue", "Red", "Reply 2"]);
  });

  it("keeps a command that is typed twice, though it sends other text each time", () => {
    const typed = (id, sent) => user(id, sent, { displayContent: [{ text: "/diff" }] });
    expect(read(typed("u1", "Review: a"), reply("r1", "Fine"), typed("u2", "Review: b")).live).toEqual([
      "/diff",
      "Fine",
      "/diff",
    ]);
  });

  it("shows a plan as it is after an edit in the same reply, which has yet to run", () => {
    const pending = (name, args) => ({ id: name, name, args, status: "scheduled" });
    const edit = pending("replace", { file_path: "a.md", old_string: "mugs", new_string: "$& pots" });
    const { live } = read(
      user("u1", "Plan"),
      reply("r1", "", { toolCalls: [call("write_file", { file_path: "/plans/a.md", content: "Fire mugs" }, "ok")] }),
      reply("r2", "", { toolCalls: [edit, pending("exit_plan_mode", { plan_filename: "a.md" })] }),
    );
    expect(live).toEqual(["Plan", "Fire $& pots"]);
  });

  it("counts a directory from /dir add among those that it worked in, for `exclude`", () => {
    const { facts } = read(...turn(1, "Go"), { $set: { directories: ["/app", "/secret"] } });
    expect(facts.directories).toEqual(["/app", "/secret"]);
  });

  it("leaves out what the client adds to a prompt", () => {
    const content = [{ text: "See @a" }, { text: "\n--- Content from referenced files ---" }, { text: "secret" }];
    const { live } = read(
      user("u1", "", { content }),
      user("u2", "", { content: [{ text: "Hello" }, { text: "<hook_context>added</hook_context>" }] }),
      user("u3", "System: Please continue."),
      user("u4", "I ran the following shell command:\n```sh\necho \\`date\\`\n```\n\nThis produced: secret"),
    );
    expect(live).toEqual(["See @a", "Hello", "!echo `date`"]);
  });

  it.each([
    ["Output: x\nExit Code: 3\nProcess Group PGID: 9", "success", "failed"],
    ["Command: x\nError: (none)\nExit Code: 0\nSignal: (none)\nBackground PIDs: (none)", "success", "ok"],
    ["Output: a log says\nExit Code: 3\nand goes on\nProcess Group PGID: 9", "success", "ok"],
    ["Command was cancelled by user before it could complete.", "success", "interrupted"],
    ["[Operation Cancelled] Reason: User denied execution.", "cancelled", "denied"],
    ["Tool execution denied by policy.", "error", "denied"],
  ])("judges the result %j", (output, status, outcome) => {
    const toolCalls = [call("run_shell_command", { command: "x" }, output, status)];
    expect(read(user("u", "Run"), reply("r", "", { toolCalls })).calls).toMatchObject([{ outcome }]);
  });

  it("shows task lists and skills", () => {
    const toolCalls = [
      call("write_todos", { todos: [{ description: "Mend it", status: "in_progress" }] }, "ok"),
      {
        ...call("activate_skill", { name: "greet" }, "<activated_skill><instructions>\n Greet. </instructions>"),
        resultDisplay: "Skill **greet** activated. Resources loaded from `/skills/greet`:",
      },
    ];
    const { calls, ofKind } = read(user("u", "Run"), reply("r", "", { toolCalls }));
    expect(calls.map(({ detail }) => detail)).toEqual(["started “Mend it”", "greet"]);
    expect(ofKind("skill")).toMatchObject([{ name: "greet", path: "/skills/greet/SKILL.md", text: "Greet." }]);
  });

  it.each([
    ["a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["a damaged header", (text) => `{"sess\0\0${text.slice(text.indexOf("\n"))}`],
  ])("is saved despite %s", async (_, spoil) => {
    const home = makeHome();
    home.write(FILE, spoil(toLines([HEADER, ...turn(1, "Hello")])));
    const saver = createSaver(home);
    await saver.save();
    expect(saver.note().transcript).toMatch(/Hello.*Reply 1/s);
  });
});

describe("an older Gemini document", () => {
  const truth = truthOf("gemini", "old-format");
  const [inOldFolder, inNewFolder] = truth.files;
  const { messages, ...header } = JSON.parse(readRecorded(inOldFolder));

  it("keeps its one note when it is copied, and then resumed into a log", async () => {
    const home = makeHome();
    const saver = createSaver(home);
    home.write(inOldFolder, readRecorded(inOldFolder));
    await saver.save();
    // Only the files that it wrote tell its directory.
    expect(saver.note().properties.cwd).toBe(truth.cwd);
    home.write(inNewFolder, readRecorded(inOldFolder));
    const later = turn(1, "Go on").map((row) => ({ ...row, timestamp: "2027-01-01T09:00:00.000Z" }));
    home.write(`${inNewFolder}l`, toLines([header, ...messages, ...later]));
    expect(gemini.store.list(home.at(".gemini"), expect.fail)).toMatchObject([{ path: home.at(`${inNewFolder}l`) }]);
    await saver.save();
    const [{ transcript }, ...others] = saver.notes();
    expect(["I will look", "Reply 1", "Rewound"].map((text) => countIn(transcript, text))).toEqual([1, 1, 0]);
    expect(others).toEqual([]);
  });

  it("is named if it is cut short, and the other sessions are saved", async () => {
    const home = makeRecordedHome();
    for (const file of truth.files) fs.truncateSync(home.at(file), 500);
    const { exitCode, stdout, stderr } = await home.run(["save", "--all"]);
    expect([exitCode, stdout + stderr]).toEqual([1, expect.stringContaining("is not whole JSON")]);
    expect(fs.readdirSync(home.at("2ndBrain/Gemini-sessions/2026"))).toHaveLength(5);
  });
});

it.each([
  ["{}", 30],
  ['// Mine\n{ "url": "http://x", "general": { "sessionRetention": { /* short */ "maxAge": "2w" } } }', 14],
  ['{ "general": { "sessionRetention": { "enabled": false } } }', undefined],
])("Gemini's settings %j keep sessions for %s days", (settings, days) => {
  const home = makeHome();
  home.write("settings.json", settings);
  expect(gemini.retention(home.dir)?.days).toBe(days);
});
